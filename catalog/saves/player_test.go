package saves

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tilecast/tilecast/catalog/internal/routetest"
	"github.com/tilecast/tilecast/proto/api"
)

func TestContinuePlaying(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		mine := func(s site) string {
			list := routetest.As[struct {
				Saves []api.SavesSummary
				Total int
			}](s.Get(mySaves).Is(http.StatusOK))
			text := fmt.Sprint(list.Total)
			for _, line := range list.Saves {
				text += fmt.Sprint(" ", line.Game.Title, ":", line.HasAutosave)
			}
			return text
		}
		s.sit("ann", s.snake).save("a=1", "cave")
		s.sit("ann", s.tetris).save("a=1", "")
		equal(t, "list", mine(s), "2 tetris:false snake:true")
		s.sit("ann", s.snake)
		equal(t, "after another session", mine(s), "2 snake:true tetris:false")
		equal(t, "another player's", mine(s.as("bob")), "0")
		s.as("").Get(mySaves).Fails(http.StatusForbidden, "forbidden", "")

		s.JSON("PATCH /api/v1/admin/games/"+s.snake, `{"published": false}`).Is(http.StatusOK)
		equal(t, "with one hidden", mine(s), "1 tetris:false")
		s.Get(mySaves+"/"+s.snake+"/export").Fails(http.StatusNotFound, "unknown_game", "")
	})
}

func TestARefusedChangeLeavesTheSessionAlone(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		live, path := s.sit("ann", s.snake).save("a=1", "cave"), mySaves+"/"+s.snake
		s.as("bob").Do("DELETE "+path, nil).Is(http.StatusNoContent)
		s.config.EndGame = func(context.Context, string, string) { t.Error("the session was ended") }
		s.JSON("POST "+path+"/restore", `{"version": 7}`).Fails(http.StatusNotFound, "unknown_version", "7")
		s.JSON("POST "+path+"/restore", `{}`).Fails(http.StatusBadRequest, "bad_request", "required property version")
		s.as("bob").JSON("POST "+path+"/restore", `{"version": 1}`).Fails(http.StatusNotFound, "unknown_version", "")
		s.Upload("POST "+path+"/import", "a.zip", []byte("text")).Fails(http.StatusUnprocessableEntity, "bad_zip", "not a zip")
		equal(t, "autosave", s.details(s.snake).HasAutosave, true)
		live.save("a=2", "")
	})
}

func TestAGameThatKeepsWritingFlushesOutNoEarlierSession(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		for session := range 3 {
			seat := s.sit("ann", s.snake)
			for n := range 30 {
				seat.save(fmt.Sprintf("big=same score=%d.%d", session, n), "")
			}
			seat.save(fmt.Sprintf("big=same score=%d.29", session), "")
		}
		versions := s.details(s.snake).Versions
		equal(t, "versions", len(versions), maxVersions)
		equal(t, "the number of the last, when saves that changed nothing do not count", versions[0].Version, 90)
		equal(t, "stored contents", s.rows("save_contents"), maxVersions+1)
		var kept []string
		for _, v := range versions {
			files, err := s.readVersion(t.Context(), key{"ann", s.snake}, v.Version)
			must(t, err)
			kept = append(kept, strings.TrimPrefix(spell(files), "big=same score="))
		}
		for _, want := range []string{"2.29", "2.28", "1.29", "0.29"} {
			if !slices.Contains(kept, want) {
				t.Errorf("kept %v, without %s", kept, want)
			}
		}
	})
}

func TestVersionsSpreadIntoThePast(t *testing.T) {
	var versions []version
	now := time.Unix(0, 0)
	for range 3600 {
		now = now.Add(2 * time.Second)
		versions = slices.Insert(versions, 0, version{lease: 1, origin: played, savedAt: now})
		if len(versions) > maxVersions {
			i := leastMissed(versions)
			versions = slices.Delete(versions, i, i+1)
		}
	}
	var ages []time.Duration
	for _, v := range versions {
		ages = append(ages, now.Sub(v.savedAt))
	}
	for _, span := range [][2]time.Duration{{time.Second, 20 * time.Second}, {20 * time.Second, 5 * time.Minute}, {5 * time.Minute, 90 * time.Minute}} {
		if !slices.ContainsFunc(ages, func(age time.Duration) bool { return span[0] <= age && age < span[1] }) {
			t.Errorf("none of %v is from %v to %v old", ages, span[0], span[1])
		}
	}
}
