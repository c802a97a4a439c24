//go:build unix

package scaling

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/internal/datadir"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/keyscript"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/proto/tile"
	"github.com/tilecast/tilecast/webclient/headless"
)

// scalingBed is replicas that start their own nodes, behind a load balancer.
type scalingBed struct {
	t     *testing.T
	admin e2e.Caller
	// nodes is the replicas' --scale-dir.
	nodes   string
	flags   []string
	backend atomic.Pointer[url.URL]
	// slowBoot keeps all nodes but the first from linking.
	slowBoot atomic.Bool
}

func newScalingBed(t *testing.T) *scalingBed {
	b := &scalingBed{t: t, nodes: t.TempDir()}
	proxy := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(b.backend.Load()) }, ErrorLog: log.New(t.Output(), "", 0)}
	balancer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if b.backend.Load() == nil || b.slowBoot.Load() && r.URL.Path == "/api/v1/node/link" {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(balancer.Close)
	b.admin = e2e.NewCaller(t, balancer.URL, e2e.AdminToken)
	b.flags = slices.Concat([]string{"control", "--listen=127.0.0.1:0", "--guests", "--db", dbtest.PostgresURL(t), "--store", t.TempDir()},
		e2e.TokenFlags, quickScaling, []string{
			"--scale=processes", "--scale-dir", b.nodes, "--scale-shrink-cooldown=1s",
			"--scale-node-flags=--seats=4,--log-level=warn,--server=" + balancer.URL,
		})
	return b
}

// startReplica differs from launch in that its nodes, which share its output, outlive it.
func (b *scalingBed) startReplica() (*exec.Cmd, *url.URL) {
	t := b.t
	output, fileErr := os.Create(filepath.Join(t.TempDir(), "log"))
	cmd := e2e.Command(context.Background(), append(slices.Clone(b.flags), "--data", t.TempDir())...)
	cmd.Stdout, cmd.Stderr = output, output
	testenv.Must(t, errors.Join(fileErr, cmd.Start()))
	said := func() string {
		text, _ := os.ReadFile(output.Name())
		return string(text)
	}
	t.Cleanup(func() {
		// A replica that is stopped in good order ends the nodes.
		_, _, _ = cmd.Process.Signal(syscall.SIGTERM), cmd.Wait(), output.Close()
		t.Log("a replica and its nodes said:\n" + said())
	})
	testenv.Await(t, "the replica serves", func() bool { return e2e.AnnouncedURL.MatchString(said()) })
	address, _ := url.Parse(e2e.AnnouncedURL.FindStringSubmatch(said())[1])
	return cmd, address
}

// await polls through the failures of an election. It returns the time of the look that it accepted.
func (b *scalingBed) await(what string, done func(s api.Scaling) bool) time.Time {
	b.t.Helper()
	var status api.Scaling
	testenv.Await(b.t, what, func() bool {
		status = api.Scaling{}
		reply, err := b.admin.Try(http.MethodGet, "/api/v1/admin/scaling", nil)
		return err == nil && json.Unmarshal(reply.Body, &status) == nil && status.Fleet != nil && done(status)
	})
	return status.CheckedAt
}

func (b *scalingBed) runningNodes() (count int) {
	folders, _ := filepath.Glob(filepath.Join(b.nodes, "?"))
	for _, folder := range folders {
		if inUse, _ := datadir.InUse(folder); inUse {
			count++
		}
	}
	return count
}

func (b *scalingBed) sessions() []api.LiveSession {
	return e2e.CallJSON[api.LiveSessionList](b.admin, http.MethodGet, "/api/v1/admin/sessions", nil).Sessions
}

func TestALoadThatRisesAndFallsGrowsTheFleetAndShrinksIt(t *testing.T) {
	t.Parallel()
	const players = 7 // At 80% of four seats, they need three nodes.
	b := newScalingBed(t)
	first, address := b.startReplica()
	b.backend.Store(address)
	b.await("the first node serves", func(s api.Scaling) bool { return s.Fleet.Serving == 1 })
	second, address := b.startReplica()
	b.backend.Store(address)

	b.slowBoot.Store(true)
	var playing sync.WaitGroup
	t.Cleanup(playing.Wait)
	var results [players]headless.Result
	// connections holds the one on which each player last saw a frame.
	var connections [players]atomic.Int32
	for i := range players {
		playing.Go(func() {
			var err error
			results[i], err = headless.Play(t.Context(), headless.Config{
				Server: b.admin.Server, Game: "flash", Duration: time.Hour, Wait: true, Keys: keyscript.Random(uint64(i)),
				Watch: func(connection int, _ tile.Picture) { connections[i].Store(int32(connection)) },
			})
			if err != nil {
				t.Errorf("player %d: %v", i, err)
			}
		})
	}
	seeing := func(connection int32) (count int) {
		for i := range connections {
			if connections[i].Load() >= connection {
				count++
			}
		}
		return count
	}
	queuedAt := b.await("three wait for two nodes", func(s api.Scaling) bool { return s.Fleet.Waiting == 3 && s.Fleet.Booting >= 2 })
	b.await("it has looked many times since", func(s api.Scaling) bool { return s.CheckedAt.Sub(queuedAt) > time.Second })
	b.slowBoot.Store(false)
	b.await("all play", func(s api.Scaling) bool {
		return s.Fleet.Serving == 3 && s.Fleet.InUse == players && seeing(1) == players
	})

	// The next leader has to shrink a fleet that it did not start.
	killed := time.Now()
	_ = first.Process.Kill()
	b.await("all have linked to the next leader", func(s api.Scaling) bool {
		return s.CheckedAt.After(killed) && s.Fleet.Serving == 3 && s.Fleet.InUse == players
	})
	sessions := b.sessions()
	slices.SortFunc(sessions, func(a, b api.LiveSession) int { return strings.Compare(a.NodeName, b.NodeName) })
	// The two who stay are on different nodes, so one must move.
	for _, session := range sessions[1 : players-1] {
		b.admin.Must(http.MethodDelete, "/api/v1/admin/sessions/"+session.Player, nil)
	}
	b.await("one node has both", func(s api.Scaling) bool {
		return s.Fleet.Serving == 1 && s.Fleet.Leaving == 0 && s.Fleet.InUse == 2 && b.runningNodes() == 1 && seeing(2) > 0
	})
	for _, session := range b.sessions() {
		b.admin.Must(http.MethodDelete, "/api/v1/admin/sessions/"+session.Player, nil)
	}
	playing.Wait()

	for i, r := range results {
		if r.Restarts > 0 || r.ChecksumFailures > 0 || r.End.GetReason() != playpb.EndReason_END_REASON_OPERATOR {
			t.Errorf("player %d ended with %v after %+v", i, r.End, r.Counters)
		}
	}
	decisions := decisionsOf(b.admin)
	moved := map[string]int{}
	for _, d := range decisions {
		moved[d.Action] += d.To - d.From
		if d.Error != "" || d.Action == "grow" && moved["drain"] < 0 {
			t.Errorf("this went wrong, or back: %+v", d)
		}
	}
	if moved["grow"] != 3 || moved["drain"] != -2 || len(moved) != 3 {
		t.Errorf("the decisions were %s", story(decisions))
	}

	if err := errors.Join(second.Process.Signal(syscall.SIGTERM), second.Wait()); err != nil || b.runningNodes() > 0 {
		t.Errorf("the last replica ended with %v, and left %d nodes", err, b.runningNodes())
	}
}
