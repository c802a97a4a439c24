// Package contain keeps a bug in a runtime from ending more than the one game that met it.
package contain

import (
	"fmt"
	"runtime"
	"strings"
)

// Call turns a panic in work into an error that says where it happened.
func Call[T any](work func() (T, error)) (result T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the emulator failed in %s: %v", panickingFunction(), cause)
		}
	}()
	return work()
}

func panickingFunction() string {
	var callers [16]uintptr
	// Skipped are Callers, this function and the deferred one.
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers[:])])
	for {
		frame, more := frames.Next()
		if !more || !strings.HasPrefix(frame.Function, "runtime.") {
			return fmt.Sprintf("%s, line %d", frame.Function[strings.LastIndexByte(frame.Function, '/')+1:], frame.Line)
		}
	}
}
