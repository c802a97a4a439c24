//go:build unix && !linux

package nodemgr

import "syscall"

// wakeWhenOrphaned leaves it to the system, which hangs up on a stopped process group that has lost its parent.
func wakeWhenOrphaned(*syscall.SysProcAttr) {}
