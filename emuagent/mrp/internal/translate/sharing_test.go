package translate

import (
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/mrp/internal/arm"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/translate/codegen"
)

func (t *Translator) gameCount() int {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return len(t.games)
}

func TestCPUsShareWhatIsCompiledInTheBackground(t *testing.T) {
	translator := newTranslator(t, false, eager)
	var seats sync.WaitGroup
	var games [4]*game
	for i := range games {
		w := newTwins(t, translator)
		games[i] = w.game
		seats.Go(func() {
			at := codeAt + 64*uint32(i)
			w.write(at, adder(3, 4))
			for deadline := time.Now().Add(time.Minute); w.Stats.Translated == 0 && time.Now().Before(deadline); {
				w.wantSum(at, 7)
			}
			w.wantTranslated(90, func() { w.wantSum(at, 7) })
		})
	}
	seats.Wait()
	if games[0] != games[3] || translator.gameCount() != 1 {
		t.Errorf("one game has %d translations", translator.gameCount())
	}
}

func TestNoRunWaitsForTheCompiler(t *testing.T) {
	translator := newTranslator(t, false, eager)
	w := newTwins(t, translator)
	w.write(codeAt, adder(3, 4))
	translator.compiling.Lock()
	w.wantSum(codeAt, 7)
	g := w.game
	w.Close()
	if !g.busy.Load() {
		t.Error("nothing was to be compiled")
	}
	translator.compiling.Unlock()

	g.compile(nil)
	if g.batches.Load() != 0 {
		t.Error("a game that nobody plays was compiled")
	}
}

func TestCPUThatIsNotClosedLeavesItsGame(t *testing.T) {
	translator := newTranslator(t, true, eager)
	translator.NewCPU([]byte("a game"), testLayout)
	for deadline := time.Now().Add(time.Minute); translator.gameCount() > 0 && time.Now().Before(deadline); {
		runtime.GC()
		time.Sleep(time.Millisecond)
	}
	if translator.gameCount() > 0 {
		t.Error("the game outlived its CPU")
	}
}

func TestIdleGamesAreKeptWithinALimit(t *testing.T) {
	translator := newTranslator(t, true, eager)
	play := func(number uint32) *twins {
		layout := testLayout
		layout.Size += 4 * number // which makes it another game
		w := newTwinsIn(t, translator, layout)
		w.write(codeAt, adder(3, 4))
		w.wantSum(codeAt, 7)
		w.game.length = maxIdleLength / 3
		return w
	}
	visit := func(number uint32) *game {
		w := play(number)
		defer w.Close()
		return w.game
	}
	first, second := visit(0), visit(1)
	back := play(0)
	if back.game != first || len(first.modules) != 1 {
		t.Errorf("a game was compiled again for its next player: it has %d modules", len(back.game.modules))
	}
	third, fourth := visit(2), visit(3)
	if first.freed || !second.freed || third.freed || fourth.freed || translator.gameCount() != 3 {
		t.Error("the game that has been idle longest, and no other, should have been freed")
	}
	first.busy.Store(true) // as at its limit
	back.Close()
	if !first.freed {
		t.Error("a game that can learn no more was kept")
	}
}

func TestTranslationIsBounded(t *testing.T) {
	w := newTwins(t, newTranslator(t, true, policy{hot: 2, warm: 1}))
	for number := range uint16(maxBatches + 10) {
		w.write(codeAt, adder(number, 0))
		if got, want := w.call(codeAt|1, 1<<20, 0, 500), 500*uint32(number)+codeAt+20; got != want {
			t.Fatalf("version %d gave %d, want %d", number, got, want)
		}
	}
	if len(w.game.modules) != maxBatches {
		t.Errorf("the game has %d modules", len(w.game.modules))
	}
}

func TestFullProfileStartsAfresh(t *testing.T) {
	w := newTwins(t, newTranslator(t, true, defaultPolicy))
	hops := make([]uint16, 20_000)
	for i := range hops {
		hops[i] = 0xE7FF // b to the next
	}
	w.write(codeAt, append(hops, 0x4770))
	w.call(codeAt|1, 1<<20)
	if w.Stats.Resets != 1 {
		t.Errorf("after more blocks than there are slots: %+v", w.Stats)
	}
}

func TestInterpretsIfCompilingFails(t *testing.T) {
	translator := newTranslator(t, true, eager)
	failures := 0
	translator.failed = func(error) { failures++ }
	translator.engine.start.Do(func() {}) // as when wazero panics for want of executable memory
	w := newTwins(t, translator)
	w.write(codeAt, adder(3, 4))
	w.wantSum(codeAt, 7)
	if failures != 1 || w.Stats.Translated != 0 {
		t.Errorf("%d failures were reported, after %+v", failures, w.Stats)
	}
}

// Go cannot stop translated code for a collection, so no budget may keep a CPU in it for long.
func TestEndlessLoopComesBackToGo(t *testing.T) {
	const budget = 20 * maxFuel
	w := newTwins(t, newTranslator(t, true, eager))
	w.write(codeAt, uint16(0xE7FE)) // b .
	w.Jump(codeAt | 1)
	executed, err := w.Run(budget)
	if executed != budget || err != nil || w.R[arm.PC] != codeAt || w.Stats.Entries < 20 || w.Stats.Interpreted > 2*codegen.Reserve {
		t.Errorf("it ran %d instructions, with %v, after %+v", executed, err, w.Stats)
	}
}
