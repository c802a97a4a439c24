// Package emutest checks that a runtime keeps the contract of package emu,
// and those optional parts of it that its Capabilities claim.
package emutest

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/proto/playpb"
)

// Subject is a runtime and a game to try it with. The game must draw, and must not fault.
type Subject struct {
	Runtime emu.Runtime
	Game    emu.Game
	// Duration is the game time of one run, 5 s by default.
	// It is real time too, unless the runtime is deterministic.
	Duration time.Duration
	// Keys are those to press at random. The default is the arrows, select and the left soft key.
	Keys []playpb.Key
	// EndKeys, if there are any, each make the game exit or fault.
	EndKeys []playpb.Key
	// Samples says that the game gives continuous sound all the time, even if that is silence.
	Samples bool
	// Pad, if set, is the layout that the game must ask for.
	Pad playpb.PadLayout
}

// Run runs the suite, each check as a subtest.
func Run(t *testing.T, s Subject) {
	s.Duration = cmp.Or(s.Duration, 5*time.Second)
	if len(s.Keys) == 0 {
		s.Keys = []playpb.Key{
			playpb.Key_KEY_UP, playpb.Key_KEY_DOWN, playpb.Key_KEY_LEFT, playpb.Key_KEY_RIGHT,
			playpb.Key_KEY_SELECT, playpb.Key_KEY_SOFT_LEFT,
		}
	}
	can := s.Runtime.Capabilities()
	for _, check := range []struct {
		name    string
		applies bool
		run     func(*testing.T)
	}{
		{"RefusesWhatIsNoGame", true, s.refusesWhatIsNoGame},
		{"Plays", true, s.plays},
		{"HandsOverSaves", true, s.handsOverSaves},
		{"IgnoresSenselessInput", true, s.ignoresSenselessInput},
		{"SoundKeepsPace", s.Samples, s.soundKeepsPace},
		{"ShowsItsPadFirst", s.Pad != 0, s.showsItsPadFirst},
		{"HoldsStillUnstepped", can.RunsFreely, s.holdsStillUnstepped},
		{"HoldsStillPaused", can.RunsFreely, s.holdsStillPaused},
		{"StaysEnded", len(s.EndKeys) > 0, s.staysEnded},
		{"EventsDoNotDependOnStepping", can.Deterministic, s.eventsDoNotDependOnStepping},
		{"MachinesAreIndependent", can.Deterministic, s.machinesAreIndependent},
		{"RestoresAtAnyMoment", can.Snapshots, s.restoresAtAnyMoment},
		{"RefusesBadSnapshots", can.Snapshots, s.refusesBadSnapshots},
		{"RestoresWithSeparateSaves", can.SeparateSaves, s.restoresWithSeparateSaves},
		{"RefusesOtherSaves", can.SeparateSaves, s.refusesOtherSaves},
		{"AdmitsHavingNoSnapshots", !can.Snapshots, s.admitsHavingNoSnapshots},
	} {
		if check.applies {
			t.Run(check.name, check.run)
		}
	}
}

// play runs the whole script on a new machine.
func (s Subject) play(t *testing.T, prepare func(*player)) *player {
	t.Helper()
	p := s.start(t, nil)
	if prepare != nil {
		prepare(p)
	}
	p.playUntil(s.Duration)
	if p.err != nil && !errors.Is(p.err, emu.ErrExited) {
		t.Fatalf("Step: %v", p.err)
	}
	return p
}

func cloneFiles(files emu.Files) emu.Files {
	clone := emu.Files{}
	for name, data := range files {
		clone[name] = bytes.Clone(data)
	}
	return clone
}

func sameFiles(a, b emu.Files) bool { return maps.EqualFunc(a, b, bytes.Equal) }

func (s Subject) refusesWhatIsNoGame(t *testing.T) {
	machine, err := s.Runtime.Start(emu.Game{}, nil, func(emu.Event) {})
	if err == nil {
		machine.Close()
		t.Fatal("an empty package started")
	}
}

func (s Subject) plays(t *testing.T) {
	data, resources := bytes.Clone(s.Game.Package), cloneFiles(s.Game.Resources)
	p := s.play(t, func(p *player) {
		if len(p.events) > 0 || p.machine.Now() != 0 {
			t.Errorf("before the first step, the time is %v and the events are %q", p.machine.Now(), p.events)
		}
	})
	if !p.await(func() bool { return p.frames > 0 && p.lastFrame.Input > 0 }) {
		t.Errorf("there were %d frames, the last after input %d", p.frames, p.lastFrame.Input)
	}
	if !bytes.Equal(data, s.Game.Package) || !sameFiles(resources, s.Game.Resources) {
		t.Error("the machine changed the game, which others share")
	}
}

