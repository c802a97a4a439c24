package saves

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"
)

func TestProgressComesBack(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		first := s.sit("ann", s.snake)
		equal(t, "at first", first.found(), "")
		first.save("a=1 empty= 存档/b=\x00\xff twin=1", "cave")
		equal(t, "another player's", s.sit("bob", s.snake).found(), "")
		equal(t, "another game's", s.sit("ann", s.tetris).found(), "")

		second := s.sit("ann", s.snake)
		equal(t, "the next visit", second.found(), "a=1 empty= twin=1 存档/b=\x00\xff @cave")
		second.save("a=2", "")
		third := s.sit("ann", s.snake)
		equal(t, "after a save with no place", third.found(), "a=2")
		third.save("", "")
		equal(t, "after the game removed its files", s.sit("ann", s.snake).found(), "")
	})
}

func TestAStaleSeatStoresNothing(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		stale, live := s.sit("ann", s.snake), s.sit("ann", s.snake)
		live.send("", 5, "a=5", "five").Is(http.StatusNoContent)
		for _, late := range []uint64{4, 5} {
			live.send("", late, "a=late", "").Is(http.StatusNoContent)
		}
		stale.send("", 99, "a=stale", "").Fails(http.StatusConflict, "void_lease", "")
		stale.send("/slots/1", 0, "", "stale").Fails(http.StatusConflict, "void_lease", "")
		live.Get(live.path+"/slots/1").Fails(http.StatusNotFound, "empty_slot", "slot 1 is empty")

		last := s.sit("ann", s.snake)
		equal(t, "stored", last.found(), "a=5 @five")
		must(t, s.DeletePlayer(t.Context(), "ann"))
		s.sit("ann", s.snake)
		for _, seat := range []*seat{stale, live, last} {
			seat.try("a=back", "").Fails(http.StatusConflict, "void_lease", "")
		}
	})
}

func TestSavesAtOnceLeaveTheLastOneWhole(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		const saves = 20
		players := []string{"ann", "bob", "cy"}
		var group sync.WaitGroup
		for _, player := range players {
			seat := s.sit(player, s.snake)
			for n := range uint64(saves) {
				group.Go(func() {
					answer := seat.send("", n+1, fmt.Sprintf("a=%d b=b%[1]d", n+1), fmt.Sprint(n+1))
					equal(t, "status", answer.Code, http.StatusNoContent)
				})
			}
		}
		group.Wait()
		for _, player := range players {
			equal(t, player, s.sit(player, s.snake).found(), "a=20 b=b20 @20")
		}
	})
}

func TestAClaimSeesTheLastAcknowledgedSave(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		for round := range 10 {
			old := s.sit("ann", s.snake).save("a=0", "0")
			var acknowledged atomic.Int64
			var group sync.WaitGroup
			group.Go(func() {
				for n := int64(1); old.try(fmt.Sprint("a=", n), fmt.Sprint(n)).Code == http.StatusNoContent; n++ {
					acknowledged.Store(n)
				}
			})
			for range round {
				s.details(s.snake)
			}
			found := s.sit("ann", s.snake).found()
			group.Wait()
			equal(t, "claimed", found, fmt.Sprintf("a=%d @%[1]d", acknowledged.Load()))
		}
	})
}

func TestSlotsOutliveVisits(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		seat := s.sit("ann", s.snake)
		for _, snapshot := range []string{"castle", "boss"} {
			seat.send("/slots/3", 0, "", snapshot).Is(http.StatusNoContent)
		}
		seat = s.sit("ann", s.snake).save("a=1", "")
		equal(t, "slot", string(seat.progressIn(seat.Get(seat.path+"/slots/3")).GetSnapshot().GetData()), "boss")
		for _, slot := range []string{"0", "4", "x"} {
			seat.send("/slots/"+slot, 0, "", "x").Fails(http.StatusBadRequest, "bad_request", "from 1 to 3")
		}
		seat.send("/slots/1", 0, "", "").Fails(http.StatusBadRequest, "bad_request", "needs a snapshot")

		equal(t, "slots", len(s.details(s.snake).Slots), 1)
		s.Do("DELETE "+mySaves+"/"+s.snake+"/slots/3", nil).Is(http.StatusNoContent)
		equal(t, "slots after emptying", len(s.details(s.snake).Slots), 0)
	})
}

