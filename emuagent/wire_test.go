package emuagent_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/mrp/demo"
	"github.com/tilecast/tilecast/internal/keyscript"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/webclient/headless"
)

var gamesFolder = flag.String("games", "", "a folder of MRP games, whose figures TestWireBytes and TestDelayByCause print")

// measuredGames returns the packages of -games, or else demo.
func measuredGames(t *testing.T) (names []string, packages [][]byte) {
	t.Helper()
	if *gamesFolder == "" {
		return []string{"demo"}, [][]byte{demo.Package("demo")}
	}
	paths, err := filepath.Glob(filepath.Join(*gamesFolder, "*.mrp"))
	if len(paths) == 0 {
		t.Fatalf("no game in %s: %v", *gamesFolder, err)
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		testenv.Must(t, err)
		names, packages = append(names, filepath.Base(path)), append(packages, data)
	}
	return names, packages
}

// TestWireBytes plays in virtual time, so its figures do not depend on the machine.
func TestWireBytes(t *testing.T) {
	playsLong(t)
	const length = 30 * time.Second
	_, packages := measuredGames(t)
	var sum headless.Counters
	for i, data := range packages {
		inBed(t, func(_ *testing.T, b *bed) {
			b.library.games["measured"] = emu.Game{Package: data}
			result := b.play(b.phone(fortyMS), headless.Config{Game: "measured", Duration: length, Keys: keyscript.Random(uint64(i + 1))})
			sum.Frames += result.Frames
			sum.PayloadBytes += result.PayloadBytes
			sum.SoundBytes += result.SoundBytes
			sum.WireBytesDown += result.WireBytesDown
			sum.WireBytesUp += result.WireBytesUp
		}, withSpool(t))
	}
	each := func(bytes int) int { return bytes / max(1, sum.Frames) }
	down, up, content := each(sum.WireBytesDown), each(sum.WireBytesUp), each(sum.PayloadBytes+sum.SoundBytes)
	if *gamesFolder != "" {
		fmt.Printf("%d frames. For each: %d bytes down and %d up, with %d of picture and %d of sound\n",
			sum.Frames, down, up, each(sum.PayloadBytes), each(sum.SoundBytes))
	} else if overhead := down + up - content; overhead > 220 {
		t.Errorf("a frame costs %d bytes besides its content", overhead)
	}
}
