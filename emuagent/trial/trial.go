// Package trial plays a game with no server, on a virtual clock, as fast as it can.
package trial

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/internal/contain"
	"github.com/tilecast/tilecast/internal/keyscript"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/proto/tile"
)

// Outcome is how a trial ended.
type Outcome string

// The outcomes.
const (
	OK     Outcome = "ok"     // the game ran to the end of the trial
	Exited Outcome = "exited" // the game closed itself
	Fault  Outcome = "fault"  // the game crashed
)

// Config says how to play.
type Config struct {
	Runtime  emu.Runtime
	Duration time.Duration
	Keys     keyscript.Script
	// Pay answers every charge with a test payment. Otherwise each is declined.
	Pay bool
	// AfterCharge, if set, ends the trial so long after the first charge that is not free, be that sooner or later than Duration.
	AfterCharge time.Duration
	// Recording, if set, is replayed in place of all the above but Runtime.
	Recording *ctlpb.Recording
	// Observe, if set, gets every event of the game.
	Observe func(emu.Event)
}

// Result is what a trial saw.
type Result struct {
	Outcome Outcome
	// Fault is the cause when the outcome is Fault.
	Fault error
	// Frames counts the flushes that changed the picture.
	Frames         int
	DistinctFrames int
	LastChange     time.Duration
	// Picture is the last one drawn. Its size is zero if there was none.
	Picture tile.Picture
	Notices []Notice
	// Purchases are the charges, but for those of a registration that was already paid.
	Purchases []Purchase
	// Leaked says that a declined charge could not be undone.
	Leaked bool
	// Misses are the last few files that the game looked for in vain, oldest first.
	Misses []Miss
	// Saves are the files that the game wrote.
	Saves emu.Files
	// OutsideCPU is what the game used in a process of its own.
	OutsideCPU time.Duration
}

const maxMisses = 8

// Miss is a file that was not there.
type Miss struct {
	Name string
	// DistinctFrames is how many the game had shown by then.
	DistinctFrames int
}

// Notice is something that a player would have been told.
type Notice struct {
	Kind playpb.NoticeKind
	Time time.Duration
	// DistinctFrames is how many the game had shown by then.
	DistinctFrames int
}

// Play runs the game from boot. It fails only if the game does not load, a recording does not replay, or ctx ends.
// A game that runs freely cannot be hurried, and takes its whole duration.
func Play(ctx context.Context, game emu.Game, config Config) (Result, error) {
	var err error
	r := run{Config: config, result: Result{Outcome: OK}, player: config.Keys.Start()}
	if config.Recording != nil {
		return r.replay(ctx, game)
	}
	r.machine, err = contain.Call(func() (emu.Machine, error) { return config.Runtime.Start(game, nil, r.observe) })
	if err != nil {
		return Result{}, err
	}
	err = r.play(ctx)
	r.result.DistinctFrames, r.result.Saves = r.player.DistinctPictures(), r.machine.Saves()
	r.close()
	if err != nil {
		return Result{}, err
	}
	return r.result, nil
}

type run struct {
	Config
	machine emu.Machine
	player  *keyscript.Player
	now     time.Duration
	result  Result
	closed  bool
	// registered says that a registration has been paid.
	registered bool
}

func (r *run) observe(event emu.Event) {
	// What a game draws as it saves is no part of the trial.
	if r.closed {
		return
	}
	r.result.record(event, r.now, r.player)
	if charge, isCharge := event.(emu.Charge); isCharge {
		r.settle(charge)
	}
	if r.Observe != nil {
		r.Observe(event)
	}
}

func (r *run) play(ctx context.Context) error {
	began := time.Now()
	for r.now <= r.Duration {
		if err := ctx.Err(); err != nil {
			return err
		}
		for r.player.Due() <= r.now {
			r.machine.Input(r.now, r.player.Take())
		}
		next, err := contain.Call(func() (time.Duration, error) { return r.machine.Step(r.now) })
		if errors.Is(err, emu.ErrExited) {
			r.result.Outcome = Exited
			break
		}
		if err != nil {
			r.result.Outcome, r.result.Fault = Fault, err
			break
		}
		next = min(next, r.player.Due())
		if free, runsFreely := r.machine.(emu.FreeRunner); runsFreely {
			select {
			case <-free.Ready():
			case <-time.After(min(next, r.Duration) - time.Since(began)):
			}
			next = time.Since(began)
		}
		r.now = max(r.now, next)
	}
	return nil
}

func (r *run) close() {
	r.closed = true
	// The trial has its outcome, whatever happens now.
	_, _ = contain.Call(func() (any, error) { r.machine.Close(); return nil, nil })
	if metered, ok := r.machine.(emu.Metered); ok {
		r.result.OutsideCPU = metered.CPUTime()
	}
}

func (r *Result) record(event emu.Event, now time.Duration, player *keyscript.Player) {
	switch event := event.(type) {
	case emu.Frame:
		if !event.Picture.Equal(r.Picture) {
			r.Picture = event.Picture.CopyTo(r.Picture)
			r.Frames++
			r.LastChange = event.Time
			player.See(event.Picture)
		}
	case emu.Notice:
		r.Notices = append(r.Notices, Notice{event.Kind, now, player.DistinctPictures()})
	case emu.RefusalLeaked:
		r.Leaked = true
	case emu.FileMissing:
		r.Misses = slices.DeleteFunc(r.Misses, func(m Miss) bool { return m.Name == event.Name })
		r.Misses = append(r.Misses, Miss{event.Name, player.DistinctPictures()})
		r.Misses = r.Misses[max(0, len(r.Misses)-maxMisses):]
	}
}
