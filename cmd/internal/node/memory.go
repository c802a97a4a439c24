package node

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/tilecast/tilecast/internal/pause"
)

const (
	// gcPercent is far below Go's 100. A player's memory is mostly a few large arrays with no pointers,
	// which cost nothing to scan, and the default would double it.
	gcPercent = 25
	// workGCPercent is Go's, for heavy work while nobody plays. The heap is small then, and a folder
	// of games would be collected after every few files.
	workGCPercent = 100
	// Work is heavy if it allocates heavyBytes between two looks.
	heavyBytes = 32 << 20
	lookEvery  = 2 * time.Second
)

// KeepMemoryLow is for a process with seats. It has garbage collected often, and shrinks the process
// whenever its last player has left or heavy work has ended, until ctx ends.
func KeepMemoryLow(ctx context.Context, inUse func() bool) {
	allocated, percent, wasActive := allocatedBytes(), workGCPercent, true
	for pause.For(ctx, lookEvery) {
		before, hasPlayers := allocated, inUse()
		allocated = allocatedBytes()
		isWorking := allocated-before >= heavyBytes
		wanted := gcPercent
		if isWorking && !hasPlayers {
			wanted = workGCPercent
		}
		if wanted != percent && os.Getenv("GOGC") == "" {
			percent = wanted
			debug.SetGCPercent(percent)
		}
		// An idle process allocates nothing, so Go would take minutes to collect, and longer to give memory back.
		isActive := hasPlayers || isWorking
		if wasActive && !isActive {
			runtime.GC() // Pools take two collections to empty.
			debug.FreeOSMemory()
		}
		wasActive = isActive
	}
}

func allocatedBytes() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
