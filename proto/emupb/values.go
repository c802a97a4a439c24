package emupb

import (
	"iter"
	"math/bits"
	"strings"
	unsafe "unsafe"
)

// Keys is the set of keys that are down, as in Step.
type Keys uint64

// keysPerPort is how many bits each pad has.
const keysPerPort = 64 / MaxPorts

// Has reports whether a key of the first pad is down.
func (k Keys) Has(key Key) bool { return k&keyBit(0, key) != 0 }

// Port returns the keys of one pad, from 0, as if it were the first.
func (k Keys) Port(port uint32) Keys { return k >> (keysPerPort * uint64(port)) & (1<<keysPerPort - 1) }

// After follows an input, for an emulator that runs freely and so gets no Step.
func (k Keys) After(input *Input) Keys {
	switch input.GetAct() {
	case Act_ACT_KEY_DOWN:
		return k | keyBit(input.GetPort(), input.GetKey())
	case Act_ACT_KEY_UP:
		return k &^ keyBit(input.GetPort(), input.GetKey())
	default:
		return k
	}
}

func keyBit(port uint32, key Key) Keys {
	return Keys(uint32(1)<<uint32(key)) << (keysPerPort * uint64(port))
}

// Rows is a set of a picture's rows, as in Frame.
type Rows []byte

// NewRows returns the empty set for a picture of so many rows.
func NewRows(height int) Rows { return make(Rows, (height+7)/8) }

// Fits reports whether the set is for a picture of so many rows.
func (r Rows) Fits(height int) bool {
	return len(r) == (height+7)/8 && (height%8 == 0 || r[len(r)-1]>>(height%8) == 0)
}

// Add puts a row in the set.
func (r Rows) Add(y int) { r[y/8] |= 1 << (y % 8) }

// Runs yields each run of rows in the set, as its first and the one after its last.
func (r Rows) Runs() iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for from, y := 0, 0; y <= 8*len(r); y++ {
			if y < 8*len(r) && r[y/8]>>(y%8)&1 != 0 {
				continue
			}
			if from < y && !yield(from, y) {
				return
			}
			from = y + 1
		}
	}
}

// Count is how many rows are in the set.
func (r Rows) Count() (count int) {
	for _, eight := range r {
		count += bits.OnesCount8(eight)
	}
	return count
}

// MaxTextBytes bounds a log line or an error.
const MaxTextBytes = 1000

// ValidText makes any text fit a protobuf string, and a line of a log or a page.
func ValidText(text string) string {
	return strings.ToValidUTF8(text[:min(len(text), MaxTextBytes)], "\ufffd")
}

// Bytes returns the memory of pixels or samples. The protocol is little-endian, as are the machines that tilecast runs on.
func Bytes[T int16 | uint16 | uint32](words []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), len(words)*int(unsafe.Sizeof(T(0))))
}
