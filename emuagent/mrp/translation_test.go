package mrp

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/translate"
	"github.com/tilecast/tilecast/internal/keyscript"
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
			lines = append(lines, fmt.Sprintf("snapshot %x %v", snapshot[len(snapshot)-crc32.Size:], err))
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

// Each way in which the host can write must end the translation of what it writes over.
func TestHostWritesOverTranslatedCode(t *testing.T) {
	needCompiler(t)
	const routine, result = heapBase + 0x8000, heapBase + 0x10000
	const countsUp, countsDown = 0xE2800001, 0xE2400001                                                                       // add and sub r0, r0, #1
	code := slices.Concat(setRegister(0, 0), setRegister(1, 100_000), []uint32{countsUp, 0xE2511001, 0x1AFFFFFC, 0xE12FFF1E}) // subs r1, #1; bne; bx lr
	target := routine + 4*uint32(slices.Index(code, countsUp))
	for name, overwrite := range map[string]func(*rig){
		"memcpy": func(r *rig) { r.call("memcpy", target, wordBytes(countsDown), 4) },
		"memset": func(r *rig) { r.call("memset", target+2, 0x40, 1) },
		"point": func(r *rig) {
			r.memory.SetWords(varCanvas, routine-0x1000, 0x1000, 2)
			r.call("point", (0x1000+target+2-routine)/2, 0, countsDown>>16)
		},
		"launch": func(r *rig) {
			r.launch([]byte("test.mrp"))
			copy(r.memory.Bytes[routine:], bytes.Replace(wordBytes(code...), wordBytes(countsUp), wordBytes(countsDown), 1))
		},
	} {
		t.Run(name, func(t *testing.T) {
			game := buildGame(program{codeEvent: slices.Concat(setRegister(12, routine), []uint32{0xE12FFF3C}, storeResult(result))}) // blx ip
			r := newRig(t, Config{Translation: TranslateInStep}, emu.Game{Package: game}, nil)
			defer r.Close()
			count := func(key playpb.Key) int32 {
				r.mustRun(r.Now() + time.Second)
				r.send(down(key))
				return int32(r.memory.Word(result))
			}
			r.memory.SetWords(routine, code...)
			wantEqual(t, "the count", count(playpb.Key_KEY_1), 100_000)
			wantEqual(t, "translated", r.cpu.Stats.Translated > 0, true)
			overwrite(r)
			wantEqual(t, "the count afterwards", count(playpb.Key_KEY_2), -100_000)
		})
	}
}
