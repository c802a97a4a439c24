package emuagent

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/internal/progress"
	"github.com/tilecast/tilecast/emuagent/internal/stream"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/proto/playpb"
)

const reportEvery = 2 * time.Second

// seat is the place of one player. One goroutine owns it; others reach it through its channels.
type seat struct {
	agent    *Agent
	number   uint32
	commands chan command
	arrivals chan arrival
	// nudges has the seat look again at what is due.
	nudges chan struct{}
	// probes is unbuffered, so a send shows that the loop turns.
	probes chan struct{}

	state state
	epoch uint64
	// grant came with the last reservation that the seat accepted.
	grant []byte
	// visit is nil while the seat is idle.
	visit *visit
	// invitation is nil unless a ticket is out.
	invitation *invitation
	// player is nil unless the seat is busy.
	player *connection
	// heldUntil is when a held game ends.
	heldUntil time.Time
	// departAt is the earliest time for the next try at moving the game.
	departAt   time.Time
	reportedAt time.Time
	bytesSent  uint64
	allowance  allowance
}

func newSeat(agent *Agent, number uint32) *seat {
	return &seat{
		agent: agent, number: number, state: idle,
		commands: make(chan command, 16), arrivals: make(chan arrival), nudges: make(chan struct{}, 1), probes: make(chan struct{}),
	}
}

func (s *seat) run(ctx context.Context) {
	wake := time.NewTimer(time.Hour)
	defer wake.Stop()
	for {
		var received <-chan delivery
		var ready <-chan struct{}
		if s.player != nil {
			received, ready = s.player.received, s.visit.ready()
		}
		select {
		case <-ctx.Done():
			s.finish(ctx, &playpb.End{Reason: playpb.EndReason_END_REASON_SHUTDOWN})
			return
		case c := <-s.commands:
			s.obey(ctx, c)
		case a := <-s.arrivals:
			s.admit(ctx, a)
		case d := <-received:
			s.hear(ctx, d)
		case <-ready:
		case <-s.nudges:
		case <-s.probes:
		case <-wake.C:
		}
		wake.Reset(time.Until(s.tend(ctx)))
	}
}

// tend does what is due, and returns when more will be.
func (s *seat) tend(ctx context.Context) time.Time {
	now := time.Now()
	if s.invitation != nil && !now.Before(s.invitation.expires) {
		s.withdrawInvitation()
		s.report()
	}
	if end := s.endIfSuperseded(); end != nil {
		s.finish(ctx, end)
	}
	next := now.Add(time.Hour)
	if s.shouldDepart() {
		next = s.departInTurn(ctx)
	}
	if s.state == busy {
		next = earliest(next, s.play(ctx))
	}
	switch {
	case s.invitation != nil:
		return earliest(next, s.invitation.expires)
	case s.state == waiting, s.state == held && !now.Before(s.heldUntil):
		s.finish(ctx, nil)
	case s.state == held:
		return earliest(next, s.heldUntil)
	}
	return next
}

// nudge has the seat look again at what is due. Any goroutine may call it.
func (s *seat) nudge() {
	select {
	case s.nudges <- struct{}{}:
	default:
	}
}

// endIfSuperseded returns nil unless the store has said that the session's saves are no longer the current ones.
func (s *seat) endIfSuperseded() *playpb.End {
	if s.visit == nil {
		return nil
	}
	switch s.visit.lease.Status().Lease {
	case ctlpb.LeaseState_LEASE_STATE_TAKEN_OVER:
		return takenOver()
	case ctlpb.LeaseState_LEASE_STATE_SAVES_CHANGED:
		return &playpb.End{Reason: playpb.EndReason_END_REASON_SAVES_CHANGED}
	default:
		return nil
	}
}

// play gives the game one slice and sends the result.
func (s *seat) play(ctx context.Context) time.Time {
	defer s.allowance.spendSince(time.Now())
	nextStep, err := s.step()
	if err != nil {
		s.endGame(ctx, err)
		return time.Now()
	}
	s.tellSaveState()
	nextFlush, err := s.player.stream.Flush(s.visit.clock.now)
	if errors.Is(err, stream.ErrPicture) {
		s.endGame(ctx, err)
		return time.Now()
	}
	if err != nil {
		s.drop(nil, err)
		return time.Now()
	}
	if time.Since(s.reportedAt) >= reportEvery {
		s.agent.reporter.note(s.freshStatus(), s.visit.digests())
	}
	return earliest(nextStep, nextFlush, s.watchPlayer())
}

func (s *seat) step() (again time.Time, err error) {
	if rest := s.allowance.wait(s.agent.reading.Load().fair); rest > 0 {
		return time.Now().Add(rest), nil
	}
	s.allowance.noteStep(s.visit.clock.overdue())
	return s.visit.step()
}

