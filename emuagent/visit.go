package emuagent

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/internal/contain"
	"github.com/tilecast/tilecast/emuagent/internal/progress"
	"github.com/tilecast/tilecast/emuagent/internal/stream"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/proto/playpb"
)

const (
	// fetchLimit and storeLimit together are short of the 15 s that the page waits for a seat.
	fetchLimit = 10 * time.Second
	// storeLimit is short of the silence after which a player gives the link up.
	storeLimit = 3 * time.Second
)

// visit is one player's stay in one game, over any number of connections.
type visit struct {
	library  Library
	uploader *progress.Uploader
	log      *slog.Logger
	key      progress.Key
	// newest is the digest of the package version that a boot uses.
	newest string

	// Set by fetch. stored is nil again once the game runs.
	lease  *progress.Lease
	stored *ctlpb.Progress
	// unrestorable says that the game was booted since its autosave did not restore.
	unrestorable bool
	// packs holds the versions opened so far, by digest.
	packs map[string]pack

	// machine is nil until the player has shown a ticket.
	machine emu.Machine
	pack    pack
	// over says that the machine has exited or failed, and has no place to go on from.
	over   bool
	closed bool
	clock  gameClock
	stage  stream.Stage
	// saveAt is when the game next goes to the store. It is zero while nothing has changed.
	saveAt        time.Time
	snapshotEvery time.Duration

	// A connection numbers its inputs from 1, and the machine counts on from inputBase.
	inputBase, lastInput uint32
	heldKeys             map[playpb.Key]bool
	finger               *playpb.Point
	// inputErr is a panic in the machine's Input, which the next step reports.
	inputErr error
}

// pack is a package version, ready to play.
type pack struct {
	digest  string
	runtime emu.Runtime
	game    emu.Game
}

func newVisit(agent *Agent, key progress.Key, digest string) *visit {
	return &visit{
		library:  agent.config.Library,
		uploader: agent.uploader,
		log:      agent.config.Log.With("player", key.Player, "game", key.Game),
		key:      key,
		newest:   digest,
		packs:    map[string]pack{},
		heldKeys: map[playpb.Key]bool{},

		snapshotEvery: agent.config.SnapshotEvery,
	}
}

// fetch gets all that enter needs. It has superseded called once the session should not go on.
func (v *visit) fetch(ctx context.Context, grant []byte, superseded func()) (err error) {
	ctx, cancel := context.WithTimeout(ctx, fetchLimit)
	defer cancel()
	if chooser, ok := v.library.(VersionChooser); ok {
		if v.newest, err = chooser.Choose(ctx, v.key.Game, v.newest); err != nil {
			return err
		}
	}
	if _, err = v.open(ctx, v.newest); err != nil {
		return err
	}
	if v.lease, v.stored, err = v.uploader.Claim(ctx, v.key, grant, superseded); err != nil {
		return err
	}
	// To boot for want of the autosave's version would let a passing fault of the package store cost the player their progress.
	if autosave := v.stored.GetSnapshot(); autosave != nil && v.packs[v.newest].runtime.Capabilities().Snapshots {
		_, err = v.open(ctx, autosave.GetPackage())
	}
	return err
}

func (v *visit) open(ctx context.Context, digest string) (pack, error) {
	if _, opened := v.packs[digest]; !opened {
		runtime, game, err := v.library.Open(ctx, digest)
		if err != nil {
			return pack{}, err
		}
		v.packs[digest] = pack{digest, runtime, game}
	}
	return v.packs[digest], nil
}

func (v *visit) giveBack() {
	for _, p := range v.packs {
		if loan, ok := p.runtime.(Loan); ok {
			loan.GiveBack()
		}
	}
}

// digests lists the versions that the visit has opened. A nil visit has none.
func (v *visit) digests() []string {
	if v == nil {
		return nil
	}
	return slices.Collect(maps.Keys(v.packs))
}

// ready is nil for a game that does nothing between steps.
func (v *visit) ready() <-chan struct{} {
	if free, ok := v.machine.(emu.FreeRunner); ok {
		return free.Ready()
	}
	return nil
}

// enter readies the game for a new connection, and reports whether it goes on where it was.
func (v *visit) enter(ctx context.Context) (resumed bool, err error) {
	v.inputBase = v.lastInput
	if v.machine != nil {
		v.clock.resume(v.clock.now)
		v.letGo()
		return true, nil
	}
	stored := v.stored
	v.stored = nil
	if stored.GetSnapshot() != nil {
		if err = v.restore(ctx, stored, nil); err == nil {
			return true, nil
		}
		v.log.Warn("booting a game whose autosave does not restore", "error", err)
		v.unrestorable = true
		v.stage.Show(emu.Notice{Kind: playpb.NoticeKind_NOTICE_KIND_PLACE_LOST})
	}
	return false, v.boot(stored.Read(stored.GetFiles()))
}

// leave is for a player who dropped. The game is frozen simply by not being stepped.
func (v *visit) leave() {
	if !v.saveAt.IsZero() {
		v.checkpoint()
	}
}

// step runs one slice of the game, and returns when to come again.
func (v *visit) step() (again time.Time, err error) {
	if v.inputErr != nil {
		return time.Time{}, v.inputErr
	}
	v.clock.advance()
	v.clock.due, err = contain.Call(func() (time.Duration, error) { return v.machine.Step(v.clock.now) })
	if err != nil {
		return time.Time{}, err
	}
	again = v.clock.realTime(v.clock.due)
	switch {
	case v.saveAt.IsZero():
	case time.Now().Before(v.saveAt):
		again = earliest(again, v.saveAt)
	default:
		v.checkpoint()
	}
	return again, nil
}

func (v *visit) observe(event emu.Event) {
	if v.closed {
		return
	}
	switch event := event.(type) {
	case emu.SavesChanged:
		v.saveWithin(saveDelay)
	case emu.Frame:
		v.notePlay()
		// A restored machine remembers the input numbers of an earlier visit.
		event.Input = min(event.Input, v.lastInput)
		v.stage.Show(event)
	default:
		v.stage.Show(event)
	}
}

func (v *visit) input(input *playpb.Input) {
	switch kind := input.GetKind().(type) {
	case *playpb.Input_KeyDown:
		if _, known := playpb.Key_name[int32(kind.KeyDown)]; known {
			v.heldKeys[kind.KeyDown] = true
		}
	case *playpb.Input_KeyUp:
		delete(v.heldKeys, kind.KeyUp)
	case *playpb.Input_TouchDown:
		v.finger = kind.TouchDown
	case *playpb.Input_TouchMove:
		v.finger = kind.TouchMove
	case *playpb.Input_TouchUp:
		v.finger = nil
	}
	v.lastInput = max(v.lastInput, v.inputBase+input.GetNumber())
	input.Number = v.lastInput
	v.clock.advance()
	if v.inputErr == nil {
		_, v.inputErr = contain.Call(func() (any, error) { v.machine.Input(v.clock.now, input); return nil, nil })
	}
	v.stage.Refresh()
	v.notePlay()
}

// letGo lifts the keys and the finger that a lost connection left down, and ends its pause.
func (v *visit) letGo() {
	v.input(&playpb.Input{Kind: &playpb.Input_Paused{Paused: false}})
	for _, key := range slices.Sorted(maps.Keys(v.heldKeys)) {
		v.input(&playpb.Input{Kind: &playpb.Input_KeyUp{KeyUp: key}})
	}
	if v.finger != nil {
		v.input(&playpb.Input{Kind: &playpb.Input_TouchUp{TouchUp: v.finger}})
	}
}
