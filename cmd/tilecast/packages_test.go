package main

import (
	"bytes"
	"context"
	"errors"
	"image/png"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilecast/tilecast/catalog"
	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/mrp"
	"github.com/tilecast/tilecast/emuagent/mrp/demo"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/proto/tile"
)

func TestInspectingAPackage(t *testing.T) {
	inspect := inspector{mrp.New(mrp.Config{})}.inspect
	game := catalog.Package{Main: demo.Package("demo")}
	if found, err := inspect(t.Context(), game, false); err != nil || !strings.HasPrefix(found.Title, "Skylark") || found.Verdict != "" {
		t.Errorf("at once: %+v, %v", found, err)
	}
	found, err := inspect(t.Context(), game, true)
	if err != nil || found.Verdict != "plays" || len(found.SaveNames) == 0 || found.SaveNames[0] != "demo/" {
		t.Errorf("with a trial: %q, %q, %v", found.Verdict, found.SaveNames, err)
	}
	if size, err := png.DecodeConfig(bytes.NewReader(found.Cover)); err != nil || size.Width != 240 || size.Height != 320 {
		t.Errorf("the cover: %+v, %v", size, err)
	}

	starved := game
	starved.Parameters.HeapKB = 1
	for cause, p := range map[string]catalog.Package{
		"not an MRP": {Main: []byte("<html>")}, "damaged": {Main: game.Main[:len(game.Main)/2]}, "heap": starved,
	} {
		if _, err := inspect(t.Context(), p, false); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

func TestATrialTellsWhatEveryPlayerGets(t *testing.T) {
	game := catalog.Package{Main: demo.Package("demo"), Resources: emu.Files{"pack.mrp": demo.Package("flash"), "plain": []byte("text")}}
	found, err := inspector{unpackingRuntime{mrp.New(mrp.Config{})}}.inspect(t.Context(), catalog.Package{Main: demo.Package("flash")}, true)
	if err != nil || !found.Saves.Unpacks || len(found.Unpacked) != 1 || found.Unpacked["art"] == nil {
		t.Errorf("%+v, with %d unpacked files, %v", found.Saves, len(found.Unpacked), err)
	}
	parts := slices.Collect(packageParts(game))
	songs := slices.IndexFunc(parts, func(part []byte) bool { return bytes.HasPrefix(part, []byte("MThd")) })
	members := len(slices.Collect(mrp.Members(game.Main))) + len(slices.Collect(mrp.Members(game.Resources["pack.mrp"])))
	if songs < 0 || len(parts) != 3+members {
		t.Errorf("there are %d parts of 3 files with %d members, and the first inflated song is at %d", len(parts), members, songs)
	}
}

// unpackingRuntime's games save one file that is always the same, and one that lists the times of the inputs.
type unpackingRuntime struct{ emu.Runtime }

type unpackingMachine struct {
	emu.Machine
	times []byte
}

func (r unpackingRuntime) Start(game emu.Game, saves emu.Files, emit func(emu.Event)) (emu.Machine, error) {
	machine, err := r.Runtime.Start(game, saves, emit)
	return &unpackingMachine{Machine: machine}, err
}

func (m *unpackingMachine) Input(at time.Duration, _ *playpb.Input) {
	m.times = append(m.times, at.String()...)
}

func (m *unpackingMachine) Saves() emu.Files {
	return emu.Files{"art": make([]byte, leastUnpackedBytes), "save": m.times}
}

// buggyRuntime's machines panic at their first step.
type buggyRuntime struct{ emu.Runtime }

type buggyMachine struct{ emu.Machine }

func (r buggyRuntime) Start(game emu.Game, saves emu.Files, emit func(emu.Event)) (emu.Machine, error) {
	machine, err := r.Runtime.Start(game, saves, emit)
	return buggyMachine{machine}, err
}

func (buggyMachine) Step(time.Duration) (time.Duration, error) { panic("a bug") }

func TestAPanicInATrialIsAVerdict(t *testing.T) {
	inspect := inspector{buggyRuntime{mrp.New(mrp.Config{})}}.inspect
	found, err := inspect(t.Context(), catalog.Package{Main: demo.Package("flash")}, true)
	if err != nil || found.Verdict != "fault" || !strings.Contains(found.Reason, "a bug") || found.Cover != nil {
		t.Errorf("got %+v, %v", found, err)
	}
}

func TestTheCoverIsTheTitleScreen(t *testing.T) {
	const side = 64
	draw := func(pixel func(x, y int) uint32) tile.Picture {
		picture := tile.Picture{Width: side, Height: side, XRGB: make([]uint32, side*side)}
		for i := range picture.XRGB {
			picture.XRGB[i] = pixel(i%side, i/side)
		}
		return picture
	}
	random := rand.New(rand.NewPCG(1, 1))
	art := draw(func(int, int) uint32 { return random.Uint32() & 0xc0c0c0 })
	// Brighter, so only its being on the way makes it worse.
	glare := func(by uint32) tile.Picture {
		return draw(func(x, y int) uint32 { return art.XRGB[y*side+x] + by*0x010101 + uint32(x%2)*0x10 })
	}
	question := draw(func(x, y int) uint32 { return uint32(y/30%2*(x%3/2)) * 0xffffff })
	tiled := draw(func(x, y int) uint32 { return art.XRGB[y%16*side+x%16] | 0x3f })

	var picker coverPicker
	for _, frame := range []struct {
		ms      time.Duration
		picture tile.Picture
	}{
		{0, question}, {2000, glare(45)}, {2200, glare(30)}, {2400, glare(15)}, {2600, art}, {4000, tiled}, {5000, question},
	} {
		picker.see(emu.Frame{Picture: frame.picture, Time: frame.ms * time.Millisecond})
	}
	var want bytes.Buffer
	if err := png.Encode(&want, art.Image()); err != nil || !bytes.Equal(picker.png(), want.Bytes()) {
		t.Errorf("another picture was picked (%v)", err)
	}
}

func TestSeatsShareAPackageWithinALimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var fetched []string
		library := newPackageLibrary(nil, func(_ context.Context, digest string) ([]byte, error) {
			time.Sleep(time.Second)
			if fetched = append(fetched, digest); digest == "lost" {
				return nil, errors.New("the store is down")
			}
			return catalog.Package{Main: bytes.Repeat([]byte(digest), 1000)}.Encode(), nil
		})
		library.limit = 2500
		open := func(digest string) *byte {
			_, game, err := library.Open(t.Context(), digest)
			if err != nil {
				return nil
			}
			return &game.Package[0]
		}

		impatient, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		if _, _, err := library.Open(impatient, "a"); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a seat that gave up: %v", err)
		}
		var copies [3]*byte
		var seats sync.WaitGroup
		for i := range copies {
			seats.Go(func() { copies[i] = open("a") })
		}
		seats.Wait()
		if copies[0] == nil || copies != [3]*byte{copies[0], copies[0], copies[0]} {
			t.Errorf("the seats have %v", copies)
		}

		for digest := range strings.FieldsSeq("b a c a b lost lost") {
			open(digest)
		}
		if got := strings.Join(fetched, " "); got != "a b c b lost lost" {
			t.Errorf("fetched %s", got)
		}
	})
}
