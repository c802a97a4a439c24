package translate

import (
	"bytes"
	"fmt"
	"hash/maphash"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tetratelabs/wazero"

	"github.com/tilecast/tilecast/emuagent/mrp/internal/isa"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/translate/codegen"
)

// Limits, in instructions. A game that is at its limit keeps what it has, and interprets the rest.
const (
	maxBatchLength = 8_000
	maxGameLength  = 60_000
	maxBatches     = 128
)

// maxSites is how many regions are tried for a block, the newest first. A common block may thus
// find none, but the region that it belongs to is adopted through any of its entries.
const maxSites = 8

// game is the translation of one package.
type game struct {
	translator *Translator
	key        gameKey
	players    int

	// busy says that a batch is being compiled, or that no more will be.
	busy atomic.Bool
	// batches is the number of modules.
	batches atomic.Int32

	mutex      sync.RWMutex // guards the rest
	dispatcher wazero.CompiledModule
	modules    []wazero.CompiledModule
	sites      map[uint64][]site
	// regions counts the functions in the table, and length their instructions.
	regions, length int
	freed           bool
}

// region is a codegen.Region that has been compiled.
type region struct {
	*codegen.Region
	// batch is the number of its module, and index its place in the table.
	batch, index int
}

// site is an entry of a region, as it lay when it was translated.
type site struct {
	region *region
	at     isa.Location
}

// fingerprint includes the low bits of the location, since code can move only by whole words.
func fingerprint(block []byte, at isa.Location) uint64 {
	return maphash.Bytes(seed, block) + uint64(at&3)
}

// submit has a batch compiled. The caller has set busy.
func (g *game) submit(blocks []codegen.Block) {
	if g.translator.inRun {
		g.compile(blocks)
	} else {
		go g.compile(blocks)
	}
}

// compile adds a batch. If that fails, the game stays busy, and so asks for no more.
func (g *game) compile(blocks []codegen.Block) {
	t := g.translator
	t.compiling.Lock()
	defer t.compiling.Unlock()
	// wazero panics if the system refuses it executable memory. And whatever code a guest may
	// come up with, it must not end the games of others.
	defer func() {
		if cause := recover(); cause != nil {
			t.failed(fmt.Errorf("the compiler gave up: %v", cause))
		}
	}()
	if err := g.addBatch(blocks); err != nil {
		t.failed(err)
	}
}

func (g *game) addBatch(blocks []codegen.Block) error {
	engine := &g.translator.engine
	g.mutex.RLock()
	index, freed, needsDispatcher := g.regions, g.freed, g.dispatcher == nil
	g.mutex.RUnlock()
	if freed {
		return nil
	}
	if needsDispatcher {
		dispatcher, err := engine.compile(codegen.Dispatcher(g.key.layout))
		if err != nil {
			return err
		}
		g.keep(dispatcher, func() { g.dispatcher = dispatcher })
	}
	fingerprints := map[isa.Location]uint64{}
	for _, b := range blocks {
		fingerprints[b.At] = fingerprint(b.Code, b.At)
	}
	regions := codegen.Partition(blocks)
	regions = regions[:min(len(regions), codegen.MaxRegions-index)]
	module, err := engine.compile(codegen.Module(g.key.layout, regions, index))
	if err != nil {
		return err
	}
	g.keep(module, func() { g.publish(module, regions, fingerprints) })
	return nil
}

// keep calls add under the lock, unless the game has been freed while a module was compiled.
func (g *game) keep(module wazero.CompiledModule, add func()) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if g.freed {
		discard(module)
	} else {
		add()
	}
}

func (g *game) publish(module wazero.CompiledModule, regions []*codegen.Region, fingerprints map[isa.Location]uint64) {
	for _, source := range regions {
		r := &region{source, len(g.modules), g.regions}
		g.regions, g.length = g.regions+1, g.length+r.Length
		for _, at := range r.Entries {
			sites := g.sites[fingerprints[at]]
			g.sites[fingerprints[at]] = append(sites[max(0, len(sites)+1-maxSites):], site{r, at})
		}
	}
	g.modules = append(g.modules, module)
	g.batches.Add(1)
	g.busy.Store(g.length >= maxGameLength || g.regions == codegen.MaxRegions || len(g.modules) == maxBatches)
}

// find returns a region that, moved by shift bytes, has an entry for the block of a size at a
// location, or nil.
func (g *game) find(memory []byte, at isa.Location, size uint32) (r *region, shift uint32) {
	g.mutex.RLock()
	defer g.mutex.RUnlock()
	for _, s := range slices.Backward(g.sites[fingerprint(memory[at&^1:][:size], at)]) {
		if shift := at - s.at; shift%4 == 0 && g.fits(s.region, shift, memory) {
			return s.region, shift
		}
	}
	return nil, 0
}

func (g *game) fits(r *region, shift uint32, memory []byte) bool {
	for _, b := range r.Blocks {
		if at := b.At + shift; !translatable(g.key.layout, at) || !bytes.HasPrefix(memory[at&^1:], b.Code) {
			return false
		}
	}
	return true
}

func translatable(layout Layout, at isa.Location) bool {
	return at >= layout.CodeFrom && at < layout.Size
}

// modulesOf returns the dispatcher, and the module of a batch.
func (g *game) modulesOf(batch int) (dispatcher, module wazero.CompiledModule) {
	g.mutex.RLock()
	defer g.mutex.RUnlock()
	return g.dispatcher, g.modules[batch]
}

// weight is the game's length, and as much again as its modules take the memory of.
func (g *game) weight() int {
	const perModule = 100
	g.mutex.RLock()
	defer g.mutex.RUnlock()
	return g.length + perModule*(1+len(g.modules))
}

// free lets go of the machine code, which the garbage collector then unmaps.
func (g *game) free() {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	for _, module := range g.modules {
		discard(module)
	}
	if g.dispatcher != nil {
		discard(g.dispatcher)
	}
	g.dispatcher, g.modules, g.sites, g.freed = nil, nil, nil, true
}
