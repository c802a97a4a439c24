package mrp

import (
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
)

const (
	maxQueuedAccounts = 64
	// calendarPeriod is when the calendar starts again, on the same day of the week. Some games have an expiry date,
	// and would otherwise stop for good for their most loyal players.
	calendarPeriod = 52 * 7 * 24 * time.Hour
)

// account is what the game knows of its player, and the changes that it has not yet seen.
type account struct {
	Registered bool `json:"registered"`
	// Calendar is how far the calendar is ahead of the date at boot plus the clock. It never goes back.
	Calendar time.Duration   `json:"calendar"`
	Queue    []accountChange `json:"queue"`
}

type accountChange struct {
	At         time.Duration `json:"at"`
	Registered bool          `json:"registered"`
	Elapsed    time.Duration `json:"elapsed"`
}

// SetAccount implements emu.Seller.
func (m *machine) SetAccount(at time.Duration, given emu.Account) {
	if m.err != nil {
		return
	}
	change := accountChange{min(max(at, 0), maxClock), given.Registered, min(max(given.Elapsed, 0), maxClock/2)}
	m.Account.Queue = append(m.Account.Queue, change)
	m.Account.Queue = m.Account.Queue[max(0, len(m.Account.Queue)-maxQueuedAccounts):]
}

// updateAccount is called between callbacks. After boot a change for this very moment must wait,
// since the caller may queue one for a time that it has already stepped to.
func (m *machine) updateAccount() {
	a := &m.Account
	for ; len(a.Queue) > 0 && a.Queue[0].At < max(m.Clock, 1); a.Queue = a.Queue[1:] {
		change := a.Queue[0]
		a.Registered = change.Registered
		a.Calendar = max(a.Calendar, change.Elapsed-change.At)
	}
}

// userInfo describes a phone and a SIM that do not exist. They are the same for everybody,
// since saves move between players and servers, and some games discard those from another phone.
func (m *machine) userInfo() uint32 {
	const size, version = 64, 101080182
	var info [size]byte
	copy(info[0:], "000000000000000")  // IMEI
	copy(info[16:], "460000000000000") // IMSI, of China Mobile
	copy(info[32:], "tile")
	copy(info[40:], "cast")
	m.memory.Write(m.arg(0), info[:])
	m.memory.SetWords(m.arg(0)+48, version)
	return ok
}

func (m *machine) dateTime() uint32 {
	t := time.Unix(m.Settings.Date, 0).UTC().Add((m.Clock + m.Account.Calendar) % calendarPeriod)
	year, month, day := t.Date()
	hour, minute, second := t.Clock()
	m.memory.Write(m.arg(0), []byte{byte(year), byte(year >> 8), byte(month), byte(day), byte(hour), byte(minute), byte(second)})
	return ok
}
