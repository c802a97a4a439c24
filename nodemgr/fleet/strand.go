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
	agents, records := f.config.Links.Agents(), f.records.all()
	here, elsewhere, playing := map[string]api.AssignedGame{}, map[string]bool{}, map[string]int{}
	for _, agent := range agents {
		isHere := agent.Name == in.Name
		if !isHere && (agent.Load.GetPhase().Draining() || records[agent.Name].drain != nil) {
			continue
		}
		games, err := f.gamesOf(ctx, agent)
		if err != nil {
			return preview, err
		}
		for _, game := range games {
			if isHere {
				here[game.Game] = game
			} else {
				elsewhere[game.Game] = true
			}
		}
		for _, seat := range agent.Seats {
			if isHere && seatState(seat) != api.SeatIdle {
				playing[seat.Status.GetGame()]++
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(here)) {
		if !elsewhere[id] {
			preview.Games = append(preview.Games, here[id])
		}
	}
	slices.SortStableFunc(preview.Games, func(a, b api.AssignedGame) int { return playing[b.Game] - playing[a.Game] })
	for game, players := range playing {
		if !elsewhere[game] {
			preview.Players += players
		}
	}
	return preview, nil
}

// gamesOf returns the games that are assigned to an agent's node, and that the agent can play.
func (f *Fleet) gamesOf(ctx context.Context, agent ctlpb.LinkedAgent) ([]api.AssignedGame, error) {
	_, games, err := f.config.Assignments.Games(ctx, agent.Name, agent.Labels, "")
	return slices.DeleteFunc(slices.Clone(games), func(game api.AssignedGame) bool { return !agent.HasGame(game.Game) }), err
}
