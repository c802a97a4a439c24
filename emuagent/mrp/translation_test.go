package mrp

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/translate"
	"github.com/tilecast/tilecast/internal/cputime"
	"github.com/tilecast/tilecast/proto/keyscript"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/proto/tile"
)

type timedInput struct {
	at    time.Duration
	input *playpb.Input
}

// recordKeys plays a game under the keys random:SEED, which depend on the picture, and returns them.
func recordKeys(tb testing.TB, game emu.Game, seed int) (inputs []timedInput) {
	player := keyscript.Random(uint64(seed)).Start()
	var last tile.Picture
	r := newRig(tb, Config{Translation: TranslateInStep}, game, nil)
	defer r.Close()
	r.sink = func(event emu.Event) {
		if frame, is := event.(emu.Frame); is && !frame.Picture.Equal(last) {
			last = frame.Picture.CopyTo(last)
			player.See(last)
		}
	}
	for now := time.Duration(0); now <= *playTime; {
		for player.Due() <= now {
			inputs = append(inputs, timedInput{now, player.Take()})
			r.Input(now, inputs[len(inputs)-1].input)
		}
		next, err := r.Step(now)
		if err != nil {
			break
		}
		now = max(now, min(next, player.Due()))
	}
	return inputs
}

// replay is a machine that has been given all its inputs.
type replay struct {
	*machine
	next time.Duration
}

func startReplay(tb testing.TB, r *Runtime, game emu.Game, inputs []timedInput, emit func(emu.Event)) *replay {
	started, err := r.Start(game, nil, emit)
	if err != nil {
		tb.Fatal(err)
	}
	for _, in := range inputs {
		started.Input(in.at, in.input)
	}
	return &replay{machine: started.(*machine)}
}

func (r *replay) step() (more bool) {
	if r.next > *playTime {
		return false
	}
	r.next, _ = r.Step(r.next)
	return true
}

// trace describes each step: its events, the clock, which counts instructions, and the registers.
// Every so often it adds a whole snapshot.
func trace(tb testing.TB, runtime *Runtime, game emu.Game, inputs []timedInput) (lines []string, stats translate.Stats) {
	var pixels []byte
	r := startReplay(tb, runtime, game, inputs, func(event emu.Event) {
		switch e := event.(type) {
		case emu.Frame:
			pixels, _ = binary.Append(pixels[:0], binary.LittleEndian, e.Picture.RGB565)
			event = emu.Log{Text: fmt.Sprint("frame ", e.Time, e.Input, crc32.ChecksumIEEE(pixels))}
		case emu.Sound:
			event = emu.Log{Text: fmt.Sprint("sound ", e.Channel, e.Loop, e.Start, crc32.ChecksumIEEE(e.Clip))}
		}
		lines = append(lines, fmt.Sprintf("%T %v", event, event))
	})
	tb.Cleanup(r.Close)
	for steps := 0; r.step(); steps++ {
		if r.err != nil {
			lines = append(lines, fmt.Sprint(r.Clock, r.err))
			break
		}
		lines = append(lines, fmt.Sprintf("%v %+v", r.Clock, r.cpu.State))
		if steps%64 == 0 || r.next > *playTime {
			snapshot, err := r.Snapshot()
			lines = append(lines, fmt.Sprint("snapshot ", snapshot[len(snapshot)-crc32.Size:], err))
		}
	}
	return lines, r.cpu.Stats
}

func translatedShare(s translate.Stats) float64 {
	return 100 * float64(s.Translated) / float64(max(1, s.Translated+s.Interpreted))
}

