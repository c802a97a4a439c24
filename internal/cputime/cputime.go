// Package cputime measures work in CPU time, which other processes do not disturb as they do the clock.
package cputime

import "time"

// Of runs work and returns the CPU time that the whole process used meanwhile.
func Of(work func()) time.Duration {
	before := used()
	work()
	return used() - before
}
