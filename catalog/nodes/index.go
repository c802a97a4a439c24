package nodes

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"net/http"
	"sync"
	"time"

	"github.com/tilecast/tilecast/proto/api"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/nodeapi"
)

const (
	// trustIndexFor bounds the database's work for polls, however many nodes there are.
	trustIndexFor = time.Second
	refreshLimit  = 20 * time.Second
	maxPollBytes  = 256 << 10
)

// index is every game's current version, grouped so that a poll costs a test for each distinct
// rule and none for each game. It does not change. Hidden games are in it, so that one can be
// on its nodes before it is published.
type index struct {
	stamp  stamp
	groups []*group
}

// group is the games that share a rule.
type group struct {
	rule
	// parts holds only those in which it has a game, by their numbers.
	parts map[int]*part
}

type part struct {
	games []game
	sum   uint64
}

type game struct {
	ID      string `json:"game"`
	Title   string `json:"title"`
	Version int    `json:"version"`
	Package string `json:"package"`
}

// stamp differs after any change to the games or their assignments, and is cheap to read.
type stamp struct {
	games, gameTimes, gameVersions int64
	assignments, assignmentTimes   int64
}

func readStamp(ctx context.Context, q db.Querier) (s stamp, err error) {
	err = q.QueryRowContext(ctx, `SELECT * FROM
		(SELECT count(*) AS n, CAST(coalesce(sum(updated_at), 0) AS BIGINT) AS t, CAST(coalesce(sum(version), 0) AS BIGINT) AS v
			FROM games WHERE purge_at = 0) g,
		(SELECT count(*) AS n, CAST(coalesce(sum(updated_at), 0) AS BIGINT) AS t FROM assignments) a`,
	).Scan(&s.games, &s.gameTimes, &s.gameVersions, &s.assignments, &s.assignmentTimes)
	return s, err
}

// readIndex needs a stamp that was read before, so that a change in between shows at the next look.
func readIndex(ctx context.Context, q db.Querier, before stamp) (*index, error) {
	type row struct {
		game
		rule storedRule
	}
	rows, err := db.Collect(ctx, q, func(rows *sql.Rows, r *row) error {
		return rows.Scan(&r.ID, &r.Title, &r.Version, &r.Package, &r.rule.nodes, &r.rule.labels)
	}, `SELECT g.id, g.title, g.version, v.package, a.nodes, a.labels
		FROM games g JOIN game_versions v ON v.game = g.id AND v.number = g.version LEFT JOIN assignments a ON a.game = g.id
		WHERE g.purge_at = 0`)
	if err != nil {
		return nil, err
	}
	x := &index{stamp: before}
	groups := map[storedRule]*group{}
	for _, r := range rows {
		if groups[r.rule] == nil {
			groups[r.rule] = &group{rule: r.rule.parse(), parts: map[int]*part{}}
			x.groups = append(x.groups, groups[r.rule])
		}
		groups[r.rule].add(r.game)
	}
	return x, nil
}

// add keeps a part's sum as that of its games' hashes, so that the parts of several groups add up.
func (g *group) add(member game) {
	number := nodeapi.PartOf(member.ID)
	if g.parts[number] == nil {
		g.parts[number] = &part{}
	}
	hash := sha256.Sum256([]byte(member.ID + " " + member.Package))
	g.parts[number].games = append(g.parts[number].games, member)
	g.parts[number].sum += binary.BigEndian.Uint64(hash[:])
}

// share is the groups that go to one node.
type share []*group

func (x *index) shareOf(node string, labels map[string]string) (s share) {
	for _, g := range x.groups {
		if g.admits(node, labels) {
			s = append(s, g)
		}
	}
	return s
}

func (s share) sums() (sums nodeapi.Sums) {
	for _, g := range s {
		for number, p := range g.parts {
			sums[number] += p.sum
		}
	}
	return sums
}

func (s share) games(number int) (games []game) {
	for _, g := range s {
		if p := g.parts[number]; p != nil {
			games = append(games, p.games...)
		}
	}
	return games
}

// indexKeeper holds the latest index.
type indexKeeper struct {
	db       *db.DB
	trustFor time.Duration

	mu      sync.Mutex
	latest  *index
	checked time.Time
	// failure is that of the last check. It is trusted too, or every poll would wait its turn for a database that is down.
	failure error
}

func (k *indexKeeper) get(ctx context.Context) (*index, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if time.Since(k.checked) >= k.trustFor {
		// Others are waiting for this, so it goes on if its caller hangs up.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), refreshLimit)
		defer cancel()
		k.failure = k.refresh(ctx)
		k.checked = time.Now()
	}
	return k.latest, k.failure
}

func (k *indexKeeper) refresh(ctx context.Context) error {
	now, err := readStamp(ctx, k.db)
	if err != nil || k.latest != nil && k.latest.stamp == now {
		return err
	}
	k.latest, err = readIndex(ctx, k.db, now)
	return err
}

// doubt has the next poll look at the database.
func (k *indexKeeper) doubt() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.checked = time.Time{}
}

func (g *Registry) answerPoll(w http.ResponseWriter, r *http.Request) error {
	var poll nodeapi.Poll
	if err := httpapi.ReadJSON(w, r, maxPollBytes, &poll); err != nil {
		return err
	}
	if err := nodeapi.CheckName(poll.Node); err != nil {
		return api.BadRequest.Errorf("%v", err)
	}
	if err := g.admit(r.Context(), poll.Node, poll.Labels); err != nil {
		return err
	}
	x, err := g.index.get(r.Context())
	if err != nil {
		return err
	}
	share := x.shareOf(poll.Node, poll.Labels)
	changes := nodeapi.Changes{Parts: []nodeapi.Part{}}
	for number, sum := range share.sums() {
		if sum != poll.Have[number] {
			changed := nodeapi.Part{Number: number, Sum: sum, Games: map[string]string{}}
			for _, game := range share.games(number) {
				changed.Games[game.ID] = game.Package
			}
			changes.Parts = append(changes.Parts, changed)
		}
	}
	httpapi.WriteJSON(w, http.StatusOK, changes)
	return nil
}
