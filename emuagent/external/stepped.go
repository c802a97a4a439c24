package external

import (
	"errors"
	"os"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/proto/emupb"
)

// frameWait is how long one Step waits for a slow frame. Between two, the seat keeps its player's link alive.
const frameWait = 100 * time.Millisecond

// steppedMachine asks its program for each frame. It has no goroutine: a frame is one write and its answer.
type steppedMachine struct {
	*session
	// answerBy is when the frame that has been asked for is overdue. It is zero between frames.
	answerBy time.Time
}

func (m *steppedMachine) Step(now time.Duration) (time.Duration, error) {
	if m.err != nil {
		return 0, m.err
	}
	m.catchUp()
	if m.answerBy.IsZero() && m.due() <= now {
		m.ask()
	}
	if err := m.awaitFrame(time.Now().Add(frameWait)); err != nil {
		return 0, m.fail(err)
	}
	if !m.answerBy.IsZero() {
		return now, nil
	}
	return m.due(), nil
}

// due is the time of the next frame. A paused game has none, and only takes its inputs.
func (m *steppedMachine) due() time.Duration {
	if m.controls.paused {
		return max(m.next, m.controls.due())
	}
	return m.next
}

func (m *steppedMachine) ask() {
	p := m.program
	m.now = m.due()
	m.next = m.now
	m.controls.take(m.now, true, m.picture, func(input *emupb.Input) { p.queue(inputMessage(input)) })
	if !m.controls.paused {
		p.queue(&emupb.FromAgent{Kind: &emupb.FromAgent_Step{Step: &emupb.Step{Keys: uint64(m.controls.keys)}}})
		m.answerBy = time.Now().Add(m.hangTimeout)
	}
	p.allow(m.hangTimeout)
	p.flush()
}

// awaitFrame emits the frame that is under way, or as much of it as comes before until.
func (m *steppedMachine) awaitFrame(until time.Time) error {
	p := m.program
	for !m.answerBy.IsZero() {
		if time.Now().After(m.answerBy) && time.Now().After(until) {
			return errHung
		}
		if time.Now().After(until) {
			return nil
		}
		if !m.awaitMessage(until) {
			continue
		}
		report, err := p.receive()
		if err != nil {
			return err
		}
		m.apply(report)
	}
	return nil
}

// awaitMessage reports whether one has begun to come before until, and then allows time for the rest of it.
// It sets no deadline that it can do without, as each costs about as much as a small message.
func (m *steppedMachine) awaitMessage(until time.Time) bool {
	p, reader := m.program, m.program.decoder.reader
	if !reader.HasNext() {
		p.allow(time.Until(until))
		if err := reader.Wait(); errors.Is(err, os.ErrDeadlineExceeded) {
			return false
		}
	}
	if !reader.HasNext() {
		p.allow(m.hangTimeout)
	}
	return true
}

func (m *steppedMachine) apply(report report) {
	switch report := report.(type) {
	case stepped:
		if !m.answerBy.IsZero() {
			m.next, m.answerBy = m.now+report.duration, time.Time{}
		}
	case emu.Frame:
		report.Input = m.controls.taken
		m.session.apply(report)
	default:
		m.session.apply(report)
	}
}

func (m *steppedMachine) Snapshot() ([]byte, error) {
	if err := m.checkSnapshot(); err != nil {
		return nil, err
	}
	if err := m.awaitFrame(time.Now().Add(m.hangTimeout)); err != nil {
		return nil, m.fail(err)
	}
	p := m.program
	p.allow(m.hangTimeout)
	p.queue(&emupb.FromAgent{Kind: &emupb.FromAgent_Snapshot{}})
	p.flush()
	for {
		report, err := p.receive()
		if err != nil {
			return nil, m.fail(err)
		}
		if state, done := report.(stateGiven); done {
			return m.pack(state)
		}
		m.apply(report)
	}
}

func (m *steppedMachine) Close() {
	if m.err == nil {
		m.err = errClosed
		m.program.allow(stopTimeout)
		m.program.sendStop("")
		m.keepLastSaves(m.program.decoder.next)
	}
	m.program.close()
}

var errClosed = errors.New("the game is closed")

// keepLastSaves reads until the program ends, or its time is up.
func (s *session) keepLastSaves(next func() (report, error)) {
	for {
		report, err := next()
		if err != nil {
			return
		}
		if _, isSave := report.(saved); isSave {
			s.apply(report)
		}
	}
}
