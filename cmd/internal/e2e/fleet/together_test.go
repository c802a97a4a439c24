package fleet

import (
	"net/http"
	"slices"
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/keyscript"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/webclient/headless"
)

const invitesPath = "/api/v1/me/session/invites"

type probeWatcher = *e2e.WatchedPlayer[probe.State]

// hostGame has a new account play the probe game, and save in it all the time.
func hostGame(t *testing.T, server, game, name string) (e2e.Caller, probeWatcher) {
	t.Helper()
	host := e2e.NewCaller(t, server, "")
	host.Enter("signup", name)
	return host, playAs(t, server, game, name)
}

func playAs(t *testing.T, server, game, name string) probeWatcher {
	t.Helper()
	config := headless.Config{Server: server, Game: game, User: name, Password: e2e.Password, Keys: e2e.KeepSaving(t)}
	player := e2e.WatchPlayer(t, config, probe.ReadPicture)
	awaitMoreSaves("at first", player)
	return player
}

func inviteTo(host e2e.Caller, role string) api.NewInvite {
	host.T.Helper()
	return e2e.CallJSON[api.NewInvite](host, http.MethodPost, invitesPath, api.InviteRequest{Role: role})
}

func awaitMoreSaves(when string, watchers ...probeWatcher) {
	for _, w := range watchers {
		w.T.Helper()
		seen := w.Until("there is a picture "+when, func([]probe.State, int) bool { return true })
		before := seen[len(seen)-1].Saves
		w.Until("the game goes on "+when, func(seen []probe.State, _ int) bool { return seen[len(seen)-1].Saves > before+2 })
	}
}

func wantEnd(w probeWatcher, want playpb.EndReason) {
	w.T.Helper()
	if got, err := w.AwaitEnd(); got != want {
		w.T.Errorf("the session ended with %v (%v), want %v", got, err, want)
	}
}

func TestJoinersFollowADrainAndANewLeader(t *testing.T) {
	t.Parallel()
	database, _ := dbtest.OwnPostgres(t)
	replicas := []*e2e.Process{e2e.StartControl(t, "--db", database), e2e.StartControl(t, "--db", database)}
	server := (&e2e.Balancer{}).Start(t, replicas...)
	admin := e2e.NewCaller(t, server, e2e.AdminToken)
	game := admin.Upload(probe.Package()).ID
	e2e.StartNode(t, server, "old", "--seats", "1")
	host, player := hostGame(t, server, game, "ann")
	invite := inviteTo(host, api.InviteViewer)
	var joiners []probeWatcher
	for _, transport := range []headless.Transport{headless.Direct, headless.WebSocket} {
		joiners = append(joiners, e2e.WatchPlayer(t, headless.Config{Server: server, Join: invite.URL, Transport: transport}, probe.ReadPicture))
	}
	awaitMoreSaves("at first", joiners...)

	// The host has no seat until the next node comes.
	admin.Must(http.MethodPut, "/api/v1/admin/nodes/old/drain", nil)
	e2e.AwaitSeats(t, admin, "after the drain", map[string]int{"idle": 1})
	joiners = append(joiners, e2e.WatchPlayer(t, headless.Config{Server: server, Join: invite.Code}, probe.ReadPicture))
	e2e.StartNode(t, server, "new", "--seats", "1")
	awaitMoreSaves("after the drain", append(joiners, player)...)

	replicas[slices.IndexFunc(replicas, leads)].Kill()
	joiners = append(joiners, e2e.WatchPlayer(t, headless.Config{Server: server, Join: invite.Code}, probe.ReadPicture))
	awaitMoreSaves("under a new leader", joiners...)
	for _, joiner := range joiners {
		joiner.Until("it is the host's game", func(seen []probe.State, _ int) bool { return seen[len(seen)-1].Boots == 1 })
	}

	host.Must(http.MethodDelete, invitesPath+"/"+invite.ID, nil)
	for _, joiner := range joiners {
		wantEnd(joiner, playpb.EndReason_END_REASON_REMOVED)
	}
	awaitMoreSaves("with the invite ended", player)
}

