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

// seat runs one session at a time. One goroutine owns it; others reach it through its channels.
type seat struct {
	agent      *Agent
	number     uint32
	commands   chan command
	handshakes chan handshake
	// wakeups has the seat look again at what is due.
	wakeups chan struct{}
	// probes is for health checks. It is unbuffered, so a send shows that the loop runs.
	probes chan struct{}

	epoch uint64
	// grant came with the last reservation that the seat accepted.
	grant []byte
	// session is nil while the seat is idle.
	session *session
	// join is nil unless a ticket is out.
	join *pendingJoin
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

const (
	idle    = ctlpb.SeatState_SEAT_STATE_IDLE
	waiting = ctlpb.SeatState_SEAT_STATE_WAITING
	busy    = ctlpb.SeatState_SEAT_STATE_BUSY
	held    = ctlpb.SeatState_SEAT_STATE_HELD
)

// state follows from what the seat has: a session, a game that has started, and a connection.
func (s *seat) state() ctlpb.SeatState {
	switch {
	case s.session == nil:
		return idle
	case s.session.machine == nil:
		return waiting
	case s.player == nil:
		return held
	default:
		return busy
	}
}

func newSeat(agent *Agent, number uint32) *seat {
	return &seat{
		agent: agent, number: number,
		commands: make(chan command, 16), handshakes: make(chan handshake), wakeups: make(chan struct{}, 1), probes: make(chan struct{}),
	}
}

// run is the seat's goroutine. It takes one event at a time, and ticks after each.
func (s *seat) run(ctx context.Context) {
	timer := time.NewTimer(time.Hour)
	defer timer.Stop()
	for {
		var received <-chan incoming
		var ready <-chan struct{}
		if s.player != nil {
			received, ready = s.player.received, s.session.ready()
		}
		select {
		case <-ctx.Done():
			s.finish(ctx, &playpb.End{Reason: playpb.EndReason_END_REASON_SHUTDOWN})
			return
		case c := <-s.commands:
			s.handleCommand(ctx, c)
		case h := <-s.handshakes:
			s.admit(ctx, h)
		case in := <-received:
			s.handleMessage(ctx, in)
		case <-ready:
		case <-s.wakeups:
		case <-s.probes:
		case <-timer.C:
		}
		timer.Reset(time.Until(s.tick(ctx)))
	}
}

// tick does what is due, and returns when more will be.
func (s *seat) tick(ctx context.Context) time.Time {
	now := time.Now()
	if s.join != nil && !now.Before(s.join.expires) {
		s.cancelJoin()
		s.report()
	}
	if end := s.endIfSuperseded(); end != nil {
		s.finish(ctx, end)
	}
	next := now.Add(time.Hour)
	if s.shouldDepart() {
		next = s.departInTurn(ctx)
	}
	if s.state() == busy {
		next = earliest(next, s.play(ctx))
	}
	switch {
	case s.join != nil:
		return earliest(next, s.join.expires)
	case s.state() == waiting, s.state() == held && !now.Before(s.heldUntil):
		s.finish(ctx, nil)
	case s.state() == held:
		return earliest(next, s.heldUntil)
	}
	return next
}

// wake has the seat look again at what is due. Any goroutine may call it.
func (s *seat) wake() {
	select {
	case s.wakeups <- struct{}{}:
	default:
	}
}

// endIfSuperseded returns nil unless the store has said that the session's saves are no longer the current ones.
func (s *seat) endIfSuperseded() *playpb.End {
	if s.session == nil {
		return nil
	}
	switch s.session.lease.Status().Lease {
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
	s.notifySaveState()
	nextFlush, err := s.player.stream.Flush(s.session.clock.now)
	if errors.Is(err, stream.ErrPicture) {
		s.endGame(ctx, err)
		return time.Now()
	}
	if err != nil {
		s.drop(nil, err)
		return time.Now()
	}
	if time.Since(s.reportedAt) >= reportEvery {
		s.agent.reporter.note(s.freshStatus(), s.session.digests())
	}
	return earliest(nextStep, nextFlush, s.watchPlayer())
}

func (s *seat) step() (again time.Time, err error) {
	if rest := s.allowance.wait(s.agent.reading.Load().fair); rest > 0 {
		return time.Now().Add(rest), nil
	}
	s.allowance.noteStep(s.session.clock.overdue())
	return s.session.step()
}

// endGame finishes a session whose game has exited or failed, and so gets no autosave.
func (s *seat) endGame(ctx context.Context, cause error) {
	s.session.over = true
	if !errors.Is(cause, emu.ErrExited) {
		// Goods that no stored save holds are lost with the game, and the ledger returns their price.
		s.session.delivered = nil
	}
	s.finish(ctx, s.endFor(cause))
}

func (s *seat) endFor(err error) *playpb.End {
	if errors.Is(err, emu.ErrExited) {
		return &playpb.End{Reason: playpb.EndReason_END_REASON_EXITED}
	}
	s.log().Warn("a game failed", "error", err)
	return &playpb.End{Reason: playpb.EndReason_END_REASON_FAULT, Detail: err.Error()}
}

// handleCommand acts on what the server sent.
func (s *seat) handleCommand(ctx context.Context, c command) {
	switch c := c.(type) {
	case reservation:
		if !c.abandoned() {
			s.reserve(ctx, c)
		}
	case *ctlpb.Relay:
		if s.join != nil && c.GetEpoch() == s.epoch {
			s.join.awaitRelay(c.GetId())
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
	s.session.leave()
	s.heldUntil = time.Now().Add(s.agent.config.HoldFor)
	s.report()
}

// finish stores the player's progress and frees the seat.
func (s *seat) finish(ctx context.Context, end *playpb.End) {
	if s.session == nil {
		return
	}
	s.cancelJoin()
	// The store comes first, so that a player who is told of the end knows where their last save is.
	if err := s.session.close(ctx); err != nil {
		s.log().Warn("progress is not stored yet", "error", err)
	}
	if state := s.session.lease.Status().Save; end != nil && state != progress.Stored {
		end.Save = saveNotices[state]
	}
	s.disconnect(end)
	s.log().Info("a seat is free", "reason", end.GetReason())
	s.session = nil
	s.report()
}

func (s *seat) disconnect(end *playpb.End) {
	if s.player != nil {
		s.player.close(end)
		s.bytesSent += s.player.stream.TakeBytesSent()
		s.player = nil
	}
}

// canYield reports whether a held game can be stored whole, so that another player may have the seat.
func (s *seat) canYield() bool {
	return s.state() == held && s.join == nil && s.session.slots() > 0
}

func (s *seat) report() {
	s.agent.reporter.report(s.freshStatus(), s.session.digests())
}

func (s *seat) freshStatus() *ctlpb.SeatStatus {
	if s.player != nil {
		s.bytesSent += s.player.stream.TakeBytesSent()
	}
	s.reportedAt = time.Now()
	return s.status()
}

func (s *seat) status() *ctlpb.SeatStatus {
	status := &ctlpb.SeatStatus{Seat: s.number, Epoch: s.epoch, State: s.state(), CanYield: s.canYield(), BytesSent: s.bytesSent}
	if s.session != nil {
		status.Player, status.Game, status.Grant = s.session.key.Player, s.session.key.Game, s.grant
	}
	if s.player != nil {
		status.Path, status.RoundTripMs = string(s.player.conn.Path()), stream.Milliseconds(s.player.stream.RoundTrip())
		status.Sound = s.player.soundStats()
	}
	return status
}

func (s *seat) log() *slog.Logger {
	log := s.agent.config.Log.With("seat", s.number)
	if s.session != nil {
		log = log.With("player", s.session.key.Player, "game", s.session.key.Game)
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
