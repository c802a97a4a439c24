package mrp

import (
	"bytes"
	"iter"

	"github.com/tilecast/tilecast/emuagent/mrp/internal/pack"
)

// Members yields the inflated contents of a package's members, and nothing for a file that is no package.
// It passes over those that do not inflate, and stops at the size that InspectDeeply refuses.
func Members(data []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		if !bytes.HasPrefix(data, []byte(pack.Magic)) {
			return
		}
		room := maxInflatedBytes
		for member, err := range pack.Members(data) {
			if err != nil || room <= 0 {
				return
			}
			contents, err := pack.Inflate(member.Stored, min(room, maxHeapBytes))
			room -= max(len(contents), len(member.Stored))
			if err == nil && !yield(contents) {
				return
			}
		}
	}
}
