package demo_test

import (
	"fmt"
	"image"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/mrp"
	"github.com/tilecast/tilecast/emuagent/mrp/demo"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/proto/tile"
)

var packages = map[string][]byte{
	"demo": demo.Package("demo"), "flash": demo.Package("flash"),
	"probe": probe.Package(), "cutscene": probe.Cutscene(), "corner": probe.Corner(),
}

var portrait = image.Pt(240, 320)

func onEachScreen(t *testing.T, test func(t *testing.T, size image.Point)) {
	for _, size := range []image.Point{portrait, {176, 220}, {320, 240}, {320, 480}} {
		t.Run(fmt.Sprintf("%dx%d", size.X, size.Y), func(t *testing.T) { test(t, size) })
	}
}

// phone plays a game on the real runtime, and keeps what came out.
type phone struct {
	t       *testing.T
	game    emu.Game
	machine emu.Machine
	now     time.Duration
	err     error

	picture tile.Picture
	changes int                           // frames that differed from the one before
	onFrame func(old, fresh tile.Picture) // optional
	events  []emu.Event                   // all but frames
}

func boot(t *testing.T, name string, size image.Point, saves emu.Files) *phone {
	t.Helper()
	p := &phone{t: t, game: emu.Game{Package: packages[name], Settings: emu.Settings{Screen: size}}}
	var err error
	if p.machine, err = mrp.New(mrp.Config{}).Start(p.game, saves, p.receive); err != nil {
		t.Fatal(err)
	}
	p.wait(200 * time.Millisecond)
	if got := image.Pt(p.picture.Width, p.picture.Height); got != size {
		t.Fatalf("the picture after boot is %v", got)
	}
	return p
}

// bookmark returns a function that takes the game back to this moment, and forgets its events.
func (p *phone) bookmark() (rewind func()) {
	snapshot, err := p.machine.Snapshot()
	if err != nil {
		p.t.Fatal(err)
	}
	now := p.now
	return func() {
		if p.machine, err = mrp.New(mrp.Config{}).Restore(p.game, snapshot, p.receive); err != nil {
			p.t.Fatal(err)
		}
		p.now, p.events = now, nil
	}
}

func (p *phone) receive(event emu.Event) {
	frame, ok := event.(emu.Frame)
	if !ok {
		p.events = append(p.events, event)
		return
	}
	if p.onFrame != nil {
		p.onFrame(p.picture, frame.Picture)
	}
	if !frame.Picture.Equal(p.picture) {
		p.changes++
		p.picture = frame.Picture.CopyTo(p.picture)
	}
}

// run leaves an exit or a fault in p.err; wait fails the test on one.
func (p *phone) run(d time.Duration) {
	p.now += d
	for next := time.Duration(0); p.err == nil && next <= p.now; {
		next, p.err = p.machine.Step(p.now)
	}
}

func (p *phone) wait(d time.Duration) {
	p.t.Helper()
	// Short steps, so that a timer never seems late.
	for end := p.now + d; p.now < end; {
		p.run(min(5*time.Millisecond, end-p.now))
		if p.err != nil {
			p.t.Fatalf("at %v: %v", p.now, p.err)
		}
	}
}

// changesDuring counts the frames that change the picture in the next d.
func (p *phone) changesDuring(d time.Duration) int {
	before := p.changes
	p.wait(d)
	return p.changes - before
}

func (p *phone) send(inputs ...*playpb.Input) {
	p.t.Helper()
	for _, input := range inputs {
		p.machine.Input(p.now, input)
		p.wait(50 * time.Millisecond)
	}
}

func (p *phone) press(key playpb.Key) { p.send(down(key), up(key)) }
func (p *phone) tap(at image.Point)   { p.send(touchDown(at), touchUp(at)) }

func (p *phone) answer(answer *playpb.Answer) {
	p.t.Helper()
	answer.Prompt = last[emu.Prompt](p).Control.GetId()
	p.send(&playpb.Input{Kind: &playpb.Input_Answer{Answer: answer}})
}

func all[E emu.Event](p *phone) []E {
	var found []E
	for _, event := range p.events {
		if e, ok := event.(E); ok {
			found = append(found, e)
		}
	}
	return found
}

func last[E emu.Event](p *phone) E {
	p.t.Helper()
	found := all[E](p)
	if len(found) == 0 {
		p.t.Fatalf("no %T came", *new(E))
	}
	return found[len(found)-1]
}

func down(key playpb.Key) *playpb.Input {
	return &playpb.Input{Kind: &playpb.Input_KeyDown{KeyDown: key}}
}

func up(key playpb.Key) *playpb.Input {
	return &playpb.Input{Kind: &playpb.Input_KeyUp{KeyUp: key}}
}

func point(at image.Point) *playpb.Point { return &playpb.Point{X: uint32(at.X), Y: uint32(at.Y)} }

func touchDown(at image.Point) *playpb.Input {
	return &playpb.Input{Kind: &playpb.Input_TouchDown{TouchDown: point(at)}}
}

func touchMove(at image.Point) *playpb.Input {
	return &playpb.Input{Kind: &playpb.Input_TouchMove{TouchMove: point(at)}}
}

func touchUp(at image.Point) *playpb.Input {
	return &playpb.Input{Kind: &playpb.Input_TouchUp{TouchUp: point(at)}}
}

func pause(paused bool) *playpb.Input {
	return &playpb.Input{Kind: &playpb.Input_Paused{Paused: paused}}
}
