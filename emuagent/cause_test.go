package emuagent_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent"
	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/mrp"
	"github.com/tilecast/tilecast/internal/keyscript"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/proto/tile"
	"github.com/tilecast/tilecast/webclient/headless"
)

// effectWithin is the game time after which a press that has changed nothing counts as ignored.
const effectWithin = 300 * time.Millisecond

// TestDelayByCause times each press until the first picture that would have been different without it.
// The next picture of any kind would flatter a game that is always moving. CPU time and the network are left out.
func TestDelayByCause(t *testing.T) {
	playsLong(t)
	length := 20 * time.Second
	if *gamesFolder != "" {
		length = time.Minute
	}
	names, packages := measuredGames(t)
	var quick, even []time.Duration
	for i, data := range packages {
		q, speed := delaysByCause(t, data, length, false)
		e, _ := delaysByCause(t, data, length, true)
		quick, even = append(quick, q...), append(even, e...)
		if *gamesFolder != "" {
			fmt.Printf("%-14s %s   at an even pace %s   speed %.3f\n", names[i], describeDelays(q), describeDelays(e), speed)
		}
	}
	if *gamesFolder != "" {
		fmt.Printf("%-14s %s   at an even pace %s\n", "all", describeDelays(quick), describeDelays(even))
	} else if len(quick) < 3 || headless.Percentile(quick, 50) >= headless.Percentile(even, 50)/2 {
		t.Errorf("%s, and at an even pace %s", describeDelays(quick), describeDelays(even))
	}
}

func describeDelays(delays []time.Duration) string {
	ms := func(percent int) float64 { return headless.Percentile(delays, percent).Seconds() * 1000 }
	return fmt.Sprintf("%4d presses, p50 %3.0f p75 %3.0f p95 %3.0f ms", len(delays), ms(50), ms(75), ms(95))
}

func delaysByCause(t *testing.T, data []byte, length time.Duration, evenPace bool) (delays []time.Duration, speed float64) {
	t.Helper()
	game := &forked{runtime: mrp.New(mrp.Config{}), game: emu.Game{Package: data}}
	inBed(t, func(_ *testing.T, b *bed) {
		speed = b.play(b.phone(fortyMS), headless.Config{Game: "any", Duration: length, Keys: keyscript.Random(1), EvenPace: evenPace}).Speed
	}, func(config *emuagent.Config) { config.Library = game }, withSpool(t))
	if game.err != nil {
		t.Fatal(game.err)
	}
	return game.delays, speed
}

// forked is a library, a runtime and a machine for one run of a game. At a press it forks a twin, which gets every input
// but that one.
type forked struct {
	emu.Machine
	runtime emu.Runtime
	game    emu.Game
	account emu.Account
	shown   tile.Picture

	twin       emu.Machine
	twinShown  tile.Picture
	pressedAt  time.Time
	giveUpTime time.Duration

	delays []time.Duration
	err    error
}

func (f *forked) Open(context.Context, string) (emuagent.Package, error) {
	return emuagent.Package{Runtime: f, Game: f.game}, nil
}

func (*forked) Capabilities() emu.Capabilities { return emu.Capabilities{Charges: true} }

func (f *forked) Start(game emu.Game, saves emu.Files, emit func(emu.Event)) (_ emu.Machine, err error) {
	f.Machine, err = f.runtime.Start(game, saves, func(event emu.Event) {
		keepPicture(&f.shown, event)
		emit(event)
	})
	return f, err
}

func (f *forked) Restore(game emu.Game, snapshot []byte, emit func(emu.Event)) (emu.Machine, error) {
	return f.runtime.Restore(game, snapshot, emit)
}

func keepPicture(shown *tile.Picture, event emu.Event) {
	if frame, ok := event.(emu.Frame); ok {
		*shown = frame.Picture.CopyTo(*shown)
	}
}

func (f *forked) Input(at time.Duration, input *playpb.Input) {
	switch {
	case f.twin != nil:
		f.twin.Input(at, input)
	case f.err == nil && input.GetKeyDown() != playpb.Key_KEY_UNSPECIFIED:
		f.pressedAt, f.giveUpTime, f.twinShown = time.Now(), at+effectWithin, f.shown.CopyTo(f.twinShown)
		f.twin, f.err = f.fork()
	}
	f.Machine.Input(at, input)
}

func (f *forked) fork() (emu.Machine, error) {
	snapshot, err := f.Snapshot()
	if err != nil {
		return nil, err
	}
	twin, err := f.Restore(f.game, snapshot, func(event emu.Event) { keepPicture(&f.twinShown, event) })
	if err == nil {
		twin.(emu.Seller).SetAccount(twin.Now(), f.account)
	}
	return twin, err
}

func (f *forked) Step(now time.Duration) (time.Duration, error) {
	next, err := f.Machine.Step(now)
	if f.twin == nil || err != nil || next <= now {
		return next, err
	}
	var twinErr error
	for twinNext := now; twinNext <= now && twinErr == nil; {
		twinNext, twinErr = f.twin.Step(now)
	}
	switch {
	case twinErr != nil, now > f.giveUpTime:
		f.dropTwin()
	case !f.shown.Equal(f.twinShown):
		f.delays = append(f.delays, time.Since(f.pressedAt))
		f.dropTwin()
	}
	return next, nil
}

func (f *forked) dropTwin() {
	if f.twin != nil {
		f.twin.Close()
		f.twin = nil
	}
}

func (f *forked) SetAccount(at time.Duration, account emu.Account) {
	f.account = account
	f.Machine.(emu.Seller).SetAccount(at, account)
}

func (f *forked) Settle(at time.Duration, settlement emu.Settlement) {
	f.dropTwin()
	f.Machine.(emu.Seller).Settle(at, settlement)
}

func (f *forked) Close() {
	f.dropTwin()
	f.Machine.Close()
}
