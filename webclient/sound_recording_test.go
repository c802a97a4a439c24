package webclient_test

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/browser"
)

func TestSoundOfRecordings(t *testing.T) {
	if !testenv.Isolated(t, testenv.LoopbackOnly) {
		return
	}
	page := browser.OpenModule(t, soundHarness)
	// The tones are at half of full scale, and the mixer leaves room for music beside them.
	const amplitude = 0.5 * 0.7

	paths, err := filepath.Glob("test/sound-tones/*.[wm][ap][v3]")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no tones (error %v)", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			file, err := os.ReadFile(path)
			testenv.Must(t, err)
			left, right := renderStereo(t, page, fmt.Sprintf(`fromBase64(%q), {seconds: 0.6}`, base64.StdEncoding.EncodeToString(file)))
			rightHertz := 440.0
			if strings.Contains(path, "stereo") {
				rightHertz = 660
			}
			wantNear(t, "the key", left.between(0.07, 0.19).key(), 69, 0.05)
			wantNear(t, "the left tone", left.between(0.07, 0.19).amplitude(440), amplitude, 0.025)
			wantNear(t, "the right tone", right.between(0.07, 0.19).amplitude(rightHertz), amplitude, 0.025)
			wantNear(t, "the level after the end", left.between(0.35, 0.55).level(), 0, 1e-6)
		})
	}

	t.Run("a loop at a low rate has no seam, join or image", func(t *testing.T) {
		// The recording holds whole cycles, so its loop is one endless tone.
		for _, rate := range []int{8000, 11100} {
			w := renderLeft(t, page, fmt.Sprintf(`wavFile(%d, 0.13, sine(1000)), {seconds: 2, loop: true}`, rate)).between(0.05, 1.9)
			wantNear(t, "the tone", w.amplitude(1000), amplitude, 0.005)
			wantNear(t, "its image", w.amplitude(float64(rate-1000)), 0, 1e-4)
			wantNear(t, "the change over one cycle", w[sampleRate/1000:].minus(w).peak(), 0, 0.002)
		}
	})

	const twoTones = `wavFile(8000, 1, time => sine(time < 0.5 ? 440 : 880)(time))`
	t.Run("offset", func(t *testing.T) {
		once := renderLeft(t, page, twoTones+`, {offset: 0.7}`)
		wantNear(t, "the key", once.between(0, 0.28).key(), 81, 0.05)
		wantNear(t, "the peak after the end", once.between(0.302, 0.9).peak(), 0, 1e-6)
		looped := renderLeft(t, page, twoTones+`, {offset: 1000000.7, loop: true}`)
		wantNear(t, "the key before the seam", looped.between(0.2, 0.3).key(), 81, 0.05)
		wantNear(t, "the key after it", looped.between(0.3, 0.4).key(), 69, 0.05)
		wantNear(t, "the peak past the end", renderLeft(t, page, twoTones+`, {offset: 1.5}`).peak(), 0, 0)
	})

	t.Run("edges and stops do not click", func(t *testing.T) {
		for _, options := range []string{`{}`, `{offset: 0.2}`, `{loop: true, stopAt: 0.4}`} {
			w := renderLeft(t, page, `wavFile(8000, 0.5, () => 0.5), `+options)
			wantNear(t, "the peak", w.peak(), amplitude, 0.01)
			wantWithin(t, "the steepest change", w.slope().peak(), 0, amplitude/50)
			wantNear(t, "the peak afterwards", w.between(0.6, 0.9).peak(), 0, 1e-6)
		}
	})

	t.Run("other data is silent", func(t *testing.T) {
		for _, file := range []string{
			`Uint8Array.from(ascii("#!AMR\n"))`,
			`new Uint8Array(240).map((_, i) => [0xff, 0xf3, 0x14, 0xc0][i % 24] ?? 0xff)`, // MP3 frames full of nonsense.
		} {
			wantNear(t, "the peak", renderLeft(t, page, file).peak(), 0, 0)
		}
	})
}
