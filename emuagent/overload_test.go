package emuagent_test

import (
	"context"
	"fmt"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent"
	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/signaling/alloc"
	"github.com/tilecast/tilecast/webclient/headless"
)

// costlyLibrary has the game "greedy", whose work never ends. In virtual time, a sleep stands for that work.
type costlyLibrary struct {
	*library
	worked *atomic.Int64
}

func (l costlyLibrary) Open(ctx context.Context, digest string) (emuagent.Package, error) {
	if digest == "greedy" {
		return emuagent.Package{Runtime: l, Game: l.games["flash"]}, nil
	}
	return l.library.Open(ctx, digest)
}

func (l costlyLibrary) Start(game emu.Game, saves emu.Files, emit func(emu.Event)) (emu.Machine, error) {
	machine, err := l.Runtime.Start(game, saves, emit)
	return greedyMachine{machine, l.worked}, err
}

type greedyMachine struct {
	emu.Machine
	worked *atomic.Int64
}

func (m greedyMachine) Step(now time.Duration) (time.Duration, error) {
	const slice = 5 * time.Millisecond
	time.Sleep(slice)
	m.worked.Add(int64(slice))
	_, err := m.Machine.Step(now)
	return now, err
}

func TestGreedyGamesAreHeldToTheirShareAndFillTheNode(t *testing.T) {
	playsLong(t)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	var worked atomic.Int64
	coresTaken := func() float64 {
		time.Sleep(10 * time.Second)
		worked.Store(0)
		time.Sleep(10 * time.Second)
		return time.Duration(worked.Load()).Seconds() / 10
	}
	inBed(t, func(t *testing.T, b *bed) {
		pads := []*pad{b.join("first", "greedy")}
		if cores := coresTaken(); cores < 0.45 || cores > 0.55 {
			t.Errorf("one greedy game takes %.2f cores", cores)
		}
		if result := b.play(b.phone(fortyMS), headless.Config{Game: "flash"}); result.Speed < 0.99 {
			t.Errorf("another game runs at %.2f", result.Speed)
		}

		var refused error
		for i := 0; refused == nil && i < 8; i++ {
			pads = append(pads, b.join(fmt.Sprint(i), "greedy"))
			time.Sleep(5 * time.Second)
			_, refused = b.allocate(b.phone(fortyMS), "newcomer", "flash", "")
			b.signaling.Release(context.Background(), alloc.ReleaseOrder{Player: "newcomer"})
		}
		if cores := coresTaken(); refused == nil || len(pads) != 8 || cores > 1.55 {
			t.Errorf("%d greedy games take %.2f cores, and a newcomer gets %v", len(pads), cores, refused)
		}

		for _, p := range pads {
			p.vanish()
		}
		if cores := coresTaken(); cores != 0 {
			t.Errorf("held games take %.2f cores", cores)
		}
		if !b.join("newcomer", "probe").probe().Valid {
			t.Error("the node does not take players again")
		}
	}, func(config *emuagent.Config) {
		config.Seats, config.Library = 10, costlyLibrary{config.Library.(*library), &worked}
	})
}
