package translate

import (
	"context"
	"fmt"
	"runtime"

	"github.com/tilecast/tilecast/emuagent/mrp/internal/arm"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/isa"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/pages"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/translate/codegen"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/wasm"
)

// CPU is an arm.CPU that runs faster. Its memory lies outside Go's heap, and is valid only until
// the CPU is closed or can no longer be reached. The host must announce its writes to that memory.
type CPU struct {
	arm.CPU
	Stats Stats

	layout  Layout
	header  *codegen.Header
	watch   watch
	profile *profile
	// resting counts the instructions that are simply to be interpreted next.
	resting int
	// calledHost says that translated code made the last host call, so that it is likely to go on.
	calledHost bool
	// stack carries the dispatcher's arguments and results.
	stack [3]uint64

	*holdings
	cleanup runtime.Cleanup
}

// Stats says how a CPU has run.
type Stats struct {
	// Translated and Interpreted count instructions, the former with the cost of shortcuts.
	// Entries counts the changes to translated code.
	Translated, Interpreted, Entries int
	// Resets counts the times that it forgot all: its code was overwritten, or its profile was full.
	Resets int
}

// NewCPU returns a CPU with zeroed memory, for the game that a package holds.
func (t *Translator) NewCPU(data []byte, layout Layout) *CPU {
	h := &holdings{linear: pages.Allocate(layout.Pages() * wasm.PageSize)}
	linear := h.linear.Bytes
	c := &CPU{layout: layout, holdings: h}
	c.CPU = arm.CPU{Memory: linear[codegen.GuestAt:][:layout.Size:layout.Size], WritableFrom: layout.WritableFrom, CodeFrom: layout.CodeFrom}
	if t != nil {
		h.game = t.join(data, layout)
		c.profile = new(profile)
		c.header = (*codegen.Header)(linear)
		c.watch.marks = linear[layout.WatchAt():][:layout.Size+codegen.Reach]
		c.watch.mark(0, layout.WritableFrom)
		c.watch.mark(layout.Size, layout.Size+codegen.Reach)
	}
	c.cleanup = runtime.AddCleanup(c, (*holdings).release, h)
	return c
}

// Close frees the memory, and leaves the game's translation to others.
func (c *CPU) Close() {
	if c.holdings != nil {
		c.cleanup.Stop()
		c.release()
		*c = CPU{Stats: c.Stats}
	}
}

// Run is that of arm.CPU. Only the flags can differ, and only after a fault. It may also make the
// host calls that the layout has shortcuts for, and then counts them as the host would.
func (c *CPU) Run(budget int) (executed int, err error) {
	if c.game == nil {
		return c.interpret(budget)
	}
	for executed < budget && c.R[arm.PC] >= c.CodeFrom && err == nil {
		var count int
		count, err = c.advance(budget - executed)
		executed += count
	}
	return executed, err
}

// advance runs some of a budget in the best way that there is.
func (c *CPU) advance(budget int) (executed int, err error) {
	at := c.location()
	switch {
	case budget <= codegen.Reserve:
		return c.interpret(budget)
	case c.resting > 0:
		return c.interpret(min(budget, c.resting))
	case !translatable(c.layout, at) || !codegen.CanEnter(&c.State):
		return c.interpret(1)
	case c.calledHost:
		return c.runTranslated(at, budget-codegen.Reserve)
	}
	switch slot := c.visit(at); {
	case slot == nil:
		c.reset()
		return 0, nil
	case slot.role == translated:
		return c.runTranslated(at, budget-codegen.Reserve)
	default:
		return c.interpret(int(slot.count))
	}
}

func (c *CPU) location() isa.Location {
	if c.Thumb {
		return c.R[arm.PC] | 1
	}
	return c.R[arm.PC] &^ 3
}

func (c *CPU) interpret(budget int) (executed int, err error) {
	executed, err = c.CPU.Run(budget)
	c.Stats.Interpreted += executed
	c.resting = max(0, c.resting-executed)
	if c.Touched != 0 {
		c.reset()
	}
	return executed, err
}

// maxFuel keeps the garbage collector from waiting long: Go cannot preempt translated code.
const maxFuel = 1 << 19

func (c *CPU) runTranslated(at isa.Location, fuel int) (executed int, err error) {
	fuel = min(fuel, maxFuel)
	c.header.Enter(&c.State)
	c.header.LetWrite(max(c.watch.gap.from, c.layout.WritableFrom), min(c.watch.gap.to, c.layout.Size))
	c.stack = [...]uint64{uint64(at), uint64(fuel), 0}
	if err := c.dispatch.CallWithStack(context.Background(), c.stack[:]); err != nil {
		return 0, fmt.Errorf("the translation of the code at %#x failed: %w", at&^1, err)
	}
	refund := c.header.Leave(&c.State)
	c.Jump(uint32(c.stack[0]))
	if refund != 0 {
		c.resting = c.game.translator.policy.afterDecline
	}
	executed = fuel - int(int32(c.stack[1])) - refund
	c.calledHost = c.R[arm.PC] < c.CodeFrom
	c.profile.follows = 0
	c.Stats.Translated += executed
	c.Stats.Entries++
	return executed, nil
}

// Warm fetches the dispatcher's table, in which a frame will look up most of the game's hot code.
func (c *CPU) Warm() {
	if c.dispatch != nil {
		pages.Warm(c.header[:])
	}
}

// Writing announces that the host writes to n bytes at an address, which are inside memory.
func (c *CPU) Writing(address, n uint32) {
	if c.watch.overlaps(address, address+n) {
		c.reset()
	}
}

// reset forgets the profile and all regions. Those that still fit are soon adopted again.
func (c *CPU) reset() {
	c.header.ClearEntries()
	c.watch.clear()
	*c.profile = profile{}
	c.Watched, c.Touched, c.calledHost = nil, 0, false
	c.resting = c.game.translator.policy.afterReset
	c.Stats.Resets++
}
