package nodemgr

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"maps"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/tilecast/tilecast/internal/apiclient"
	"github.com/tilecast/tilecast/internal/pause"
	"github.com/tilecast/tilecast/proto/api"
)

const (
	// reportGap bounds how often a node reports while much changes.
	reportGap      = time.Second
	firstRedial    = 100 * time.Millisecond
	goodbyeTimeout = 2 * time.Second
	maxErrorText   = 500
	// maxListed keeps the report of a huge library within what the server takes.
	maxListed = 10_000
)

func (m *Manager) keepSyncing(ctx context.Context) error {
	for ctx.Err() == nil {
		m.fillNow.notify()
		pause.For(ctx, min(reportGap, m.config.PollEvery/2))
		sleep(ctx, spread(m.config.PollEvery-min(reportGap, m.config.PollEvery/2)), m.syncNow)
		if err := m.sync(ctx, false); err != nil {
			return err
		}
	}
	return nil
}

// sync sends the node's report, and takes its games from the answer. It tries until the server
// answers or ctx ends, and fails only where waiting cannot help.
func (m *Manager) sync(ctx context.Context, first bool) error {
	var logged time.Time
	for wait := firstRedial; ; wait = min(2*wait, m.config.PollEvery) {
		games, err := m.client.putStatus(ctx, m.report())
		// Later on, a bad certificate is the server's trouble, and no reason to end the games.
		_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
		switch {
		case ctx.Err() != nil:
			return nil //nolint:nilerr // To be stopped is no failure.
		case errors.Is(err, apiclient.ErrTokenRefused), untrusted && first:
			return err
		case err == nil:
			if !logged.IsZero() {
				m.config.Log.Info("the server answers")
				m.cache.retryDownloads()
			}
			m.cache.want(games)
			return nil
		case time.Since(logged) > time.Minute:
			logged = time.Now()
			m.config.Log.Warn("waiting for the server", "error", err)
		}
		pause.For(ctx, spread(wait))
	}
}

// sayGoodbye sends the last report, so that a node that was stopped is not shown as one that has fallen silent.
func (m *Manager) sayGoodbye(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), goodbyeTimeout)
	defer cancel()
	report := m.report()
	report.Stopped, report.Unsent = true, m.countUnsent()
	_, _ = m.client.putStatus(ctx, report)
}

func (m *Manager) report() api.NodeReport {
	etag, games, pending, problems := m.cache.survey()
	report := api.NodeReport{Instance: m.instance, ETag: etag, NodeSummary: api.NodeSummary{
		Labels: map[string]string{}, Restarts: int(m.restarts.Load()), Agents: []api.AgentProcess{}, Problems: []api.Problem{},
	}}
	maps.Copy(report.Labels, m.config.Labels)
	for _, agent := range m.supervisors() {
		problems = append(problems, agent.addTo(&report.NodeSummary)...)
	}

	slices.SortStableFunc(problems, func(a, b api.Problem) int { return cmp.Compare(a.Game, b.Game) })
	for i, problem := range problems {
		if problem.Game != "" {
			report.Bad = append(report.Bad, problem.Game)
		}
		if i < api.MaxProblems {
			problem.Error = clip(problem.Error)
			report.Problems = append(report.Problems, problem)
		}
	}
	report.Bad = slices.Compact(report.Bad)
	report.Pending = slices.DeleteFunc(pending, func(game string) bool {
		_, bad := slices.BinarySearch(report.Bad, game)
		return bad
	})
	report.Packages = api.PackageCounts{
		Ready: max(0, games-len(report.Pending)-len(report.Bad)), Pending: len(report.Pending), Bad: len(report.Bad),
	}
	report.Pending, report.Bad = report.Pending[:min(len(report.Pending), maxListed)], report.Bad[:min(len(report.Bad), maxListed)]
	return report
}

// addTo adds the agent to its node's summary, and returns the problems that it knows of.
func (s *supervisor) addTo(node *api.NodeSummary) []api.Problem {
	state := s.state()
	status := state.status
	if cores, memory, ok := s.meter.Read(state.pid); ok {
		status.CPU, status.MemoryBytes = cores/float64(runtime.GOMAXPROCS(0)), memory
	}
	agent := api.AgentProcess{
		Kind: s.kind, State: "starting", PID: state.pid, Seats: status.Seats, InUse: status.InUse,
		Restarts: state.restarts, LastFailure: clip(state.lastFailure),
	}
	if state.hasHeartbeat {
		agent.State = "running"
	} else if state.restarts > 0 {
		agent.State = "restarting"
	}
	node.Agents = append(node.Agents, agent)
	node.Seats += status.Seats
	node.InUse += status.InUse
	node.Unsent += status.Unsent
	node.DiskFailing = node.DiskFailing || status.DiskFailing
	node.CPU = min(node.CPU+status.CPU, 1)
	node.MemoryBytes += status.MemoryBytes
	return status.Problems
}

func clip(text string) string {
	if len(text) > maxErrorText {
		return strings.ToValidUTF8(text[:maxErrorText], "") + "…"
	}
	return text
}
