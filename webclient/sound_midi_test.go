package webclient_test

import (
	"fmt"
	"testing"

	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/browser"
)

// Ticks are milliseconds in these songs. Program 78 is a steady sine, 115 a short knock, and 80 starts sharply.
func TestSoundOfMIDI(t *testing.T) {
	if !testenv.Isolated(t, testenv.LoopbackOnly) {
		return
	}
	page := browser.OpenModule(t, soundHarness)

	t.Run("pitch", func(t *testing.T) {
		w := renderLeft(t, page, `song(note(0, 400, 45), note(500, 400, 69), note(1000, 400, 88)), {seconds: 1.5}`)
		for i, key := range []float64{45, 69, 88} {
			start := float64(i) / 2
			wantNear(t, "the key", w.between(start+0.1, start+0.4).key(), key, 0.05)
		}
	})

	t.Run("timing across a change of tempo", func(t *testing.T) {
		wantOnsets(t, renderLeft(t, page, `song(program(0, 115), tempo(750, 60), tempo(1250, 240),
			...[100, 500, 1000, 1250, 2000].map(tick => note(tick, 50, 84))), {seconds: 2.4}`),
			0.1, 0.5, 1.25, 1.75, 2.125)
	})

	t.Run("pitch bend", func(t *testing.T) {
		w := renderLeft(t, page, `song(program(0, 78), note(0, 1200, 69), bend(400, 8191),
			bendRange(800, 12), bend(800, -4096)), {seconds: 1.3}`)
		wantNear(t, "the key at rest", w.between(0.1, 0.4).key(), 69, 0.05)
		wantNear(t, "the key bent up", w.between(0.5, 0.8).key(), 71, 0.05)
		wantNear(t, "the key bent down by half an octave", w.between(0.9, 1.2).key(), 63, 0.05)
	})

	t.Run("modulation", func(t *testing.T) {
		w := renderLeft(t, page, `song(program(0, 78), control(0, 1, 127), note(0, 900, 81))`)
		low, high := 127.0, 0.0
		for start := 0.2; start < 0.4; start += 0.02 {
			key := w.between(start, start+0.03).key()
			low, high = min(low, key), max(high, key)
		}
		wantNear(t, "the lowest pitch", low, 80.5, 0.15)
		wantNear(t, "the highest pitch", high, 81.5, 0.15)
	})

	t.Run("loudness", func(t *testing.T) {
		level := func(setup string, velocity int, volume float64) float64 {
			return renderLeft(t, page, fmt.Sprintf(`song(program(0, 78), control(0, 7, 127), %s, note(0, 300, 69, 0, %d)),
				{seconds: 0.4, volume: %g}`, setup, velocity, volume)).level()
		}
		full := level("[]", 127, 1)
		wantNear(t, "half velocity", level("[]", 64, 1)/full, 0.31, 0.01)
		wantNear(t, "half channel volume", level("control(0, 7, 64)", 127, 1)/full, 0.25, 0.01)
		wantNear(t, "half expression", level("control(0, 11, 64)", 127, 1)/full, 0.25, 0.01)
		wantNear(t, "half game volume", level("[]", 127, 0.5)/full, 0.5, 0.01)
		wantNear(t, "no channel volume", level("control(0, 7, 0)", 127, 1), 0, 1e-6)
	})

	t.Run("pan", func(t *testing.T) {
		left, right := renderStereo(t, page, `song(control(0, 10, 0), note(0, 400, 69), control(450, 10, 127), note(500, 400, 72))`)
		wantWithin(t, "the right's share of a note on the left", right.between(0, 0.4).level()/left.between(0, 0.4).level(), 0, 0.25)
		wantWithin(t, "the left's share of a note on the right", left.between(0.5, 0.9).level()/right.between(0.5, 0.9).level(), 0, 0.25)
	})

	t.Run("release, room and pedal", func(t *testing.T) {
		free := renderLeft(t, page, `song(program(0, 80), note(0, 200, 69), end(1300)), {seconds: 1.4}`)
		wantWithin(t, "the room's echo", free.between(0.35, 0.45).level()/free.between(0, 0.2).level(), 0.002, 0.1)
		wantNear(t, "the level long after", free.between(1.2, 1.3).level(), 0, 1e-5)
		held := renderLeft(t, page, `song(program(0, 80), control(0, 64, 127), note(0, 200, 69), end(900))`)
		wantNear(t, "the level under the pedal", held.between(0.6, 0.8).level()/held.between(0, 0.2).level(), 0.9, 0.25)
	})

	t.Run("drums", func(t *testing.T) {
		hit := func(key int) waveform { return renderLeft(t, page, fmt.Sprintf(`song(note(0, 10, %d, 9))`, key)) }
		kick, snare, closed, open := hit(36), hit(38), hit(42), hit(46)
		wantWithin(t, "the kick's brightness", kick.brightness(), 60, 600)
		wantWithin(t, "the snare's brightness", snare.brightness(), 1500, 6500)
		wantWithin(t, "the hi-hat's brightness", closed.brightness(), 7000, 12000)
		ringing := open.between(0.2, 0.3).level()
		wantWithin(t, "the closed hi-hat's share of the open one's ring", closed.between(0.2, 0.3).level()/ringing, 0, 0.1)
		choked := renderLeft(t, page, `song(note(0, 10, 46, 9), note(60, 10, 42, 9))`)
		wantWithin(t, "the ring after closing", choked.between(0.2, 0.3).level()/ringing, 0, 0.2)
	})

	t.Run("every drum and program sounds", func(t *testing.T) {
		drums := renderLeft(t, page, `song(...Array.from({length: 47}, (_, i) => note(100 * i, 10, 35 + i, 9))), {seconds: 4.8}`)
		for i := range 47 {
			wantWithin(t, fmt.Sprint("the peak of drum ", 35+i), drums.between(float64(i)/10, float64(i+1)/10).peak(), 0.02, 0.5)
		}
		// Each has the whole channel for 150 ms, after which its volume cuts it off.
		programs := renderLeft(t, page, `song(...Array.from({length: 128}, (_, i) => [
			...program(150 * i, i, i % 8), [150 * i, 0xb0 | i % 8, 7, 100],
			...note(150 * i, 140, 60 + i % 8, i % 8), [150 * i + 140, 0xb0 | i % 8, 7, 0]])), {seconds: 19.4}`)
		for i := range 128 {
			start := 0.15 * float64(i)
			wantWithin(t, fmt.Sprint("the peak of program ", i), programs.between(start+0.02, start+0.14).peak(), 0.015, 0.4)
		}
	})

	t.Run("families differ", func(t *testing.T) {
		// A voice's portrait is the strength of its first harmonics, early and late in a note.
		var portraits []waveform
		for family := range 16 {
			w := renderLeft(t, page, fmt.Sprintf(`song(program(0, %d), note(0, 600, 57)), {seconds: 0.7}`, 8*family))
			var portrait waveform
			for harmonic := 1.0; harmonic <= 10; harmonic++ {
				for _, part := range []waveform{w.between(0, 0.08), w.between(0.45, 0.6)} {
					portrait = append(portrait, float32(part.amplitude(220*harmonic)/w.level()))
				}
			}
			for other, earlier := range portraits {
				what := fmt.Sprintf("the distance of families %d and %d", other, family)
				wantWithin(t, what, portrait.minus(earlier).level()/portrait.level(), 0.12, 100)
			}
			portraits = append(portraits, portrait)
		}
	})

	// The knobs end far from where they start, and the last note rings over the seam.
	const bar = `(at => [...program(at, 80), ...note(at, 200, 69), ...control(at + 250, 7, 60), ...bend(at + 250, 4096),
		...program(at + 300, 46), ...note(at + 300, 400, 76), ...note(at + 500, 10, 46, 9)])`
	t.Run("a loop sounds like the song written out", func(t *testing.T) {
		looped := renderLeft(t, page, `song(`+bar+`(0)), {seconds: 2.1, loop: true}`)
		written := renderLeft(t, page, `song(...[0, 700, 1400].map(at => [...control(at, 7, 100), ...bend(at, 0), ...`+bar+`(at)])), {seconds: 2.1}`)
		wantWithin(t, "the difference", looped.minus(written).level()/written.level(), 0, 0.02)
	})

	t.Run("a late listener hears the same", func(t *testing.T) {
		const tune = `song(note(0, 100, 50), program(200, 78), control(200, 7, 70), bendRange(200, 12), bend(200, 4096),
			note(300, 1100, 60), note(1500, 400, 72), end(2000))`
		early := renderLeft(t, page, tune+`, {seconds: 2}`).between(1, 1.9)
		for _, options := range []string{`{offset: 1}`, `{offset: 1000001, loop: true}`} {
			late := renderLeft(t, page, tune+", "+options)
			wantNear(t, "the key of the held note", late.between(0.05, 0.35).key(), 66, 0.05)
			wantNear(t, "its level", late.between(0.05, 0.35).level()/early.between(0.05, 0.35).level(), 1, 0.15)
			wantNear(t, "the key of the next", late.between(0.6, 0.9).key(), 78, 0.05)
			wantWithin(t, "the steepest change at the start", late.between(0, 0.05).slope().peak()/late.peak(), 0, 0.06)
		}
		wantNear(t, "the peak past the end", renderLeft(t, page, tune+`, {offset: 2.5}`).peak(), 0, 0)
	})

	t.Run("the beat is kept through a stall", func(t *testing.T) {
		wantOnsets(t, renderLeft(t, page, `song(program(0, 115), note(0, 50, 84), end(500)), {seconds: 3.2, loop: true, stall: [0, 2.2]}`),
			0, 0.5, 1, 2.5, 3)
	})

	t.Run("nothing clicks", func(t *testing.T) {
		w := renderLeft(t, page, `song(program(0, 78), note(0, 150, 57), note(200, 3000, 57), control(301, 7, 20), control(402, 7, 127)),
			{seconds: 1.7, stopAt: 0.6}`)
		// A sine of 220 Hz changes by up to 0.029 of its peak from one sample to the next.
		wantWithin(t, "the steepest change", w.slope().peak()/w.peak(), 0.02, 0.035)
		wantNear(t, "the level after the stop", w.between(1.5, 1.6).level(), 0, 1e-5)
	})

	t.Run("a flood of notes is bounded and does not clip", func(t *testing.T) {
		const flood = `song(program(0, 78), control(0, 7, 127), ...Array.from({length: 4000}, (_, i) => note(i >> 2, 500, 30 + i % 90, 0, 127)))`
		var count struct{ Most, All float64 }
		page.For(t).Eval(`countOscillators(`+flood+`)`, &count)
		wantWithin(t, "the oscillators at once, fading ones too", count.Most, 40, 80)
		wantWithin(t, "the oscillators in all", count.All, 100, 600)
		wantWithin(t, "the peak", renderLeft(t, page, flood).peak(), 0.6, 0.99)
	})

	t.Run("damaged songs stay within full scale", func(t *testing.T) {
		page.For(t).Eval(`damaged = [...mutations(song(`+bar+`(0)), 40)]`, nil)
		for i := range 40 {
			w := renderLeft(t, page, fmt.Sprintf(`damaged[%d], {seconds: 0.3, loop: true, offset: 0.3}`, i))
			wantWithin(t, fmt.Sprint("the peak of song ", i), w.peak(), 0, 0.99)
		}
	})
}
