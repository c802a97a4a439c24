// Package external is the agent's end of the emulator protocol, which docs/emulators.md describes.
// A Runtime plays games in other processes: it starts them with a Command, or takes them from a Listener.
package external

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/proto/emupb"
)

// Source is where a Runtime gets its programs: a Command, or the result of Listener.Source.
type Source interface {
	// introduce returns the hello of such a program as take would give, and uses none up.
	introduce(ctx context.Context, log *slog.Logger) (*emupb.Hello, error)
	// take returns a program that has said its hello, for one game.
	take(ctx context.Context, log *slog.Logger) (*program, error)
}

// Config sets a Runtime up. Only Source is required.
type Config struct {
	Source Source
	// StartTimeout is how long a program has to appear, and again to load a game. The default is 10 seconds.
	StartTimeout time.Duration
	// HangTimeout is how long a program may take over an answer. The default is 5 seconds.
	HangTimeout time.Duration
	// Log gets the last output of a program that failed. The default is to drop that.
	Log *slog.Logger
}

// Runtime is an emu.Runtime that gives each game a program of its own.
type Runtime struct {
	config Config
	// hello is the latest, since a program may be upgraded while the agent runs.
	hello atomic.Pointer[emupb.Hello]
}

// NewRuntime meets one of the source's programs, to learn what they can do.
func NewRuntime(ctx context.Context, config Config) (*Runtime, error) {
	config.StartTimeout = cmp.Or(config.StartTimeout, 10*time.Second)
	config.HangTimeout = cmp.Or(config.HangTimeout, 5*time.Second)
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	ctx, cancel := context.WithTimeout(ctx, config.StartTimeout)
	defer cancel()
	hello, err := config.Source.introduce(ctx, config.Log)
	if err != nil {
		return nil, err
	}
	r := &Runtime{config: config}
	r.hello.Store(hello)
	return r, nil
}

// Capabilities implements emu.Runtime.
func (r *Runtime) Capabilities() emu.Capabilities {
	hello := r.hello.Load()
	return emu.Capabilities{
		Snapshots:     hello.GetSnapshots(),
		Deterministic: hello.GetDeterministic() && !hello.GetRunsFreely(),
		RunsFreely:    hello.GetRunsFreely(),
	}
}

// Start implements emu.Runtime.
func (r *Runtime) Start(game emu.Game, saves emu.Files, emit func(emu.Event)) (emu.Machine, error) {
	if len(game.Package) == 0 {
		return nil, errors.New("the game's file is empty")
	}
	return r.run(&session{game: sha256.Sum256(game.Package), emit: emit, saves: cloneFiles(saves)}, game, nil)
}

// Restore implements emu.Runtime.
func (r *Runtime) Restore(game emu.Game, snapshot []byte, emit func(emu.Event)) (emu.Machine, error) {
	s := &session{game: sha256.Sum256(game.Package), emit: emit, saves: emu.Files{}}
	from, err := s.unpack(snapshot)
	if err != nil {
		return nil, err
	}
	return r.run(s, game, from)
}

func (r *Runtime) run(s *session, game emu.Game, from *savedState) (emu.Machine, error) {
	ctx, cancel := context.WithTimeout(context.Background(), r.config.StartTimeout)
	defer cancel()
	p, err := r.config.Source.take(ctx, r.config.Log)
	if err != nil {
		return nil, err
	}
	r.hello.Store(p.hello)
	s.program, s.hangTimeout = p, r.config.HangTimeout
	if err := s.load(game, from, r.config.StartTimeout); err != nil {
		p.close()
		return nil, err
	}
	if p.hello.GetRunsFreely() {
		return newFreeMachine(s), nil
	}
	return &steppedMachine{session: s}, nil
}

// load hands the game over, and waits until the program has taken it.
func (s *session) load(game emu.Game, from *savedState, limit time.Duration) error {
	p := s.program
	if from != nil && (!p.hello.GetSnapshots() || from.version != p.hello.GetStateVersion()) {
		return errors.New("the snapshot is from another version of the emulator")
	}
	p.decoder.reader.ReadAhead(stepBytes)
	p.allow(limit)
	p.sendFile(emupb.FileKind_FILE_KIND_GAME, "", game.Package)
	for _, name := range slices.Sorted(maps.Keys(game.Resources)) {
		p.sendFile(emupb.FileKind_FILE_KIND_RESOURCE, name, game.Resources[name])
	}
	for _, name := range slices.Sorted(maps.Keys(s.saves)) {
		p.sendFile(emupb.FileKind_FILE_KIND_SAVE, name, s.saves[name])
	}
	if from != nil {
		p.sendFile(emupb.FileKind_FILE_KIND_STATE, "", from.data)
	}
	start := &emupb.Start{Version: emupb.Version, TakesRows: true, Width: uint32(game.Settings.Screen.X), Height: uint32(game.Settings.Screen.Y)}
	for _, name := range slices.Sorted(maps.Keys(game.Options)) {
		start.Options = append(start.Options, &emupb.Option{Name: name, Value: game.Options[name]})
	}
	p.queue(&emupb.FromAgent{Kind: &emupb.FromAgent_Start{Start: start}})
	p.flush()

	for earlyBytes := 0; ; {
		// What is kept for the first step needs memory of its own.
		p.decoder.reset(1)
		report, err := p.receive()
		if err != nil {
			return err
		}
		if _, done := report.(started); done {
			return nil
		}
		// The program may have gained a second pad since the snapshot.
		if pad, isPad := report.(emu.Pad); isPad && s.pad != nil && pad.Layout == s.pad.Layout && pad.Ports > s.pad.Ports {
			s.record(pad)
		}
		// What a game shows as it boots is not where a snapshot stood.
		if from == nil && report != nil {
			s.early = append(s.early, report)
			earlyBytes += p.decoder.lastBytes
			if earlyBytes > maxEarlyBytes {
				return errors.New("the emulator sent too much before it had started")
			}
		}
	}
}

const (
	maxEarlyBytes = 32 << 20
	// stepBytes holds what most steps give, so that one read takes it all. A program that only waits has less room.
	stepBytes = 64 << 10
)
