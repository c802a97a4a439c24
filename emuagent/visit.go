package emuagent

import (
	"context"
	"errors"
	"fmt"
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
	library Library
	keeper  *progress.Keeper
	log     *slog.Logger
	key     progress.Key
	// newest is the digest of the package version that a boot uses.
	newest string

	// Set by fetch. stored keeps only its lease and sequence once the game runs.
	fetched  bool
	fetchErr error
	stored   *ctlpb.Progress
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
	// saveAt is when changed files go to the store. It is zero when there are none.
	saveAt time.Time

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
		keeper:   agent.keeper,
		log:      agent.config.Log.With("player", key.Player, "game", key.Game),
		key:      key,
		newest:   digest,
		packs:    map[string]pack{},
		heldKeys: map[playpb.Key]bool{},
	}
}

// errUnavailable hides from players what only an operator can act on.
var errUnavailable = errors.New("the server could not fetch the game or its saves; try again soon")

func publicCause(err error) string {
	if errors.Is(err, errUnavailable) {
		return errUnavailable.Error()
	}
	return err.Error()
}

// fetch gets all that enter needs, unless it has that. A failure shows in enter.
func (v *visit) fetch(ctx context.Context) {
	if !v.fetched {
		v.fetchErr = v.fetchAll(ctx)
		v.fetched = v.fetchErr == nil
	}
}

func (v *visit) fetchAll(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(ctx, fetchLimit)
	defer cancel()
	if _, err = v.open(ctx, v.newest); err != nil {
		return err
	}
	if v.stored, err = v.keeper.Claim(ctx, v.key); err != nil {
		return err
	}
	if place := v.stored.GetSnapshot(); place != nil {
		// A version that is gone costs the place, as enter finds. One that is only slow must not.
		if _, err := v.open(ctx, place.GetPackage()); err != nil {
			return ctx.Err()
		}
	}
	return nil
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

// enter readies the game for a new connection, and reports whether it goes on where it was.
func (v *visit) enter(ctx context.Context) (resumed bool, err error) {
	v.inputBase = v.lastInput
	if v.machine != nil {
		v.clock.resume(v.clock.now)
		v.letGo()
		return true, nil
	}
	if v.fetchErr != nil {
		return false, fmt.Errorf("%w: %w", errUnavailable, v.fetchErr)
	}
	files, place := v.stored.GetFiles(), v.stored.GetSnapshot()
	v.stored.Files, v.stored.Snapshot = nil, nil
	if place != nil {
		if err = v.restore(ctx, place); err == nil {
			return true, nil
		}
		v.log.Warn("booting a game whose snapshot does not restore", "error", err)
		v.stage.Show(emu.Notice{Kind: playpb.NoticeKind_NOTICE_KIND_PLACE_LOST})
	}
	return false, v.boot(files)
}

// leave is for a player who dropped. The game is frozen simply by not being stepped.
func (v *visit) leave() {
	if !v.saveAt.IsZero() {
		v.keeper.Put(v.key, v.nextProgress(nil))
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
		v.keeper.Put(v.key, v.nextProgress(nil))
	}
	return again, nil
}

func (v *visit) observe(event emu.Event) {
	if v.closed {
		return
	}
	switch event := event.(type) {
	case emu.SavesChanged:
		if v.saveAt.IsZero() {
			v.saveAt = time.Now().Add(saveDelay)
		}
	case emu.Frame:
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
