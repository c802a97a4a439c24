package emutest

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/proto/tile"
)

// maxStepsAtOnce is how often a machine may ask for another step at the same time.
const maxStepsAtOnce = 100_000

// freeRunTimeout is how long a game that runs freely may take over anything, on a busy machine.
const freeRunTimeout = 30 * time.Second

const checkoutTime = 400 * time.Millisecond

type timedInput struct {
	at    time.Duration
	input *playpb.Input
}

// script makes seeded presses, drags and pauses, numbered from 1.
func (s Subject) script() []timedInput {
	random := rand.New(rand.NewPCG(1, 1))
	var script []timedInput
	var at time.Duration
	add := func(input *playpb.Input) {
		at += time.Duration(random.IntN(200)) * time.Millisecond
		input.Number = uint32(len(script) + 1)
		script = append(script, timedInput{at, input})
	}
	point := func() *playpb.Point { return &playpb.Point{X: random.Uint32N(176), Y: random.Uint32N(220)} }
	for at < s.Duration {
		switch key := s.Keys[random.IntN(len(s.Keys))]; random.IntN(12) {
		case 0:
			add(&playpb.Input{Kind: &playpb.Input_TouchDown{TouchDown: point()}})
			add(&playpb.Input{Kind: &playpb.Input_TouchMove{TouchMove: point()}})
			add(&playpb.Input{Kind: &playpb.Input_TouchUp{TouchUp: point()}})
		case 1:
			add(&playpb.Input{Kind: &playpb.Input_Paused{Paused: true}})
			add(&playpb.Input{Kind: &playpb.Input_Paused{Paused: false}})
		default:
			add(&playpb.Input{Kind: &playpb.Input_KeyDown{KeyDown: key}})
			add(&playpb.Input{Kind: &playpb.Input_KeyUp{KeyUp: key}})
		}
	}
	return script
}

// player steps one machine through a script, and holds it to the rules that always apply.
type player struct {
	t       *testing.T
	machine emu.Machine
	script  []timedInput
	// realTime is for a runtime that may run freely, and so cannot be hurried.
	realTime bool
	// nextTime picks the time of the next step, given the earliest at which anything is due.
	nextTime func(now, due time.Duration) time.Duration
	// afterStep, if set, is called between steps.
	afterStep func()

	now time.Duration
	err error
	// events describes each event in a line. shown holds the lasting ones, by what they occupy.
	events       []string
	shown        map[string]string
	lastFrame    emu.Frame
	frames       int
	savesChanged bool
	// sound is how long all samples so far take to play.
	sound time.Duration
}

func (s Subject) newPlayer(t *testing.T) *player {
	return &player{
		t: t, script: s.script(), shown: map[string]string{}, realTime: !s.Runtime.Capabilities().Deterministic,
		nextTime: func(_, due time.Duration) time.Duration { return due },
	}
}

func (s Subject) start(t *testing.T, saves emu.Files) *player {
	t.Helper()
	p := s.newPlayer(t)
	machine, err := s.Runtime.Start(s.Game, saves, p.observe)
	if err != nil {
		t.Fatalf("Start: %v", err)
	}
	p.machine = machine
	t.Cleanup(p.close)
	if _, is := machine.(emu.Seller); s.Runtime.Capabilities().Charges && !is {
		t.Fatal("Charges is true, and the machine is no Seller")
	}
	if _, is := machine.(emu.FreeRunner); is != s.Runtime.Capabilities().RunsFreely {
		t.Fatalf("RunsFreely is %t, and the machine is otherwise", !is)
	}
	return p
}

func (p *player) close() {
	if p.machine != nil {
		p.machine.Close()
		p.machine = nil
	}
}

// playUntil does all the work that is due by end, or stops at the machine's error.
func (p *player) playUntil(end time.Duration) {
	p.t.Helper()
	for stepsAtOnce := 0; stepsAtOnce < maxStepsAtOnce; stepsAtOnce++ {
		for ; len(p.script) > 0 && p.script[0].at <= p.now; p.script = p.script[1:] {
			p.machine.Input(p.script[0].at, p.script[0].input)
		}
		reached := p.machine.Now()
		next, err := p.machine.Step(p.now)
		p.err = err
		if err != nil {
			return
		}
		if p.machine.Now() < reached {
			p.t.Fatalf("Now went back from %v to %v", reached, p.machine.Now())
		}
		if p.afterStep != nil {
			p.afterStep()
		}
		if next <= p.now {
			continue
		}
		if p.now >= end {
			return
		}
		if len(p.script) > 0 {
			next = min(next, p.script[0].at)
		}
		later := min(p.nextTime(p.now, min(next, end)), end)
		if p.realTime {
			later = p.now + p.sleep(later-p.now)
		}
		p.now, stepsAtOnce = later, 0
	}
	p.t.Fatalf("the machine asked for %d steps at %v", maxStepsAtOnce, p.now)
}

// sleep returns how long it has waited, which is less if a free runner has something to emit.
func (p *player) sleep(duration time.Duration) time.Duration {
	var ready <-chan struct{}
	if free, ok := p.machine.(emu.FreeRunner); ok {
		ready = free.Ready()
	}
	began := time.Now()
	select {
	case <-ready:
	case <-time.After(duration):
	}
	return min(time.Since(began), duration)
}

