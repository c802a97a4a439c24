package emuagent

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/internal/contain"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/proto/playpb"
)

// saveDelay gathers a burst of writes into one save.
const saveDelay = 2 * time.Second

// boot starts the newest version of the game on the given files.
func (v *visit) boot(files emu.Files) error {
	p := v.packs[v.newest]
	return v.replaceMachine(p, func() (emu.Machine, error) { return p.runtime.Start(p.game, files, v.observe) })
}

// restore leaves the running game as it was if it fails.
func (v *visit) restore(ctx context.Context, snapshot *ctlpb.Snapshot) error {
	if !v.packs[v.newest].runtime.Capabilities().Snapshots {
		return errNoSnapshots
	}
	ctx, cancel := context.WithTimeout(ctx, storeLimit)
	defer cancel()
	p, err := v.open(ctx, snapshot.GetPackage())
	if err != nil {
		return err
	}
	if !p.runtime.Capabilities().Snapshots {
		return errNoSnapshots
	}
	err = v.replaceMachine(p, func() (emu.Machine, error) { return p.runtime.Restore(p.game, snapshot.GetData(), v.observe) })
	if err != nil {
		return err
	}
	// The snapshot may have caught keys down. A game ignores the release of one that is not.
	for key := range playpb.Key_name {
		v.heldKeys[playpb.Key(key)] = true
	}
	v.finger = &playpb.Point{}
	v.letGo()
	return nil
}

var errNoSnapshots = errors.New("this game has no snapshots")

func (v *visit) replaceMachine(p pack, start func() (emu.Machine, error)) error {
	machine, err := contain.Call(start)
	if err != nil {
		return err
	}
	v.closeMachine()
	v.pack, v.machine, v.closed = p, machine, false
	v.clock.resume(machine.Now())
	v.stage.Begin(p.game.Settings.PlayArea)
	return nil
}

// closeMachine gives the game its chance to save, once. What it draws meanwhile is not shown.
func (v *visit) closeMachine() {
	if v.machine != nil && !v.closed {
		v.closed = true
		if _, err := contain.Call(func() (any, error) { v.machine.Close(); return nil, nil }); err != nil {
			v.log.Warn("a game failed as it closed", "error", err)
		}
	}
}

func (v *visit) restart() error {
	v.closeMachine()
	// This replaces any stored place, so that the next visit cannot undo the restart.
	v.saveAt = time.Now()
	return v.boot(v.machine.Saves())
}

func (v *visit) slots() uint32 {
	if v.machine == nil || !v.pack.runtime.Capabilities().Snapshots {
		return 0
	}
	return ctlpb.Slots
}

func (v *visit) checkSlot(slot uint32) error {
	if slot < 1 || slot > v.slots() {
		return fmt.Errorf("there is no slot %d", slot)
	}
	return nil
}

func (v *visit) saveSlot(ctx context.Context, slot uint32) error {
	if err := v.checkSlot(slot); err != nil {
		return err
	}
	snapshot, err := v.snapshot()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, storeLimit)
	defer cancel()
	return v.keeper.SaveSlot(ctx, v.key, v.stored.GetLease(), slot, snapshot)
}

func (v *visit) loadSlot(ctx context.Context, slot uint32) error {
	if err := v.checkSlot(slot); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, storeLimit)
	defer cancel()
	snapshot, err := v.keeper.LoadSlot(ctx, v.key, slot)
	if err != nil {
		return err
	}
	if err := v.restore(ctx, snapshot); err != nil {
		return err
	}
	// The game's files went back with it.
	v.saveAt = time.Now()
	return nil
}

func (v *visit) snapshot() (*ctlpb.Snapshot, error) {
	data, err := contain.Call(v.machine.Snapshot)
	if err != nil {
		return nil, err
	}
	return &ctlpb.Snapshot{Package: v.pack.digest, Data: data}, nil
}

func (v *visit) saveWithin(delay time.Duration) {
	if due := time.Now().Add(delay); v.saveAt.IsZero() || due.Before(v.saveAt) {
		v.saveAt = due
	}
}

// notePlay has a snapshot stored in time. A game that neither draws nor gets input needs no new one.
func (v *visit) notePlay() {
	if v.saveAt.IsZero() && v.snapshotEvery > 0 && v.slots() > 0 {
		// The spread keeps games that arrived together from being stored together for ever.
		v.saveWithin(v.snapshotEvery - rand.N(1+v.snapshotEvery/10))
	}
}

// checkpoint queues the game for the store. The place goes with the files, since the store drops an older one.
func (v *visit) checkpoint() {
	var place *ctlpb.Snapshot
	if v.snapshotEvery > 0 && v.slots() > 0 {
		var err error
		if place, err = v.snapshot(); err != nil {
			v.log.Warn("storing a save without its place", "error", err)
		}
	}
	v.keeper.Put(v.key, v.nextProgress(place))
}

// handOver stores the game whole and closes it. If that fails, the game can go on here.
func (v *visit) handOver(ctx context.Context) error {
	place, err := v.snapshot()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, storeLimit)
	defer cancel()
	if err := v.keeper.PutAndFlush(ctx, v.key, v.nextProgress(place)); err != nil {
		return err
	}
	v.closeMachine()
	v.giveBack()
	return nil
}

// overtaken reports whether the player is known to have played the game elsewhere meanwhile.
func (v *visit) overtaken(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, storeLimit)
	defer cancel()
	return v.keeper.IsVoid(ctx, v.key, v.stored.GetLease())
}

// close ends the game, and stores its files with the place where the player left off.
func (v *visit) close(ctx context.Context) error {
	defer v.giveBack()
	if v.machine == nil {
		return nil
	}
	var place *ctlpb.Snapshot
	var err error
	if !v.over && v.slots() > 0 {
		place, err = v.snapshot()
	}
	v.closeMachine()
	// An agent that is stopping still gets its try.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeLimit)
	defer cancel()
	return errors.Join(err, v.keeper.PutAndFlush(ctx, v.key, v.nextProgress(place)))
}

func (v *visit) nextProgress(place *ctlpb.Snapshot) *ctlpb.Progress {
	v.saveAt = time.Time{}
	v.stored.Sequence++
	return &ctlpb.Progress{Lease: v.stored.GetLease(), Sequence: v.stored.GetSequence(), Files: v.machine.Saves(), Snapshot: place}
}
