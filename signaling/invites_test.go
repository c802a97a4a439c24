package signaling

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image/png"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	qr "github.com/piglig/go-qr"
	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/signaling/alloc"
)

// inviteBed is a server with one agent, which the test speaks for. The tests in cmd/internal/e2e have real ones.
type inviteBed struct {
	*Server
	t          *testing.T
	db         *db.DB
	router     httpapi.Router
	handle     func(*ctlpb.Up)
	disconnect func()

	commands chan *ctlpb.Down
	mu       sync.Mutex
	status   *ctlpb.SeatStatus
	// beforeAdmitting runs while a joiner waits for the agent.
	beforeAdmitting func()
	full, deaf      bool
	dismissed       []string
}

func (b *inviteBed) Send(message proto.Message) { b.commands <- message.(*ctlpb.Down) }
func (b *inviteBed) Done() <-chan struct{}      { return nil }

func eachInviteBed(t *testing.T, test func(*testing.T, *inviteBed)) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		for _, id := range []string{"ann", "bob", "cat"} {
			testenv.Must(t, d.Write(t.Context(), `INSERT INTO accounts (id, role, name, password, disabled, throwaway, created_at, seen_at)
				VALUES ($1, 'player', '', '', FALSE, FALSE, 0, 0)`, id))
		}
		b := &inviteBed{t: t, db: d, router: httpapi.NewRouter(slog.Default()), commands: make(chan *ctlpb.Down, 100)}
		var err error
		b.Server, err = New(Config{
			Identify: func(_ http.ResponseWriter, r *http.Request) (alloc.Caller, error) {
				who := access.From(r.Context()).ID
				return alloc.Caller{Player: who, Login: who + "'s phone", Network: "home"}, nil
			},
			Package: func(_ context.Context, game string) (string, error) { return game, nil },
			DB:      d, Log: slog.New(slog.DiscardHandler),
		})
		testenv.Must(t, err)
		b.PlayerRoutes(b.router)
		b.InviteRoutes(b.router, b.router)
		hello := &ctlpb.Hello{Agent: "a", Name: "a", Seats: []*ctlpb.SeatStatus{{State: ctlpb.SeatState_SEAT_STATE_IDLE}}}
		b.handle, b.disconnect = b.Connect(hello, b, &ctlpb.Welcome{})
		var agent sync.WaitGroup
		agent.Go(b.obey)
		t.Cleanup(agent.Wait)
		b.play("demo")
		test(t, b)
	})
}

func (b *inviteBed) obey() {
	for {
		select {
		case command := <-b.commands:
			b.carryOut(command)
		case <-time.After(50 * time.Millisecond):
			b.handle(&ctlpb.Up{Kind: &ctlpb.Up_Load{Load: &ctlpb.Load{}}})
		case <-b.t.Context().Done():
			return
		}
	}
}

func (b *inviteBed) carryOut(command *ctlpb.Down) {
	b.mu.Lock()
	defer b.mu.Unlock()
	var reply *ctlpb.Reserved
	switch reserve, admit, dismiss := command.GetReserve(), command.GetAdmit(), command.GetDismiss(); {
	case reserve != nil:
		b.status = &ctlpb.SeatStatus{
			Epoch: reserve.GetEpoch(), State: ctlpb.SeatState_SEAT_STATE_BUSY, Player: reserve.GetPlayer(), Game: reserve.GetGame(), Grant: reserve.GetGrant(),
		}
		reply = &ctlpb.Reserved{Epoch: reserve.GetEpoch()}
	case admit != nil:
		if b.beforeAdmitting != nil {
			b.beforeAdmitting()
		}
		b.status.Joiners = append(b.status.Joiners, admit.GetJoiner())
		reply = &ctlpb.Reserved{Admission: admit.GetAdmission(), Full: b.full}
	case dismiss != nil && !b.deaf:
		b.dismissed = append(b.dismissed, strings.TrimSpace(dismiss.GetPlayer()+" "+dismiss.GetLogin()))
		b.status.Joiners = slices.DeleteFunc(b.status.Joiners, func(j *ctlpb.Joiner) bool { return j.GetPlayer() == dismiss.GetPlayer() })
	default:
		return
	}
	b.handle(&ctlpb.Up{Kind: &ctlpb.Up_Status{Status: proto.CloneOf(b.status)}})
	if reply != nil {
		b.handle(&ctlpb.Up{Kind: &ctlpb.Up_Reserved{Reserved: reply}})
	}
}

func (b *inviteBed) change(change func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change()
}

// call returns the error's code, or "".
func (b *inviteBed) call(who, route string, body, answer any) string {
	method, path, _ := strings.Cut(route, " ")
	data, _ := json.Marshal(body)
	request := httptest.NewRequestWithContext(access.With(b.t.Context(), access.Caller{ID: who}), method, "/api/v1/"+path, bytes.NewReader(data))
	request.Header.Set("Content-Type", "application/json")
	response := httptest.NewRecorder()
	b.router.ServeHTTP(response, request)
	var failure struct{ Error api.Error }
	_ = json.Unmarshal(response.Body.Bytes(), &failure)
	_ = json.Unmarshal(response.Body.Bytes(), answer)
	return failure.Error.Code
}

