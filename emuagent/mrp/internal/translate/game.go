package translate

import (
	"bytes"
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

const (
	// fingerprintSize is how many bytes at a location are used to find regions that may fit there.
	fingerprintSize = 16
	// maxSites is how many of those are tried, the newest first.
	maxSites = 8
)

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

// request is the hot blocks of a CPU, with the fingerprint of each.
type request struct {
	blocks       []codegen.Block
	fingerprints map[isa.Location]uint64
}

// fingerprint includes the low bits of the location, since code can move only by whole words.
func fingerprint(memory []byte, at isa.Location) uint64 {
	return maphash.Bytes(seed, memory[at&^1:][:fingerprintSize]) + uint64(at&3)
}

// submit has a batch compiled. The caller has set busy.
func (g *game) submit(r request) {
	if g.translator.inRun {
		g.compile(r)
	} else {
		go g.compile(r)
	}
}

// compile adds a batch. If that fails, the game stays busy, and so asks for no more.
func (g *game) compile(r request) {
	t := g.translator
	t.compiling.Lock()
	defer t.compiling.Unlock()

	g.mutex.RLock()
	index, freed, needsDispatcher := g.regions, g.freed, g.dispatcher == nil
	g.mutex.RUnlock()
	if freed {
		return
	}
	if needsDispatcher {
		dispatcher, err := t.engine.compile(codegen.Dispatcher(g.key.layout))
		if err != nil {
			t.failed(err)
			return
		}
		g.keep(dispatcher, func() { g.dispatcher = dispatcher })
	}
	regions := codegen.Partition(r.blocks)
	regions = regions[:min(len(regions), codegen.MaxRegions-index)]
	module, err := t.engine.compile(codegen.Module(g.key.layout, regions, index))
	if err != nil {
		t.failed(err)
		return
	}
	g.keep(module, func() { g.publish(module, regions, r.fingerprints) })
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

// find returns a region that has an entry at a location if it is moved by shift bytes, or nil.
func (g *game) find(memory []byte, at isa.Location) (r *region, shift uint32) {
	g.mutex.RLock()
	defer g.mutex.RUnlock()
	for _, s := range slices.Backward(g.sites[fingerprint(memory, at)]) {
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
	return at >= layout.CodeFrom && at < layout.Size-fingerprintSize
}

// modulesOf returns the dispatcher, and the module of a batch.
func (g *game) modulesOf(batch int) (dispatcher, module wazero.CompiledModule) {
	g.mutex.RLock()
	defer g.mutex.RUnlock()
	return g.dispatcher, g.modules[batch]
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
