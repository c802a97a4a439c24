// Package nodemgr is a node of a fleet. It fetches the packages that are assigned to it, keeps
// agents running as child processes, and reports how they do. It only ever dials out.
package nodemgr

import (
	"cmp"
	"context"
	"crypto/tls"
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
)

// Package is one version of a game: its main file, resources and parameters.
type Package = gamepack.Package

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
	// Judge says why a package cannot run on this node, or else which kind of agent plays it: "" for the
	// ordinary one. An agent of another kind runs for as long as the node has a game for it.
	Judge func(ctx context.Context, p Package) (kind string, err error)

	Labels map[string]string
	// Args reach each agent in its Orders, where no other user can read them.
	Args []string
	// PollEvery is the time between polls, and between reports. The default is five seconds.
	PollEvery time.Duration
	// HungAfter is how long an agent may be silent before it is killed. The default is ten seconds.
	HungAfter time.Duration
	// DrainLimit is how long games have to move away when the node stops. The default is a minute.
	DrainLimit time.Duration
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
	shelf  *shelf
	// instance lets the server tell this node from another with its name.
	instance string
	// Tests replace this.
	stopLimitOf func(kind string) time.Duration

	pollNow, fillNow, reportNow bell
	restarts                    atomic.Int64

	mu     sync.Mutex
	agents map[string]*supervisor
}

const (
	firstRedial = 100 * time.Millisecond
	// settle lets a burst of changes lead to one round of work.
	settle     = 100 * time.Millisecond
	restFactor = 50
)

// New checks the configuration. The caller goes on to Run, once.
func New(config Config) (*Manager, error) {
	if config.Server == "" || config.NodeToken == "" || config.Dir == "" || config.Command == nil || config.Judge == nil {
		return nil, errors.New("a node needs a server, a node token, a folder, Command and Judge")
	}
	if err := nodeapi.CheckName(config.Name); err != nil {
		return nil, err
	}
	config.Server = strings.TrimSuffix(config.Server, "/")
	config.PollEvery = cmp.Or(config.PollEvery, 5*time.Second)
	config.HungAfter = cmp.Or(config.HungAfter, 10*time.Second)
	config.DrainLimit = cmp.Or(config.DrainLimit, time.Minute)
	if min(config.PollEvery, config.HungAfter/silentChecks, config.DrainLimit) <= 0 {
		return nil, errors.New("a node's times must be above 0")
	}
	config.HTTP = cmp.Or(config.HTTP, http.DefaultClient)
	config.Log = cmp.Or(config.Log, slog.Default())
	return &Manager{
		config: config, client: newClient(config), instance: strconv.FormatUint(rand.Uint64(), 36), agents: map[string]*supervisor{},
		stopLimitOf: stopLimitOf, pollNow: newBell(), fillNow: newBell(), reportNow: newBell(),
	}, nil
}

// Run waits for the server, and serves until ctx ends. Then it drains the agents, and returns nil or ErrUncleanStop.
// It fails if the server refuses the token, or at first shows a certificate that is not trusted.
func (m *Manager) Run(ctx context.Context) (err error) {
	// Games that are moving away still need packages, and operators still want reports.
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	defer end()
	defer m.warnOfUnsent()
	if m.shelf, err = openShelf(life, m.config, m.client); err != nil {
		return err
	}
	if err := m.poll(ctx, true); err != nil || ctx.Err() != nil {
		return err
	}
	m.config.Log.Info("joined", "server", m.config.Server, "name", m.config.Name)

	serving, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var chores sync.WaitGroup
	chores.Go(func() { stop(m.keepPolling(life)) })
	chores.Go(func() { m.keepFilling(life) })
	chores.Go(func() { m.keepReporting(life) })
	for serving.Err() == nil {
		began := time.Now()
		m.arrange(serving)
		// While a large library arrives, this has news at every turn.
		sleep(serving, min(settle+restFactor*time.Since(began), m.config.PollEvery), nil)
		sleep(serving, m.config.PollEvery, m.shelf.changed)
	}

	if ctx.Err() != nil {
		m.config.Log.Info("draining", "limit", m.config.DrainLimit)
	}
	for _, agent := range m.supervisors() {
		<-agent.gone
		err = cmp.Or(err, agent.state().stopFailure)
	}
	end()
	chores.Wait()
	m.shelf.close()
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

// warnOfUnsent goes by the folder, since no agent may have run to count them.
func (m *Manager) warnOfUnsent() {
	files, _ := os.ReadDir(m.unsentDir())
	// A hidden file is a write that was cut short.
	files = slices.DeleteFunc(files, func(file os.DirEntry) bool { return strings.HasPrefix(file.Name(), ".") })
	if len(files) > 0 {
		m.config.Log.Warn("saves that the server has not taken stay on this disk; keep the folder, and start the node again to send them",
			"files", len(files), "folder", m.unsentDir())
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

func (m *Manager) keepPolling(ctx context.Context) error {
	for ctx.Err() == nil {
		m.fillNow.ring()
		sleep(ctx, settle, nil)
		sleep(ctx, spread(m.config.PollEvery), m.pollNow)
		if err := m.poll(ctx, false); err != nil {
			return err
		}
	}
	return nil
}

// poll asks until the server answers or ctx ends, and fails only where waiting cannot help.
func (m *Manager) poll(ctx context.Context, first bool) error {
	var logged time.Time
	for wait := firstRedial; ; wait = min(2*wait, m.config.PollEvery) {
		changes, err := m.client.poll(ctx, nodeapi.Poll{Node: m.config.Name, Labels: m.config.Labels, Have: m.shelf.have()})
		// Later on, a bad certificate is the server's trouble, and no reason to end the games.
		_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
		switch {
		case ctx.Err() != nil:
			return nil //nolint:nilerr // To be stopped is no failure.
		case errors.Is(err, ErrTokenRefused), untrusted && first:
			return err
		case err == nil:
			if !logged.IsZero() {
				m.config.Log.Info("the server answers")
				m.shelf.retryDownloads()
			}
			m.shelf.want(changes.Parts)
			return nil
		case time.Since(logged) > time.Minute:
			logged = time.Now()
			m.config.Log.Warn("waiting for the server", "error", err)
		}
		sleep(ctx, spread(wait), nil)
	}
}

func (m *Manager) keepFilling(ctx context.Context) {
	for {
		select {
		case <-m.fillNow:
			m.shelf.fill(ctx)
		case <-ctx.Done():
			return
		}
	}
}

// arrange brings the agents and the disk in line with the packages.
func (m *Manager) arrange(ctx context.Context) {
	stocks := m.shelf.stocks()
	var inUse []string
	m.mu.Lock()
	maps.DeleteFunc(m.agents, func(_ string, agent *supervisor) bool { return agent.isGone() })
	for kind, agent := range m.agents {
		stock, needed := stocks[kind]
		status := agent.state().status
		if agent.restock(stock); !needed && status.InUse == 0 {
			agent.dismiss()
		}
		inUse = append(inUse, status.Packages...)
	}
	// The ordinary agent comes first, and so has the number 0.
	for _, kind := range slices.Sorted(maps.Keys(stocks)) {
		if m.agents[kind] == nil {
			m.agents[kind] = m.supervise(ctx, kind, m.freeNumber(), stocks[kind])
		}
	}
	m.mu.Unlock()
	if err := m.shelf.tidy(inUse); err != nil {
		m.config.Log.Warn("cannot tidy the node's folder", "error", err)
	}
	m.reportNow.ring()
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

// sleep ends early if ctx does, or the bell rings. That may be nil.
func sleep(ctx context.Context, duration time.Duration, wake bell) {
	select {
	case <-time.After(duration):
	case <-wake:
	case <-ctx.Done():
	}
}

// spread keeps nodes that started together from calling together.
func spread(duration time.Duration) time.Duration { return duration - rand.N(duration/4+1) }
