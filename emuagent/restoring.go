package emuagent

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/internal/contain"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/proto/playpb"
)

// How a session gets its machine: by a boot, from a snapshot, or in place of another by a restart or a slot.

var errNoSnapshots = errors.New("this game has no snapshots")

// boot starts the newest version of the game on the given files.
func (v *visit) boot(files emu.Files) error {
	p := v.packs[v.newest]
	machine, err := contain.Call(func() (emu.Machine, error) { return p.runtime.Start(p.game, files, v.observe) })
	if err == nil {
		v.replaceMachine(p, machine)
	}
	return err
}

// restore goes on from the snapshot in a Progress. Once that is known to work, it calls
// beforeReplacing, if set. If anything fails, a running game stays as it was.
func (v *visit) restore(ctx context.Context, stored *ctlpb.Progress, beforeReplacing func() error) error {
	if !v.packs[v.newest].runtime.Capabilities().Snapshots {
		return errNoSnapshots
	}
	p, err := v.open(ctx, stored.GetSnapshot().GetPackage())
	if err != nil {
		return err
	}
	machine, err := contain.Call(func() (emu.Machine, error) { return p.restore(stored, v.observe) })
	if err != nil {
		return err
	}
	if beforeReplacing != nil {
		if err := beforeReplacing(); err != nil {
			v.closeQuietly(machine)
			return err
		}
	}
	v.replaceMachine(p, machine)
	// The snapshot may have caught keys down. A game ignores the release of one that is not.
	for key := range playpb.Key_name {
		v.heldKeys[playpb.Key(key)] = true
	}
	v.finger = &playpb.Point{}
	v.letGo()
	return nil
}

func (p pack) restore(stored *ctlpb.Progress, emit func(emu.Event)) (emu.Machine, error) {
	snapshot := stored.GetSnapshot()
	separate, canSeparate := p.runtime.(emu.SeparateRestorer)
	switch {
	case !p.runtime.Capabilities().Snapshots, snapshot.GetWithoutSaves() && !canSeparate:
		return nil, errNoSnapshots
	case snapshot.GetWithoutSaves():
		return separate.RestoreWithSaves(p.game, snapshot.GetData(), stored.Read(snapshot.GetFiles()), emit)
	}
	return p.runtime.Restore(p.game, snapshot.GetData(), emit)
}

func (v *visit) replaceMachine(p pack, machine emu.Machine) {
	v.closeMachine()
	v.pack, v.machine, v.closed = p, machine, false
	v.clock.resume(machine.Now())
	v.stage.Begin(p.game.Settings.PlayArea)
}

// closeMachine gives the game its chance to save, once.
func (v *visit) closeMachine() {
	if v.machine != nil && !v.closed {
		v.closeQuietly(v.machine)
		v.closed = true
	}
}

// closeQuietly does not show what a game draws as it closes.
func (v *visit) closeQuietly(machine emu.Machine) {
	v.closed = true
	defer func() { v.closed = false }()
	if _, err := contain.Call(func() (any, error) { machine.Close(); return nil, nil }); err != nil {
		v.log.Warn("a game failed as it closed", "error", err)
	}
}

// keep stores the game as it stands, so that the "load" or "restart" that follows can be undone.
func (v *visit) keep(ctx context.Context, before string) error {
	if v.slots() == 0 {
		return nil
	}
	save, err := v.capture(true)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, storeLimit)
	defer cancel()
	return v.lease.Keep(ctx, before, save)
}

func (v *visit) restart() error {
	v.closeMachine()
	// This replaces the autosave, so that the next session does not go back to before the restart.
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
	save, err := v.capture(true)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, storeLimit)
	defer cancel()
	return v.lease.SaveSlot(ctx, slot, save)
}

func (v *visit) loadSlot(ctx context.Context, slot uint32) error {
	if err := v.checkSlot(slot); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, storeLimit)
	defer cancel()
	stored, err := v.lease.LoadSlot(ctx, slot)
	if err != nil {
		return err
	}
	if err := v.restore(ctx, stored, func() error { return v.keep(ctx, "load") }); err != nil {
		return err
	}
	// The game's files went back with it.
	v.saveAt = time.Now()
	return nil
}
