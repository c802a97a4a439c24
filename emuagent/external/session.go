package external

import (
	"bytes"
	"crypto/sha256"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/proto/emupb"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/proto/tile"
)

// stopTimeout is how long a program has for its last saves.
const stopTimeout = 2 * time.Second

// session is what stepped and free machines share: all that the agent knows of a running game.
type session struct {
	program     *program
	hangTimeout time.Duration
	// game is the digest of the main file.
	game [sha256.Size]byte
	emit func(emu.Event)

	// next is the time of a stepped program's next step.
	now, next time.Duration
	controls  controls
	saves     emu.Files
	// toldFull says that no save has fitted since the player was told so.
	toldFull bool
	// early holds what the first step emits.
	early []report
	// again says that the first step presents a restored game.
	again bool
	err   error

	// What the player sees and hears, for a snapshot. The picture's memory is the decoder's.
	picture    tile.Picture
	frameInput uint32
	pad        *emu.Pad
	volume     *emu.Volume
	loops      [emupb.SoundChannels]emu.Sound
}

func (s *session) Input(at time.Duration, input *playpb.Input) { s.controls.add(at, input) }

func (s *session) Now() time.Duration { return s.now }

func (s *session) Saves() emu.Files { return cloneFiles(s.saves) }

// CPUTime is what a program that the agent started has used. It is known after Close.
func (s *session) CPUTime() time.Duration {
	if s.program.process == nil {
		return 0
	}
	return s.program.process.cpuTime()
}

func cloneFiles(files emu.Files) emu.Files {
	clone := make(emu.Files, len(files))
	for name, data := range files {
		clone[name] = bytes.Clone(data)
	}
	return clone
}

// catchUp emits what has waited for the first step.
func (s *session) catchUp() {
	if s.again {
		s.again = false
		s.present()
	}
	for _, report := range s.early {
		s.apply(report)
	}
	s.early = nil
}

func (s *session) present() {
	if s.pad != nil {
		s.emit(*s.pad)
	}
	if s.volume != nil {
		s.emit(*s.volume)
	}
	for _, loop := range s.loops {
		if loop.Loop {
			s.emit(loop)
		}
	}
	if s.picture.Width > 0 {
		s.emit(emu.Frame{Picture: s.picture, Time: s.now, Input: s.controls.taken})
	}
}

// apply takes a report into the session, and emits its event.
func (s *session) apply(report report) {
	if event := s.record(report); event != nil {
		s.emit(event)
	}
}

func (s *session) record(report report) emu.Event {
	switch report := report.(type) {
	case saved:
		return s.save(report)
	case savesFull:
		return s.refuseSave()
	case emu.Frame:
		s.picture, s.frameInput = report.Picture, min(max(report.Input, s.frameInput), s.controls.taken)
		return emu.Frame{Picture: s.picture, Time: s.now, Input: s.frameInput}
	case emu.Sound:
		report.Start = s.now
		s.loops[report.Channel] = report
		return report
	case emu.Pad:
		s.pad, s.controls.ports = &report, report.Ports
	case emu.Volume:
		s.volume = &report
	}
	event, _ := report.(emu.Event)
	return event
}

func (s *session) save(file saved) emu.Event {
	old, existed := s.saves[file.name]
	if file.data == nil && existed {
		delete(s.saves, file.name)
		return emu.SavesChanged{}
	}
	if file.data == nil || existed && bytes.Equal(old, file.data) {
		return nil
	}
	total := len(file.data) - len(old)
	for _, data := range s.saves {
		total += len(data)
	}
	if total > emupb.MaxSavesBytes || !existed && len(s.saves) >= emupb.MaxSaves {
		return s.refuseSave()
	}
	s.saves[file.name], s.toldFull = file.data, false
	return emu.SavesChanged{}
}

// refuseSave tells the player once, since a program may try again in every frame.
func (s *session) refuseSave() emu.Event {
	if !change(&s.toldFull, true) {
		return nil
	}
	return emu.Notice{Kind: playpb.NoticeKind_NOTICE_KIND_SAVES_FULL}
}

// fail ends the game, and its program with it.
func (s *session) fail(err error) error {
	s.err = err
	s.program.close()
	if process := s.program.process; process != nil {
		for _, line := range process.lastOutput() {
			s.emit(emu.Log{Text: line})
		}
	}
	return err
}
