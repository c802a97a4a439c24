package emuagent

import (
	"context"
	"errors"
	"log/slog"
	"slices"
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
	// join is nil unless a ticket is out for the host.
	join *pendingJoin
	// admissions are the pending joins of others than the host.
	admissions []*pendingJoin
	// heldUntil is when a held game ends.
	heldUntil time.Time
	// departAt is the earliest time for the next try at moving the game.
	departAt   time.Time
	reportedAt time.Time
	bytesSent  uint64
	meter      meter
	allowance  allowance
}

const (
	idle    = ctlpb.SeatState_SEAT_STATE_IDLE
	waiting = ctlpb.SeatState_SEAT_STATE_WAITING
	busy    = ctlpb.SeatState_SEAT_STATE_BUSY
	held    = ctlpb.SeatState_SEAT_STATE_HELD
)

// state is what the server is told of the session's phase.
func (s *seat) state() ctlpb.SeatState {
	switch {
	case s.session == nil:
		return idle
	case s.session.phase == loading:
		return waiting
	case s.session.host.connection == nil:
		return held
	default:
		return busy
	}
}

func newSeat(agent *Agent, number uint32) *seat {
	return &seat{
		agent: agent, number: number,
		// After a drain a whole party comes back at once.
		commands:   make(chan command, 4*maxParticipants),
		handshakes: make(chan handshake), wakeups: make(chan struct{}, 1), probes: make(chan struct{}),
	}
}

// run is the seat's goroutine. It takes one event at a time, and ticks after each.
func (s *seat) run(ctx context.Context) {
	timer := time.NewTimer(time.Hour)
	defer timer.Stop()
	for {
		var fromHost, fromJoiners <-chan incoming
		var replies <-chan func()
		var ready <-chan struct{}
		if s.session != nil {
			fromHost, fromJoiners, replies, ready = s.session.fromHost, s.session.fromJoiners, s.session.requests.replies, s.session.ready()
		}
		select {
		case <-ctx.Done():
			s.finish(ctx, &playpb.End{Reason: playpb.EndReason_END_REASON_SHUTDOWN})
			return
		case c := <-s.commands:
			s.handleCommand(ctx, c)
		case h := <-s.handshakes:
			s.admit(ctx, h)
		case in := <-fromHost:
			s.handleMessage(ctx, in)
			// Keys that came together reach the game together.
			for left := len(fromHost); left > 0 && s.session != nil; left-- {
				s.handleMessage(ctx, <-fromHost)
			}
		case in := <-fromJoiners:
			s.handleMessage(ctx, in)
		case reply := <-replies:
			s.session.requests.handleReply(reply)
		case <-ready:
		case <-s.wakeups:
		case <-s.probes:
		case <-timer.C:
		}
		timer.Reset(time.Until(s.tick(ctx)))
		s.meter.count(s.isPlayed())
	}
}

// tick does what is due, and returns when more will be.
func (s *seat) tick(ctx context.Context) time.Time {
	now := time.Now()
	if s.join != nil && !now.Before(s.join.expires) {
		s.cancelJoin()
		s.report()
	}
	s.cancelAdmissions(func(j *pendingJoin) bool { return j.ctx.Err() != nil })
	s.finishIfOver(ctx)
	next := now.Add(time.Hour)
	if s.session == nil {
		return next
	}
	if s.shouldDepart() {
		next = s.departInTurn()
	}
	if s.state() == busy {
		next = earliest(next, s.serveHost())
	}
	switch {
	case s.join != nil:
		next = earliest(next, s.join.expires)
	case s.state() == held:
		next = earliest(next, s.heldUntil)
	}
	return s.serveJoiners(next)
}

// wake has the seat look again at what is due. Any goroutine may call it.
func (s *seat) wake() {
	select {
	case s.wakeups <- struct{}{}:
	default:
	}
}

// finishIfOver frees the seat of a session that has no reason left to keep it.
func (s *seat) finishIfOver(ctx context.Context) {
	if s.session == nil {
		return
	}
	switch lease := s.session.lease.Status().Lease; {
	case s.session.phase == ended:
		s.finish(ctx, s.endFor(s.session.cause))
	case lease == ctlpb.LeaseState_LEASE_STATE_TAKEN_OVER:
		s.finish(ctx, takenOver())
	case lease == ctlpb.LeaseState_LEASE_STATE_SAVES_CHANGED:
		s.finish(ctx, &playpb.End{Reason: playpb.EndReason_END_REASON_SAVES_CHANGED})
	case s.session.phase == moved:
		s.finish(ctx, nil)
	case s.join != nil:
	case s.state() == waiting, s.state() == held && !time.Now().Before(s.heldUntil):
		s.finish(ctx, nil)
	}
}

