//go:build unix

package cputime

import (
	"time"

	"golang.org/x/sys/unix"
)

func used() time.Duration {
	var now unix.Timespec
	// The call fails only for an unknown clock.
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &now)
	return time.Duration(now.Nano())
}