// wantSameWhenTranslated returns how the first seat of a game ran.
func wantSameWhenTranslated(t *testing.T, game emu.Game, inputs []timedInput) (first translate.Stats) {
	want, _ := trace(t, New(Config{Translation: TranslateNever}), game, inputs)
	inStep := New(Config{Translation: TranslateInStep})
	for i, seat := range []struct {
		name    string
		runtime *Runtime
	}{{"the first seat", inStep}, {"a later seat", inStep}, {"in the background", New(Config{})}} {
		got, stats := trace(t, seat.runtime, game, inputs)
		for line := range min(len(got), len(want)) {
			if got[line] != want[line] {
				t.Fatalf("%s, line %d:\n got %s\nwant %s", seat.name, line, got[line], want[line])
			}
		}
		wantEqual(t, "lines of "+seat.name, len(got), len(want))
		if i == 0 {
			first = stats
		}
	}
	return first
}

func needCompiler(tb testing.TB) {
	if New(Config{}).translator == nil {
		tb.Skip("wazero has no compiler for this platform")
	}
}

func TestTranslationChangesNothing(t *testing.T) {
	needCompiler(t)
	for _, g := range library(t) {
		t.Run(g.name, func(t *testing.T) {
			stats := wantSameWhenTranslated(t, g.game, recordKeys(t, g.game, 1))
			t.Logf("%.1f%% translated: %+v", translatedShare(stats), stats)
			if g.name == "demo" && translatedShare(stats) < 75 {
				t.Error("too little was translated to show anything")
			}
		})
	}
}

// BenchmarkEmulation plays the games one after another, or in turns as a node would, where each
// finds the caches cold. A first seat pays for compiling, and a later one follows other keys.
func BenchmarkEmulation(b *testing.B) {
	games := library(b)
	var keys [2][][]timedInput
	for _, g := range games {
		keys[0], keys[1] = append(keys[0], recordKeys(b, g.game, 1)), append(keys[1], recordKeys(b, g.game, 2))
	}
	play := func(r *Runtime, keys [][]timedInput, turn time.Duration) (seats []*replay) {
		for i, g := range games {
			seats = append(seats, startReplay(b, r, g.game, keys[i], func(emu.Event) {}))
		}
		for now := time.Duration(0); now < *playTime+turn; now += turn {
			for _, seat := range seats {
				for seat.next <= now && seat.step() {
				}
			}
		}
		return seats
	}
	measure := func(translation Translation, later bool, turn time.Duration) func(*testing.B) {
		return func(b *testing.B) {
			var used []time.Duration
			for b.Loop() {
				r := New(Config{Translation: translation})
				var earlier, seats []*replay
				if later {
					earlier = play(r, keys[1], *playTime)
				}
				before := residentBytes()
				used = append(used, cputime.Of(func() { seats = play(r, keys[0], turn) }))
				b.ReportMetric(float64(residentBytes()-before)/1e6/float64(len(games)), "MB/seat")
				var total translate.Stats
				for _, seat := range seats {
					total.Translated += seat.cpu.Stats.Translated
					total.Interpreted += seat.cpu.Stats.Interpreted
				}
				b.ReportMetric(translatedShare(total), "%translated")
				for _, seat := range slices.Concat(earlier, seats) {
					seat.Close()
				}
			}
			b.ReportMetric(100*slices.Min(used).Seconds()/playTime.Seconds()/float64(len(games)), "%core/seat")
			b.ReportMetric(0, "ns/op")
		}
	}
	for _, order := range []struct {
		name string
		turn time.Duration
	}{{"Alone", *playTime}, {"InTurns", 10 * time.Millisecond}} {
		b.Run(order.name+"/Interpreted", measure(TranslateNever, false, order.turn))
		b.Run(order.name+"/FirstSeat", measure(TranslateInStep, false, order.turn))
		b.Run(order.name+"/LaterSeat", measure(TranslateInStep, true, order.turn))
	}
}

// residentBytes is the process's memory without its garbage, or zero where that is not known.
func residentBytes() int {
	runtime.GC() // The first collection only empties the pools and queues the finalizers.
	debug.FreeOSMemory()
	var size, resident int
	status, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(status), &size, &resident)
	return resident * os.Getpagesize()
}
