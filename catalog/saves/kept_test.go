package saves

import (
	"context"
	"database/sql"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/tilecast/tilecast/internal/zipfile/ziptest"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

func TestALateSaveIsKeptAndOffered(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		stale := s.sit("ann", s.snake).save("a=1", "cave")
		s.sit("ann", s.snake).save("a=elsewhere", "field")
		stale.saveSlot(1, "", "stale").Fails(http.StatusConflict, "void_lease", "")
		for _, files := range []string{"a=2", "a=3"} {
			equal(t, "the late seat hears", stateIn(t, stale.try(files, "castle")), ctlpb.LeaseState_LEASE_STATE_TAKEN_OVER)
		}
		must(t, s.Prune(t.Context(), s.now().Add(400*day)))
		equal(t, "kept", fmt.Sprint(s.kept(s.snake), s.details(s.snake).Offers), "late?1")
		equal(t, "current", s.sit("ann", s.snake).found(), "a=elsewhere @field")

		offer := s.details(s.snake).Kept[0].Version
		s.choose("decline", s.snake, offer).Is(http.StatusOK)
		equal(t, "declined", s.kept(s.snake), "late")
		s.choose("restore", s.snake, offer).Is(http.StatusOK)
		equal(t, "taken after all", s.sit("ann", s.snake).found(), "a=3 @castle")
		s.choose("decline", s.snake, offer).Fails(http.StatusNotFound, "unknown_version", "")
		s.undo(s.snake)
		equal(t, "and undone", s.sit("ann", s.snake).found(), "a=elsewhere @field")
	})
}

func TestEachChangeEndsTheSessionAndCanBeUndone(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		path := mySaves + "/" + s.snake
		for player, change := range map[string]struct {
			do   func(site)
			want string
		}{
			"restore": {func(s site) { s.choose("restore", s.snake, 1).Is(http.StatusOK) }, "snake/a=old, slot snake/a=new @boss"},
			"import": {func(s site) {
				s.Upload("POST "+path+"/import", "a.zip", ziptest.Make(t, "snake/a", "imported")).Is(http.StatusOK)
			}, "snake/a=imported, slot snake/a=new @boss"},
			"delete": {func(s site) {
				s.Do("DELETE "+path, nil).Is(http.StatusNoContent)
				equal(t, "versions after deleting", len(s.details(s.snake).Versions), 0)
			}, ", slot "},
		} {
			s := s.as(player)
			state := func() string {
				seat := s.sit(player, s.snake)
				return seat.found() + ", slot " + seat.slot(2)
			}
			live := s.sit(player, s.snake).save("snake/a=old", "").save("snake/a=new", "cave")
			live.saveSlot(2, "snake/a=new", "boss").Is(http.StatusOK)
			ended := ""
			s.config.EndGame = func(_ context.Context, player, game string) { ended = player + game }
			change.do(s)
			equal(t, "ended", ended, player+s.snake)
			equal(t, "the seat hears", stateIn(t, live.try("snake/a=last", "end")), ctlpb.LeaseState_LEASE_STATE_SAVES_CHANGED)
			equal(t, "after the "+player, state()+", kept "+s.kept(s.snake), change.want+", kept "+player)

			s.undo(s.snake)
			equal(t, "undone", state(), "snake/a=last @end, slot snake/a=new @boss")
			versions := s.details(s.snake).Versions
			files, err := s.readVersion(t.Context(), key{player, s.snake}, versions[len(versions)-1].Version)
			must(t, err)
			equal(t, "the oldest version", spell(files), "snake/a=old")
		}
	})
}

func TestASlotThatIsOverwrittenOrEmptiedCanBeBroughtBack(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		s.config.EndGame = func(context.Context, string, string) { t.Error("the session was ended") }
		seat := s.sit("ann", s.snake).save("a=9", "cave")
		seat.saveSlot(3, "a=1", "castle").Is(http.StatusOK)
		seat.saveSlot(3, "a=2", "boss").Is(http.StatusOK)
		s.undo(s.snake)
		equal(t, "after the undo", seat.slot(3), "a=1 @castle")
		for range 2 {
			s.Do("DELETE "+mySaves+"/"+s.snake+"/slots/3", nil).Is(http.StatusNoContent)
		}
		equal(t, "emptied", seat.slot(3)+s.kept(s.snake), "slot slot")
		s.undo(s.snake)
		equal(t, "filled again", seat.slot(3), "a=1 @castle")
		equal(t, "the game", s.sit("ann", s.snake).found(), "a=9 @cave")
	})
}

