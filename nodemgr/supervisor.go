package nodemgr

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"sync"
	"time"

	"github.com/tilecast/tilecast/internal/apiclient"
	"github.com/tilecast/tilecast/internal/nodeapi"
	"github.com/tilecast/tilecast/internal/pause"
	"github.com/tilecast/tilecast/internal/procmeter"
)

const (
	firstRestart = 100 * time.Millisecond
	lastRestart  = 30 * time.Second
	// steadyAfter is how long an agent must have lived for its next failure to count as a first.
	steadyAfter      = time.Minute
	slowestHeartbeat = 250 * time.Millisecond
	// stuckAfter is how long a seat may take to answer. A sound one may be waiting for the store of saves.
	stuckAfter = 30 * time.Second
)

// supervisor keeps one kind of agent running.
type supervisor struct {
	*Manager
	kind   string
	number int
	// wanted ends when the node stops, or with dismiss. The agent then drains and stops, after which gone is closed.
	wanted           context.Context
	dismiss          context.CancelFunc
	gone             chan struct{}
	inventoryChanged notifier
	// meter belongs to the goroutine that reports.
	meter procmeter.Meter

	stateMu sync.Mutex
	current agentState
}

type agentState struct {
	inventory Inventory
	// pid is 0 between two runs.
	pid int
	// hasHeartbeat is set once the running process has sent its first status.
	hasHeartbeat bool
	status       nodeapi.AgentStatus
	restarts     int
	lastFailure  string
	// stopFailure is set if its last run may have ended with progress unstored.
	stopFailure error
}

func (m *Manager) supervise(ctx context.Context, kind string, number int, inventory Inventory) *supervisor {
	s := &supervisor{Manager: m, kind: kind, number: number, gone: make(chan struct{}), inventoryChanged: newNotifier(), current: agentState{inventory: inventory}}
	s.wanted, s.dismiss = context.WithCancel(ctx)
	go func() {
		defer close(s.gone)
		s.run(s.wanted)
	}()
	return s
}

func (s *supervisor) run(ctx context.Context) {
	log := s.config.Log
	if s.kind != ordinary {
		log = log.With("kind", s.kind)
	}
	for wait := firstRestart; ctx.Err() == nil; wait = min(2*wait, lastRestart) {
		began := time.Now()
		err := s.runProcess(ctx)
		if ctx.Err() != nil {
			if err != nil && !errors.Is(context.Cause(ctx), apiclient.ErrTokenRefused) {
				log.Warn("an agent did not stop cleanly", "cause", err)
			}
			return
		}
		if time.Since(began) > steadyAfter {
			wait = firstRestart
		}
		err = cmp.Or(err, errors.New("it was stopped"))
		log.Warn("an agent ended", "cause", err, "restart_in", wait)
		s.restarts.Add(1)
		s.update(func(state *agentState) { state.restarts, state.lastFailure = state.restarts+1, err.Error() })
		// It may have been the first to learn that the token is revoked.
		s.syncNow.notify()
		pause.For(ctx, wait)
	}
}

func (s *supervisor) startMessage() *start {
	return &start{
		Version: pipeVersion, Packages: s.cache.dir,
		DrainTimeout: s.config.DrainTimeout, HeartbeatEvery: min(s.config.HungAfter/silentChecks, slowestHeartbeat), StuckAfter: stuckAfter,
		Orders: Orders{
			Args: s.config.Args, Name: s.config.Name, NodeToken: s.config.NodeToken, Kind: s.kind, Number: s.number,
			Dir: filepath.Join(s.config.Dir, "agents", cmp.Or(s.kind, "ordinary")), UnsentDir: s.unsentDir(),
		},
	}
}

func (s *supervisor) heartbeat(status nodeapi.AgentStatus) {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	before := s.current
	s.current.hasHeartbeat, s.current.status = true, status
	savesChanged := (before.status.Unsent > 0) != (status.Unsent > 0) || before.status.DiskFailing != status.DiskFailing
	if !before.hasHeartbeat || savesChanged || before.status.Phase != status.Phase || len(before.status.Problems) != len(status.Problems) {
		s.syncNow.notify()
	}
}

func (s *supervisor) setInventory(inventory Inventory) {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	if !s.current.inventory.equal(inventory) {
		s.current.inventory = inventory
		s.inventoryChanged.notify()
	}
}

func (s *supervisor) state() agentState {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	return s.current
}

func (s *supervisor) update(change func(*agentState)) {
	s.stateMu.Lock()
	defer s.stateMu.Unlock()
	change(&s.current)
	s.syncNow.notify()
}

func (s *supervisor) isGone() bool {
	select {
	case <-s.gone:
		return true
	default:
		return false
	}
}
