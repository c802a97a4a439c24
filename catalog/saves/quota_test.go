package saves

import (
	"database/sql"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/internal/zipfile/ziptest"
)

func kb(n int, letter string) string { return strings.Repeat(letter, n*1000) }

func TestAFullPlayerLosesOnlyOlderVersions(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		s.limits.player, s.limits.newGame = 10_000, 1000
		s.sit("ann", s.tetris).save("a="+kb(2, "o"), "").save("a="+kb(2, "t"), kb(2, "p"))
		s.sit("bob", s.tetris).save("a="+kb(9, "b"), "")
		tetris := func() string {
			details := s.details(s.tetris)
			return fmt.Sprint(len(details.Versions), " versions, autosave ", details.HasAutosave)
		}
		seat := s.sit("ann", s.snake).save("a="+kb(3, "s"), "")
		equal(t, "with room", tetris(), "2 versions, autosave true")
		seat.save("a="+kb(3, "s"), kb(2, "p"))
		equal(t, "without", tetris(), "1 versions, autosave true")

		seat.saveSlot(1, "", kb(6, "1")).Fails(http.StatusRequestEntityTooLarge, "too_large", "slots")
		admit := func(game string) error {
			_, _, err := s.Admit(t.Context(), "ann", game, false, "")
			return err
		}
		equal(t, "a new game", admit("a third game"), error(errSavesFull))

		seat.try("a="+kb(15, "x"), kb(2, "p")).Fails(http.StatusRequestEntityTooLarge, "too_large", "delete those of another game")
		last := seat.next("a="+kb(5, "x"), kb(2, "p"))
		last.Last = true
		seat.call("PUT", "", last).Is(http.StatusOK)
		equal(t, "past the quota", fmt.Sprint(tetris(), ", ", admit(s.snake)), fmt.Sprint("1 versions, autosave true, ", errSavesFull))
		s.Do("DELETE "+mySaves+"/"+s.tetris, nil).Is(http.StatusNoContent)
		equal(t, "with room again", admit(s.snake), nil)
	})
}

func TestKeptVersionsAreBoundedInNumberAndOffersCrowdNoneOut(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		s.limits.player = 10_000
		s.sit("ann", s.tetris).save("a=1", "")
		s.Do("DELETE "+mySaves+"/"+s.tetris, nil).Is(http.StatusNoContent)
		stale := s.sit("ann", s.snake)
		for range maxOffers + 1 {
			next := s.sit("ann", s.snake)
			stale.save("", kb(5, "x"))
			stale = next
		}
		equal(t, "kept", s.kept(s.tetris)+", "+s.kept(s.snake), "delete, "+strings.Repeat("late? ", maxOffers)+"late")

		s.limits.player = defaultLimits.player
		seat := s.sit("ann", s.tetris)
		for range maxKept + 2 {
			seat.saveSlot(1, "", "x").Is(http.StatusOK)
		}
		equal(t, "after many slots", s.kept(s.tetris), strings.Repeat("slot ", maxKept-1)+"delete")
	})
}

func TestFormerSlotsGiveWayFirst(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		s.limits.player = 10_000
		s.sit("ann", s.tetris).save("a="+kb(3, "t"), "")
		s.Do("DELETE "+mySaves+"/"+s.tetris, nil).Is(http.StatusNoContent)
		seat := s.sit("ann", s.snake)
		for range 10 {
			seat.saveSlot(1, "", kb(3, "1")).Is(http.StatusOK)
		}
		equal(t, "kept", s.kept(s.tetris)+", "+s.kept(s.snake), "delete, slot slot")
	})
}

func TestGuestsAreBoundedByAddressAndInAll(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		s.limits.guestsOfAddress, s.limits.allGuests = 5000, 12_000
		sit := func(guest, network string) *seat {
			granted := s.grant(guest, s.snake)
			granted.Guest, granted.Network = true, network
			return s.sitWith(granted)
		}
		admit := func(player string, guest bool, network string) error {
			s.seconds.Add(int64(guestTotalLife.Seconds()))
			_, _, err := s.Admit(t.Context(), player, s.snake, guest, network)
			return err
		}
		first := sit("first", "here").save("a="+kb(6, "a"), "")
		equal(t, "a new guest here", admit("new", true, "here"), error(errGuestsFull))
		equal(t, "a new guest elsewhere", admit("new", true, "there"), nil)
		equal(t, "a guest who has begun", admit("first", true, "here"), nil)
		first.saveSlot(1, "", "boss").Fails(http.StatusForbidden, "guests_full", "sign up")
		s.as("first").choose("restore", s.snake, 1).Fails(http.StatusForbidden, "guests_full", "")
		first.save("a="+kb(6, "a"), "cave")
		s.seconds.Add(int64(day.Seconds()))
		equal(t, "here, a day later", admit("new", true, "here"), nil)

		sit("second", "there").save("a="+kb(6, "b"), "")
		equal(t, "any new guest", admit("new", true, "far away"), error(errGuestsFull))
		equal(t, "a player", admit("ann", false, "there"), nil)
		must(t, s.config.DB.Tx(t.Context(), func(tx *sql.Tx) error { return s.Adopt(t.Context(), tx, "second", "second") }))
		equal(t, "once one has signed up", admit("new", true, "there"), nil)
	})
}

func TestImportsAreBoundedByAddress(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		s.limits.imports = 5000
		route, archive := "POST "+mySaves+"/"+s.snake+"/import", ziptest.Make(t, "snake/a", kb(3, "a"))
		s.Upload(route, "a.zip", archive).Is(http.StatusOK)
		s.as("bob").Upload(route, "a.zip", archive).Fails(http.StatusTooManyRequests, "rate_limited", "this address")
		s.seconds.Add(int64(day.Seconds()))
		s.as("bob").Upload(route, "a.zip", archive).Is(http.StatusOK)
	})
}

func TestTheLastOfTheDiskGoesToRunningGames(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		seat := s.sit("ann", s.snake)
		s.config.DiskIsLow = func() bool { return true }
		s.Upload("POST "+mySaves+"/"+s.snake+"/import", "a.zip", ziptest.Make(t, "snake/a", "1")).Fails(http.StatusInsufficientStorage, "server_full", "")
		seat.saveSlot(1, "", "boss").Fails(http.StatusInsufficientStorage, "server_full", "")
		_, _, err := s.Admit(t.Context(), "bob", s.snake, false, "")
		equal(t, "a new game", err, error(errServerFull))
		seat.save("a=1", "cave")
	})
}
