package webclient_test

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/cmplx"
	"testing"

	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/browser"
)

const (
	soundHarness = "test/sound-harness.ts"
	sampleRate   = 48000
	// outputDelay is the mixer's lead of 30 ms, and the 6 ms that its limiter looks ahead.
	outputDelay = 0.036
)

// waveform is one side of rendered sound. Its times are seconds since the clip was heard to start.
type waveform []float32

// renderStereo renders offline. The arguments are JavaScript for the harness's render.
func renderStereo(t *testing.T, page *browser.Page, arguments string) (left, right waveform) {
	t.Helper()
	var encoded [2][]byte
	page.For(t).Eval("render("+arguments+")", &encoded)
	var sides [2]waveform
	for i, data := range encoded {
		sides[i] = make(waveform, len(data)/4)
		testenv.Must(t, binary.Read(bytes.NewReader(data), binary.LittleEndian, sides[i]))
		sides[i] = sides[i][outputDelay*sampleRate:]
	}
	return sides[0], sides[1]
}

func renderLeft(t *testing.T, page *browser.Page, arguments string) waveform {
	t.Helper()
	left, _ := renderStereo(t, page, arguments)
	return left
}

func (w waveform) between(from, to float64) waveform {
	return w[int(math.Round(from*sampleRate)):int(math.Round(to*sampleRate))]
}

func (w waveform) peak() float64 {
	var peak float64
	for _, sample := range w {
		peak = max(peak, math.Abs(float64(sample)))
	}
	return peak
}

// level is the root mean square.
func (w waveform) level() float64 {
	var sum float64
	for _, sample := range w {
		sum += float64(sample * sample)
	}
	return math.Sqrt(sum / float64(len(w)))
}

// amplitude is that of one frequency.
func (w waveform) amplitude(hertz float64) float64 {
	var sum complex128
	turn, phase := cmplx.Rect(1, 2*math.Pi*hertz/sampleRate), complex(1, 0)
	for i, sample := range w {
		x := 2*float64(i)/float64(len(w)) - 1
		window := (1 - x*x) * (1 - x*x) * 15 / 8
		sum += phase * complex(window*float64(sample), 0)
		phase *= turn
	}
	return 2 * cmplx.Abs(sum) / float64(len(w))
}

// key is the strongest pitch from 65 Hz to 2 kHz, as a MIDI key number, to within a few cents.
func (w waveform) key() float64 {
	strongest := func(low, high, step float64) (best float64) {
		var most float64
		for key := low; key <= high; key += step {
			if amplitude := w.amplitude(440 * math.Exp2((key-69)/12)); amplitude > most {
				best, most = key, amplitude
			}
		}
		return best
	}
	rough := strongest(36, 96, 0.25)
	return strongest(rough-0.25, rough+0.25, 0.02)
}

// slope is the wave's change from each sample to the next. A click is a spike in it.
func (w waveform) slope() waveform {
	return w[1:].minus(w)
}

func (w waveform) minus(other waveform) waveform {
	difference := make(waveform, len(w))
	for i := range w {
		difference[i] = w[i] - other[i]
	}
	return difference
}

// brightness is the frequency of the sine that is as steep, for its level.
func (w waveform) brightness() float64 {
	return w.slope().level() / w.level() * sampleRate / (2 * math.Pi)
}

// onsets are the times at which the wave passes a third of its peak after 50 ms below that.
func (w waveform) onsets() []float64 {
	var times []float64
	threshold, last := w.peak()/3, math.Inf(-1)
	for i, sample := range w {
		now := float64(i) / sampleRate
		if math.Abs(float64(sample)) > threshold {
			if now-last > 0.05 {
				times = append(times, now)
			}
			last = now
		}
	}
	return times
}

func wantNear(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	wantWithin(t, what, got, want-tolerance, want+tolerance)
}

func wantWithin(t *testing.T, what string, got, low, high float64) {
	t.Helper()
	if !(got >= low && got <= high) {
		t.Errorf("%s is %.5g, want %.5g to %.5g", what, got, low, high)
	}
}

func wantOnsets(t *testing.T, w waveform, want ...float64) {
	t.Helper()
	got := w.onsets()
	if len(got) != len(want) {
		t.Fatalf("notes start at %.3f, want %.3f", got, want)
	}
	for i := range want {
		wantNear(t, "a note's start", got[i], want[i], 0.002)
	}
}
