// Package stream sends a game's picture and sound to a player, as fast as the link allows.
//
// Nothing is queued. A Stage holds only what the player should see and hear now, and a Stream
// sends what has changed whenever the link has room. So frames are dropped before they are encoded,
// the last one always arrives, and a player who joins late gets the same as one who never left.
package stream

import (
	"image"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/proto/tile"
)

// latest is a value, and whether the player still lacks it.
type latest[T any] struct {
	value      T
	set, dirty bool
}

func (l *latest[T]) put(value T) {
	l.value, l.set, l.dirty = value, true, true
}

func (l *latest[T]) take() (value T, wasDirty bool) {
	wasDirty, l.dirty = l.dirty, false
	return l.value, wasDirty
}

func (l *latest[T]) resend() {
	l.dirty = l.set
}

// Stage is what a game shows and plays at this moment.
type Stage struct {
	frame     latest[emu.Frame]
	cutscene  cutscene
	sounds    map[int]*latest[emu.Sound]
	pad       latest[playpb.PadLayout]
	volume    latest[int]
	prompt    latest[*playpb.Prompt]
	checkout  latest[*playpb.Checkout]
	vibration latest[time.Duration]
	notices   []playpb.NoticeKind
	// listener is the stream, while there is one. Continuous sound is never kept for later.
	listener *Stream
}

// Begin clears the stage for a machine that has just started, in place of any before it.
func (s *Stage) Begin(playArea image.Rectangle) {
	s.cutscene = cutscene{playArea: playArea}
	for channel, sound := range s.sounds {
		sound.put(emu.Sound{Channel: channel})
	}
	if s.volume.set {
		s.volume.put(100)
	}
	if s.prompt.set {
		s.prompt.put(&playpb.Prompt{})
	}
}

// Show takes an event of the game.
func (s *Stage) Show(event emu.Event) {
	switch event := event.(type) {
	case emu.Frame:
		s.showFrame(event)
	case emu.Sound:
		if s.sounds == nil {
			s.sounds = map[int]*latest[emu.Sound]{}
		}
		if s.sounds[event.Channel] == nil {
			s.sounds[event.Channel] = &latest[emu.Sound]{}
		}
		s.sounds[event.Channel].put(event)
	case emu.Samples:
		if s.listener != nil {
			s.listener.takeSamples(event)
		}
	case emu.Pad:
		s.pad.put(event.Layout)
	case emu.Volume:
		s.volume.put(event.Percent)
	case emu.Prompt:
		s.prompt.put(event.Control)
	case emu.Vibration:
		s.vibration.put(event.Duration)
	case emu.Notice:
		if !slices.Contains(s.notices, event.Kind) {
			s.notices = append(s.notices, event.Kind)
		}
	}
}

// ShowCheckout replaces the checkout. An empty one closes it.
func (s *Stage) ShowCheckout(checkout *playpb.Checkout) {
	if !proto.Equal(checkout, s.checkout.value) {
		s.checkout.put(checkout)
		s.Refresh()
	}
}

func (s *Stage) showFrame(frame emu.Frame) {
	before := s.frame.value
	if frame.Picture.Equal(before.Picture) {
		return
	}
	skip := s.cutscene.skips(before, frame)
	frame.Picture = frame.Picture.CopyTo(before.Picture)
	s.frame.value, s.frame.set = frame, true
	s.frame.dirty = s.frame.dirty || !skip
}

// Refresh has the current picture sent even in a cutscene. Every input calls for that.
func (s *Stage) Refresh() {
	if s.cutscene.withheld {
		s.cutscene.withheld = false
		s.frame.resend()
	}
}

// Picture is the last that the game drew.
func (s *Stage) Picture() tile.Picture {
	return s.frame.value.Picture
}

// resend is for a new connection, which has been sent nothing.
func (s *Stage) resend() {
	s.frame.resend()
	s.pad.resend()
	s.volume.resend()
	s.prompt.resend()
	s.checkout.resend()
	for _, sound := range s.sounds {
		sound.dirty = sound.value.Clip != nil
	}
}
