package emuagent

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/internal/contain"
	"github.com/tilecast/tilecast/emuagent/internal/progress"
	"github.com/tilecast/tilecast/emuagent/internal/stream"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/proto/playpb"
)

const (
	// fetchTimeout and storeTimeout together are short of the 15 s that the page waits for a seat.
	fetchTimeout = 10 * time.Second
	// storeTimeout is short of the silence after which a player gives the connection up.
	storeTimeout = 3 * time.Second
)

// session is one player's run of one game, over any number of connections.
type session struct {
	library       Library
	chooseVersion func(ctx context.Context, game, digest string) (string, error)
	uploader      *progress.Uploader
	log           *slog.Logger
	key           progress.Key
	// newest is the digest of the package version that a boot uses.
	newest string
	// missingSince is the agent's.
	missingSince *sync.Map

	// Set by fetch. stored is nil again once the game runs.
	lease *progress.Lease
	// wake has the seat look again at what is due.
	wake   func()
	stored *ctlpb.Progress
	// unrestorable says that the game was booted since its autosave did not restore.
	unrestorable bool
	// packs holds the versions opened so far, by digest.
	packs map[string]pack

	// machine is nil until the player has shown a ticket.
	machine emu.Machine
	pack    pack
	// over says that the machine has exited or failed, and has no state to go on from.
	over   bool
	closed bool
	clock  gameClock
	stage  stream.Stage
	// saveAt is when the game next goes to the store. It is zero while nothing has changed.
	saveAt        time.Time
	snapshotEvery time.Duration

	purchases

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
	release func()
}

func newSession(agent *Agent, key progress.Key, digest string) *session {
	return &session{
		library:      agent.config.Library,
		uploader:     agent.uploader,
		log:          agent.config.Log.With("player", key.Player, "game", key.Game),
		key:          key,
		missingSince: &agent.missingSince,
		newest:       digest,
		packs:        map[string]pack{},
		heldKeys:     map[playpb.Key]bool{},

		chooseVersion: agent.config.ChooseVersion,
		snapshotEvery: agent.config.SnapshotEvery,
	}
}

// fetch gets all that enter needs. It has wake called whenever the store has news for the session.
func (s *session) fetch(ctx context.Context, grant []byte, wake func()) (err error) {
	s.wake = wake
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	if s.chooseVersion != nil {
		if s.newest, err = s.chooseVersion(ctx, s.key.Game, s.newest); err != nil {
			return err
		}
	}
	if _, err = s.open(ctx, s.newest); err != nil {
		return err
	}
	if s.lease, s.stored, err = s.uploader.Claim(ctx, s.key, grant, wake); err != nil {
		return err
	}
	s.noteAccount(s.stored.GetAccount())
	if autosave := s.stored.GetSnapshot(); autosave != nil && s.packs[s.newest].runtime.Capabilities().Snapshots {
		return s.openForAutosave(ctx, autosave.GetPackage())
	}
	return nil
}

func (s *session) open(ctx context.Context, digest string) (pack, error) {
	if _, opened := s.packs[digest]; !opened {
		p, err := s.library.Open(ctx, digest)
		if err != nil {
			return pack{}, err
		}
		s.packs[digest] = pack{digest, p.Runtime, p.Game, p.Release}
	}
	return s.packs[digest], nil
}

func (s *session) releasePackages() {
	for _, p := range s.packs {
		if p.release != nil {
			p.release()
		}
	}
}

// digests lists the versions that the session has opened. A nil session has none.
func (s *session) digests() []string {
	if s == nil {
		return nil
	}
	return slices.Collect(maps.Keys(s.packs))
}

// ready signals that a game which runs by itself has something to show. It is nil for any other.
func (s *session) ready() <-chan struct{} {
	if free, ok := s.machine.(emu.FreeRunner); ok {
		return free.Ready()
	}
	return nil
}

// enter readies the game for a new connection, and reports whether it goes on where it was.
func (s *session) enter(ctx context.Context) (resumed bool, err error) {
	s.inputBase, s.refusing = s.lastInput, false
	if s.machine != nil {
		s.clock.resume(s.clock.now)
		s.releaseKeys()
		return true, nil
	}
	stored := s.stored
	s.stored = nil
	if stored.GetSnapshot() != nil {
		if err = s.restore(ctx, stored, nil); err == nil {
			return true, nil
		}
		s.log.Warn("booting a game whose autosave does not restore", "error", err)
		s.unrestorable = true
		s.stage.Show(emu.Notice{Kind: playpb.NoticeKind_NOTICE_KIND_AUTOSAVE_LOST})
	}
	return false, s.boot(stored.Read(stored.GetFiles()))
}

// leave stores the game of a player who dropped. It is frozen simply by not being stepped.
func (s *session) leave() {
	s.stopInquiry()
	if !s.saveAt.IsZero() && !s.isDelivering() {
		s.autosave()
	}
}

// step runs one slice of the game, and returns when to come again.
func (s *session) step() (again time.Time, err error) {
	if s.inputErr != nil {
		return time.Time{}, s.inputErr
	}
	s.clock.advance()
	s.applyVerdict()
	s.clock.due, err = contain.Call(func() (time.Duration, error) { return s.machine.Step(s.clock.now) })
	if err != nil {
		return time.Time{}, err
	}
	again = s.clock.realTime(s.clock.due)
	switch {
	case s.saveAt.IsZero():
	case s.isDelivering():
		again = earliest(again, s.clock.realTime(s.deliveredBy))
	case time.Now().Before(s.saveAt):
		again = earliest(again, s.saveAt)
	default:
		s.autosave()
	}
	s.inquire()
	return again, nil
}

// observe takes what the game emits: frames and sounds go to the stage, and a write to its files schedules a save.
func (s *session) observe(event emu.Event) {
	if s.closed {
		return
	}
	switch event := event.(type) {
	case emu.Charge:
		s.handleCharge(event)
	case emu.RefusalLeaked:
		s.log.Warn("a declined charge could not be undone, so the game may give the goods away")
	case emu.SavesChanged:
		s.saveWithin(saveDelay)
	case emu.Frame:
		s.notePlay()
		// A restored machine remembers the input numbers of an earlier session.
		event.Input = min(event.Input, s.lastInput)
		s.stage.Show(event)
	default:
		s.stage.Show(event)
	}
}