func (b *inviteBed) want(code, who, route string, body, answer any) {
	b.t.Helper()
	if got := b.call(who, route, body, answer); got != code {
		b.t.Fatalf("%s as %s gave %q, want %q", route, who, got, code)
	}
}

func (b *inviteBed) play(game string) {
	b.t.Helper()
	b.want("", "ann", "POST sessions", api.SessionRequest{Game: game}, nil)
}

func (b *inviteBed) freeSeat(over bool) {
	b.change(func() {
		b.handle(&ctlpb.Up{Kind: &ctlpb.Up_Status{Status: &ctlpb.SeatStatus{Epoch: b.status.GetEpoch(), State: ctlpb.SeatState_SEAT_STATE_IDLE, Over: over}}})
	})
}

func (b *inviteBed) invite() (invite api.NewInvite) {
	b.t.Helper()
	b.want("", "ann", "POST me/session/invites", api.InviteRequest{Role: api.InviteViewer}, &invite)
	return invite
}

func (b *inviteBed) wantJoin(code, who string, invite api.NewInvite) {
	b.t.Helper()
	b.want(code, who, "POST joins", api.JoinRequest{Code: invite.Code}, nil)
}

func (b *inviteBed) awaitDismissed(want ...string) {
	b.t.Helper()
	testenv.Await(b.t, fmt.Sprint(want, " are dismissed"), func() (same bool) {
		b.change(func() { same = slices.Equal(b.dismissed, want) })
		return same
	})
}

func TestInviteIsALinkAndAQRCodeAndIsStoredHashed(t *testing.T) {
	eachInviteBed(t, func(t *testing.T, b *inviteBed) {
		invite := b.invite()
		picture, err := png.Decode(bytes.NewReader(invite.QRCode))
		testenv.Must(t, err)
		if text, err := qr.Decode(picture); err != nil || text != invite.URL || text != "http://example.com/play/demo#join="+invite.Code {
			t.Errorf("the link is %s, and the QR code says %q (%v)", invite.URL, text, err)
		}
		stored, err := db.Column[string](t.Context(), b.db, `SELECT id || digest FROM invites`)
		if err != nil || len(stored) != 1 || strings.Contains(stored[0], invite.Code) {
			t.Errorf("the database has %v (%v)", stored, err)
		}
		b.want("not_playing", "bob", "POST me/session/invites", api.InviteRequest{Role: api.InviteViewer}, nil)
		b.want("bad_request", "ann", "POST me/session/invites", api.InviteRequest{Role: "host"}, nil)
		for range maxInvites - 1 {
			b.invite()
		}
		b.want("too_many_invites", "ann", "POST me/session/invites", api.InviteRequest{Role: api.InviteViewer}, nil)
	})
}

func TestEndedInviteSendsAwayOnlyThoseWhomItLetIn(t *testing.T) {
	eachInviteBed(t, func(t *testing.T, b *inviteBed) {
		first, second := b.invite(), b.invite()
		b.wantJoin("", "bob", first)
		b.wantJoin("", "cat", second)
		b.want("unknown_invite", "bob", "DELETE me/session/invites/"+first.ID, nil, nil)
		b.want("", "ann", "DELETE me/session/invites/"+first.ID, nil, nil)
		b.awaitDismissed("bob")
		b.wantJoin("unknown_invite", "bob", first)
		var list api.Invites
		b.want("", "ann", "GET me/session/invites", nil, &list)
		if !slices.Equal(list.Invites, []api.Invite{second.Invite}) || !slices.Equal(list.Joiners, []api.Joiner{{Player: "cat", Invite: second.ID}}) {
			t.Errorf("the list is %+v", list)
		}
		b.want("", "ann", "DELETE me/session/invites", nil, nil)
		b.awaitDismissed("bob", "cat")
		b.wantJoin("unknown_invite", "cat", second)
	})
}

func TestInviteThatEndsDuringAJoinGivesNoTicket(t *testing.T) {
	eachInviteBed(t, func(_ *testing.T, b *inviteBed) {
		invite := b.invite()
		b.change(func() { b.beforeAdmitting = func() { _ = b.invites.end(b.t.Context(), "ann", "") } })
		b.wantJoin("unknown_invite", "bob", invite)
	})
}

