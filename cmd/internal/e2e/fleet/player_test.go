package fleet

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/internal/keyscript"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/tile"
	"github.com/tilecast/tilecast/webclient/headless"
)

// idlePlayer is a guest who stays in a game until it is ended.
type idlePlayer struct {
	t      *testing.T
	frames atomic.Int64
	// screen and connection are those of the latest frame.
	screen     atomic.Pointer[image.Point]
	connection atomic.Int64
	left       chan struct{}
	result     headless.Result
	err        error
}

func startPlayer(t *testing.T, server, game string) *idlePlayer {
	t.Helper()
	// The probe game draws only when something changes.
	var script strings.Builder
	for ms := 0; ms < 600_000; ms += 200 {
		fmt.Fprintf(&script, "%d down left\n%d up left\n", ms, ms+100)
	}
	keys, err := keyscript.Parse(script.String())
	testenv.Must(t, err)
	s := &idlePlayer{t: t, left: make(chan struct{})}
	go func() {
		defer close(s.left)
		s.result, s.err = headless.Play(t.Context(), headless.Config{
			Server: server, Game: game, Duration: time.Hour, Keys: keys,
			Watch: func(connection int, picture tile.Picture) {
				s.screen.Store(&image.Point{picture.Width, picture.Height})
				s.connection.Store(int64(connection))
				s.frames.Add(1)
			},
		})
	}()
	t.Cleanup(func() { <-s.left })
	s.awaitFrames(1)
	return s
}

func (s *idlePlayer) awaitFrames(connection int64) {
	s.t.Helper()
	before := s.frames.Load()
	testenv.Await(s.t, "the player sees a frame", func() bool {
		select {
		case <-s.left:
			s.t.Fatalf("the player has left: %v, %v", s.result.End, s.err)
		default:
		}
		return s.frames.Load() > before && s.connection.Load() >= connection
	})
}

func (s *idlePlayer) wantUndisturbed(screen image.Point) {
	s.t.Helper()
	s.awaitFrames(1)
	if *s.screen.Load() != screen || s.connection.Load() != 1 {
		s.t.Errorf("the player has a screen of %v on connection %d, want %v on the first", s.screen.Load(), s.connection.Load(), screen)
	}
}

// seatedOn names the node of each session, in order.
func seatedOn(admin e2e.AdminShell) string {
	var nodes []string
	for _, session := range e2e.AdminJSON[api.LiveSessionList](admin, "sessions").Sessions {
		nodes = append(nodes, session.NodeName)
	}
	slices.Sort(nodes)
	return strings.Join(nodes, " ")
}
