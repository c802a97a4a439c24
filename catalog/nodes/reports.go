package nodes

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/tilecast/tilecast/proto/api"

	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/nodeapi"
)

const (
	// reportLife is long enough for a node that is merely slow.
	reportLife     = 2 * nodeapi.SlowestPoll
	maxReportBytes = 1 << 20
	// maxEarlier bounds the instances that are remembered for a name.
	maxEarlier = 8

	sharedName = "several running nodes have this name, and are assigned, drained and scaled as one; give each its own --name and --data"
)

// report is the last that a node sent. It does not change.
type report struct {
	nodeapi.Report
	name string
	seen time.Time
	// earlier holds the instances that reported under the name before this one.
	earlier []string
	// sharedAt is when one of those last came back, which a node that was restarted never does.
	sharedAt time.Time
}

func (r *report) follow(before *report) {
	r.earlier, r.sharedAt = before.earlier, before.sharedAt
	if r.Instance == before.Instance {
		return
	}
	if slices.Contains(r.earlier, r.Instance) {
		r.sharedAt = r.seen
	}
	r.earlier = append([]string{before.Instance}, r.earlier[:min(len(r.earlier), maxEarlier-1)]...)
}

func (r *report) isShared() bool { return r.seen.Sub(r.sharedAt) < reportLife }

type reports struct {
	mu     sync.Mutex
	byName map[string]*report
	swept  time.Time
}

// put reports whether the name has just turned out to be shared.
func (s *reports) put(r *report) (newlyShared bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byName == nil {
		s.byName = map[string]*report{}
	}
	if before := s.byName[r.name]; before != nil && !r.Stopped {
		if r.follow(before); r.isShared() {
			r.Problems, newlyShared = slices.Insert(r.Problems, 0, nodeapi.Problem{Error: sharedName}), !before.isShared()
		}
	}
	if s.byName[r.name] = r; r.Stopped {
		delete(s.byName, r.name)
	}
	// A fleet that scales brings ever new names, even if nobody looks.
	if time.Since(s.swept) > reportLife {
		s.sweep()
	}
	return newlyShared
}

func (s *reports) sweep() {
	s.swept = time.Now()
	maps.DeleteFunc(s.byName, func(_ string, r *report) bool { return s.swept.Sub(r.seen) > reportLife })
}

// recent is sorted by name.
func (s *reports) recent() []*report {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sweep()
	return slices.SortedFunc(maps.Values(s.byName), func(a, b *report) int { return cmp.Compare(a.name, b.name) })
}

func (g *Registry) takeReport(w http.ResponseWriter, r *http.Request) error {
	given := &report{name: nodeapi.NameIn(r), seen: time.Now()}
	if err := nodeapi.CheckName(given.name); err != nil {
		return api.BadRequest.Errorf("%v", err)
	}
	if err := httpapi.ReadJSON(w, r, maxReportBytes, &given.Report); err != nil {
		return err
	}
	if err := g.admit(r.Context(), given.name, given.Labels); err != nil {
		return err
	}
	// What a node leaves out is shown as empty, not as null.
	if given.Labels == nil {
		given.Labels = map[string]string{}
	}
	given.Agents = append([]nodeapi.Agent{}, given.Agents...)
	given.Problems = append([]nodeapi.Problem{}, given.Problems[:min(len(given.Problems), nodeapi.MaxProblems)]...)
	slices.Sort(given.Pending)
	slices.Sort(given.Bad)
	if newlyShared := g.reports.put(given); newlyShared {
		g.log.Warn(sharedName, "name", given.name)
	}
	if given.Stopped {
		if err := g.release(r.Context(), given.name); err != nil {
			return err
		}
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}

type shownReport struct {
	Name string    `json:"name"`
	Seen time.Time `json:"seen_at"`
	nodeapi.Summary
}

func (g *Registry) listReports(w http.ResponseWriter, r *http.Request) error {
	page, err := httpapi.ReadPage(r)
	if err != nil {
		return err
	}
	recent, paging := httpapi.Slice(g.reports.recent(), page)
	shown := make([]shownReport, len(recent))
	for i, report := range recent {
		shown[i] = shownReport{report.name, report.seen.UTC().Truncate(time.Millisecond), report.Summary}
	}
	httpapi.WriteJSON(w, http.StatusOK, struct {
		Reports []shownReport `json:"reports"`
		httpapi.Paging
	}{shown, paging})
	return nil
}

// holding is a game's current version on one node.
type holding struct {
	game
	State   string `json:"state"`
	Serving string `json:"serving,omitempty"`
	Error   string `json:"error,omitempty"`
}

// holding tells of a game. Unless the node's part is current, what it says may be of another version.
func (r *report) holding(g game, partIsCurrent bool) holding {
	for _, problem := range r.Problems {
		if problem.Game == g.ID && problem.Package == g.Package {
			return holding{g, "bad", problem.Serving, problem.Error}
		}
	}
	_, pending := slices.BinarySearch(r.Pending, g.ID)
	switch _, bad := slices.BinarySearch(r.Bad, g.ID); {
	case pending || !partIsCurrent:
		return holding{game: g, State: "pending"}
	case bad:
		return holding{game: g, State: "bad", Error: "the node's log has the cause"}
	default:
		return holding{game: g, State: "ready"}
	}
}

func (g *Registry) listPackages(w http.ResponseWriter, r *http.Request) error {
	page, err := httpapi.ReadPage(r)
	if err != nil {
		return err
	}
	name, recent := nodeapi.NameIn(r), g.reports.recent()
	i := slices.IndexFunc(recent, func(r *report) bool { return r.name == name })
	if i < 0 {
		return api.UnknownNode.Errorf("no node with that name has reported in the last minute")
	}
	node := recent[i]
	// An operator who has just uploaded a version must not be told that the one before is ready.
	g.index.doubt()
	x, err := g.index.get(r.Context())
	if err != nil {
		return err
	}
	share := x.shareOf(name, node.Labels)
	var all []holding
	for number, sum := range share.sums() {
		for _, game := range share.games(number) {
			all = append(all, node.holding(game, sum == node.Have[number]))
		}
	}
	slices.SortFunc(all, func(a, b holding) int { return cmp.Compare(a.ID, b.ID) })
	packages, paging := httpapi.Slice(all, page)
	httpapi.WriteJSON(w, http.StatusOK, struct {
		Packages []holding `json:"packages"`
		httpapi.Paging
	}{packages, paging})
	return nil
}
