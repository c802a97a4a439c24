package main

import (
	"fmt"
	"slices"
)

const (
	sampleRate = 8000
	cycle      = 1 << 16 // of an oscillator's phase
)

// oscillator works in integers, so that every machine makes the same samples.
type oscillator struct {
	phase int
	noise uint32 // changes once a cycle
}

// waves give a level from -127 to 127.
var waves = map[string]func(oscillator) int{
	"square":   func(o oscillator) int { return 127 - o.phase/(cycle/2)*254 },
	"triangle": func(o oscillator) int { return min(o.phase, cycle-o.phase)*254/(cycle/2) - 127 },
	"noise":    func(o oscillator) int { return int(o.noise>>16)%255 - 127 },
}

// compileEffect makes a WAV file from lines of WAVE FROM_HZ TO_HZ MS FROM_PERCENT TO_PERCENT.
func compileEffect(source string) ([]byte, error) {
	var samples []byte
	var o oscillator
	err := eachLine(source, func(words []string) error {
		wave, ok := waves[words[0]]
		if !ok {
			return fmt.Errorf("unknown wave %q", words[0])
		}
		n, err := numbers(words[1:], 5, 0, sampleRate)
		if err != nil {
			return err
		}
		fromHz, toHz, count, fromPercent, toPercent := n[0], n[1], n[2]*sampleRate/1000, n[3], n[4]
		if max(fromPercent, toPercent) > 100 {
			return fmt.Errorf("a volume of %d%% would clip", max(fromPercent, toPercent))
		}
		for i := range count {
			o.advance(fromHz + (toHz-fromHz)*i/count)
			percent := fromPercent + (toPercent-fromPercent)*i/count
			samples = append(samples, byte(128+wave(o)*percent/100))
		}
		return nil
	})
	return wavFile(samples), err
}

func (o *oscillator) advance(hz int) {
	o.phase += hz * cycle / sampleRate
	if o.phase >= cycle {
		o.phase -= cycle
		o.noise = o.noise*1664525 + 1013904223
	}
}

// wavFile wraps mono 8-bit samples. There are 8 to a millisecond, so the data needs no padding.
func wavFile(samples []byte) []byte {
	const pcm, channels, bytesPerSample = 1, 1, 1
	format := le.AppendUint16(le.AppendUint16(nil, pcm), channels)
	format = le.AppendUint32(le.AppendUint32(format, sampleRate), sampleRate*bytesPerSample)
	format = le.AppendUint16(le.AppendUint16(format, bytesPerSample), 8*bytesPerSample)
	return chunk(le, "RIFF", slices.Concat([]byte("WAVE"), chunk(le, "fmt ", format), chunk(le, "data", samples)))
}
