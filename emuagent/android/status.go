package android

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// Status is a pool at one moment.
type Status struct {
	// Seats counts the copies that are ready, and the leases that are out.
	Seats int
	// Games has those that are wanted, by id.
	Games    map[string]GameStatus
	Problems []Problem
}

// GameStatus is about the version that new players get.
type GameStatus struct {
	// Digest is empty if no version serves.
	Digest string
	// Ready counts the copies that could take a player now.
	Ready int
	// Healthy counts those too that have a player, or are being made ready and have not failed.
	Healthy int
}

// Offered lists the games for which players should be sent, in order, and those of them that have no copy free.
// While no game has one, none counts as full: Seats says so already, and a held game may still yield its copy.
func (s Status) Offered() (games, full []string) {
	for _, id := range slices.Sorted(maps.Keys(s.Games)) {
		if game := s.Games[id]; game.Healthy > 0 {
			games = append(games, id)
			if game.Ready == 0 {
				full = append(full, id)
			}
		}
	}
	if len(full) == len(games) {
		return games, nil
	}
	return games, full
}

// Problem is something for the operator to act on. One of a device alone has no game and no digest.
type Problem struct{ Game, Digest, Text string }

// Status is quick, whatever the devices are doing.
func (p *Pool) Status() Status {
	p.mu.Lock()
	defer p.mu.Unlock()
	status := Status{Seats: len(p.leases), Games: map[string]GameStatus{}, Problems: []Problem{{Text: p.problem}}}
	for id, g := range p.games {
		status.Games[id] = GameStatus{Digest: cmp.Or(g.serving, &Version{}).Digest}
		status.Problems = append(status.Problems, g.problem)
	}
	for _, d := range p.devices {
		if d.problem != "" {
			status.Problems = append(status.Problems, Problem{Text: fmt.Sprintf("device %s: %s", d.name, d.problem)})
		}
	}
	for w := range p.serving {
		game := status.Games[w.version.Game]
		if w.ready() {
			game.Ready++
			status.Seats++
		}
		if w.process != nil || w.problem == "" {
			game.Healthy++
		}
		status.Games[w.version.Game] = game
		status.Problems = append(status.Problems, w.report(w.problem), w.report(w.leftover))
	}
	status.Problems = slices.DeleteFunc(status.Problems, func(problem Problem) bool { return problem.Text == "" })
	slices.SortFunc(status.Problems, func(a, b Problem) int { return cmp.Or(cmp.Compare(a.Game, b.Game), cmp.Compare(a.Text, b.Text)) })
	return status
}

func (w *worker) report(text string) Problem {
	if text == "" {
		return Problem{}
	}
	return Problem{w.version.Game, w.version.Digest, fmt.Sprintf("%s on %s: %s", w.copy.name, w.session.device.name, text)}
}

// serving yields the workers whose version new players get.
func (p *Pool) serving(yield func(*worker) bool) {
	for s := range p.sessions {
		for _, w := range s.workers {
			if g := p.games[w.version.Game]; g != nil && g.serving == w.version && !w.retired && !yield(w) {
				return
			}
		}
	}
}

func (w *worker) ready() bool {
	// The worker may not have heard yet that its app has left.
	return w.process != nil && w.process.left.Err() == nil && w.lease == nil && !w.session.unresponsive
}
