package storage

import (
	"encoding/json"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/playpb"
)

func TestEachReleasesBackupOpensWhole(t *testing.T) {
	t.Parallel()
	backups, err := filepath.Glob(filepath.Join(e2e.InRepository(e2e.ReleasesFolder), "*", e2e.BackupFixture))
	if err != nil || len(backups) == 0 {
		t.Fatal("no fixtures: ", err)
	}
	for _, archive := range backups {
		var notes e2e.BackupNotes
		testenv.Must(t, json.Unmarshal(contentOf(t, filepath.Join(filepath.Dir(archive), e2e.BackupNotesFixture)), &notes))
		t.Run(filepath.Base(filepath.Dir(archive)), func(t *testing.T) {
			dbtest.EachURL(t, func(t *testing.T, database string) {
				where := []string{"--data", t.TempDir(), "--db", database}
				e2e.RunJSON[e2e.ArchiveReport](t, append([]string{"restore", archive}, where...)...)
				checkRestored(t, notes, e2e.StartServe(t, where...).URL)
				// This fails for a row that a migration left at odds with its digest.
				e2e.RunJSON[e2e.ArchiveReport](t, append([]string{"backup", filepath.Join(t.TempDir(), e2e.BackupFixture)}, where...)...)
			})
		})
	}
}

func checkRestored(t *testing.T, n e2e.BackupNotes, server string) {
	operator, player, guest := e2e.NewCaller(t, server, ""), e2e.NewCaller(t, server, ""), e2e.NewCaller(t, server, "")
	operator.Enter("login", e2e.FixtureOperator)
	operator.Must(http.MethodGet, "/api/v1/admin/games/"+n.Game+"/cover", nil)
	shows := func(who string, session *e2e.ProbeSession, boots, saves int) {
		t.Helper()
		if got := session.State; got.Boots != boots || got.Saves != saves {
			t.Errorf("%s has %+v, want %d boots and %d saves", who, got, boots, saves)
		}
	}

	address, _ := url.Parse(server)
	guest.Client.Jar.SetCookies(address, []*http.Cookie{{Name: "tilecast", Value: n.GuestCookie}})
	if got := string(guest.Must(http.MethodGet, "/api/v1/me/preferences", nil)); !strings.Contains(got, `"language":"zh"`) {
		t.Errorf("the guest's preferences are %s", got)
	}
	shows("the guest", guest.PlayProbe(n.Game), 1, 1)

	player.Enter("login", e2e.FixturePlayer)
	path := "/api/v1/me/saves/" + n.Game
	saves := e2e.CallJSON[e2e.FixtureSaves](player, http.MethodGet, path, nil)
	if !saves.HasPlace || !slices.Equal(saves.Slots, n.Saves.Slots) || !slices.Equal(saves.Versions, n.Saves.Versions) {
		t.Fatalf("the saves are %+v, and were %+v", saves, n.Saves)
	}
	session := player.PlayProbe(n.Game)
	shows("the autosave", session, 1, 2)
	session.Send(&playpb.Up{Kind: &playpb.Up_LoadSlot{LoadSlot: &playpb.Slot{Number: e2e.FixtureSlot}}})
	session.Await(func(*playpb.Down) bool { return session.State.Saves != 2 })
	shows("the slot", session, 1, 1)
	session.Quit()
	for i, version := range saves.Versions {
		player.Must(http.MethodPost, path+"/restore", map[string]int{"version": version.Version})
		session = player.PlayProbe(n.Game)
		shows("a version, from which the game boots,", session, 2, len(saves.Versions)-i)
		session.Quit()
	}
}