// An agent gives a save up on a 400, 404, 409 or 413.
func TestOnlyHopelessSavesAreRefusedForGood(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		s.Do("POST /api/v1/node/progress/ann/nothing/claim", nil).Fails(http.StatusNotFound, "unknown_game", "")
		seat := s.sit("ann", s.snake)
		seat.try("../a=1", "").Fails(http.StatusBadRequest, "bad_request", "relative name")
		seat.Do("PUT "+seat.path, []byte("\xff")).Fails(http.StatusBadRequest, "bad_request", "not a Progress")

		cut := httptest.NewRecorder()
		s.router.ServeHTTP(cut, httptest.NewRequest(http.MethodPut, seat.path, iotest.ErrReader(io.ErrUnexpectedEOF)))
		equal(t, "a body that is cut short", cut.Code, http.StatusRequestTimeout)

		s.JSON("PATCH /api/v1/admin/games/"+s.snake, `{"published": false}`).Is(http.StatusOK)
		seat.save("a=saved while hidden", "")

		must(t, s.config.DB.Close())
		seat.try("a=1", "").Is(http.StatusInternalServerError)
	})
}

func TestStorageIsBounded(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		s.playerBytes = 10_000
		kb := func(n int, letter string) string { return strings.Repeat(letter, n*1000) }
		s.sit("ann", s.tetris).save("a="+kb(2, "o"), "").save("a="+kb(2, "t"), kb(2, "p"))
		s.sit("bob", s.tetris).save("a="+kb(9, "b"), "")
		state := func() string {
			tetris := s.details(s.tetris)
			return fmt.Sprint(len(tetris.Versions), " versions, place ", tetris.HasPlace)
		}

		seat := s.sit("ann", s.snake).save("a="+kb(3, "s"), "")
		equal(t, "with room", state(), "2 versions, place true")
		seat.save("a="+kb(3, "s"), kb(2, "p"))
		equal(t, "older versions go first", state(), "1 versions, place true")
		seat.send("/slots/1", 0, "", kb(2, "1")).Is(http.StatusNoContent)
		equal(t, "then the oldest place", state(), "1 versions, place false")
		equal(t, "the newest place", s.details(s.snake).HasPlace, true)

		seat.send("/slots/2", 0, "", kb(4, "2")).Fails(http.StatusRequestEntityTooLarge, "too_large", "slots")
		seat.try("a="+kb(7, "x"), "").Fails(http.StatusRequestEntityTooLarge, "too_large", "delete those of another game")
		equal(t, "the place after a refusal", s.details(s.snake).HasPlace, true)
		seat.save("a=small", kb(9, "p"))
		equal(t, "files whose place does not fit", s.sit("ann", s.snake).found(), "a=small")
	})
}

func TestPruningAndDeleting(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		for _, player := range []string{"ann", "gone-guest"} {
			s.sit(player, s.snake).save("a=1", "place").send("/slots/1", 0, "", "slot").Is(http.StatusNoContent)
		}
		before := s.now()
		s.sit("new-guest", s.snake).save("a=1", "place")
		pruned, err := s.PrunePlaces(t.Context(), before.Add(time.Millisecond), func(_ context.Context, player string) (bool, error) {
			return strings.HasSuffix(player, "guest"), nil
		})
		must(t, err)
		equal(t, "pruned", pruned, 1)
		for player, want := range map[string]string{"ann": "a=1 @place", "gone-guest": "a=1", "new-guest": "a=1 @place"} {
			equal(t, player, s.sit(player, s.snake).found(), want)
		}

		s.sit("ann", s.tetris).save("b=1", "place")
		s.Do("DELETE /api/v1/admin/games/"+s.snake, nil).Is(http.StatusNoContent)
		equal(t, "the other game", s.sit("ann", s.tetris).found(), "b=1 @place")
		s.Do("DELETE /api/v1/admin/games/"+s.tetris, nil).Is(http.StatusNoContent)
		must(t, s.config.Catalog.Prune(t.Context(), time.Now().AddDate(0, 0, 31)))
		for _, table := range []string{"saves", "save_versions", "save_contents", "save_snapshots"} {
			equal(t, table, s.rows(table), 0)
		}
	})
}