func (s Subject) handsOverSaves(t *testing.T) {
	known := emu.Files{}
	p := s.play(t, func(p *player) {
		p.afterStep = func() {
			saves := p.machine.Saves()
			if !p.savesChanged && !sameFiles(saves, known) {
				t.Fatalf("the saves changed by %v with no event", p.now)
			}
			known, p.savesChanged = cloneFiles(saves), false
			for _, data := range saves {
				clear(data) // The caller owns the result.
			}
		}
	})
	machine := p.machine
	p.close()
	saves := machine.Saves()
	kept := cloneFiles(saves)

	p = s.start(t, saves)
	if !sameFiles(p.machine.Saves(), kept) {
		t.Error("a new machine does not have the saves that it was given")
	}
	p.playUntil(s.Duration / 2)
	if !p.await(func() bool { return p.frames > 0 }) {
		t.Errorf("with its saves the game drew nothing (error %v)", p.err)
	}
	if !sameFiles(saves, kept) {
		t.Error("the machine changed the saves that it was given")
	}
}

func (s Subject) ignoresSenselessInput(t *testing.T) {
	senseless := []*playpb.Input{
		nil,
		{},
		{Kind: &playpb.Input_KeyDown{}},
		{Kind: &playpb.Input_KeyDown{KeyDown: math.MaxInt32}},
		{Kind: &playpb.Input_KeyDown{KeyDown: -1}},
		{Kind: &playpb.Input_KeyUp{KeyUp: s.Keys[0]}},
		{Kind: &playpb.Input_TouchUp{}},
		{Kind: &playpb.Input_TouchMove{TouchMove: &playpb.Point{X: math.MaxUint32, Y: math.MaxUint32}}},
		{Kind: &playpb.Input_Answer{}},
		{Kind: &playpb.Input_Answer{Answer: &playpb.Answer{Prompt: math.MaxUint32, Item: math.MaxUint32, Text: "\xff"}}},
		{Kind: &playpb.Input_Paused{Paused: false}},
	}
	got := s.play(t, func(p *player) {
		for _, input := range senseless {
			p.machine.Input(0, input)
		}
	})
	if s.Runtime.Capabilities().Deterministic {
		wantSameEvents(t, got.events, s.play(t, nil).events)
	}
}

func (s Subject) staysEnded(t *testing.T) {
	for _, key := range s.EndKeys {
		p := s.start(t, nil)
		p.script = []timedInput{{s.Duration / 2, &playpb.Input{Number: 1, Kind: &playpb.Input_KeyDown{KeyDown: key}}}}
		p.playUntil(s.Duration)
		if !p.await(func() bool { return p.err != nil }) {
			t.Fatalf("%v did not end the game", key)
		}
		events := len(p.events)
		p.machine.Input(p.now, &playpb.Input{Number: 2, Kind: &playpb.Input_KeyDown{KeyDown: s.Keys[0]}})
		if _, err := p.machine.Step(p.now + s.Duration); !errors.Is(err, p.err) || len(p.events) > events {
			t.Errorf("after %q, a step gave %v and %q", p.err, err, p.events[events:])
		}
	}
}

func (s Subject) eventsDoNotDependOnStepping(t *testing.T) {
	want := s.play(t, nil).events
	random := rand.New(rand.NewPCG(2, 2))
	for name, prepare := range map[string]func(*player){
		"Often": func(p *player) {
			p.nextTime = func(now, _ time.Duration) time.Duration { return now + 700*time.Microsecond }
		},
		"Late": func(p *player) {
			p.nextTime = func(_, due time.Duration) time.Duration { return due + time.Duration(random.Int64N(3e8)) }
		},
		"AllAtOnce": func(p *player) { p.now = s.Duration },
		"InputsAhead": func(p *player) {
			for ; len(p.script) > 0; p.script = p.script[1:] {
				p.machine.Input(p.script[0].at, p.script[0].input)
			}
		},
	} {
		t.Run(name, func(t *testing.T) { wantSameEvents(t, s.play(t, prepare).events, want) })
	}
}

