package node

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/tilecast/tilecast/internal/pause"
)

const (
	// gcPercent is far below Go's 100. A player's memory is mostly a few large arrays with no pointers,
	// which cost nothing to scan, and the default would double it.
	gcPercent = 25
	// idleGCPercent is Go's. Without players the heap is small, and a folder of games would be collected after every few files.
	idleGCPercent = 100
)

// KeepMemoryLow is for a process with seats. It has garbage collected often while anybody plays, and
// shrinks the process whenever its last player has left, until ctx ends.
func KeepMemoryLow(ctx context.Context, inUse func() bool) {
	hadPlayers := false
	for pause.For(ctx, 2*time.Second) {
		hasPlayers := inUse()
		if hasPlayers != hadPlayers && os.Getenv("GOGC") == "" {
			debug.SetGCPercent(map[bool]int{true: gcPercent, false: idleGCPercent}[hasPlayers])
		}
		// An idle process allocates nothing, so Go would take minutes to collect, and longer to give memory back.
		if hadPlayers && !hasPlayers {
			runtime.GC() // Pools take two collections to empty.
			debug.FreeOSMemory()
		}
		hadPlayers = hasPlayers
	}
}
