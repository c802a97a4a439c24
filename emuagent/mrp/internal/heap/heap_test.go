package heap

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tilecast/tilecast/emuagent/mrp/internal/guest"
)

const base, length = guest.WritableFrom + 0x10000, 0x4000

func newHeap() *Heap {
	h := &Heap{Memory: &guest.Memory{Bytes: make([]byte, base+length)}, Variables: guest.WritableFrom, Backup: guest.WritableFrom + VariablesSize}
	h.Reset(base, length)
	return h
}

// The model is a map of granules in use, searched for the first gap that is long enough.
func TestIsFirstFitAndMergesEverything(t *testing.T) {
	type block struct{ address, size uint32 }
	h, random := newHeap(), rand.New(rand.NewPCG(1, 1))
	used := make([]byte, length/granule)
	mark := func(b block, value byte) {
		for i := range roundUp(b.size) / granule {
			used[(b.address-base)/granule+i] = value
		}
	}
	var blocks []block
	for range 5000 {
		if i := random.IntN(len(blocks) + 1); i < len(blocks) && random.IntN(5) < 2 {
			h.Free(blocks[i].address, blocks[i].size)
			mark(blocks[i], 0)
			blocks = slices.Delete(blocks, i, i+1)
			continue
		}
		size, want := 1+random.Uint32N(600), uint32(0)
		if gap := bytes.Index(used, make([]byte, roundUp(size)/granule)); gap >= 0 {
			want = base + uint32(gap)*granule
			blocks = append(blocks, block{want, size})
			mark(block{want, size}, 1)
		}
		if got := h.Alloc(size); got != want {
			t.Fatalf("Alloc(%d) = %#x, want %#x", size, got, want)
		}
		if got, want := h.Get(FreeBytes), granule*bytes.Count(used, []byte{0}); int(got) != want {
			t.Fatalf("%d bytes count as free, want %d", got, want)
		}
	}
	for _, b := range blocks {
		h.Free(b.address, b.size)
	}
	if h.Alloc(length) != base || h.Get(LeastFree) != 0 || h.Get(Top) != length {
		t.Error("the heap did not become one block again")
	}
}

func TestRefusesSenselessRequests(t *testing.T) {
	h := newHeap()
	freed, kept := h.Alloc(64), h.Alloc(64)
	h.Free(freed, 64)
	before := bytes.Clone(h.Memory.Bytes)
	for _, size := range []uint32{0, length, math.MaxUint32, math.MaxUint32 - 8} {
		if got := h.Alloc(size); got != 0 {
			t.Errorf("Alloc(%d) = %#x", size, got)
		}
	}
	for _, b := range [][2]uint32{{0, 8}, {kept, 0}, {base - 8, 8}, {base + length, 8}, {freed, 64}, {freed + 8, 8}, {kept, 72}, {kept, length}} {
		h.Free(b[0], b[1])
	}
	if !bytes.Equal(h.Memory.Bytes, before) {
		t.Error("the heap changed")
	}
}

func TestMendsWhatAnOverrunDestroys(t *testing.T) {
	for _, overrun := range [][]byte{{0x41}, make([]byte, 40), bytes.Repeat([]byte{0xFF}, 8)} {
		h := newHeap()
		block := h.Alloc(8)
		h.Memory.Write(block+8, overrun)
		second := h.Alloc(8)
		h.Memory.Write(second+8, overrun)
		h.Free(second, 8)
		h.Free(block, 8)
		if second != block+8 || h.Alloc(length) != base {
			t.Errorf("an overrun of %x lost memory", overrun)
		}
	}
}

func TestFollowsAGameThatEditsTheList(t *testing.T) {
	for _, free := range []uint32{64, length} {
		h := newHeap()
		h.Memory.SetWords(base+4, 64) // It takes all but the start for itself.
		h.set(FreeBytes, free)
		if h.Alloc(72) != 0 || h.Alloc(64) != base {
			t.Errorf("with %d bytes counted as free, the edit was undone", free)
		}
	}
}

func TestUsesABlockThatAGameLendsFromBelowTheHeap(t *testing.T) {
	const lent, size = base - 0x1000, 0x100
	h := newHeap()
	own := h.Alloc(8)
	h.Memory.SetWords(lent, h.Get(Head), size)
	h.set(Head, lent-h.Get(Base))
	h.set(FreeBytes, h.Get(FreeBytes)+size)

	h.Free(own, 8)
	got := []uint32{h.Alloc(size + 8), h.Alloc(size - 8), h.Alloc(8), h.Alloc(8), h.Get(Top)}
	if want := []uint32{base, lent, lent + size - 8, base + size + 8, size + 16}; !slices.Equal(got, want) {
		t.Errorf("the blocks and the top are %#x, want %#x", got, want)
	}
}

func TestAHeadOutsideMemoryEndsTheList(t *testing.T) {
	h := newHeap()
	h.set(Head, 0x80000000)
	if got := h.Alloc(8); got != 0 {
		t.Errorf("Alloc(8) = %#x", got)
	}
}

func TestWalksOfADamagedListEnd(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 200 {
		h := newHeap()
		for offset := uint32(0); offset < length; offset += 8 {
			h.Memory.SetWords(base+offset, random.Uint32N(length)&^7, random.Uint32N(64))
		}
		h.set(FreeBytes, 1)
		h.Alloc(100)
		h.Free(base+length-8, 8)
		if h.Visited > 2*length/granule {
			t.Fatalf("%d blocks were visited", h.Visited)
		}
	}
}