// endGame is for a game that has exited or failed, and so has no place to go on from.
func (s *seat) endGame(ctx context.Context, cause error) {
	s.visit.over = true
	s.finish(ctx, s.endFor(cause))
}

func (s *seat) endFor(err error) *playpb.End {
	if errors.Is(err, emu.ErrExited) {
		return &playpb.End{Reason: playpb.EndReason_END_REASON_EXITED}
	}
	s.log().Warn("a game failed", "error", err)
	return &playpb.End{Reason: playpb.EndReason_END_REASON_FAULT, Detail: err.Error()}
}

func (s *seat) obey(ctx context.Context, c command) {
	switch c := c.(type) {
	case reservation:
		if !c.abandoned() {
			s.reserve(ctx, c)
		}
	case *ctlpb.Relay:
		if s.invitation != nil && c.GetEpoch() == s.epoch {
			s.invitation.awaitRelay(c.GetId())
		}
	case *ctlpb.Release:
		if c.GetEpoch() == s.epoch {
			s.finish(ctx, &playpb.End{Reason: endReasons[c.GetReason()]})
		}
	}
}

var endReasons = map[ctlpb.ReleaseReason]playpb.EndReason{
	ctlpb.ReleaseReason_RELEASE_REASON_OPERATOR:      playpb.EndReason_END_REASON_OPERATOR,
	ctlpb.ReleaseReason_RELEASE_REASON_TAKEN_OVER:    playpb.EndReason_END_REASON_TAKEN_OVER,
	ctlpb.ReleaseReason_RELEASE_REASON_SAVES_CHANGED: playpb.EndReason_END_REASON_SAVES_CHANGED,
	ctlpb.ReleaseReason_RELEASE_REASON_GAME_REMOVED:  playpb.EndReason_END_REASON_GAME_REMOVED,
	ctlpb.ReleaseReason_RELEASE_REASON_LOGGED_OUT:    playpb.EndReason_END_REASON_LOGGED_OUT,
}

func takenOver() *playpb.End {
	return &playpb.End{Reason: playpb.EndReason_END_REASON_TAKEN_OVER}
}

// drop freezes the game until the player returns. The player is told only if end is set.
func (s *seat) drop(end *playpb.End, cause error) {
	s.log().Info("holding a seat", "cause", cause)
	s.disconnect(end)
	s.visit.leave()
	s.heldUntil = time.Now().Add(s.agent.config.HoldFor)
	s.move(dropped)
}

// finish stores the player's progress and frees the seat.
func (s *seat) finish(ctx context.Context, end *playpb.End) {
	if s.visit == nil {
		return
	}
	s.withdrawInvitation()
	// The store comes first, so that a player who is told of the end knows where their last save is.
	if err := s.visit.close(ctx); err != nil {
		s.log().Warn("progress is not stored yet", "error", err)
	}
	if state := s.visit.lease.Status().Save; end != nil && state != progress.Stored {
		end.Save = saveNotices[state]
	}
	s.disconnect(end)
	s.log().Info("a seat is free", "reason", end.GetReason())
	s.visit = nil
	s.move(finished)
}

func (s *seat) disconnect(end *playpb.End) {
	if s.player != nil {
		s.player.close(end)
		s.bytesSent += s.player.stream.TakeBytesSent()
		s.player = nil
	}
}

func (s *seat) canYield() bool {
	return s.state == held && s.invitation == nil && s.visit.slots() > 0
}

func (s *seat) move(what happening) {
	s.state = transition(s.state, what)
	s.report()
}

func (s *seat) report() {
	s.agent.reporter.report(s.freshStatus(), s.visit.digests())
}

func (s *seat) freshStatus() *ctlpb.SeatStatus {
	if s.player != nil {
		s.bytesSent += s.player.stream.TakeBytesSent()
	}
	s.reportedAt = time.Now()
	return s.status()
}

func (s *seat) status() *ctlpb.SeatStatus {
	status := &ctlpb.SeatStatus{Seat: s.number, Epoch: s.epoch, State: s.state, CanYield: s.canYield(), BytesSent: s.bytesSent}
	if s.visit != nil {
		status.Player, status.Game, status.Grant = s.visit.key.Player, s.visit.key.Game, s.grant
	}
	if s.player != nil {
		status.Path, status.RoundTripMs = string(s.player.conn.Path()), stream.Milliseconds(s.player.stream.RoundTrip())
		status.Sound = s.player.soundStats()
	}
	return status
}

func (s *seat) log() *slog.Logger {
	log := s.agent.config.Log.With("seat", s.number)
	if s.visit != nil {
		log = log.With("player", s.visit.key.Player, "game", s.visit.key.Game)
	}
	return log
}

func earliest(first time.Time, others ...time.Time) time.Time {
	for _, other := range others {
		if other.Before(first) {
			first = other
		}
	}
	return first
}
