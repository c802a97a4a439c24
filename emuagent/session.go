package emuagent

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/internal/contain"
	"github.com/tilecast/tilecast/emuagent/internal/progress"
	"github.com/tilecast/tilecast/emuagent/internal/stream"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/proto/playpb"
)

// fetchTimeout and storeTimeout together are short of the 15 s that the page waits for a seat.
const fetchTimeout = 10 * time.Second

// phase is where a session is in its life.
type phase int

const (
	// loading waits for the host's first connection, and has no machine yet.
	loading phase = iota
	running
	// away holds the game for a host who dropped.
	away
	// seeking holds it while the host chooses a moment to go back to.
	seeking
	// moving holds it while it is stored for another node, and after that it is moved.
	moving
	moved
	// ended has a game that exited or failed, with no state to go on from.
	ended
)

// session is one host's run of one game, over any number of connections. Its seat's goroutine owns it.
type session struct {
	chooseVersion func(ctx context.Context, game, digest string) (string, error)
	uploader      *progress.Uploader
	log           *slog.Logger
	key           progress.Key
	// missingSince and replayTurns are the agent's.
	missingSince *sync.Map
	replayTurns  chan struct{}

	phase phase
	// cause is why the phase is ended.
	cause error

	// Set by fetch. newest is the version that a boot uses, and stored is nil again once the game runs.
	lease  *progress.Lease
	packs  packs
	newest pack
	stored *ctlpb.Progress
	// replay is set beside stored, if that has a journal.
	replay *replay
	// wake has the seat look again at what is due.
	wake     func()
	requests requests
	// unrestorable says that the game was booted since its autosave did not restore.
	unrestorable bool

	machine emu.Machine
	pack    pack
	closed  bool
	clock   gameClock
	// speed is the host's choice.
	speed uint32
	// blind, if set, is who must see the game again before it goes on.
	blind *participant
	stage stream.Stage
	// streamsSound says that the game's sound is continuous, and ports how many pads it last said that it has.
	streamsSound bool
	ports        uint32
	// saveAt is when the game next goes to the store. It is zero while nothing has changed.
	saveAt        time.Time
	snapshotEvery time.Duration
	journaling
	// typedPassword says that the player typed one into an earlier machine of this session.
	typedPassword bool

	party
	// bytesSent is that of closed connections, until the seat takes it.
	bytesSent uint64
	inputs
	rewinding
	purchases
}

func newSession(agent *Agent, key progress.Key) *session {
	return &session{
		chooseVersion: agent.config.ChooseVersion,
		uploader:      agent.uploader,
		log:           agent.config.Log.With("player", key.Player, "game", key.Game),
		key:           key,
		missingSince:  &agent.missingSince,
		replayTurns:   agent.replayTurns,
		packs:         packs{library: agent.config.Library, opened: map[string]pack{}},
		requests:      requests{replies: make(chan func(), 1)},
		speed:         1,
		ports:         1,
		snapshotEvery: agent.config.SnapshotEvery,
		party:         newParty(key.Player),
	}
}

// fetch gets all that enter needs. It has wake called whenever the store has news for the session.
func (s *session) fetch(ctx context.Context, digest string, grant []byte, wake func()) (err error) {
	s.wake = wake
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	if s.chooseVersion != nil {
		if digest, err = s.chooseVersion(ctx, s.key.Game, digest); err != nil {
			return err
		}
	}
	if err = s.packs.open(ctx, digest); err != nil {
		return err
	}
	s.newest, _ = s.packs.get(digest)
	if s.lease, s.stored, err = s.uploader.Claim(ctx, s.key, grant, wake); err != nil {
		return err
	}
	s.noteAccount(s.stored.GetAccount())
	if autosave := s.stored.GetSnapshot(); autosave != nil && s.newest.runtime.Capabilities().Snapshots {
		return s.openForAutosave(ctx, autosave.GetPackage())
	}
	return nil
}

// digests lists the versions that the session has opened. A nil session has none.
func (s *session) digests() []string {
	if s == nil {
		return nil
	}
	return s.packs.digests()
}

// ready signals that a game which runs by itself has something to show. It is nil for any other, and while the game stands.
func (s *session) ready() <-chan struct{} {
	if free, ok := s.machine.(emu.FreeRunner); ok && s.clock.speed > 0 {
		return free.Ready()
	}
	return nil
}