func TestRemovedPersonStaysOutUnderAnyNameUntilANewInvite(t *testing.T) {
	eachInviteBed(t, func(t *testing.T, b *inviteBed) {
		used, unused := b.invite(), b.invite()
		b.wantJoin("", "bob", used)
		b.wantJoin("", "cat", used)
		b.want("not_playing", "cat", "DELETE me/session/joiners/bob", nil, nil)
		b.want("unknown_joiner", "ann", "DELETE me/session/joiners/nobody", nil, nil)
		for range 2 {
			b.want("", "ann", "DELETE me/session/joiners/bob", nil, nil)
			b.awaitDismissed("bob")
		}
		for _, who := range []string{"bob", "bob with new cookies"} {
			b.wantJoin("unknown_invite", who, used)
			b.wantJoin("unknown_invite", who, unused)
		}
		b.wantJoin("", "cat", used)
		var list api.Invites
		b.want("", "ann", "GET me/session/invites", nil, &list)
		if len(list.Invites) != 1 || !list.Invites[0].Closed {
			t.Errorf("the list is %+v", list)
		}
		b.wantJoin("", "bob", b.invite())
	})
}

func TestInviteOutlastsASeatButNotTheGame(t *testing.T) {
	eachInviteBed(t, func(_ *testing.T, b *inviteBed) {
		invite := b.invite()
		b.freeSeat(false)
		b.play("demo")
		b.wantJoin("", "bob", invite)

		b.freeSeat(true)
		b.play("demo")
		b.wantJoin("unknown_invite", "bob", invite)

		invite = b.invite()
		b.play("other")
		b.play("demo")
		b.wantJoin("unknown_invite", "bob", invite)
		b.wantJoin("", "bob", b.invite())
	})
}

func TestInviteIsRenewedOnlyWhileItsHostHasASeat(t *testing.T) {
	eachInviteBed(t, func(t *testing.T, b *inviteBed) {
		invite := b.invite()
		pass := func(d time.Duration) {
			testenv.Must(t, b.db.Write(t.Context(), `UPDATE invites SET expires_at = expires_at - $1`, d.Milliseconds()))
			testenv.Must(t, b.renewInvites(t.Context()))
		}
		pass(inviteLife * 2 / 3)
		pass(inviteLife * 2 / 3)
		b.wantJoin("", "bob", invite)
		b.freeSeat(false)
		pass(inviteLife * 2 / 3)
		pass(inviteLife * 2 / 3)
		b.play("demo")
		b.wantJoin("unknown_invite", "bob", invite)
	})
}

func TestLostDismissalIsReportedAndMadeUpFor(t *testing.T) {
	eachInviteBed(t, func(t *testing.T, b *inviteBed) {
		invite := b.invite()
		b.wantJoin("", "bob", invite)
		b.wantJoin("", "cat", invite)
		lose := func(route string) {
			b.change(func() { b.deaf = true })
			b.want("host_away", "ann", route, nil, nil)
			b.change(func() { b.deaf = false })
			testenv.Must(t, b.dismissUninvited(t.Context()))
		}
		lose("DELETE me/session/joiners/cat")
		b.awaitDismissed("cat")
		lose("DELETE me/session/invites")
		b.awaitDismissed("cat", "bob")
	})
}

func TestNobodyIsSaidToBeGoneWhileTheAgentIsCutOff(t *testing.T) {
	eachInviteBed(t, func(_ *testing.T, b *inviteBed) {
		b.wantJoin("", "bob", b.invite())
		b.disconnect()
		b.want("host_away", "ann", "DELETE me/session/invites", nil, nil)
		b.want("unavailable", "ann", "DELETE me/session/joiners/bob", nil, nil)
	})
}

func TestOnlyTheLoginThatEndedIsDismissed(t *testing.T) {
	eachInviteBed(t, func(t *testing.T, b *inviteBed) {
		var way api.Session
		b.want("", "bob", "POST joins", api.JoinRequest{Code: b.invite().Code}, &way)
		candidates := "POST " + strings.TrimPrefix(strings.TrimSuffix(way.Socket, "socket"), "/api/v1/") + "candidates"
		for _, order := range []alloc.DismissOrder{{}, {Player: "bob", Login: "bob's laptop"}, {Player: "bob", OtherThanLogin: "bob's phone"}} {
			if b.DismissJoiners(order) {
				t.Errorf("%+v dismissed somebody", order)
			}
		}
		b.want("", "bob", candidates, api.Candidates{}, nil)
		b.Dismiss(t.Context(), alloc.DismissOrder{Player: "bob", OtherThanLogin: "bob's laptop", LoggedOut: true})
		b.awaitDismissed("bob bob's phone")
		b.want("unknown_session", "bob", candidates, api.Candidates{}, nil)
	})
}

func TestJoiningIsBounded(t *testing.T) {
	eachInviteBed(t, func(t *testing.T, b *inviteBed) {
		b.change(func() { b.full = true })
		b.wantJoin("session_full", "bob", b.invite())
		for range 1000 {
			if b.call("cat", "POST joins", api.JoinRequest{Code: "wrong"}, nil) == "rate_limited" {
				return
			}
		}
		t.Error("nothing stops a player who keeps trying")
	})
}