// serveHost gives the game one slice and sends the result.
func (s *seat) serveHost() time.Time {
	defer s.allowance.spendSince(time.Now())
	session, host := s.session, s.session.host
	next := s.step()
	if session.phase == ended {
		return time.Now()
	}
	if session.phase != moving {
		next = session.store(next)
	}
	session.notifySaveState()
	nextFlush, err := host.stream.Flush(session.clock.now)
	switch {
	case errors.Is(err, stream.ErrPicture):
		session.fail(err)
		return time.Now()
	case err != nil:
		s.drop(host, nil, err)
		return time.Now()
	}
	// After the flush, since no frame should wait for it.
	if session.phase == running {
		session.noteMoment()
	}
	next = earliest(next, nextFlush, session.watchPicture())
	if host := s.session.host; host != nil && host.conn.Path() != host.reportedPath {
		s.report()
	} else if time.Since(s.reportedAt) >= reportEvery {
		s.agent.reporter.note(s.freshStatus(), session.digests())
	}
	return earliest(next, s.watchHost())
}

// step runs the game, unless it stands still or must rest. It returns when to come again.
func (s *seat) step() time.Time {
	session := s.session
	if session.phase != running || session.blind != nil {
		session.clock.setSpeed(0)
		return time.Now().Add(time.Hour)
	}
	session.clock.setSpeed(session.speed)
	if rest := s.allowance.wait(s.agent.reading.Load().fair); rest > 0 {
		return time.Now().Add(rest)
	}
	s.allowance.noteStep(session.clock.overdue())
	return session.step()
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
	case admission:
		s.expectJoiner(ctx, c)
	case *ctlpb.Dismiss:
		s.dismiss(c)
	case *ctlpb.Relay:
		if j := s.findJoin(joinIDOf(c)); j != nil {
			j.awaitRelay(c.GetId())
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

// drop closes a participant's connection, and tells them only if end is set. Without its host, the game is frozen until they return.
func (s *seat) drop(p *participant, end *playpb.End, cause error) {
	if p != s.session.host {
		s.dropJoiner(p, end, cause)
		return
	}
	s.log().Info("holding a seat", "cause", cause)
	s.session.hangUp(p, end)
	s.session.leave()
	s.meter.droppedFor = end
	s.heldUntil = time.Now().Add(s.agent.config.HoldFor)
	s.report()
}

// finish stores the player's progress and frees the seat. With no end, a host who is there is told to move.
func (s *seat) finish(ctx context.Context, end *playpb.End) {
	session := s.session
	if session == nil {
		return
	}
	s.endUsage(end)
	s.cancelJoin()
	s.releaseJoiners(end)
	session.requests.drain()
	// The store comes first, so that a player who is told of the end knows where their last save is.
	if err := session.close(ctx); err != nil {
		s.log().Warn("progress is not stored yet", "error", err)
	}
	if end != nil {
		if state := session.lease.Status().Save; state != progress.Stored {
			end.Save = saveNotices[state]
		}
		session.hangUp(session.host, end)
	}
	s.log().Info("a seat is free", "reason", end.GetReason(), "moved", session.phase == moved)
	s.bytesSent += session.takeBytesSent()
	s.session = nil
	// The server is told first, or it would offer a player who moves this seat again.
	status := s.freshStatus()
	status.Over = slices.Contains(finalEnds, end.GetReason())
	s.agent.reporter.report(status, nil)
	session.sendAway(session.host)
}

// canYield reports whether a held game can be stored whole, so that another player may have the seat.
func (s *seat) canYield() bool {
	return s.state() == held && s.join == nil && s.session.slots() > 0
}

func (s *seat) report() {
	s.agent.reporter.report(s.freshStatus(), s.session.digests())
}

func (s *seat) freshStatus() *ctlpb.SeatStatus {
	if s.session != nil {
		s.bytesSent += s.session.takeBytesSent()
	}
	s.reportedAt = time.Now()
	return s.status()
}

func (s *seat) status() *ctlpb.SeatStatus {
	status := &ctlpb.SeatStatus{Seat: s.number, Epoch: s.epoch, State: s.state(), CanYield: s.canYield(), BytesSent: s.bytesSent, Usage: s.usage()}
	if s.session == nil {
		return status
	}
	status.Player, status.Game, status.Grant = s.session.key.Player, s.session.key.Game, s.grant
	for _, p := range s.session.joiners {
		status.Joiners = append(status.Joiners, p.joiner)
	}
	if host := s.session.host; host.connection != nil {
		host.reportedPath = host.conn.Path()
		status.Path, status.RoundTripMs = string(host.reportedPath), stream.Milliseconds(host.stream.RoundTrip())
		status.Sound = host.soundStats()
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
