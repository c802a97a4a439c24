package node

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/tilecast/tilecast/internal/pause"
)

// gcPercent is far below Go's 100. A player's memory is mostly a few large arrays with no pointers,
// which cost nothing to scan, and the default would double it.
const gcPercent = 25

// KeepMemoryLow is for a process with seats. It has garbage collected often, and shrinks the process
// whenever its last player has left, until ctx ends.
func KeepMemoryLow(ctx context.Context, inUse func() bool) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	hadPlayers := false
	for pause.For(ctx, 2*time.Second) {
		// An idle process allocates nothing, so Go would take minutes to collect, and longer to give memory back.
		hasPlayers := inUse()
		if hadPlayers && !hasPlayers {
			runtime.GC() // Pools take two collections to empty.
			debug.FreeOSMemory()
		}
		hadPlayers = hasPlayers
	}
}
