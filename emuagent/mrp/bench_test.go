package mrp

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/translate"
	"github.com/tilecast/tilecast/internal/cputime"
)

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
