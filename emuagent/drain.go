package emuagent

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/tilecast/tilecast/emuagent/internal/progress"
	"github.com/tilecast/tilecast/internal/pause"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

const (
	// movesAtOnce keeps each move short. The other games play on while they wait for their turn.
	movesAtOnce    = 4
	turnCheckEvery = 20 * time.Millisecond
	moveRetryAfter = 5 * time.Second
)

// drain is an agent's state for sending its games away.
type drain struct {
	// phase holds a ctlpb.Phase.
	phase atomic.Int32
	// turns has an element for each game that is moving.
	turns chan struct{}
}

// Drain takes no more players, and has each game stored and its player sent to another node.
// It returns once every seat is idle and the store has every save. A game plays on until ctx ends if it has no snapshots,
// or while the store is down.
func (a *Agent) Drain(ctx context.Context) error {
	a.drain.phase.Store(int32(ctlpb.Phase_PHASE_STOPPING))
	a.announceDrain()
	for status := a.Status(); status.InUse > 0 || status.Unsent > 0; status = a.Status() {
		if !pause.For(ctx, turnCheckEvery) {
			return ctx.Err()
		}
	}
	return nil
}

func (a *Agent) phase() ctlpb.Phase { return ctlpb.Phase(a.drain.phase.Load()) }

func (a *Agent) draining() bool { return a.phase().Draining() }

// handleDrain follows the server's order, unless the agent is stopping.
func (a *Agent) handleDrain(on bool) {
	from, to := ctlpb.Phase_PHASE_DRAINING, ctlpb.Phase_PHASE_SERVING
	if on {
		from, to = to, from
	}
	if a.drain.phase.CompareAndSwap(int32(from), int32(to)) {
		a.announceDrain()
	}
}

// announceDrain tells the server before the seats, so that it sends no moved player straight back.
func (a *Agent) announceDrain() {
	a.reporter.sendLoad(a.load)
	for _, seat := range a.seats {
		seat.wake()
	}
}

// shouldDepart reports whether the seat's game is to move to another node.
// A player who is joining comes first, since only a connection can tell them to move.
func (s *seat) shouldDepart() bool {
	return s.join == nil && s.agent.draining() && s.session.canMove()
}

func (s *session) canMove() bool {
	return (s.phase == running || s.phase == away || s.phase == seeking) && s.slots() > 0
}

// departInTurn begins to move the game unless too many are moving. It returns when to try again.
func (s *seat) departInTurn() time.Time {
	if time.Now().Before(s.departAt) {
		return s.departAt
	}
	// A game is not stopped for a store that is known to be away.
	if !s.session.requests.calling && s.session.lease.Status().Save == progress.Stored {
		select {
		case s.agent.drain.turns <- struct{}{}:
			s.depart(func() { <-s.agent.drain.turns })
		default:
		}
	}
	return time.Now().Add(turnCheckEvery)
}

// depart has the game stored, after which the seat is freed. If the store fails the game stays, as this is its only copy.
func (s *seat) depart(done func()) {
	s.session.move(func(err error) {
		if err != nil {
			s.log().Warn("a game cannot move yet", "error", err)
			s.departAt = time.Now().Add(moveRetryAfter)
		}
		done()
	})
}
