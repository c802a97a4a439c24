// Package procmeter measures a process together with the processes that it has started.
package procmeter

import "time"

// Meter follows one process. It is not safe for concurrent use.
type Meter struct {
	pid  int
	at   time.Time
	used time.Duration
}

// Read returns the cores that the process and its descendants have used since the last reading, and their
// resident memory, in which a shared page counts once for each. Only Linux tells.
func (m *Meter) Read(pid int) (cores float64, memoryBytes uint64, ok bool) {
	used, memoryBytes, ok := readTree(pid)
	if !ok {
		return 0, 0, false
	}
	now := time.Now()
	// The sum falls when a descendant leaves the tree without being waited for.
	if pid == m.pid && used > m.used && now.After(m.at) {
		cores = float64(used-m.used) / float64(now.Sub(m.at))
	}
	*m = Meter{pid, now, used}
	return cores, memoryBytes, true
}