func TestAnAutosaveIsKeptUnlessTheGameGoesOnFromIt(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		seat := s.sit("ann", s.snake).save("a=1", "cave").save("a=2", "castle")
		equal(t, "while she plays", s.kept(s.snake), "")
		seat.call("PUT", "/kept/restart", seat.next("a=3", "boss")).Is(http.StatusOK)
		seat.save("a=3", "title").save("a=4", "")
		equal(t, "after a restart and a crash", s.kept(s.snake), "ended restart")
		s.choose("restore", s.snake, s.details(s.snake).Kept[1].Version).Is(http.StatusOK)

		seat = s.sit("ann", s.snake)
		equal(t, "with the restart undone", seat.found(), "a=3 @boss")
		for range 2 {
			booted := seat.next("a=3", "title")
			booted.Unrestorable = true
			seat.call("PUT", "", booted).Is(http.StatusOK)
		}
		equal(t, "after a boot", s.kept(s.snake), "unrestorable? restore ended")
		s.undo(s.snake)
		equal(t, "on a node that can restore it", s.sit("ann", s.snake).found(), "a=3 @boss")
	})
}

func TestOnlyKeptVersionsExpire(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		s.sit("ann", s.tetris).save("b=1", "field")
		s.sit("ann", s.snake).save("a=1", "cave")
		// The machine's own clock is a year behind.
		trueTime := s.now().Add(365 * day)
		s.config.LatestTime = func() time.Time { return trueTime }
		s.Do("DELETE "+mySaves+"/"+s.snake, nil).Is(http.StatusNoContent)
		expires := trueTime.Add(keptFor)
		equal(t, "expires", s.details(s.snake).Kept[0].ExpiresAt, expires.UTC())
		must(t, s.Prune(t.Context(), expires))
		equal(t, "until it expires", s.kept(s.snake), "delete")
		must(t, s.Prune(t.Context(), expires.Add(time.Second)))
		equal(t, "afterwards", fmt.Sprint(s.kept(s.snake), s.rows("save_contents"), s.rows("save_snapshots")), "1 1")
		must(t, s.Prune(t.Context(), expires.Add(4000*day)))
		equal(t, "the other game", s.sit("ann", s.tetris).found(), "b=1 @field")
	})
}

func TestAGuestsProgressComesAlong(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		s.sit("ann", s.snake).save("same=x a=ann", "cave").saveSlot(1, "", "ann's").Is(http.StatusOK)
		contested := s.sit("guest", s.snake).save("same=x a=guest", "castle")
		for _, snapshot := range []string{"first", "guest's"} {
			contested.saveSlot(2, "", snapshot).Is(http.StatusOK)
		}
		alone := s.sit("guest", s.tetris).save("b=1", "field")
		must(t, s.config.DB.Tx(t.Context(), func(tx *sql.Tx) error { return s.Adopt(t.Context(), tx, "guest", "ann") }))
		must(t, s.DeletePlayer(t.Context(), "guest"))

		// The guest's last saves were still on their way.
		contested.save("same=x a=last", "boss")
		alone.save("b=2", "river")
		equal(t, "a game of the guest alone", s.sit("ann", s.tetris).found()+s.kept(s.tetris), "b=2 @river")
		equal(t, "a game of both", s.sit("ann", s.snake).found()+", "+s.kept(s.snake), "a=ann same=x @cave, guest? slot")
		s.undo(s.snake)
		seat := s.sit("ann", s.snake)
		equal(t, "the guest's, chosen", seat.found()+seat.slot(1)+seat.slot(2), "a=last same=x @boss @ann's @guest's")
		s.undo(s.snake)
		equal(t, "her own again", s.sit("ann", s.snake).found(), "a=ann same=x @cave")
	})
}

func TestSavesGoWithTheirGameOnceThatCannotComeBack(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		seat := s.sit("ann", s.snake).save("a=1", "cave")
		s.Do("DELETE /api/v1/admin/games/"+s.snake, nil).Is(http.StatusNoContent)
		seat.save("a=2", "")
		must(t, s.config.Catalog.Prune(t.Context(), time.Now().Add(31*day)))
		seat.try("a=3", "").Fails(http.StatusGone, "owner_gone", "")
		for _, table := range []string{"saves", "save_versions", "save_contents", "save_snapshots", "save_kept"} {
			equal(t, table, s.rows(table), 0)
		}
	})
}

func TestASaveThatComesLongAfterAChangeIsOffered(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		cutOff := s.sit("ann", s.snake).save("a=1", "").save("a=2", "cave")
		s.choose("restore", s.snake, 1).Is(http.StatusOK)
		s.seconds.Add(int64(13 * day.Seconds()))
		cutOff.save("a=3", "castle")
		equal(t, "kept", s.kept(s.snake), "late? restore")
	})
}
