// Package stream sends a game's picture and sound to a session's participants, as fast as each one's link allows.
//
// Nothing is queued. A Stage holds only what they should see and hear now, and each Stream sends what has
// changed whenever its link has room. So frames are dropped before they are encoded, the last one
// always arrives, and one who joins late gets the same as one who never left.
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

// version counts the changes of a value. 0 is before the first.
type version uint64

// latest is a value with its version. Each reader remembers the version that it has.
type latest[T any] struct {
	value   T
	version version
}

func (l *latest[T]) put(value T) {
	l.value = value
	l.version++
}

// take brings a reader's version up to date.
func (l *latest[T]) take(has *version) (value T, changed bool) {
	changed, *has = *has != l.version, l.version
	return l.value, changed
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
	// notices wait for the host.
	notices []playpb.NoticeKind
	streams []*Stream
	// gatheredAt is when viewers were last put on one feed.
	gatheredAt time.Time
}

// Begin clears the stage for a machine that has just started, in place of any before it.
func (s *Stage) Begin(playArea image.Rectangle) {
	s.cutscene = cutscene{playArea: playArea}
	for channel, sound := range s.sounds {
		sound.put(emu.Sound{Channel: channel})
	}
	if s.volume.version > 0 {
		s.volume.put(100)
	}
	if s.prompt.version > 0 {
		s.prompt.put(&playpb.Prompt{})
	}
}

// Show takes an event of the game.
func (s *Stage) Show(event emu.Event) {
	switch event := event.(type) {
	case emu.Frame:
		s.ShowFrame(event)
	case emu.Sound:
		if s.sounds == nil {
			s.sounds = map[int]*latest[emu.Sound]{}
		}
		if s.sounds[event.Channel] == nil {
			s.sounds[event.Channel] = &latest[emu.Sound]{}
		}
		s.sounds[event.Channel].put(event)
	case emu.Samples:
		// Continuous sound is never kept for later.
		for _, stream := range s.streams {
			stream.takeSamples(event)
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

// ShowFrame is Show for a frame. It reports whether the picture has changed.
func (s *Stage) ShowFrame(frame emu.Frame) (changed bool) {
	before := s.frame.value
	if frame.Picture.Equal(before.Picture) {
		return false
	}
	skip := s.cutscene.skips(before, frame)
	frame.Picture = frame.Picture.CopyTo(before.Picture)
	s.frame.value = frame
	if !skip {
		s.frame.version++
	}
	return true
}

// Refresh has the current picture sent even in a cutscene. Every input calls for that.
func (s *Stage) Refresh() {
	if s.cutscene.withheld {
		s.cutscene.withheld = false
		s.frame.version++
	}
}

// Picture is the last that the game drew.
func (s *Stage) Picture() tile.Picture {
	return s.frame.value.Picture
}

// Prompt is the native control that the game has open. It has no kind if there is none.
func (s *Stage) Prompt() *playpb.Prompt {
	return s.prompt.value
}

// IsEntry reports whether a prompt takes typed text, which only the host may see or give.
func IsEntry(prompt *playpb.Prompt) bool {
	switch prompt.GetKind() {
	case playpb.PromptKind_PROMPT_KIND_UNSPECIFIED, playpb.PromptKind_PROMPT_KIND_MESSAGE, playpb.PromptKind_PROMPT_KIND_MENU:
		return false
	default:
		return true
	}
}
