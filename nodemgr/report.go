package nodemgr

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/tilecast/tilecast/internal/nodeapi"
)

const (
	// reportGap bounds how often a node reports while much changes.
	reportGap    = time.Second
	goodbyeLimit = 2 * time.Second
	maxErrorText = 500
	maxListed    = 10_000
)

func (m *Manager) keepReporting(ctx context.Context) {
	for ctx.Err() == nil {
		// The polls tell of a server that is down, and the next report makes up for this one.
		if err := m.client.report(ctx, m.config.Name, m.report()); err != nil {
			m.config.Log.Debug("cannot report", "error", err)
		}
		sleep(ctx, min(reportGap, m.config.PollEvery), nil)
		sleep(ctx, spread(m.config.PollEvery), m.reportNow)
	}
}

// sayGoodbye keeps a node that was stopped from being shown as one that has fallen silent.
func (m *Manager) sayGoodbye(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), goodbyeLimit)
	defer cancel()
	_ = m.client.report(ctx, m.config.Name, nodeapi.Report{Stopped: true})
}

func (m *Manager) report() nodeapi.Report {
	have, games, pending, problems := m.shelf.survey()
	report := nodeapi.Report{Instance: m.instance, Have: have, Summary: nodeapi.Summary{
		Labels: m.config.Labels, Restarts: int(m.restarts.Load()),
	}}
	for _, agent := range m.supervisors() {
		problems = append(problems, agent.addTo(&report.Summary)...)
	}

	slices.SortStableFunc(problems, func(a, b Problem) int { return cmp.Compare(a.Game, b.Game) })
	for i, problem := range problems {
		if problem.Game != "" {
			report.Bad = append(report.Bad, problem.Game)
		}
		if i < nodeapi.MaxProblems {
			problem.Error = clip(problem.Error)
			report.Problems = append(report.Problems, problem)
		}
	}
	report.Bad = slices.Compact(report.Bad)
	report.Pending = slices.DeleteFunc(pending, func(game string) bool {
		_, bad := slices.BinarySearch(report.Bad, game)
		return bad
	})
	report.Packages = nodeapi.PackageCounts{
		Ready: max(0, games-len(report.Pending)-len(report.Bad)), Pending: len(report.Pending), Bad: len(report.Bad),
	}
	shorten(&report)
	return report
}

// shorten keeps the report of a huge library within what the server takes. Each game that it leaves
// out spoils the sum of its part, so that the server cannot take the game for ready.
func shorten(report *nodeapi.Report) {
	for _, list := range []*[]string{&report.Pending, &report.Bad} {
		listed := min(len(*list), maxListed)
		for _, game := range (*list)[listed:] {
			report.Have[nodeapi.PartOf(game)] = 0
		}
		*list = (*list)[:listed]
	}
}

// addTo returns the problems that the agent knows of.
func (s *supervisor) addTo(node *nodeapi.Summary) []Problem {
	state := s.state()
	status := state.status
	if cores, memory, ok := s.meter.Read(state.pid); ok {
		status.CPU, status.MemoryBytes = cores/float64(runtime.GOMAXPROCS(0)), memory
	}
	agent := nodeapi.Agent{
		Kind: s.kind, State: "starting", PID: state.pid, Seats: status.Seats, InUse: status.InUse,
		Restarts: state.restarts, LastFailure: clip(state.lastFailure),
	}
	if state.beaten {
		agent.State = "running"
	} else if state.restarts > 0 {
		agent.State = "restarting"
	}
	node.Agents = append(node.Agents, agent)
	node.Draining = node.Draining || status.Phase.Draining()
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
