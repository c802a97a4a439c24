package mrp

import (
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
)

const (
	// uptimeAtBoot is not zero, since games take an uptime of zero to mean "not set".
	uptimeAtBoot = 10 * time.Second
	maxSleep     = 10 * time.Second
	// resumeDelay is when a timer that a pause held back fires.
	resumeDelay = 300 * time.Millisecond

	// A game that reads the clock spinPolls times, each within spinWork of the last, is waiting.
	spinPolls = 20
	spinWork  = 200
)

func (m *machine) timerDue() time.Duration {
	if !m.App.TimerSet || m.App.Paused {
		return emu.Never
	}
	return m.App.TimerDue
}

func (m *machine) startTimer() uint32 {
	delay := time.Duration(uint16(m.arg(0))) * time.Millisecond
	m.App.TimerSet, m.App.TimerDue = true, m.Clock+max(delay, m.Settings.TimerFloor)
	m.memory.SetWords(varTimerState, timerRunning)
	return ok
}

func (m *machine) stopTimer() uint32 {
	m.App.TimerSet = false
	m.memory.SetWords(varTimerState, timerIdle)
	return ok
}

func (m *machine) pause() {
	m.App.Paused = true
	m.mute()
	m.memory.SetWords(varAppState, appPaused)
	if m.App.TimerSet {
		m.memory.SetWords(varTimerState, timerSuspended)
	}
	m.App.Pending = append(m.App.Pending, call{Code: codePause})
}

func (m *machine) resume() {
	m.App.Paused = false
	m.unmute()
	m.memory.SetWords(varAppState, appRunning)
	if m.App.TimerSet {
		m.App.TimerDue = m.Clock + resumeDelay
		m.memory.SetWords(varTimerState, timerRunning)
	}
	m.App.Pending = append(m.App.Pending, call{Code: codeResume})
}

// uptime turns a loop that spins on it into sleeps, which cost no CPU.
func (m *machine) uptime() uint32 {
	running := m.App.Running
	if running.Work-running.PolledAt > spinWork {
		running.Polls = 0
	}
	running.PolledAt = running.Work
	running.Polls++
	if running.Polls > spinPolls {
		m.sleepFor(1)
	}
	return uint32((uptimeAtBoot + max(m.Clock, running.Wake) - m.Billing.Skipped).Milliseconds())
}

func (m *machine) sleep() uint32 { return m.sleepFor(m.arg(0)) }

// sleepFor suspends the callback once the host call has returned.
func (m *machine) sleepFor(milliseconds uint32) uint32 {
	if int32(milliseconds) > 0 {
		m.App.Running.Wake = m.Clock + min(time.Duration(milliseconds)*time.Millisecond, maxSleep)
	}
	return ok
}
