package emuagent

import (
	"strings"
	"time"

	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/proto/playpb"
)

// meter counts a seat's session for its usage record. It stays after the end, until the next session begins.
type meter struct {
	grant []byte
	// bytesBefore is what the seat had sent before the session.
	bytesBefore uint64
	played      time.Duration
	// playingSince is zero while the time does not count.
	playingSince time.Time
	path, ending string
	// droppedFor is what the host was told when their last connection closed, if anything.
	droppedFor *playpb.End
}

// count brings the time played up to now, and says whether that which follows counts.
func (m *meter) count(playing bool) {
	now := time.Now()
	if !m.playingSince.IsZero() {
		m.played += now.Sub(m.playingSince)
	}
	m.playingSince = time.Time{}
	if playing {
		m.playingSince = now
	}
}

// isPlayed reports whether the game runs before its host's eyes.
func (s *seat) isPlayed() bool {
	session := s.session
	return s.state() == busy && session.phase == running && !session.hostPaused && session.blind == nil && session.checkout == nil
}

// endUsage notes why the session ends.
func (s *seat) endUsage(end *playpb.End) {
	s.meter.count(false)
	// A game that is held had lost its player before its time ran out, or before it gave way to another.
	lapsed := end == nil || end.GetReason() == playpb.EndReason_END_REASON_TAKEN_OVER
	switch {
	case lapsed && s.state() == held && s.meter.droppedFor != nil:
		s.meter.ending = endingOf(s.meter.droppedFor)
	case lapsed && s.state() == held:
		s.meter.ending = "disconnected"
	case end != nil:
		s.meter.ending = endingOf(end)
	case s.meter.path == "" && !s.agent.draining():
		s.meter.ending = "not_connected"
	default:
		s.meter.ending = "moved"
	}
}

func endingOf(end *playpb.End) string {
	return strings.ToLower(strings.TrimPrefix(end.GetReason().String(), "END_REASON_"))
}

// usage is nil for a seat that has had no session.
func (s *seat) usage() *ctlpb.Usage {
	m := &s.meter
	if m.grant == nil {
		return nil
	}
	m.count(s.isPlayed())
	if s.state() == busy {
		m.path = string(s.session.host.conn.Path())
	}
	return &ctlpb.Usage{
		Grant: m.grant, PlayedMs: uint64(m.played.Milliseconds()), BytesSent: s.bytesSent - m.bytesBefore, Path: m.path, Ending: m.ending,
	}
}

// LastUsage returns each seat's last report. After Run, it has the endings that came too late for the control connection.
func (a *Agent) LastUsage() (all []*ctlpb.Usage) {
	a.reporter.mu.Lock()
	defer a.reporter.mu.Unlock()
	for _, status := range a.reporter.statuses {
		all = append(all, status.GetUsage())
	}
	return all
}
