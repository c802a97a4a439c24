package main

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/proto/playpb"
)

const (
	// backupFixture holds the probe game. fixturePlayer saved it in each of two sessions, and filled a slot
	// in the first. A guest saved it once, and has a preference. fixtureOperator is an operator.
	backupFixture   = "backup.zip"
	fixtureOperator = "老板"
	fixtureSlot     = 2
	// backupNotesFixture is a backupNotes.
	backupNotesFixture = "backup.json"
)

// backupNotes is what the release told its players, who kept it outside the backup.
type backupNotes struct {
	Game        string
	GuestCookie string
	Saves       fixtureSaves
}

type fixtureSaves struct {
	HasPlace bool `json:"has_place"`
	Slots    []struct {
		Slot    int
		SavedAt string `json:"saved_at"`
	}
	Versions []struct {
		Version, Files, Bytes int
		SavedAt               string `json:"saved_at"`
	}
}

func TestEachReleasesBackupOpensWhole(t *testing.T) {
	t.Parallel()
	backups, err := filepath.Glob(filepath.Join(releasesFolder, "*", backupFixture))
	if err != nil || len(backups) == 0 {
		t.Fatal("no fixtures: ", err)
	}
	for _, archive := range backups {
		var notes backupNotes
		if err := json.Unmarshal(contentOf(t, filepath.Join(filepath.Dir(archive), backupNotesFixture)), &notes); err != nil {
			t.Fatal(err)
		}
		t.Run(filepath.Base(filepath.Dir(archive)), func(t *testing.T) {
			dbtest.EachURL(t, func(t *testing.T, database string) {
				where := []string{"--data", t.TempDir(), "--db", database}
				tilecastJSON[archiveReport](t, append([]string{"restore", archive}, where...)...)
				notes.check(t, startServe(t, where...).URL)
				// This fails for a row that a migration left at odds with its digest.
				tilecastJSON[archiveReport](t, append([]string{"backup", filepath.Join(t.TempDir(), backupFixture)}, where...)...)
			})
		})
	}
}

func (n backupNotes) check(t *testing.T, server string) {
	operator, player, guest := newCaller(t, server, ""), newCaller(t, server, ""), newCaller(t, server, "")
	operator.enter("login", fixtureOperator)
	operator.must(http.MethodGet, "/api/v1/admin/games/"+n.Game+"/cover", nil)
	shows := func(who string, session *probeSession, boots, saves int) {
		t.Helper()
		if got := session.state; got.Boots != boots || got.Saves != saves {
			t.Errorf("%s has %+v, want %d boots and %d saves", who, got, boots, saves)
		}
	}

	address, _ := url.Parse(server)
	guest.client.Jar.SetCookies(address, []*http.Cookie{{Name: "tilecast", Value: n.GuestCookie}})
	if got := string(guest.must(http.MethodGet, "/api/v1/me/preferences", nil)); !strings.Contains(got, `"language":"zh"`) {
		t.Errorf("the guest's preferences are %s", got)
	}
	shows("the guest", guest.playProbe(n.Game), 1, 1)

	player.enter("login", fixturePlayer)
	path := "/api/v1/me/saves/" + n.Game
	saves := callJSON[fixtureSaves](player, http.MethodGet, path, nil)
	if !saves.HasPlace || !slices.Equal(saves.Slots, n.Saves.Slots) || !slices.Equal(saves.Versions, n.Saves.Versions) {
		t.Fatalf("the saves are %+v, and were %+v", saves, n.Saves)
	}
	session := player.playProbe(n.Game)
	shows("the autosave", session, 1, 2)
	session.send(&playpb.Up{Kind: &playpb.Up_LoadSlot{LoadSlot: &playpb.Slot{Number: fixtureSlot}}})
	session.await(func(*playpb.Down) bool { return session.state.Saves != 2 })
	shows("the slot", session, 1, 1)
	session.quit()
	for i, version := range saves.Versions {
		player.must(http.MethodPost, path+"/restore", map[string]int{"version": version.Version})
		session = player.playProbe(n.Game)
		shows("a version, from which the game boots,", session, 2, len(saves.Versions)-i)
		session.quit()
	}
}

func TestRecordReleaseBackup(t *testing.T) {
	if *recordProgram == "" {
		t.Skip("runs only with -record-program and -record-name")
	}
	folder, data, out := filepath.Join(releasesFolder, *recordName), t.TempDir(), &syncBuffer{}
	archive := filepath.Join(folder, backupFixture)
	if _, err := os.Stat(archive); err == nil {
		t.Fatal(archive, " is there already")
	}
	command := exec.CommandContext(t.Context(), *recordProgram, slices.Concat([]string{"serve", "--listen", "127.0.0.1:0", "--data", data}, fixedTokenFlags)...)
	command.Stdout, command.Stderr = out, t.Output()
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	awaitTrue(t, "the server has started", func() bool { return announcedURL.MatchString(out.String()) })
	notes, err := json.MarshalIndent(playForBackup(t, announcedURL.FindStringSubmatch(out.String())[1]), "", "  ")
	err = errors.Join(err, command.Process.Signal(os.Interrupt), command.Wait(),
		exec.CommandContext(t.Context(), *recordProgram, "backup", archive, "--data", data).Run(),
		os.Chmod(archive, 0o644), os.WriteFile(filepath.Join(folder, backupNotesFixture), append(notes, '\n'), 0o644))
	if err != nil {
		t.Fatal(err)
	}
}

func playForBackup(t *testing.T, server string) backupNotes {
	admin, player, guest := newCaller(t, server, fixedAdminToken), newCaller(t, server, ""), newCaller(t, server, "")
	game := callJSON[storedGame](admin, http.MethodPost, "/api/v1/admin/games", formFile(probe.Package())).ID
	admin.must(http.MethodPost, "/api/v1/admin/users", map[string]string{"name": fixtureOperator, "password": goodPassword, "role": "operator"})

	player.enter("signup", fixturePlayer)
	session := player.playProbe(game)
	session.save()
	session.send(&playpb.Up{Kind: &playpb.Up_SaveSlot{SaveSlot: &playpb.Slot{Number: fixtureSlot}}})
	session.awaitNotice(playpb.NoticeKind_NOTICE_KIND_SLOT_SAVED)
	session.quit()
	for _, caller := range []apiCaller{player, guest} {
		session = caller.playProbe(game)
		session.save()
		session.quit()
	}
	guest.must(http.MethodPut, "/api/v1/me/preferences/language", "zh")
	address, _ := url.Parse(server)
	return backupNotes{game, guest.client.Jar.Cookies(address)[0].Value, callJSON[fixtureSaves](player, http.MethodGet, "/api/v1/me/saves/"+game, nil)}
}
