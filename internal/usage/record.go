package usage

import "time"

// Endings that this package gives a meaning. Agents report more, and a refusal's is the code of its error.
const (
	running = ""
	// lost is for a session whose agent fell silent. A later report takes its place.
	lost      = "lost"
	leftQueue = "left_queue"
	fault     = "fault"
)

// startSeconds is how long a game must run before a crash is no longer a failed start.
const startSeconds = 3

// record is a session, or a start that was refused.
type record struct {
	id            string
	startedAt     int64
	account, game string
	progress
}

// progress is the part of a record that changes.
type progress struct {
	seconds, bytes int64
	// path is empty until the player connects.
	path   string
	ending string
	seenAt int64
}

func (p progress) connected() bool { return p.path != "" }

func (p progress) ended() bool { return p.ending != running && p.ending != lost }

// failed reports whether the player asked for a game and did not get to play it, through no choice of their own.
func (p progress) failed() bool {
	switch p.ending {
	case running, "quit", "taken_over", "logged_out", "saves_changed", "moved":
		return false
	case fault:
		return p.seconds < startSeconds
	default:
		return !p.connected()
	}
}

// merge adds a report to what is known. Reports may come out of order, from an old leader and a new one.
func (p progress) merge(report progress) progress {
	if p.ended() {
		return p
	}
	if !report.connected() {
		report.path = p.path
	}
	report.seconds, report.bytes, report.seenAt = max(p.seconds, report.seconds), max(p.bytes, report.bytes), max(p.seenAt, report.seenAt)
	return report
}

// quarter numbers the quarters of an hour since 1970.
type quarter int64

const quarterMillis = int64(15 * time.Minute / time.Millisecond)

func quarterOf(unixMillis int64) quarter { return quarter(unixMillis / quarterMillis) }

func (q quarter) start() int64 { return int64(q) * quarterMillis }
