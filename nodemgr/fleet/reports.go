package fleet

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/tilecast/tilecast/internal/nodeapi"
	"github.com/tilecast/tilecast/proto/api"
)

const (
	// reportLife is how long a report counts. It is long enough for a node that is merely slow.
	reportLife = 2 * nodeapi.SlowestPoll
	// maxEarlier bounds the instances that are remembered for a name.
	maxEarlier = 8

	sharedName = "several running nodes have this name, and are assigned, drained and scaled as one; give each its own --name and --data"
)

// report is the last that a node's manager sent. It does not change once it is kept.
type report struct {
	api.NodeReport
	seen time.Time
	// earlier holds the instances that reported under the name before this one.
	earlier []string
	// sharedAt is when one of those last came back, which a node that was restarted never does.
	sharedAt time.Time
}

// follow takes over what the report before knew of other instances.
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

// reports holds each node's last report, in memory, since they come again every few seconds.
type reports struct {
	mu     sync.Mutex
	byName map[string]*report
	swept  time.Time
}

// put reports whether the name has just turned out to be shared.
func (s *reports) put(name string, r *report) (newlyShared bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// A fleet that scales brings ever new names, even if nobody lists them.
	if time.Since(s.swept) > reportLife {
		s.sweep()
	}
	if r.Stopped {
		delete(s.byName, name)
		return false
	}
	if before := s.byName[name]; before != nil {
		r.follow(before)
		newlyShared = r.isShared() && !before.isShared()
	}
	if r.isShared() {
		r.Problems = slices.Insert(r.Problems, 0, api.Problem{Error: sharedName})
	}
	s.byName[name] = r
	return newlyShared
}

func (s *reports) sweep() {
	s.swept = time.Now()
	maps.DeleteFunc(s.byName, func(_ string, r *report) bool { return s.swept.Sub(r.seen) > reportLife })
}

func (s *reports) recent() map[string]*report {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sweep()
	return maps.Clone(s.byName)
}

type reportRequest struct {
	NamePath
	Body api.NodeReport
}

// takeReport keeps the report even if it cannot answer, since the database's failure is when reports matter most.
func (f *Fleet) takeReport(ctx context.Context, in *reportRequest) (api.NodeGames, error) {
	given := &report{NodeReport: in.Body, seen: time.Now()}
	if err := nodeapi.CheckName(in.Name); err != nil {
		return api.NodeGames{}, api.BadRequest.Errorf("%v", err)
	}
	if err := f.config.Accounts.AdmitNode(ctx, in.Name, given.Labels); err != nil {
		return api.NodeGames{}, err
	}
	given.Problems = slices.Clone(given.Problems[:min(len(given.Problems), api.MaxProblems)])
	slices.Sort(given.Pending)
	slices.Sort(given.Bad)
	if f.reports.put(in.Name, given) {
		f.config.Log.Warn(sharedName, "name", in.Name)
	}
	if given.Stopped {
		f.records.noteUnsent(map[string]int{in.Name: given.Unsent})
		return api.NodeGames{}, f.config.Accounts.ReleaseNode(ctx, in.Name)
	}

	etag, games, err := f.config.Assignments.Games(ctx, in.Name, given.Labels, given.ETag)
	answer := api.NodeGames{ETag: etag, Games: make(map[string]string, len(games))}
	for _, game := range games {
		answer.Games[game.Game] = game.Package
	}
	return answer, err
}

type packagesRequest struct {
	NamePath
	api.PageQuery
}

func (f *Fleet) listPackages(ctx context.Context, in *packagesRequest) (list api.NodePackageList, err error) {
	last := f.reports.recent()[in.Name]
	if last == nil {
		if _, err := f.node(in.Name); err != nil {
			return list, err
		}
		return list, api.UnknownNode.Errorf("that node has not reported its packages; the one inside serve never does, as it reads the catalog")
	}
	// An operator who has just uploaded a version must not be told that the one before is ready.
	f.config.Assignments.Invalidate()
	etag, games, err := f.config.Assignments.Games(ctx, in.Name, last.Labels, "")
	slices.SortFunc(games, func(a, b api.AssignedGame) int { return cmp.Compare(a.Game, b.Game) })
	games, list.Paging = api.Slice(games, in.PageQuery)
	list.Packages = make([]api.NodePackage, len(games))
	for i, game := range games {
		list.Packages[i] = last.stateOf(game, etag)
	}
	return list, err
}

// stateOf says how the node stands with a game from the list with that etag.
func (r *report) stateOf(game api.AssignedGame, etag string) api.NodePackage {
	for _, problem := range r.Problems {
		if problem.Game == game.Game && problem.Package == game.Package {
			return api.NodePackage{AssignedGame: game, State: "bad", Serving: problem.Serving, Error: problem.Error}
		}
	}
	_, pending := slices.BinarySearch(r.Pending, game.Game)
	_, bad := slices.BinarySearch(r.Bad, game.Game)
	// The node of a huge library names only some of the games that are not ready.
	complete := len(r.Pending) >= r.Packages.Pending && len(r.Bad) >= r.Packages.Bad
	switch {
	case r.ETag == etag && bad:
		return api.NodePackage{AssignedGame: game, State: "bad", Error: "the node's log has the cause"}
	case r.ETag == etag && !pending && complete:
		return api.NodePackage{AssignedGame: game, State: "ready"}
	default:
		return api.NodePackage{AssignedGame: game, State: "pending"}
	}
}
