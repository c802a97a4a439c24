package nodes

import (
	"database/sql"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilecast/tilecast/catalog/internal/routetest"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/nodeapi"
)

func TestPollsOfAnyReplicaFollowEveryChangeByItsPartAlone(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		replicas, node := []site{s, newSite(t, s.db)}, newPoller("a", nil)
		current, elsewhere := map[string]string{}, map[string]bool{}
		var games []string
		random := rand.New(rand.NewPCG(1, 2))
		for step := range 80 {
			if content := fmt.Sprint("game ", step); step < 8 || random.IntN(6) == 0 {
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
			wantParts := 1
			if maps.Equal(want, node.games) {
				wantParts = 0
			}
			if parts := node.poll(replicas[step%2]); parts != wantParts || !maps.Equal(node.games, want) {
				t.Fatalf("step %d: %d parts made the list %v, want %d and %v", step, parts, node.games, wantParts, want)
			}
			if parts := node.poll(replicas[1-step%2]); parts != 0 {
				t.Fatalf("step %d: the other replica sent %d parts more", step, parts)
			}
		}
	})
}

func TestPollsLookAtTheDatabaseOnceASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, node := newSite(t, dbtest.Open(t, dbtest.SQLiteURL(t))), newPoller("a", nil)
		s.index.trustFor = trustIndexFor
		node.poll(s)
		s.upload("", "Snake")
		early := node.poll(s)
		time.Sleep(trustIndexFor)
		if late := node.poll(s); early != 0 || late != 1 {
			t.Errorf("%d parts came at once, and %d a second later", early, late)
		}
	})
}

// BenchmarkPoll has 10,000 games, a tenth of them assigned one to each of 1,000 nodes. It includes the client's JSON.
func BenchmarkPoll(b *testing.B) {
	d := dbtest.Open(b, dbtest.SQLiteURL(b))
	routetest.Must(b, d.Tx(b.Context(), func(tx *sql.Tx) error {
		_, err := tx.Exec(`
			WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 10000)
			INSERT INTO games SELECT printf('%016x', i), 0, 1, 1, 0, 'Game', '', '', '', '', '', x'', '', '', 0, i FROM n;
			INSERT INTO game_versions SELECT id, 1, id || id || id || id, '', 0, 0, '{}', '', '', '', '', 0, 0, 'mrp' FROM games;
			INSERT INTO assignments SELECT id, 'node-' || updated_at, '', 0 FROM games WHERE updated_at <= 1000`)
		return err
	}))
	s, node := newSite(b, d), newPoller("node-7", map[string]string{"region": "eu"})
	s.index.trustFor = time.Hour
	node.poll(s)
	poll := func(b *testing.B, poll nodeapi.Poll) {
		var answer routetest.Answer
		for b.Loop() {
			answer = s.send("POST "+nodeapi.PollPath, poll).Is(http.StatusOK)
		}
		b.ReportMetric(float64(answer.Body.Len()), "answer-bytes")
	}
	b.Run("unchanged", func(b *testing.B) { poll(b, node.Poll) })
	behind := node.Poll
	behind.Have[0]++
	b.Run("one-change", func(b *testing.B) { poll(b, behind) })
	b.Run("first", func(b *testing.B) { poll(b, nodeapi.Poll{Node: node.Node}) })
	b.Run("look-at-the-database", func(b *testing.B) { benchmarkRead(b, d, false) })
	b.Run("read-the-index", func(b *testing.B) { benchmarkRead(b, d, true) })
}

func benchmarkRead(b *testing.B, d *db.DB, whole bool) {
	for b.Loop() {
		now, err := readStamp(b.Context(), d)
		if whole && err == nil {
			_, err = readIndex(b.Context(), d, now)
		}
		routetest.Must(b, err)
	}
}
