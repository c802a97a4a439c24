package codegen

import (
	"cmp"
	"slices"

	"github.com/tilecast/tilecast/emuagent/mrp/internal/isa"
)

// Lengths are in instructions.
const (
	maxBlockLength = 64
	// Longer regions take more memory to compile, and shorter ones go through the dispatcher more.
	maxRegionLength = 256
	// Code beyond a gap of maxGap bytes may have been loaded on its own, and so move on its own.
	maxGap = 4096
)

// Block is code that runs from its start to the first instruction that may jump.
type Block struct {
	At   isa.Location
	Code []byte
	// Heat is how often it ran, and JumpedTo says that it did not always follow the block before.
	Heat     int
	JumpedTo bool
}

// Measure returns the length of the block at the start of code, in instructions and in bytes.
func Measure(code []byte, at isa.Location) (count, size int) {
	for count < maxBlockLength {
		in := isa.Decode(code[size:], at+uint32(size))
		count, size = count+int(in.Count()), min(int(in.Next-at), len(code))
		if in.Jumps() {
			break
		}
	}
	return count, size
}

// Region is the source of one function.
type Region struct {
	// Base is the address that the locations in a region are taken relative to.
	Base   uint32
	Blocks []Block
	// Entries are the locations at which the function can start, by number.
	Entries []isa.Location
	// Length is the number of its instructions.
	Length int

	// paths holds, for each entry, the instructions that follow it up to the next.
	paths [][]isa.Instruction
}

type decodedBlock struct {
	Block
	instructions []isa.Instruction
	length       int
}

func (b *decodedBlock) last() *isa.Instruction { return &b.instructions[len(b.instructions)-1] }

// Partition groups blocks into regions.
func Partition(blocks []Block) []*Region {
	decoded := decode(blocks)
	crossings := countCrossings(decoded)
	var regions []*Region
	for len(decoded) > 0 {
		n := cut(decoded, crossings)
		regions = append(regions, newRegion(decoded[:n]))
		decoded, crossings = decoded[n:], crossings[n:]
	}
	return regions
}

// decode sorts blocks, and ends each where another starts.
func decode(blocks []Block) []decodedBlock {
	slices.SortFunc(blocks, func(a, b Block) int { return cmp.Compare(a.At, b.At) })
	decoded := make([]decodedBlock, len(blocks))
	for i, block := range blocks {
		b := decodedBlock{Block: block, instructions: make([]isa.Instruction, 0, len(block.Code)/2)}
		for at := b.At; int(at-b.At) < len(block.Code); at = b.last().Next {
			if i+1 < len(blocks) && at == blocks[i+1].At {
				b.Code = b.Code[:at-b.At]
				break
			}
			b.instructions = append(b.instructions, isa.Decode(b.Code[at-b.At:], at))
			b.length += int(b.last().Count())
		}
		decoded[i] = b
	}
	return decoded
}

func find(blocks []decodedBlock, at isa.Location) (int, bool) {
	return slices.BinarySearchFunc(blocks, at, func(b decodedBlock, at isa.Location) int { return cmp.Compare(b.At, at) })
}

// countCrossings estimates, for each block, how often the guest passes between those before it
// and the rest.
func countCrossings(blocks []decodedBlock) []int {
	crossings := make([]int, len(blocks)+1)
	add := func(from int, target isa.Location) {
		if to, found := find(blocks, target); found {
			heat := min(blocks[from].Heat, blocks[to].Heat)
			crossings[min(from, to)+1] += heat
			crossings[max(from, to)+1] -= heat
		}
	}
	for i := range blocks {
		last := blocks[i].last()
		if last.FallsThrough() {
			add(i, last.Next)
		}
		if last.Kind == isa.Branch && !last.Links {
			add(i, last.Target)
		}
	}
	for i := range blocks {
		crossings[i+1] += crossings[i]
	}
	return crossings
}

// cut returns how many blocks make the next region.
func cut(blocks []decodedBlock, crossings []int) int {
	best, length := 1, 0
	for i, b := range blocks {
		if i > 0 && b.At-blocks[i-1].At > maxGap {
			return i
		}
		if length < maxRegionLength/3 || crossings[i] <= crossings[best] {
			best = i
		}
		length += b.length
		if length > maxRegionLength {
			return best
		}
	}
	return len(blocks)
}

func newRegion(blocks []decodedBlock) *Region {
	targets := map[isa.Location]bool{}
	for _, b := range blocks {
		if b.last().Kind == isa.Branch {
			targets[b.last().Target] = true
		}
	}
	r := &Region{Base: blocks[0].At &^ 3}
	for i, b := range blocks {
		follows := i > 0 && blocks[i-1].last().FallsThrough() && blocks[i-1].last().Next == b.At
		if !follows || b.JumpedTo || targets[b.At] {
			r.Entries, r.paths = append(r.Entries, b.At), append(r.paths, nil)
		}
		path := &r.paths[len(r.paths)-1]
		*path = append(*path, b.instructions...)
		r.Blocks, r.Length = append(r.Blocks, b.Block), r.Length+b.length
	}
	return r
}

// Entry returns the number of the entry at a location.
func (r *Region) Entry(at isa.Location) (number int, found bool) {
	return slices.BinarySearch(r.Entries, at)
}
