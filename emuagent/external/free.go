package external

import (
	"sync"
	"time"

	"github.com/tilecast/tilecast/proto/emupb"
)

const (
	// A free machine asks for a step every stepEvery, and pauses its program when none has come for holdAfter.
	stepEvery = 100 * time.Millisecond
	holdAfter = 400 * time.Millisecond
	// backlog is how many reports wait for a step. Then the socket fills, which stops even a program that ignores a pause.
	backlog = 4
)

// freeMachine follows a program that runs by its own clock. A goroutine reads what that sends.
type freeMachine struct {
	*session
	// reports is closed after readErr is set.
	reports chan report
	readErr error
	ready   chan struct{}
	// quietSince is when the program was last heard, or last set going.
	quietSince time.Time
	pinged     bool

	// writing guards what hold shares: the socket's writing half, running, and the last input number sent.
	writing sync.Mutex
	running bool
	number  uint32
	hold    *time.Timer
}

func newFreeMachine(s *session) *freeMachine {
	m := &freeMachine{session: s, reports: make(chan report, backlog), ready: make(chan struct{}, 1), quietSince: time.Now()}
	m.hold = time.AfterFunc(holdAfter, func() { m.write(func() { m.setRunning(false, 0) }) })
	// Besides the backlog, one picture is being read, one is being emitted, and one is on the screen.
	s.program.decoder.reset(backlog + 3)
	_ = s.program.conn.SetReadDeadline(time.Time{}) // If the socket is closed, reading says so.
	go m.read()
	return m
}

func (m *freeMachine) read() {
	for m.readErr == nil {
		report, err := m.program.receive()
		m.readErr = err
		if err == nil {
			m.reports <- report
		} else {
			close(m.reports)
		}
		select {
		case m.ready <- struct{}{}:
		default:
		}
	}
}

func (m *freeMachine) Ready() <-chan struct{} { return m.ready }

func (m *freeMachine) write(queue func()) {
	m.writing.Lock()
	defer m.writing.Unlock()
	queue()
	if len(m.program.out) > 0 {
		_ = m.program.conn.SetWriteDeadline(time.Now().Add(m.hangTimeout)) // If the socket is closed, writing says so.
		m.program.flush()
	}
}

func (m *freeMachine) setRunning(running bool, number uint32) {
	if change(&m.running, running) {
		act := emupb.Act_ACT_PAUSE
		if running {
			act = emupb.Act_ACT_RESUME
		}
		m.number = max(m.number, number)
		m.program.queue(inputMessage(&emupb.Input{Number: m.number, Act: act}))
	}
}

func (m *freeMachine) Step(now time.Duration) (time.Duration, error) {
	if m.err != nil {
		return 0, m.err
	}
	if wasHeld := !m.hold.Reset(holdAfter); wasHeld && !m.pinged {
		m.quietSince = time.Now()
	}
	m.now = max(m.now, now)
	m.catchUp()
	if err := m.drain(); err != nil {
		return 0, m.fail(err)
	}
	quiet := time.Since(m.quietSince)
	if m.pinged && quiet > m.hangTimeout {
		return 0, m.fail(errHung)
	}
	m.write(func() {
		m.setRunning(!m.controls.paused, m.controls.taken)
		m.controls.take(now, false, m.picture, m.queueInput)
		if !m.pinged && quiet > m.hangTimeout/4 {
			m.pinged, m.quietSince = true, time.Now()
			m.program.queue(&emupb.FromAgent{Kind: &emupb.FromAgent_Ping{}})
		}
	})
	return min(now+stepEvery, m.controls.due()), nil
}

func (m *freeMachine) queueInput(input *emupb.Input) {
	if act := input.GetAct(); act == emupb.Act_ACT_PAUSE || act == emupb.Act_ACT_RESUME {
		m.setRunning(act == emupb.Act_ACT_RESUME, input.GetNumber())
		return
	}
	m.number = input.GetNumber()
	m.program.queue(inputMessage(input))
}

// drain emits what has come, but no more than a backlog: Ready tells of the rest.
func (m *freeMachine) drain() error {
	for range backlog + 1 {
		select {
		case report, open := <-m.reports:
			if !open {
				return m.readErr
			}
			m.pinged, m.quietSince = false, time.Now()
			m.apply(report)
		default:
			return nil
		}
	}
	return nil
}

// nextWithin returns a function that waits for each report, until the limit has passed.
func (m *freeMachine) nextWithin(limit time.Duration) func() (report, error) {
	late := time.After(limit)
	return func() (report, error) {
		select {
		case report, open := <-m.reports:
			if !open {
				return nil, m.readErr
			}
			return report, nil
		case <-late:
			return nil, errHung
		}
	}
}

func (m *freeMachine) Snapshot() ([]byte, error) {
	if err := m.checkSnapshot(); err != nil {
		return nil, err
	}
	m.write(func() { m.program.queue(&emupb.FromAgent{Kind: &emupb.FromAgent_Snapshot{}}) })
	for next := m.nextWithin(m.hangTimeout); ; {
		report, err := next()
		if err != nil {
			return nil, m.fail(err)
		}
		m.pinged, m.quietSince = false, time.Now()
		if state, done := report.(stateGiven); done {
			return m.pack(state)
		}
		m.apply(report)
	}
}

func (m *freeMachine) Close() {
	m.hold.Stop()
	if m.err == nil {
		m.err = errClosed
		m.write(func() { m.program.queue(&emupb.FromAgent{Kind: &emupb.FromAgent_Stop{}}) })
		m.keepLastSaves(m.nextWithin(stopTimeout))
	}
	m.program.close()
	for range m.reports { // The reader may be waiting for room.
	}
}
