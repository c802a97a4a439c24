package emu

import (
	"time"

	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/proto/tile"
)

// Event is something that a game did. Receivers ignore the types that they do not know.
type Event interface{ event() }

// Frame is a picture that the game finished. It may equal the one before.
type Frame struct {
	// Picture's pixels belong to the machine, and are valid only until emit returns.
	Picture tile.Picture
	Time    time.Duration
	// Input is the number of the last input that the game had taken.
	Input uint32
}

// Sound says what a channel plays from now on, in place of what it played before.
type Sound struct {
	Channel int
	// Clip is a whole MIDI, WAV or MP3 file that nobody changes again. Nil is silence.
	Clip []byte
	Loop bool
	// Start is the game time of the clip's beginning. It lies in the past when a clip resumes.
	Start time.Duration
}

// Samples is the next stretch of a game's continuous sound.
type Samples struct {
	// PCM has the channels interleaved. It belongs to the machine, and is valid only until emit returns.
	PCM []int16
	// Rate is in samples a second for each channel. Channels is 1 or 2.
	Rate, Channels int
}

// Pad says which controls the game is played with. Without it, they are a phone's.
type Pad struct {
	Layout playpb.PadLayout
	// Ports is how many players can each have one, told apart by Input.Port. 0 means 1.
	Ports int
}

// Volume is the game's own setting for all channels. It starts at 100.
type Volume struct{ Percent int }

// Vibration of no duration stops one that is going on.
type Vibration struct{ Duration time.Duration }

// Prompt shows a native control in place of the one before. One with no kind closes it.
type Prompt struct{ Control *playpb.Prompt }

// Notice is something to tell the player while the game goes on.
type Notice struct{ Kind playpb.NoticeKind }

// SavesChanged says that Machine.Saves would now give another result.
type SavesChanged struct{}

// FileMissing says that the game looked for a file that is not there, which is often harmless.
// One that was missed just before a refused network call is what the game wanted to download.
type FileMissing struct {
	// Name is as it would be in Game.Resources.
	Name string
}

// Log is a line of the game's own debug output.
type Log struct{ Text string }

func (Frame) event()        {}
func (Sound) event()        {}
func (Samples) event()      {}
func (Pad) event()          {}
func (Volume) event()       {}
func (Vibration) event()    {}
func (Prompt) event()       {}
func (Notice) event()       {}
func (SavesChanged) event() {}
func (FileMissing) event()  {}
func (Log) event()          {}
