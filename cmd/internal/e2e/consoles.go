package e2e

import (
	"context"
	"net/http"
	"os/exec"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/libretro"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/proto/tile"
	"github.com/tilecast/tilecast/webclient/headless"
)

// InstalledCore skips the test unless this machine plays the console's games.
func InstalledCore(t *testing.T, console libretro.Console) (path string) {
	t.Helper()
	path, err := libretro.FindCore(console, libretro.SystemFolders())
	if err != nil {
		testenv.Missing(t, "a libretro core for the "+console.String())
	}
	return path
}

func CompileC(t *testing.T, output string, args ...string) {
	t.Helper()
	command := exec.Command(testenv.Tool(t, "cc", "gcc", "clang"), slices.Concat([]string{"-o", output}, args)...)
	if out, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}

// ServeROM starts a server with the fixed tokens and one NES game, and returns that game's id.
func ServeROM(t *testing.T, name string, rom []byte, flags ...string) (server *Process, game string) {
	t.Helper()
	InstalledCore(t, libretro.NES)
	server = StartServe(t, slices.Concat(TokenFlags, []string{"--games", FolderOf(t, map[string][]byte{name: rom})}, flags)...)
	return server, AddedGame(t, server.URL)
}

// AddedGame waits for a server's --games, and returns the id of the only one.
func AddedGame(t *testing.T, server string) string {
	t.Helper()
	admin := NewCaller(t, server, AdminToken)
	testenv.Await(t, "the games are imported", func() bool { return admin.Send(http.MethodGet, "/healthz", nil).Status == http.StatusOK })
	added := slices.DeleteFunc(admin.AllGames(), func(game Game) bool { return game.ID == "demo" || game.ID == "flash" })
	if len(added) != 1 || !added[0].Published {
		t.Fatalf("the added games are %v", added)
	}
	return added[0].ID
}

// WatchedPlayer is a headless player who stays until told to leave, and notes something of each picture.
type WatchedPlayer[Note any] struct {
	T *testing.T
	// Leave drops the connection.
	Leave func()
	ended chan struct{}
	// These are set once ended is closed.
	result headless.Result
	err    error

	mu         sync.Mutex
	seen       []Note
	connection int
}

func WatchPlayer[Note any](t *testing.T, config headless.Config, note func(tile.Picture) Note) *WatchedPlayer[Note] {
	ctx, cancel := context.WithCancel(t.Context())
	v := &WatchedPlayer[Note]{T: t, ended: make(chan struct{})}
	v.Leave = func() { cancel(); <-v.ended }
	t.Cleanup(v.Leave)
	config.Duration, config.Patience = time.Hour, time.Minute
	config.Watch = func(connection int, picture tile.Picture) {
		v.mu.Lock()
		defer v.mu.Unlock()
		v.seen, v.connection = append(v.seen, note(picture)), connection
	}
	go func() {
		defer close(v.ended)
		v.result, v.err = headless.Play(ctx, config)
	}()
	return v
}

// Until returns the notes so far. The connection is that of the last picture, from 1.
func (v *WatchedPlayer[Note]) Until(what string, done func(seen []Note, connection int) bool) (seen []Note) {
	v.T.Helper()
	testenv.Await(v.T, what, func() bool {
		select {
		case <-v.ended:
			v.T.Fatalf("the session ended before %s: %v %v", what, v.result.End, v.err)
		default:
		}
		v.mu.Lock()
		defer v.mu.Unlock()
		seen = slices.Clone(v.seen)
		return len(seen) > 0 && done(seen, v.connection)
	})
	return seen
}

// AwaitEnd returns how the server ended the session, or why it never began.
func (v *WatchedPlayer[Note]) AwaitEnd() (playpb.EndReason, error) {
	v.T.Helper()
	testenv.Await(v.T, "the session ends", func() bool {
		select {
		case <-v.ended:
			return true
		default:
			return false
		}
	})
	return v.result.End.GetReason(), v.err
}
