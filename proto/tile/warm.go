package tile

import "runtime"

// A node has many players, so each frame finds its stream's tables outside the processor's cache.
// Read in order, a table arrives in the time that a fiftieth of it takes a look-up at a time.
// So a frame warms the tables once it has had this many tiles that need them.
const warmAfter = 12

// warm reads a table from end to end.
func warm[T word](table []T) {
	const cacheLine = 64
	var sum byte
	for i, bytes := 0, bytesOf(table); i < len(bytes); i += cacheLine {
		sum += bytes[i]
	}
	runtime.KeepAlive(sum)
}
