package fleet

import (
	"context"
	"maps"
	"slices"

	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// previewDrain finds the games that only this node can run, whose players a drain would leave with nowhere to go.
func (f *Fleet) previewDrain(ctx context.Context, in *NamePath) (api.DrainPreview, error) {
	preview := api.DrainPreview{Games: []api.AssignedGame{}}
	if _, err := f.node(in.Name); err != nil {
		return preview, err
	}
	// The operator may just have changed an assignment, or drained another node.
	f.config.Assignments.Invalidate()
	agents := f.config.Links.Agents()
	here, playing := map[string]api.AssignedGame{}, map[string]int{}
	// stranded starts with every game that the node has or runs.
	stranded := map[string]bool{}
	for _, agent := range agents {
		if agent.Name != in.Name {
			continue
		}
		_, games, err := f.config.Assignments.Games(ctx, agent.Name, agent.Labels, "")
		if err != nil {
			return preview, err
		}
		for _, game := range games {
			if agent.HasGame(game.Game) {
				here[game.Game], stranded[game.Game] = game, true
			}
		}
		for _, seat := range agent.Seats {
			if game := seat.Status.GetGame(); seatState(seat) != api.SeatIdle {
				playing[game]++
				stranded[game] = true
			}
		}
	}
	records := f.records.all()
	staying := slices.DeleteFunc(agents, func(agent ctlpb.LinkedAgent) bool {
		return agent.Name == in.Name || agent.Load.GetPhase().Draining() || records[agent.Name].drain != nil
	})
	if err := f.strikeGamesOf(ctx, staying, stranded); err != nil {
		return preview, err
	}
	for _, id := range slices.Sorted(maps.Keys(stranded)) {
		if game, isHere := here[id]; isHere {
			preview.Games = append(preview.Games, game)
		}
		preview.Players += playing[id]
	}
	slices.SortStableFunc(preview.Games, func(a, b api.AssignedGame) int { return playing[b.Game] - playing[a.Game] })
	return preview, nil
}

// strikeGamesOf deletes from games those that are assigned to an agent's node, and that the agent can play.
func (f *Fleet) strikeGamesOf(ctx context.Context, agents []ctlpb.LinkedAgent, games map[string]bool) error {
	// Most nodes have the same games, so a list is read only once.
	assigned := map[string]map[string]bool{}
	var last string
	for _, agent := range agents {
		etag, list, err := f.config.Assignments.Games(ctx, agent.Name, agent.Labels, last)
		if err != nil {
			return err
		}
		if last = etag; assigned[etag] == nil {
			assigned[etag] = map[string]bool{}
			for _, game := range list {
				if games[game.Game] {
					assigned[etag][game.Game] = true
				}
			}
		}
		for game := range assigned[etag] {
			if agent.HasGame(game) {
				delete(games, game)
				delete(assigned[etag], game)
			}
		}
	}
	return nil
}
