// Package overlap tells which files are largely made of bytes from other files.
package overlap

import (
	"encoding/binary"
	"iter"
	"slices"
)

const (
	blockBytes = 32
	// leastVariety is how many different bytes a block needs. Plainer ones are in any file by chance.
	leastVariety = 6
	// A file overlaps if one in this many of its varied blocks is in a source.
	leastShare = 4

	filterBits = 20
)

type block = [blockBytes]byte

// Find returns the names of the files that overlap the sources. It cuts each file into blocks, and looks
// for those at every offset of every source. It does not read the sources if no file has a varied block.
func Find(files map[string][]byte, sources iter.Seq[[]byte]) map[string]bool {
	// The filter spares nearly every offset the cost of the map.
	found, filter := map[block]bool{}, make([]bool, 1<<filterBits)
	for _, data := range files {
		for b := range variedBlocks(data) {
			found[b], filter[filterIndex(b[:])] = false, true
		}
	}
	if len(found) == 0 {
		return nil
	}
	for source := range sources {
		for ; len(source) >= blockBytes; source = source[1:] {
			if !filter[filterIndex(source)] {
				continue
			}
			if _, wanted := found[block(source)]; wanted {
				found[block(source)] = true
			}
		}
	}
	names := map[string]bool{}
	for name, data := range files {
		all, shared := 0, 0
		for b := range variedBlocks(data) {
			all++
			if found[b] {
				shared++
			}
		}
		if shared > 0 && shared*leastShare >= all {
			names[name] = true
		}
	}
	return names
}

func filterIndex(data []byte) uint64 {
	const goldenRatio = 0x9e3779b97f4a7c15
	return (binary.LittleEndian.Uint64(data) + 31*binary.LittleEndian.Uint64(data[16:])) * goldenRatio >> (64 - filterBits)
}

func variedBlocks(data []byte) iter.Seq[block] {
	return func(yield func(block) bool) {
		for ; len(data) >= blockBytes; data = data[blockBytes:] {
			sorted := block(data)
			slices.Sort(sorted[:])
			if len(slices.Compact(sorted[:])) >= leastVariety && !yield(block(data)) {
				return
			}
		}
	}
}
