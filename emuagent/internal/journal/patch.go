package journal

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"
	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// A patch holds what changed between two states. It is about a tenth of a snapshot, and spares a replay all that came before it.

const (
	// blockBytes is the grain of the comparison.
	blockBytes = 32
	// maxStateBytes bounds what a damaged patch can ask for.
	maxStateBytes = 256 << 20
	patchWindow   = 1 << 20
)

// The options are constant and valid, so making a compressor cannot fail.
var compressors = sync.Pool{New: func() any {
	compressor, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedDefault), zstd.WithEncoderConcurrency(1),
		zstd.WithWindowSize(patchWindow), zstd.WithLowerEncoderMem(true))
	return compressor
}}

func compress(data []byte) ([]byte, error) {
	var out bytes.Buffer
	compressor := compressors.Get().(*zstd.Encoder)
	defer compressors.Put(compressor)
	compressor.Reset(&out)
	_, err := compressor.Write(data)
	err = errors.Join(err, compressor.Close())
	return out.Bytes(), err
}

// parts is a state as ctlpb.Patch describes it.
type parts = map[string][]byte

func sectionName(number int) string { return "/" + strconv.Itoa(number) }

func unpack(packer emu.Packer, state State) (parts, error) {
	sections, err := packer.Unpack(state.Snapshot)
	all := parts{}
	if state.WithoutSaves {
		maps.Copy(all, state.Files)
	}
	for number, section := range sections {
		all[sectionName(number)] = section
	}
	return all, err
}

// diff returns the patch that takes one state to another.
func diff(packer emu.Packer, from, to State) ([]byte, error) {
	before, err := unpack(packer, from)
	if err != nil {
		return nil, err
	}
	after, err := unpack(packer, to)
	if err != nil {
		return nil, err
	}
	patch := &ctlpb.Patch{Checksum: checksumOfFiles(after)}
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if old, existed := before[name]; !existed || !bytes.Equal(old, after[name]) {
			patch.Changed = append(patch.Changed, diffPart(name, old, after[name]))
		}
		delete(before, name)
	}
	patch.Removed = slices.Sorted(maps.Keys(before))
	encoded, err := proto.Marshal(patch)
	if err != nil {
		return nil, err
	}
	return compress(encoded)
}

func diffPart(name string, old, now []byte) *ctlpb.Patch_Part {
	part := &ctlpb.Patch_Part{Name: name, Size: uint32(len(now))}
	// runFrom returns the end of a run of blocks that are the same, or that are not.
	runFrom := func(at int, same bool) int {
		for at < len(now) {
			end := min(at+blockBytes, len(now))
			if same != (end <= len(old) && bytes.Equal(old[at:end], now[at:end])) {
				break
			}
			at = end
		}
		return at
	}
	for at := 0; at < len(now); {
		from := runFrom(at, true)
		to := runFrom(from, false)
		part.Runs, part.Data = append(part.Runs, uint32(from-at), uint32(to-from)), append(part.Data, now[from:to]...)
		at = to
	}
	return part
}

// applyPatches returns the state that patches lead to.
func applyPatches(runtime emu.Runtime, base State, patches [][]byte) (State, error) {
	if len(patches) == 0 {
		return base, nil
	}
	packer, canPack := runtime.(emu.Packer)
	if !canPack {
		return State{}, fmt.Errorf("%w: it has patches, which this runtime does not take", ErrDamaged)
	}
	all, err := unpack(packer, base)
	if err != nil {
		return State{}, err
	}
	for name := range base.Files {
		if data, isPart := all[name]; isPart {
			all[name] = bytes.Clone(data)
		}
	}
	decompressor, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxStateBytes))
	if err != nil {
		return State{}, err
	}
	defer decompressor.Close()
	var patch ctlpb.Patch
	for _, compressed := range patches {
		encoded, err := decompressor.DecodeAll(compressed, nil)
		if err != nil || proto.Unmarshal(encoded, &patch) != nil || !applyPatch(all, &patch) {
			return State{}, fmt.Errorf("%w: a patch cannot be read", ErrDamaged)
		}
	}
	if checksumOfFiles(all) != patch.GetChecksum() {
		return State{}, fmt.Errorf("%w: its patches do not fit the snapshot", ErrDamaged)
	}
	var sections [][]byte
	for section, found := all[sectionName(0)]; found; section, found = all[sectionName(len(sections))] {
		sections = append(sections, section)
	}
	maps.DeleteFunc(all, func(name string, _ []byte) bool { return strings.HasPrefix(name, "/") })
	snapshot, err := packer.Pack(sections)
	return State{Snapshot: snapshot, Files: all, WithoutSaves: base.WithoutSaves}, err
}

// applyPatch changes the parts in place, and reports whether the patch was sound.
func applyPatch(all parts, patch *ctlpb.Patch) bool {
	for _, name := range patch.GetRemoved() {
		delete(all, name)
	}
	for _, change := range patch.GetChanged() {
		part, data, runs := all[change.GetName()], change.GetData(), change.GetRuns()
		// What a part grows by is among the data, so a small patch cannot take much memory.
		size := int(change.GetSize())
		if size > len(part)+len(data) || len(runs)%2 != 0 {
			return false
		}
		part = append(part, make([]byte, max(size-len(part), 0))...)[:size]
		for rest := part; len(runs) > 0; runs = runs[2:] {
			leave, replace := int(runs[0]), int(runs[1])
			if leave+replace > len(rest) || replace > len(data) {
				return false
			}
			copy(rest[leave:], data[:replace])
			rest, data = rest[leave+replace:], data[replace:]
		}
		all[change.GetName()] = part
	}
	return true
}
