package pages

import "runtime"

// Warm reads memory from end to end, which brings it into the processor's cache.
//
// Seats take turns, so each frame finds its memory cold. In order, that arrives in a fiftieth
// of the time that it takes a look-up at a time.
func Warm(memory []byte) {
	const cacheLine = 64
	var sum byte
	for len(memory) >= cacheLine {
		sum, memory = sum+memory[0], memory[cacheLine:]
	}
	runtime.KeepAlive(sum)
}
