// Package tone makes test tones, and tells their pitch and purity.
package tone

import "math"

// Amplitude is that of every tone made here.
const Amplitude = 8000

// Sine is an oscillator that keeps its phase from call to call.
type Sine struct {
	Hertz float64
	phase float64
}

// Next returns so many samples for each channel, interleaved.
func (s *Sine) Next(count, rate, channels int) []int16 {
	pcm := make([]int16, 0, count*channels)
	for range count {
		sample := int16(Amplitude * math.Sin(s.phase))
		for range channels {
			pcm = append(pcm, sample)
		}
		s.phase += 2 * math.Pi * s.Hertz / float64(rate)
	}
	s.phase = math.Mod(s.phase, 2*math.Pi)
	return pcm
}

// Pitch is the frequency of a steady wave of any simple shape, or 0 for silence.
func Pitch(pcm []int16, rate int) float64 {
	// A swing must pass this on both sides, so that noise around zero does not count.
	threshold := Level(pcm) / 2
	var first, last, swings int
	low := false
	for i, sample := range pcm {
		switch {
		case float64(sample) < -threshold:
			low = true
		case low && float64(sample) > threshold:
			low, last, swings = false, i, swings+1
			if swings == 1 {
				first = i
			}
		}
	}
	if swings < 2 {
		return 0
	}
	return float64((swings-1)*rate) / float64(last-first)
}

// Level is the root mean square.
func Level(pcm []int16) float64 {
	var energy float64
	for _, sample := range pcm {
		energy += float64(sample) * float64(sample)
	}
	return math.Sqrt(energy / float64(max(1, len(pcm))))
}

// Purity is how far a sine of the given pitch stands above all else in the sound, in decibels.
// The sound should hold a whole number of its periods.
func Purity(pcm []int16, rate int, hertz float64) float64 {
	step := 2 * math.Pi * hertz / float64(rate)
	var sine, cosine float64
	for i, sample := range pcm {
		sine += 2 * float64(sample) * math.Sin(step*float64(i)) / float64(len(pcm))
		cosine += 2 * float64(sample) * math.Cos(step*float64(i)) / float64(len(pcm))
	}
	var noise float64
	for i, sample := range pcm {
		rest := float64(sample) - sine*math.Sin(step*float64(i)) - cosine*math.Cos(step*float64(i))
		noise += rest * rest / float64(len(pcm))
	}
	return 10 * math.Log10((sine*sine+cosine*cosine)/2/noise)
}
