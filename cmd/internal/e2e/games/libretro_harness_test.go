package games

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/internal/keyscript"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/testrom"
	"github.com/tilecast/tilecast/proto/tile"
	"github.com/tilecast/tilecast/webclient/headless"
)

func keyScript(t *testing.T, text string) keyscript.Script {
	t.Helper()
	script, err := keyscript.Parse(text)
	testenv.Must(t, err)
	return script
}

// countingSession keeps tapping A in our NES game, and notes the count that each picture shows.
type countingSession struct{ *e2e.WatchedPlayer[byte] }

func startCounting(t *testing.T, config headless.Config) countingSession {
	var taps strings.Builder
	for ms := 0; ms < 600_000; ms += 200 {
		fmt.Fprintf(&taps, "%d down select\n%d up select\n", ms, ms+100)
	}
	config.Keys = keyScript(t, taps.String())
	return countingSession{e2e.WatchPlayer(t, config, func(picture tile.Picture) byte { return testrom.ReadLamps(picture).Count })}
}

// goesOn waits until the count has risen on the given connection or a later one, and returns it.
// The count must never have fallen below from, nor below what it was: a boot shows no lamps at first.
func (v countingSession) goesOn(connection int, from byte) byte {
	v.T.Helper()
	before := v.Until("a picture comes", func(_ []byte, now int) bool { return now >= connection })
	seen := v.Until("the count rises", func(seen []byte, _ int) bool { return int8(seen[len(seen)-1]-before[len(before)-1]) >= 2 })
	for _, count := range seen {
		if int8(count-from) < 0 {
			v.T.Fatalf("the count fell from %d to %d", from, count)
		}
		from = count
	}
	return from
}
