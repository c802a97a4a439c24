//go:build linux && (amd64 || arm64) && !nolibretro

package core

import (
	"fmt"
	"syscall"

	"github.com/ebitengine/purego"
)

// OnThread runs work, which is where all calls to a core belong, on a thread that the C library starts.
//
// Some cores run their chips as coroutines, and so call back from stacks of their own. On its own threads,
// Go takes that for an overflow and dies. On any other, it looks at each callback where the stack now is.
func OnThread(work func() error) error {
	var create func(thread *uintptr, attributes, start, argument uintptr) int32
	purego.RegisterLibFunc(&create, purego.RTLD_DEFAULT, "pthread_create")
	done := make(chan error)
	start := purego.NewCallback(func(uintptr) uintptr {
		done <- work()
		return 0
	})
	if errno := create(new(uintptr), 0, start, 0); errno != 0 {
		return fmt.Errorf("starting a thread for the core: %w", syscall.Errno(errno))
	}
	return <-done
}