// await reports whether something has happened. A game that runs freely gets more time for it,
// since its clock owes nothing to the steps.
func (p *player) await(happened func() bool) bool {
	_, runsFreely := p.machine.(emu.FreeRunner)
	for end := p.now + freeRunTimeout; runsFreely && !happened() && p.err == nil && p.now < end; {
		p.playUntil(p.now + 10*time.Millisecond)
	}
	return happened()
}

func (p *player) observe(event emu.Event) {
	line := fmt.Sprintf("%T%+[1]v", withoutBulk(event))
	switch event := event.(type) {
	case emu.Frame:
		p.checkFrame(event)
		p.show("picture", describePicture(event.Picture), true)
		line += p.shown["picture"]
	case emu.Sound:
		line += fmt.Sprintf("%08x", crc32.ChecksumIEEE(event.Clip))
		p.show(fmt.Sprint("channel ", event.Channel), line, event.Clip != nil && event.Loop)
	case emu.Samples:
		p.checkSamples(event)
		pcm, _ := binary.Append(nil, binary.LittleEndian, event.PCM) // Numbers always encode.
		line += fmt.Sprintf("%d %08x", len(event.PCM), crc32.ChecksumIEEE(pcm))
	case emu.Pad:
		p.show("pad", line, event.Layout != playpb.PadLayout_PAD_LAYOUT_UNSPECIFIED)
	case emu.Volume:
		if event.Percent < 0 || event.Percent > 100 {
			p.t.Errorf("the volume is %d%%", event.Percent)
		}
		p.show("volume", line, event.Percent != 100)
	case emu.Prompt:
		p.show("prompt", line, event.Control.GetKind() != playpb.PromptKind_PROMPT_KIND_UNSPECIFIED)
	case emu.SavesChanged:
		p.savesChanged = true
	case emu.Charge:
		// Every third charge is paid. Each stays open for some steps, so that snapshots are taken meanwhile.
		p.machine.(emu.Seller).Settle(p.machine.Now()+checkoutTime, emu.Settlement{Number: event.Number, Paid: event.Number%3 == 0})
	}
	p.events = append(p.events, line)
}

func withoutBulk(event emu.Event) emu.Event {
	switch event := event.(type) {
	case emu.Frame:
		return emu.Frame{Time: event.Time, Input: event.Input}
	case emu.Sound:
		event.Clip = nil
		return event
	case emu.Samples:
		event.PCM = nil
		return event
	}
	return event
}

func (p *player) show(place, line string, lasts bool) {
	p.shown[place] = line
	if !lasts {
		delete(p.shown, place)
	}
}

func (p *player) checkFrame(frame emu.Frame) {
	picture := frame.Picture
	if n := picture.Width * picture.Height; n <= 0 || len(picture.RGB565)+len(picture.XRGB) != n || len(picture.RGB565)*len(picture.XRGB) != 0 {
		p.t.Errorf("a frame of %dx%d has %d and %d pixels", picture.Width, picture.Height, len(picture.RGB565), len(picture.XRGB))
	}
	if frame.Time < p.lastFrame.Time || frame.Input < p.lastFrame.Input {
		p.t.Errorf("a frame at %v after input %d follows one at %v after input %d", frame.Time, frame.Input, p.lastFrame.Time, p.lastFrame.Input)
	}
	if len(p.script) > 0 && p.script[0].input.GetNumber() > 0 && frame.Input >= p.script[0].input.GetNumber() {
		p.t.Errorf("a frame names input %d, which was not yet given", frame.Input)
	}
	p.lastFrame = emu.Frame{Time: frame.Time, Input: frame.Input}
	p.frames++
}

func (p *player) checkSamples(samples emu.Samples) {
	if samples.Rate <= 0 || samples.Channels < 1 || samples.Channels > 2 || len(samples.PCM)%samples.Channels != 0 {
		p.t.Errorf("%d samples have %d channels at %d Hz", len(samples.PCM), samples.Channels, samples.Rate)
		return
	}
	p.sound += time.Duration(len(samples.PCM)/samples.Channels) * time.Second / time.Duration(samples.Rate)
}

func describePicture(picture tile.Picture) string {
	pixels := make([]byte, 0, 2*len(picture.RGB565)+4*len(picture.XRGB))
	for _, pixel := range picture.RGB565 {
		pixels = binary.LittleEndian.AppendUint16(pixels, pixel)
	}
	for _, pixel := range picture.XRGB {
		pixels = binary.LittleEndian.AppendUint32(pixels, pixel&0xFFFFFF)
	}
	return fmt.Sprintf("%dx%d %08x", picture.Width, picture.Height, crc32.ChecksumIEEE(pixels))
}

// wantSameEvents reports the first difference.
func wantSameEvents(t *testing.T, got, want []string) {
	t.Helper()
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("event %d is\n%s, want\n%s", i, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("there are %d events, want %d", len(got), len(want))
	}
}
