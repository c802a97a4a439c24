package nodemgr

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tilecast/tilecast/internal/nodeapi"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

const testStopTimeout = 50 * time.Millisecond

// stoppingAgent has two unsent saves, and stops as its kind says.
type stoppingAgent struct {
	Agent
	kind          string
	unsent, phase atomic.Int32
}

func newStoppingAgent(kind string) *stoppingAgent {
	a := &stoppingAgent{Agent: &scriptedAgent{child: &Child{}}, kind: kind}
	a.unsent.Store(2)
	return a
}

func (a *stoppingAgent) Status() nodeapi.AgentStatus {
	status := nodeapi.AgentStatus{Unsent: int(a.unsent.Load()), DiskFailing: a.kind == "losing" || a.kind == "slow"}
	status.Phase = ctlpb.Phase(a.phase.Load())
	if a.kind == "wedged" {
		status.InUse = 1
	}
	return status
}

func (a *stoppingAgent) Drain(context.Context) error {
	a.phase.Store(int32(ctlpb.Phase_PHASE_STOPPING))
	return nil
}

func (a *stoppingAgent) Run(ctx context.Context) error {
	<-ctx.Done()
	switch a.kind {
	case "losing":
		return errors.New("2 saves are lost")
	case "slow":
		time.Sleep(10 * testStopTimeout)
		a.unsent.Store(0)
	case "wedged":
		time.Sleep(time.Hour)
	}
	return nil
}

func TestAStoppingNodeTellsWhatBecameOfItsSaves(t *testing.T) {
	for kind, want := range map[string]struct {
		failure string
		onDisk  bool
	}{
		"losing":  {failure: "2 saves are lost"},
		"wedged":  {failure: "did not stop in time"},
		"keeping": {onDisk: true},
		"slow":    {},
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			server := newFakeServer()
			server.publish("app", kind+":")
			var log bytes.Buffer
			node := newTestNode(t, server, func(c *Config) {
				c.DrainTimeout, c.Log = time.Millisecond, slog.New(slog.NewTextHandler(&log, nil))
			})
			node.stopTimeoutOf = func(of string) time.Duration {
				if of == "slow" || of == "wedged" {
					return testStopTimeout
				}
				return time.Minute
			}
			if want.onDisk {
				testenv.Must(t, os.Mkdir(node.unsentDir(), 0o700))
				testenv.Must(t, os.WriteFile(filepath.Join(node.unsentDir(), "save"), nil, 0o600))
			}
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			ended := make(chan error, 1)
			go func() { ended <- node.Run(ctx) }()
			report := node.await("it has unsent saves", func(r api.NodeReport) bool { return r.Unsent == 2 })
			if report.DiskFailing != (kind == "losing" || kind == "slow") {
				t.Errorf("it reports %+v", report.NodeSummary)
			}
			stop()
			err := <-ended
			if errors.Is(err, ErrUncleanStop) != (want.failure != "") || !strings.Contains(fmt.Sprint(err), want.failure) {
				t.Errorf("it ended with %v, want %q", err, want.failure)
			}
			if strings.Contains(log.String(), "stay on this disk") != want.onDisk {
				t.Errorf("it logged %s", &log)
			}
		})
	}
}