// enter readies the game for a new connection of the host's, and reports whether it goes on where it was.
func (s *session) enter() (resumed bool, err error) {
	s.refusing, s.speed = false, 1
	s.noteActive()
	s.stopSeeking()
	if s.phase != loading {
		s.phase = running
		s.setPaused(false)
		s.releasePad(s.host.pad)
		return true, nil
	}
	if resumed, err = s.start(); err == nil && s.phase == loading {
		s.phase = running
	}
	return resumed, err
}

func (s *session) welcome(role playpb.Role) *playpb.Welcome {
	welcome := &playpb.Welcome{Version: playpb.Version, Role: role, GameTimeMs: stream.Milliseconds(s.clock.now)}
	if role == playpb.Role_ROLE_HOST {
		welcome.Slots, welcome.CanRewind, welcome.CanFastForward = s.slots(), s.canRewind(), s.canFastForward()
	}
	return welcome
}

// leave stores the game of a host who dropped. It is frozen simply by not being stepped.
func (s *session) leave() {
	s.clock.setSpeed(0)
	s.stopInquiry()
	s.stopSeeking()
	if s.phase != running {
		return
	}
	s.phase = away
	for pad := range s.pads {
		if s.host.pad != pad+1 {
			s.releasePad(pad + 1)
		}
	}
	switch {
	case s.isDelivering():
	case !s.saveAt.IsZero():
		s.autosave()
	case s.isJournaling():
		s.extendJournal()
	}
}

// fail ends a game that has exited or failed, and so gets no autosave.
func (s *session) fail(cause error) {
	s.phase, s.cause = ended, cause
	if !errors.Is(cause, emu.ErrExited) {
		// Goods that no stored save holds are lost with the game, and the ledger returns their price.
		s.delivered = nil
	}
}

func (s *session) canFastForward() bool {
	return !s.pack.runtime.Capabilities().RunsFreely && !s.newest.game.Settings.NoFastForward
}

func (s *session) setSpeed(times uint32) {
	if times == 1 || s.canFastForward() && (times == 2 || times == 4) {
		s.speed = times
	}
}

// step runs one slice of the game, or as many as it is sped up by, and returns when to come again.
func (s *session) step() (again time.Time) {
	now := s.clock.stepTime()
	s.applyVerdict()
	for range s.speed {
		var err error
		if s.clock.due, err = contain.Call(func() (time.Duration, error) { return s.recorder.Step(now) }); err != nil {
			s.fail(err)
			return time.Now()
		}
		if s.clock.due > now {
			break
		}
	}
	if s.ports != s.pads {
		s.setPads(s.ports)
	}
	if s.isDelivering() && !s.saveAt.IsZero() {
		return earliest(s.clock.nextStep(), s.clock.realTime(s.deliveredBy))
	}
	return s.clock.nextStep()
}

// watchPicture stops a game that its host or the holder of its first pad cannot see, and starts it again when they can.
// It returns when to look again.
func (s *session) watchPicture() time.Time {
	now, wasBlind := time.Now(), s.blind
	next := now.Add(time.Hour)
	s.blind = nil
	for _, p := range []*participant{s.holder(1), s.host} {
		switch blindAt := p.stream.BlindAt(); {
		case blindAt.IsZero():
		case now.Before(blindAt):
			next = earliest(next, blindAt)
		default:
			s.blind = p
		}
	}
	s.host.stream.ShowWait(s.hostsWait())
	if s.blind != wasBlind {
		return now
	}
	return next
}

// store does the autosave and the inquiry that are due, even for a game that waits for its picture.
func (s *session) store(next time.Time) time.Time {
	switch {
	case s.saveAt.IsZero(), s.isDelivering():
	case time.Now().Before(s.saveAt):
		next = earliest(next, s.saveAt)
	default:
		s.autosave()
	}
	if s.recorder.IsRecording() {
		next = earliest(next, s.tendJournal())
	}
	s.inquire()
	return next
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
		changed := s.stage.ShowFrame(event)
		s.drew = s.drew || changed
		if changed && event.Input == s.lastInput {
			s.clock.calm()
		}
	case emu.Samples:
		s.streamsSound = true
		if s.speed == 1 {
			s.stage.Show(event)
		}
	case emu.Pad:
		s.ports = uint32(min(max(event.Ports, 1), maxPads))
		s.stage.Show(event)
	default:
		s.stage.Show(event)
	}
}
