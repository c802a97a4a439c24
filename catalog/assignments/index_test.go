package assignments

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilecast/tilecast/catalog/internal/routetest"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/api"
)

func TestPollsOfAnyReplicaFollowEveryChange(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		replicas, node := []site{s, newSite(t, s.db)}, newPoller("a", nil)
		current, elsewhere := map[string]string{}, map[string]bool{}
		var games []string
		random := rand.New(rand.NewPCG(1, 2))
		for step := range 80 {
			content := fmt.Sprint("game ", step)
			if step < 8 || random.IntN(6) == 0 {
				added := s.upload("", content)
				games, current[added.ID] = append(games, added.ID), added.Package
			} else {
				i := random.IntN(len(games))
				switch game := games[i]; random.IntN(7) {
				case 0:
					s.Do("DELETE "+adminGames+"/"+game, nil).Is(http.StatusNoContent)
					games = slices.Delete(games, i, i+1)
					delete(current, game)
				case 1, 2:
					current[game] = s.upload("/"+game+"/versions", content).Package
				case 3:
					current[game] = routetest.As[stored](s.JSON("POST "+adminGames+"/"+game+"/rollback", `{"version": 1}`)).Package
				default:
					rule := random.IntN(3)
					s.setRule(game, []string{`{"nodes": ["b"]}`, `{"nodes": ["a"]}`, `{"all": true}`}[rule]).Is(http.StatusOK)
					elsewhere[game] = rule == 0
				}
			}

			want := maps.Clone(current)
			maps.DeleteFunc(want, func(game, _ string) bool { return elsewhere[game] })
			replicas[0].Invalidate()
			replicas[1].Invalidate()
			changed := !maps.Equal(want, node.games)
			if came := node.poll(replicas[step%2]); came != changed || !maps.Equal(node.games, want) {
				t.Fatalf("step %d: the list is %v (new: %v), want %v", step, node.games, came, want)
			}
			if node.poll(replicas[1-step%2]) {
				t.Fatalf("step %d: the other replica sent the list again", step)
			}
		}
	})
}

func TestPollsLookAtTheDatabaseOnceASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, node := newSite(t, dbtest.Open(t, dbtest.SQLiteURL(t))), newPoller("a", nil)
		node.poll(s)
		s.upload("", "Snake")
		early := node.poll(s)
		time.Sleep(indexLife)
		if late := node.poll(s); early || !late {
			t.Errorf("the change came at once: %v; a second later: %v", early, late)
		}
	})
}

// BenchmarkPoll has 10,000 games, a tenth of them assigned one to each of 1,000 nodes.
func BenchmarkPoll(b *testing.B) {
	s := newSite(b, dbtest.Open(b, dbtest.SQLiteURL(b)))
	s.upload("", "Snake")
	// The copies take every other column from the one real game.
	_, err := s.db.ExecContext(b.Context(), `
		CREATE TABLE n AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 9999) SELECT i FROM n;
		CREATE TABLE g AS SELECT games.* FROM games, n;
		CREATE TABLE v AS SELECT game_versions.* FROM game_versions, n;
		UPDATE g SET id = printf('%016x', rowid);
		UPDATE v SET game = printf('%016x', rowid);
		INSERT INTO games SELECT * FROM g;
		INSERT INTO game_versions SELECT * FROM v;
		INSERT INTO assignments SELECT id, 'node-' || rowid, '', 0 FROM g WHERE rowid <= 1000`)
	testenv.Must(b, err)
	node := newPoller("node-7", nil)
	node.poll(s)
	b.Run("unchanged", func(b *testing.B) {
		for b.Loop() {
			node.poll(s)
		}
	})
	b.Run("changed", func(b *testing.B) {
		var answer []byte
		for b.Loop() {
			node.etag = ""
			node.poll(s)
			answer, _ = json.Marshal(api.NodeGames{ETag: node.etag, Games: node.games})
		}
		b.ReportMetric(float64(len(answer)), "answer-bytes")
	})
}
