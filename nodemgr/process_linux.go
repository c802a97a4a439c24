package nodemgr

import "syscall"

// wakeWhenOrphaned lets even a stopped agent notice that its manager is gone. The signal
// also comes when only the starting thread ends, and does no harm then.
func wakeWhenOrphaned(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGCONT }
