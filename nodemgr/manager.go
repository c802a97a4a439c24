// Package nodemgr is a node of a fleet. It fetches the packages that are assigned to it, keeps
// agents running as child processes, and reports how they do. It only ever dials out.
package nodemgr

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tilecast/tilecast/internal/gamepack"
	"github.com/tilecast/tilecast/internal/nodeapi"
	"github.com/tilecast/tilecast/internal/pause"
)

// Config sets a manager up. The fields without a default are required.
type Config struct {
	// Server is the control plane's base URL.
	Server    string
	NodeToken string
	Name      string
	// Dir is the node's folder, which no other may use.
	Dir string
	// Command returns a new command whose process calls RunAgent. The manager takes its input and output.
	Command func() *exec.Cmd
	// Validate says why a package cannot run on this node, or else which kind of agent plays it: "" for the
	// ordinary one. An agent of another kind runs for as long as the node has a game for it.
	Validate func(ctx context.Context, p gamepack.Package) (kind string, err error)

	Labels map[string]string
	// Args reach each agent in its Orders, where no other user can read them.
	Args []string
	// PollEvery is the time between two reports, each of which also asks for the games. The default is five seconds.
	PollEvery time.Duration
	// HungAfter is how long an agent may be silent before it is killed. The default is ten seconds.
	HungAfter time.Duration
	// DrainTimeout is how long games have to move away when the node stops. The default is a minute.
	DrainTimeout time.Duration
	// HTTP defaults to http.DefaultClient.
	HTTP *http.Client
	// Log defaults to slog.Default().
	Log *slog.Logger
}

// ErrUncleanStop is wrapped by what Run returns when an agent failed, or had to be killed, with games or saves in its memory.
var ErrUncleanStop = errors.New("an agent did not stop in good order, and players' progress may be lost")

// Manager runs a node.
type Manager struct {
	config Config
	client *client
	cache  *cache
	// instance lets the server tell this node from another with its name.
	instance string
	// stopTimeoutOf is a field so that tests can shorten it.
	stopTimeoutOf func(kind string) time.Duration

	syncNow, fillNow notifier
	restarts         atomic.Int64

	mu     sync.Mutex
	agents map[string]*supervisor
}

const (
	// settle lets a burst of changes lead to one round of work.
	settle = 100 * time.Millisecond
	// restFactor keeps the time spent in arrange to a fiftieth, however often packages change.
	restFactor = 50
)

// New checks the configuration. The caller goes on to Run, once.
func New(config Config) (*Manager, error) {
	if config.Server == "" || config.NodeToken == "" || config.Dir == "" || config.Command == nil || config.Validate == nil {
		return nil, errors.New("a node needs a server, a node token, a folder, Command and Validate")
	}
	if err := nodeapi.CheckName(config.Name); err != nil {
		return nil, err
	}
	config.PollEvery = cmp.Or(config.PollEvery, 5*time.Second)
	config.HungAfter = cmp.Or(config.HungAfter, 10*time.Second)
	config.DrainTimeout = cmp.Or(config.DrainTimeout, time.Minute)
	if min(config.PollEvery, config.HungAfter/silentChecks, config.DrainTimeout) <= 0 {
		return nil, errors.New("a node's times must be above 0")
	}
	config.Log = cmp.Or(config.Log, slog.Default())
	client, err := newClient(config)
	if err != nil {
		return nil, err
	}
	return &Manager{
		config: config, client: client, instance: strconv.FormatUint(rand.Uint64(), 36), agents: map[string]*supervisor{},
		stopTimeoutOf: stopTimeoutOf, syncNow: newNotifier(), fillNow: newNotifier(),
	}, nil
}

// Run waits for the server, and serves until ctx ends. Then it drains the agents, and returns nil or ErrUncleanStop.
// It fails with apiclient.ErrTokenRefused if the server refuses the token, or at first shows a certificate that is not trusted.
func (m *Manager) Run(ctx context.Context) (err error) {
	// Games that are moving away still need packages, and operators still want reports.
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	defer end()
	defer m.warnOfUnsent()
	if m.cache, err = openCache(life, m.config, m.client); err != nil {
		return err
	}
	if err := m.sync(ctx, true); err != nil || ctx.Err() != nil {
		return err
	}
	m.config.Log.Info("joined", "server", m.config.Server, "name", m.config.Name)

	serving, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var chores sync.WaitGroup
	chores.Go(func() { stop(m.keepSyncing(life)) })
	chores.Go(func() { m.keepFilling(life) })
	for serving.Err() == nil {
		began := time.Now()
		m.arrange(serving)
		pause.For(serving, min(settle+restFactor*time.Since(began), m.config.PollEvery))
		sleep(serving, m.config.PollEvery, m.cache.changed)
	}

	if ctx.Err() != nil {
		m.config.Log.Info("draining", "limit", m.config.DrainTimeout)
	}
	for _, agent := range m.supervisors() {
		<-agent.gone
		err = cmp.Or(err, agent.state().stopFailure)
	}
	end()
	chores.Wait()
	m.cache.close()
	switch {
	case ctx.Err() != nil:
		m.sayGoodbye(ctx)
		return err
	case err != nil:
		return fmt.Errorf("%w; %w", err, context.Cause(serving))
	default:
		return context.Cause(serving)
	}
}

func (m *Manager) unsentDir() string { return filepath.Join(m.config.Dir, "unsent") }

// countUnsent goes by the folder, since no agent may have run to count the saves.
func (m *Manager) countUnsent() int {
	files, _ := os.ReadDir(m.unsentDir())
	// A hidden file is a write that was cut short.
	return len(slices.DeleteFunc(files, func(file os.DirEntry) bool { return strings.HasPrefix(file.Name(), ".") }))
}

func (m *Manager) warnOfUnsent() {
	if files := m.countUnsent(); files > 0 {
		m.config.Log.Warn("saves that the server has not taken stay on this disk; keep the folder, and start the node again to send them",
			"files", files, "folder", m.unsentDir())
	}
}

// Ready reports whether the node takes players: its agent is linked, and it is not draining.
func (m *Manager) Ready() bool {
	m.mu.Lock()
	agent := m.agents[ordinary]
	m.mu.Unlock()
	if agent == nil || agent.wanted.Err() != nil {
		return false
	}
	status := agent.state().status
	return status.Linked && !status.Phase.Draining()
}

func (m *Manager) keepFilling(ctx context.Context) {
	for {
		select {
		case <-m.fillNow:
			m.cache.fill(ctx)
		case <-ctx.Done():
			return
		}
	}
}

// arrange brings the agents and the disk in line with the packages.
func (m *Manager) arrange(ctx context.Context) {
	inventories := m.cache.inventories()
	var inUse []string
	m.mu.Lock()
	maps.DeleteFunc(m.agents, func(_ string, agent *supervisor) bool { return agent.isGone() })
	for kind, agent := range m.agents {
		inventory, needed := inventories[kind]
		status := agent.state().status
		agent.setInventory(inventory)
		if !needed && status.InUse == 0 {
			agent.dismiss()
		}
		inUse = append(inUse, status.Packages...)
	}
	// The ordinary agent comes first, and so has the number 0.
	for _, kind := range slices.Sorted(maps.Keys(inventories)) {
		if m.agents[kind] == nil {
			m.agents[kind] = m.supervise(ctx, kind, m.freeNumber(), inventories[kind])
		}
	}
	m.mu.Unlock()
	if err := m.cache.tidy(inUse); err != nil {
		m.config.Log.Warn("cannot tidy the node's folder", "error", err)
	}
	m.syncNow.notify()
}

func (m *Manager) freeNumber() (number int) {
	taken := map[int]bool{}
	for _, agent := range m.agents {
		taken[agent.number] = true
	}
	for taken[number] {
		number++
	}
	return number
}

func (m *Manager) supervisors() []*supervisor {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.SortedFunc(maps.Values(m.agents), func(a, b *supervisor) int { return a.number - b.number })
}

// sleep ends early if ctx does, or wake is notified.
func sleep(ctx context.Context, duration time.Duration, wake notifier) {
	select {
	case <-time.After(duration):
	case <-wake:
	case <-ctx.Done():
	}
}

// spread keeps nodes that started together from calling together.
func spread(duration time.Duration) time.Duration { return duration - rand.N(duration/4+1) }
