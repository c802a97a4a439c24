package emutest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tilecast/tilecast/proto/playpb"
)

// These checks are for what consoles and outside programs add: samples, pads, and a clock of their own.

// stillFor is how long a game must do nothing to count as holding still.
const stillFor = 300 * time.Millisecond

// startUntouched starts a game that gets no input.
func (s Subject) startUntouched(t *testing.T) *player {
	p := s.start(t, nil)
	p.script = nil
	return p
}

func (s Subject) soundKeepsPace(t *testing.T) {
	p := s.startUntouched(t)
	p.playUntil(s.Duration)
	if !p.await(func() bool { return p.sound > 0 }) {
		t.Fatalf("there were no samples (error %v)", p.err)
	}
	// The slack is for a frame that has begun, and for sound that a core holds back.
	slack := s.Duration/50 + 100*time.Millisecond
	if !s.Runtime.Capabilities().RunsFreely && (p.sound-s.Duration).Abs() > slack {
		t.Errorf("%v of the game gave %v of sound", s.Duration, p.sound)
	}
}

func (s Subject) showsItsPadFirst(t *testing.T) {
	p := s.startUntouched(t)
	p.playUntil(s.Duration / 2)
	p.await(func() bool { return p.frames > 0 })
	pad := slices.IndexFunc(p.events, func(line string) bool { return strings.HasPrefix(line, fmt.Sprintf("emu.Pad{Layout:%v ", s.Pad)) })
	frame := slices.IndexFunc(p.events, func(line string) bool { return strings.HasPrefix(line, "emu.Frame") })
	if pad < 0 || frame < pad {
		t.Errorf("%v is event %d, and the first frame is event %d", s.Pad, pad, frame)
	}
}

func (s Subject) holdsStillUnstepped(t *testing.T) {
	p := s.startUntouched(t)
	p.awaitNextFrame()
	events := len(p.events)
	// It may take a while to notice that the steps have stopped.
	for end := time.Now().Add(freeRunTimeout); p.sleep(stillFor) < stillFor; {
		if time.Now().After(end) {
			t.Fatal("the game goes on though nobody steps it")
		}
	}
	if len(p.events) > events {
		t.Fatalf("with no step, the machine emitted %q", p.events[events:])
	}
	s.wantItToGoOn(p)
}

func (s Subject) holdsStillPaused(t *testing.T) {
	p := s.startUntouched(t)
	p.awaitNextFrame()
	p.machine.Input(p.now, &playpb.Input{Kind: &playpb.Input_Paused{Paused: true}})
	seen, since := len(p.events), p.now
	if !p.await(func() bool {
		if len(p.events) > seen {
			seen, since = len(p.events), p.now
		}
		return p.now-since >= stillFor
	}) {
		t.Fatalf("the game goes on though it is paused (error %v)", p.err)
	}
	p.machine.Input(p.now, &playpb.Input{Kind: &playpb.Input_Paused{Paused: false}})
	s.wantItToGoOn(p)
}

func (p *player) awaitNextFrame() {
	p.t.Helper()
	if frames := p.frames; !p.await(func() bool { return p.frames > frames }) {
		p.t.Fatalf("the game drew nothing (error %v)", p.err)
	}
}

// wantItToGoOn waits for a frame that was drawn after an input, and so is none that had only been queued.
func (s Subject) wantItToGoOn(p *player) {
	p.t.Helper()
	p.script = s.script()
	for i := range p.script {
		p.script[i].at += p.now
	}
	if !p.await(func() bool { return p.lastFrame.Input > 0 }) {
		p.t.Fatalf("the game did not go on (error %v)", p.err)
	}
}
