package fleet

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/tilecast/tilecast/internal/cputime"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// sameGames assigns one list to every node.
type sameGames []api.AssignedGame

func (sameGames) Invalidate() {}

func (s sameGames) Games(_ context.Context, _ string, _ map[string]string, known string) (string, []api.AssignedGame, error) {
	if known == "all" {
		return known, nil, nil
	}
	return "all", slices.Clone(s), nil
}

// BenchmarkViews times the operator's requests among 1,000 nodes, each with 3,000 games and 50 busy seats.
func BenchmarkViews(b *testing.B) {
	fleet, games := openBed(b, dbtest.Open(b, dbtest.SQLiteURL(b))), make(sameGames, 3000)
	for i := range games {
		games[i].Game = fmt.Sprint("game-", i)
	}
	fleet.config.Assignments = games
	for node := range 1000 {
		agent := ctlpb.LinkedAgent{ID: fmt.Sprint("agent-", node), Name: fmt.Sprint("node-", node)}
		for seat := range 50 {
			status := &ctlpb.SeatStatus{State: ctlpb.SeatState_SEAT_STATE_BUSY, Player: fmt.Sprint(node, "/", seat), Game: games[node+seat].Game}
			agent.Seats = append(agent.Seats, ctlpb.LinkedSeat{Number: seat, Status: status})
		}
		fleet.others = append(fleet.others, agent)
	}
	fleet.sample()
	for name, path := range map[string]string{
		"everyNode": "/fleet?per_page=5000", "oneNode": "/fleet/node-7", "drainPreview": "/nodes/node-7/drain",
		"sessions": "/sessions", "activity": "/activity",
	} {
		b.Run(name, func(b *testing.B) {
			used := cputime.Of(func() {
				for b.Loop() {
					if answer := fleet.call(http.MethodGet, path); answer.Code != http.StatusOK {
						b.Fatal(answer.Body)
					}
				}
			})
			b.ReportMetric(used.Seconds()*1000/float64(b.N), "cpu-ms/op")
		})
	}
}
