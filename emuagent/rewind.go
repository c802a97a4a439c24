package emuagent

import (
	"context"
	"errors"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/internal/journal"
	"github.com/tilecast/tilecast/emuagent/internal/rewind"
	"github.com/tilecast/tilecast/emuagent/internal/stream"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/proto/tile"
)

// How the host goes back in time. They seek, which stops the game and shows a moment's picture, and then rewind to it.

// A moment in a journal costs only its picture. Any other takes a snapshot.
const (
	journalMomentEvery  = 2 * time.Second
	snapshotMomentEvery = 5 * time.Second
)

// rewinding is a session's past. Each machine begins with none, and a payment ends it.
type rewinding struct {
	history rewind.History
	// countedTo is the game time up to which the history has counted.
	countedTo time.Duration
	// drew says that the picture has changed since the newest moment.
	drew bool
	// present is the game's own picture, while the stage shows a moment's.
	present tile.Picture
}

func (s *session) canRewind() bool { return s.slots() > 0 && !s.newest.game.Settings.NoRewind }

// noteMoment remembers the present, if one is due. It is for a running game.
func (s *session) noteMoment() {
	elapsed := s.clock.now - s.countedTo
	s.countedTo = s.clock.now
	if s.hostPaused || s.chargeKey != "" || !s.canRewind() {
		return
	}
	s.history.Advance(elapsed)
	switch {
	// In the middle of a tick, the picture is not yet that of the state.
	case !s.drew, s.isDelivering(), s.clock.due <= s.clock.now:
	case s.writer == nil && s.history.IsDue(snapshotMomentEvery):
		state, err := journal.Capture(s.pack.runtime, s.machine)
		if err != nil {
			s.log.Warn("leaving a moment out of the rewind", "error", err)
			s.drew = false
			return
		}
		s.addMoment(journal.Recording{State: state})
	case s.written != nil && s.history.IsDue(journalMomentEvery):
		s.addMoment(s.writer.UpToNow())
	}
}

func (s *session) addMoment(recording journal.Recording) {
	s.history.Add(recording, s.stage.Picture())
	s.drew = false
}

// seekInTurn waits for the requests before it, one of which may end the last seeking. It lapses with its connection.
func (s *session) seekInTurn(number uint32) {
	asker := s.host.connection
	s.requests.add(func() {
		if s.host.connection == asker {
			s.seek(number)
		}
	})
}

// seek stops the game, and shows a moment. 0 is the present.
func (s *session) seek(number uint32) {
	if s.phase == running && s.canRewind() {
		s.phase, s.present = seeking, s.stage.Picture().CopyTo(tile.Picture{})
		moments := &playpb.Moments{}
		for _, ago := range s.history.Ago() {
			moments.AgoMs = append(moments.AgoMs, stream.Milliseconds(ago))
		}
		s.host.stream.Tell(&playpb.Down{Kind: &playpb.Down_Moments{Moments: moments}})
	}
	if s.phase != seeking {
		return
	}
	s.noteActive()
	picture := s.present
	if moment, err := s.history.Get(number); err == nil {
		if picture, err = moment.Picture(); err != nil {
			s.fail(err)
			return
		}
	}
	s.show(picture)
}

func (s *session) show(picture tile.Picture) {
	s.stage.Show(emu.Frame{Picture: picture, Time: s.clock.now})
	s.stage.Refresh()
}

// stopSeeking has the game go on from the present.
func (s *session) stopSeeking() {
	if s.phase == seeking {
		s.show(s.present)
		s.phase, s.present = running, tile.Picture{}
	}
}

var errNotSeeking = errors.New("the game has gone on meanwhile")

// rewind is a request that goes on from a moment. The present is kept first, so that it can be undone.
func (s *session) rewind(number uint32) {
	if number == 0 {
		s.stopSeeking()
		return
	}
	moment, err := s.history.Get(number)
	past, p, stoppedAt := s.history.UpTo(moment), s.pack, s.clock.now
	done := func(err error) {
		if err == nil {
			s.history = past
		}
		s.stopSeeking()
		s.notify(playpb.NoticeKind_NOTICE_KIND_REWOUND, playpb.NoticeKind_NOTICE_KIND_REWIND_FAILED, err)
	}
	if s.phase != seeking {
		err = errNotSeeking
	}
	if err != nil {
		done(err)
		return
	}
	var state journal.State
	s.requests.inBackground(func(ctx context.Context) (err error) {
		state, err = moment.Recording.Play(ctx, p.runtime, p.game)
		return err
	}, func(err error) {
		var earlier restored
		if s.clock.now != stoppedAt {
			err = errNotSeeking
		} else if err == nil {
			earlier, err = s.restoreState(&ctlpb.Snapshot{Package: p.digest}, state)
		}
		if err != nil {
			done(err)
			return
		}
		s.goBackTo(earlier, "rewind", done)
	})
}
