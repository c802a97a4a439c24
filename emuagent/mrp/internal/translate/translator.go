// Package translate runs hot guest code as WebAssembly, and the rest in the interpreter.
//
// A CPU counts the blocks that it interprets, and asks for the hot ones to be compiled. All CPUs
// that run one game share the results, and each adopts a region wherever it finds the same bytes.
// Nothing that a guest can see depends on any of this. See docs/mrp.md.
package translate

import (
	"hash/maphash"
	"slices"
	"sync"

	"github.com/tilecast/tilecast/emuagent/mrp/internal/translate/codegen"
)

// Layout describes a guest's address space.
type Layout = codegen.Layout

// Shortcuts names the host calls that translated code may make by itself.
type Shortcuts = codegen.Shortcuts

// Translator holds the translations of the games that are being played or lately were, and
// compiles for one of them at a time. It has a goroutine only while it compiles.
type Translator struct {
	// inRun has a CPU compile for itself, in place of going on in the meantime.
	inRun  bool
	failed func(error)
	policy policy
	engine engine
	// compiling is held for each batch.
	compiling sync.Mutex

	mutex sync.Mutex // guards games, idle, and the players of each
	games map[gameKey]*game
	// idle holds the games that have no players, the one that was left last at the end.
	idle []*game
}

// maxIdleLength is how many instructions idle games may keep in all, for their next players.
// That is about 12 MB, most of it machine code.
const maxIdleLength = 200_000

// policy says what is worth compiling. That takes about as long as interpreting it 1,000 times.
type policy struct {
	// A block that has run hot times is a reason for a batch, and one that is warm comes along.
	hot, warm uint16
	// patience is how many instructions of hot blocks are interpreted before the first batch.
	// Each further batch takes as many more, so that a long game does not end up in crumbs.
	patience int
	// afterDecline and afterReset are how many instructions are then simply interpreted, so that
	// a guest that causes either all the time is not much slower than with no translation.
	afterDecline, afterReset int
}

var defaultPolicy = policy{hot: 1000, warm: 128, patience: 50_000, afterDecline: 16, afterReset: 200_000}

// gameKey only says where to look: a region is never adopted unless its bytes match.
type gameKey struct {
	hash   uint64
	layout Layout
}

var seed = maphash.MakeSeed()

// New returns a translator that compiles in the background or, if inRun is set, inside CPU.Run.
// It calls failed if a game must be interpreted because compiling does not work.
// Where there is no compiler it returns nil, whose CPUs interpret everything.
func New(inRun bool, failed func(error)) *Translator {
	if !hasCompiler() {
		return nil
	}
	return &Translator{inRun: inRun, failed: failed, policy: defaultPolicy, games: map[gameKey]*game{}}
}

// join returns the translation of a package, which must be left again.
func (t *Translator) join(data []byte, layout Layout) *game {
	key := gameKey{maphash.Bytes(seed, data), layout}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	g := t.games[key]
	if g == nil {
		g = &game{translator: t, key: key, sites: map[uint64][]site{}, regions: 1}
		t.games[key] = g
	}
	g.players++
	t.idle = slices.DeleteFunc(t.idle, func(idle *game) bool { return idle == g })
	return g
}

func (t *Translator) leave(g *game) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	g.players--
	if g.players > 0 {
		return
	}
	// A game that is at its limit, or failed to compile, starts afresh. And no idle one grows.
	if g.busy.Load() || g.batches.Load() == 0 {
		t.drop(g)
		return
	}
	t.idle = append(t.idle, g)
	length := 0
	for _, idle := range t.idle {
		length += idle.weight()
	}
	for length > maxIdleLength {
		length -= t.idle[0].weight()
		t.drop(t.idle[0])
		t.idle = slices.Delete(t.idle, 0, 1)
	}
}

func (t *Translator) drop(g *game) {
	delete(t.games, g.key)
	g.free()
}
