//go:build !linux

package procmeter

import "time"

func readTree(int) (used time.Duration, memoryBytes uint64, ok bool) { return 0, 0, false }
