package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"github.com/tilecast/tilecast/proto/tile"
	"github.com/tilecast/tilecast/webclient/headless"
)

// PlayUntilEnded is a headless player who stays until the server or the test ends their game.
func PlayUntilEnded(t *testing.T, server, game string, flags ...string) <-chan PlayReport {
	ctx, cancel := context.WithCancel(t.Context())
	ended, done := make(chan PlayReport, 1), make(chan struct{})
	keys := FileWith(t, "keys", "0 down up\n")
	go func() {
		defer close(done)
		args := []string{"play", "--server", server, "--game", game, "--seconds", "3600", "--keys", keys, "--transport", "websocket", "--json"}
		var report PlayReport
		out, err := Command(ctx, append(args, flags...)...).Output()
		if failure, failed := errors.AsType[*exec.ExitError](err); failed {
			report.EndDetail = string(failure.Stderr)
		}
		_ = json.Unmarshal(out, &report) // A failure leaves End empty.
		ended <- report
	}()
	t.Cleanup(func() { cancel(); <-done })
	return ended
}

// WithEverMoreTime repeats a session until it was long enough. On a busy machine, connecting can take all of a short one.
func WithEverMoreTime(play func(seconds string) (longEnough bool)) {
	for seconds := 1; !play(strconv.Itoa(seconds)) && seconds < 16; {
		seconds *= 4
	}
}

// PlayUntil quits once a frame satisfies done.
func PlayUntil(t testing.TB, config headless.Config, done func(tile.Picture) bool) {
	t.Helper()
	ctx, quit := context.WithCancel(t.Context())
	defer quit()
	config.Duration, config.Watch = 2*time.Minute, func(_ int, picture tile.Picture) {
		if ctx.Err() == nil && done(picture) {
			quit()
		}
	}
	if result, err := headless.Play(ctx, config); !errors.Is(err, context.Canceled) {
		t.Fatalf("the picture never came: %v, %v", result.End, err)
	}
}