func TestJoinersObeyTheHostAndTheLoginRules(t *testing.T) {
	t.Parallel()
	server := e2e.StartServe(t, append([]string{"--no-guests", "--seats", "2", "--games", e2e.GameFolder(t, probe.Package())}, e2e.TokenFlags...)...)
	admin, game := e2e.NewCaller(t, server.URL, e2e.AdminToken), e2e.AddedGame(t, server.URL)
	ann, annsGame := hostGame(t, server.URL, game, "ann")
	bob, bobsGame := hostGame(t, server.URL, game, "bob")
	invite := inviteTo(ann, api.InvitePlayer)
	joinAs := func(name string, transport headless.Transport) probeWatcher {
		keys, err := keyscript.Parse("0 down left\n")
		testenv.Must(t, err)
		config := headless.Config{Server: server.URL, Join: invite.Code, User: name, Password: e2e.Password, Transport: transport, Keys: keys}
		return e2e.WatchPlayer(t, config, probe.ReadPicture)
	}
	if _, err := joinAs("", headless.Auto).AwaitEnd(); !api.LoginRequired.Is(err) {
		t.Errorf("a stranger got %v", err)
	}

	// Both seats are taken, one by a joiner's own game.
	cat := e2e.NewCaller(t, server.URL, "").Enter("signup", "cat")
	bobJoined, catJoined := joinAs("bob", headless.Relay), joinAs("cat", headless.Direct)
	awaitMoreSaves("with two joiners", bobJoined, catJoined, bobsGame)
	seen := annsGame.Until("there is a picture", func([]probe.State, int) bool { return true })
	if slices.ContainsFunc(seen, func(s probe.State) bool { return s.Held == probe.KeysOf(playpb.Key_KEY_LEFT) }) {
		t.Error("a joiner with no keypad pressed a key")
	}

	server.Stop()
	server.Restart()
	annsGame, bobsGame = playAs(t, server.URL, game, "ann"), playAs(t, server.URL, game, "bob")
	awaitMoreSaves("after a restart", bobJoined, catJoined)

	admin.Must(http.MethodPatch, "/api/v1/admin/users/"+cat, map[string]bool{"disabled": true})
	wantEnd(catJoined, playpb.EndReason_END_REASON_LOGGED_OUT)

	bobsID := e2e.CallJSON[api.Me](bob, http.MethodGet, "/api/v1/me", nil).ID
	ann.Must(http.MethodDelete, "/api/v1/me/session/joiners/"+bobsID, nil)
	wantEnd(bobJoined, playpb.EndReason_END_REASON_REMOVED)
	if _, err := joinAs("bob", headless.Auto).AwaitEnd(); !api.UnknownInvite.Is(err) {
		t.Errorf("he came back to %v", err)
	}
	awaitMoreSaves("after its player's removal from another", bobsGame)

	invite = inviteTo(ann, api.InviteViewer)
	bobJoined = joinAs("bob", headless.WebSocket)
	awaitMoreSaves("by a new invite", bobJoined)
	annsGame.Leave()
	wantEnd(bobJoined, playpb.EndReason_END_REASON_HOST_LEFT)
	testenv.Await(t, "her invites have ended", func() bool {
		return len(e2e.CallJSON[api.Invites](ann, http.MethodGet, invitesPath, nil).Invites) == 0
	})
}

func TestPlayJoinsByALink(t *testing.T) {
	t.Parallel()
	server := e2e.StartServe(t, append([]string{"--games", e2e.GameFolder(t, probe.Package())}, e2e.TokenFlags...)...).URL
	host, _ := hostGame(t, server, e2e.AddedGame(t, server), "ann")
	link := inviteTo(host, api.InviteViewer).URL
	var report e2e.PlayReport
	e2e.WithEverMoreTime(func(seconds string) bool {
		report = e2e.RunJSON[e2e.PlayReport](t, "play", "--server", server, "--join", link, "--seconds", seconds)
		return report.Frames > 0
	})
	if report.Frames == 0 || report.End != "quit" {
		t.Errorf("the report is %+v", report)
	}
	for cause, flags := range map[string][]string{"ask the host": {"--join", "wrong"}, "--join": {"--join", link, "--game", "demo"}, "--game": nil} {
		_, err := e2e.Run(t, append([]string{"play", "--server", server}, flags...)...)
		testenv.WantError(t, err, cause)
	}
}