func (s Subject) machinesAreIndependent(t *testing.T) {
	var events [2][]string
	var running sync.WaitGroup
	for i := range events {
		running.Go(func() {
			t.Run("Machine", func(t *testing.T) { events[i] = s.play(t, nil).events })
		})
	}
	running.Wait()
	wantSameEvents(t, events[0], events[1])
}

// moment is a snapshot, and where its player stood.
type moment struct {
	snapshot []byte
	player   player
	reached  time.Duration
	saves    emu.Files
}

// restorer continues from a moment.
type restorer func(m moment, emit func(emu.Event)) (emu.Machine, error)

func (s Subject) restoresAtAnyMoment(t *testing.T) {
	s.continuesFromMoments(t, emu.Machine.Snapshot, func(m moment, emit func(emu.Event)) (emu.Machine, error) {
		return s.Runtime.Restore(s.Game, m.snapshot, emit)
	})
}

func (s Subject) continuesFromMoments(t *testing.T, take func(emu.Machine) ([]byte, error), restore restorer) {
	// Each step is as likely as any other to be among the moments, also one within a callback.
	const count = 6
	var moments []moment
	random, steps := rand.New(rand.NewPCG(3, 3)), 0
	whole := s.play(t, func(p *player) {
		p.afterStep = func() {
			steps++
			place := random.IntN(steps)
			if place >= count {
				return
			}
			snapshot, err := take(p.machine)
			if err != nil {
				t.Fatalf("Snapshot: %v", err)
			}
			m := moment{snapshot, *p, p.machine.Now(), p.machine.Saves()}
			m.player.shown = maps.Clone(p.shown)
			if len(moments) < count {
				moments = append(moments, m)
			} else {
				moments[place] = m
			}
		}
	})
	for _, m := range moments {
		s.continueFrom(t, m, restore, whole.events[len(m.player.events):])
	}
}

func (s Subject) continueFrom(t *testing.T, m moment, restore restorer, rest []string) {
	p := s.newPlayer(t)
	p.now, p.script, p.lastFrame = m.player.now, m.player.script, m.player.lastFrame
	// shownAfter[n] is what the player sees and hears after n events.
	shownAfter := []map[string]string{{}}
	machine, err := restore(m, func(event emu.Event) {
		p.observe(event)
		shownAfter = append(shownAfter, maps.Clone(p.shown))
	})
	if err != nil {
		t.Fatalf("Restore at %v: %v", m.reached, err)
	}
	p.machine = machine
	defer p.close()
	if machine.Now() != m.reached || !sameFiles(machine.Saves(), m.saves) {
		t.Fatalf("restored at %v, the machine has other saves or the time %v", m.reached, machine.Now())
	}

	p.playUntil(s.Duration)
	if s.Runtime.Capabilities().Deterministic {
		again := max(0, len(p.events)-len(rest))
		wantSameEvents(t, p.events[again:], rest)
		shownAfter = shownAfter[again : again+1]
	}
	if !slices.ContainsFunc(shownAfter, func(shown map[string]string) bool { return maps.Equal(shown, m.player.shown) }) {
		t.Fatalf("restored at %v, the machine did not present %q again", m.reached, m.player.shown)
	}
}

func (s Subject) refusesBadSnapshots(t *testing.T) {
	p := s.start(t, nil)
	p.playUntil(s.Duration / 10)
	snapshot, err := p.machine.Snapshot()
	if err != nil {
		t.Fatalf("Snapshot: %v", err)
	}
	refuses := func(what string, game emu.Game, snapshot []byte) {
		if machine, err := s.Runtime.Restore(game, snapshot, func(emu.Event) {}); err == nil {
			machine.Close()
			t.Errorf("%s was restored", what)
		}
	}
	flipped := bytes.Clone(snapshot)
	flipped[len(flipped)/2] ^= 1
	other := s.Game
	other.Package = append(bytes.Clone(other.Package), 0)

	refuses("an empty snapshot", s.Game, nil)
	refuses("a snapshot cut short", s.Game, snapshot[:len(snapshot)-1])
	refuses("a snapshot with a flipped bit", s.Game, flipped)
	refuses("a snapshot of another package", other, snapshot)
}

func (s Subject) admitsHavingNoSnapshots(t *testing.T) {
	if _, err := s.start(t, nil).machine.Snapshot(); err == nil {
		t.Error("Snapshot succeeded, though the runtime says that it has none")
	}
}
