package audio_test

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/internal/stream/audio"
	"github.com/tilecast/tilecast/internal/testenv/tone"
)

const (
	frame        = 20 * time.Millisecond
	packetLength = 40 * time.Millisecond
)

// bench feeds a cutter frame by frame, on a clock of its own.
type bench struct {
	cutter audio.Cutter
	sine   tone.Sine
	now    time.Time
	// lateness is the worst of any packet's start, and earliness the best, against when it was cut.
	lateness, earliness time.Duration
	pcm                 []int16
	runs                int
	end                 time.Time
	overlapped          bool
}

func newBench(rate int, hertz float64) *bench {
	b := &bench{sine: tone.Sine{Hertz: hertz}, now: time.Unix(1e9, 0)}
	b.cutter.SetFormat(rate, packetLength)
	return b
}

func (b *bench) write(samples emu.Samples, takes time.Duration) {
	b.cutter.Write(samples, b.now)
	for packet, ready := b.cutter.Next(); ready; packet, ready = b.cutter.Next() {
		b.pcm = append(b.pcm, packet.PCM...)
		b.lateness, b.earliness = max(b.lateness, b.now.Sub(packet.Start)), max(b.earliness, packet.Start.Sub(b.now))
		b.overlapped = b.overlapped || packet.Start.Before(b.end)
		b.end = packet.Start.Add(packetLength)
		if packet.First {
			b.runs++
		}
	}
	b.now = b.now.Add(takes)
}

// play gives so many frames of the tone, each of which takes the given real time.
func (b *bench) play(frames, rate, channels int, takes time.Duration) {
	for range frames {
		b.write(emu.Samples{PCM: b.sine.Next(rate/50, rate, channels), Rate: rate, Channels: channels}, takes)
	}
}

func TestAnyFormatKeepsItsPitch(t *testing.T) {
	for _, out := range []int{8000, 16000, 48000} {
		// One cutter takes them all in turn, as from a game that changes its rate.
		b := newBench(out, 1000)
		for i, in := range []int{8000, 22050, 44100, 48000, 65550, 384_000, 2_097_150} {
			b.play(20, in, 1+i%2, frame)
			last := b.pcm[len(b.pcm)-out/5:]
			pitch, level := tone.Pitch(last, out), tone.Level(last)/tone.Amplitude
			if purity := tone.Purity(last[:out/100], out, 1000); math.Abs(pitch-1000) > 2 || math.Abs(level-0.707) > 0.02 || purity < 40 {
				t.Errorf("%d to %d: %.1f Hz at a level of %.3f, %.0f dB above the noise", in, out, pitch, level, purity)
			}
		}
		if b.runs != 1 {
			t.Errorf("%d runs at %d", b.runs, out)
		}
	}
}

func TestTrebleDoesNotFoldBack(t *testing.T) {
	b := newBench(16000, 12000)
	b.play(20, 48000, 2, frame)
	if level := tone.Level(b.pcm[1000:]); level > tone.Amplitude/200 {
		t.Errorf("12 kHz is heard at 16,000 samples a second, at a level of %.0f", level)
	}
}

func TestSilenceIsLeftOut(t *testing.T) {
	b := newBench(16000, 440)
	// A console at rest gives a constant, and seldom 0.
	rest := emu.Samples{PCM: slices.Repeat([]int16{3000, 3001}, 480), Rate: 48000, Channels: 1}
	for range 2 {
		b.play(10, 48000, 1, frame)
		for range 500 {
			b.write(rest, frame)
		}
		if last := b.pcm[len(b.pcm)-1]; last < -10 || last > 10 {
			t.Errorf("the sound stops at %d, with a click", last)
		}
	}
	if seconds := float64(len(b.pcm)) / 16000; seconds < 0.6 || seconds > 0.9 || b.runs != 2 {
		t.Errorf("two beeps of 0.2 s gave %.2f s in %d runs", seconds, b.runs)
	}
}

func TestPacketsKeepRealTimeWhateverTheGamesClock(t *testing.T) {
	for _, speed := range []float64{0.5, 0.9, 0.995, 1, 1.005, 1.1, 4} {
		b := newBench(8000, 440)
		b.play(9000, 8000, 1, time.Duration(float64(frame)/speed))
		if b.lateness > 150*time.Millisecond || b.earliness > 150*time.Millisecond || b.overlapped {
			t.Errorf("at speed %v, packets are from %v early to %v late; overlapping: %v", speed, b.earliness, b.lateness, b.overlapped)
		}
		// A small difference is made up for unheard.
		pitch := tone.Pitch(b.pcm, 8000)
		if math.Abs(speed-1) < 0.01 && (b.runs != 1 || math.Abs(pitch/440-speed) > 0.001) {
			t.Errorf("at speed %v, %d runs at %.1f Hz", speed, b.runs, pitch)
		}
	}
}

func TestABacklogIsDropped(t *testing.T) {
	b := newBench(8000, 440)
	b.play(50, 8000, 1, frame)
	b.now = b.now.Add(5 * time.Second)
	b.play(250, 8000, 1, 0)
	b.play(25, 8000, 1, frame)
	if ahead := b.end.Sub(b.now); ahead.Abs() > 50*time.Millisecond || b.runs != 2 {
		t.Errorf("half a second after a stall, sound is %v ahead, in run %d", ahead, b.runs)
	}
}

func TestSenselessSamplesAreIgnored(t *testing.T) {
	b := newBench(48000, 440)
	pcm := b.sine.Next(9999, 48000, 1)
	for _, samples := range []emu.Samples{
		{Rate: 48000, Channels: 2}, {PCM: pcm[1:2], Rate: 48000, Channels: 2}, {PCM: pcm, Channels: 1}, {PCM: pcm, Rate: -1, Channels: 1},
		{PCM: pcm, Rate: math.MaxInt32, Channels: 1}, {PCM: pcm, Rate: 48000}, {PCM: pcm, Rate: 48000, Channels: 3},
	} {
		b.write(samples, frame)
		if len(b.pcm) > 0 {
			t.Fatalf("%d samples at %d in %d channels were played", len(samples.PCM), samples.Rate, samples.Channels)
		}
	}
}

// BenchmarkSecondOfSound takes a console's sound to coded packets.
func BenchmarkSecondOfSound(b *testing.B) {
	sine := tone.Sine{Hertz: 450}
	samples := emu.Samples{PCM: sine.Next(960, 48000, 2), Rate: 48000, Channels: 2}
	for _, quality := range []audio.Quality{audio.Opus[0], audio.ADPCM[0]} {
		b.Run(fmt.Sprint(quality.Rate), func(b *testing.B) {
			var cutter audio.Cutter
			var encoder audio.Encoder
			cutter.SetFormat(quality.Rate, quality.Length)
			b.ReportAllocs()
			for now := time.Now(); b.Loop(); {
				for range 50 {
					cutter.Write(samples, now)
					now = now.Add(frame)
					if packet, ready := cutter.Next(); ready {
						if _, err := encoder.Encode(packet, quality); err != nil {
							b.Fatal(err)
						}
					}
				}
			}
		})
	}
}
