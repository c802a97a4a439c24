package rewind

import (
	"flag"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/internal/journal"
	"github.com/tilecast/tilecast/emuagent/mrp"
	"github.com/tilecast/tilecast/emuagent/mrp/demo"
	"github.com/tilecast/tilecast/internal/gamepack"
	"github.com/tilecast/tilecast/internal/keyscript"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/proto/tile"
)

var games = flag.String("games", "", "a folder of MRP games to rewind, each after 70 s of play")

const stride = 20 * time.Millisecond

// run is one machine's play. It declines every charge.
type run struct {
	recorder *journal.Recorder
	machine  emu.Machine
	now      time.Duration
	picture  tile.Picture
	// frames sums up each one that was drawn.
	frames []frame
}

type frame struct {
	at  time.Duration
	sum uint64
}

func newRun(t *testing.T, runtime emu.Runtime, now time.Duration, start func(emit func(emu.Event)) (emu.Machine, error)) *run {
	r := &run{now: now}
	r.recorder = journal.NewRecorder(func(event emu.Event) {
		switch event := event.(type) {
		case emu.Charge:
			r.recorder.Settle(r.now, emu.Settlement{Number: event.Number})
		case emu.Frame:
			r.picture = event.Picture.CopyTo(r.picture)
			sum := uint64(0)
			for _, pixel := range r.picture.RGB565 {
				sum = sum*31 + uint64(pixel)
			}
			r.frames = append(r.frames, frame{event.Time, sum})
		}
	})
	var err error
	r.machine, err = start(r.recorder.Observe)
	testenv.Must(t, err)
	t.Cleanup(r.machine.Close)
	r.recorder.Attach(r.machine, runtime.Capabilities())
	return r
}

// stride gives the inputs and runs on. It returns false once the game is over.
func (r *run) stride(inputs []*playpb.Input) bool {
	r.now += stride
	for _, input := range inputs {
		r.recorder.Input(r.now, input)
	}
	for {
		next, err := r.recorder.Step(r.now)
		if err != nil || next > r.now {
			return err == nil
		}
	}
}

func TestTheSameInputsGiveTheSameFramesAfterARewind(t *testing.T) {
	runtime, length := mrp.New(mrp.Config{}), 12*time.Second
	all := map[string]emu.Game{"demo": {Package: demo.Package("demo")}}
	if *games != "" {
		paths, err := filepath.Glob(filepath.Join(*games, "*.mrp"))
		testenv.Must(t, err)
		for _, path := range paths {
			sources, err := gamepack.Formats{}.In(gamepack.Host{}).Find(filepath.ToSlash(path))
			testenv.Must(t, err)
			read, err := gamepack.Only(sources[0].Read(nil))
			testenv.Must(t, err)
			p := read.Package
			all[filepath.Base(path)], length = emu.Game{Package: p.Main, Resources: p.Resources}, 70*time.Second
		}
	}
	for name, game := range all {
		t.Run(name, func(t *testing.T) {
			first := newRun(t, runtime, 0, func(emit func(emu.Event)) (emu.Machine, error) { return runtime.Start(game, nil, emit) })
			first.recorder.SetAccount(0, emu.Account{})
			writer, keys, inputs := journal.NewWriter(runtime, first.recorder), keyscript.Random(1).Start(), map[time.Duration][]*playpb.Input{}
			var history History
			framesAt := map[time.Duration]int{}
			for playing := true; playing && first.now < length; history.Advance(stride) {
				if first.now%(9*time.Second) == 0 {
					state, err := journal.Capture(runtime, first.machine)
					testenv.Must(t, err)
					writer.Begin(state)
				}
				if len(first.frames) > 0 && history.IsDue(2*time.Second) {
					history.Add(writer.UpToNow(), first.picture)
					framesAt[first.now] = len(first.frames)
					keys.See(first.picture)
				}
				for at := first.now + stride; keys.Due() <= at; {
					inputs[at] = append(inputs[at], keys.Take())
				}
				playing = first.stride(inputs[first.now+stride])
			}

			count := len(history.Ago())
			for _, number := range []int{count, (count + 1) / 2, 2} {
				moment, err := history.Get(uint32(number))
				testenv.Must(t, err)
				state, err := moment.Recording.Play(t.Context(), runtime, game)
				testenv.Must(t, err)
				second := newRun(t, runtime, moment.at, func(emit func(emu.Event)) (emu.Machine, error) { return state.Restore(runtime, game, emit) })
				for second.now < first.now && second.stride(inputs[second.now+stride]) {
				}
				// A restored game begins by showing its picture again.
				if want := first.frames[framesAt[moment.at]:]; !slices.Equal(second.frames[1:], want) {
					t.Errorf("from %v on, %d frames are not the %d of before", moment.at, len(second.frames)-1, len(want))
				}
			}
			t.Logf("%d moments in %d KB, and %d frames", count, history.bytes()/1000, len(first.frames))
		})
	}
}

func TestPicturesComeBackExactly(t *testing.T) {
	for _, picture := range []tile.Picture{
		{Width: 2, Height: 1, RGB565: []uint16{1, 0xfffe}},
		{Width: 1, Height: 2, XRGB: []uint32{0xabcdef, 7}},
	} {
		if back, err := pack(picture).unpack(); err != nil || !back.Equal(picture) {
			t.Errorf("%v came back as %v: %v", picture, back, err)
		}
	}
}

func TestLargeStatesLeaveFewerMoments(t *testing.T) {
	var history History
	shared := make([]byte, 2*maxBytes)
	for range 20 {
		history.Advance(time.Second)
		state := journal.State{Snapshot: make([]byte, maxBytes/4-100), Files: emu.Files{"art": shared}}
		history.Add(journal.Recording{State: state}, tile.Picture{})
	}
	if ago := history.Ago(); len(ago) != 4 || ago[0] != 0 {
		t.Errorf("the moments are %v ago", ago)
	}
}
