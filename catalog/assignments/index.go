package assignments

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"strconv"
	"sync"
	"time"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/proto/api"
)

const (
	// indexLife bounds the database's work for nodes' polls, however many nodes there are.
	indexLife      = time.Second
	refreshTimeout = 20 * time.Second
)

// index caches every game's current version, grouped so that a poll costs a test for each distinct
// rule and none for each game. Hidden games are in it, so that one can be on its nodes before it is published.
type index struct {
	mu sync.Mutex
	// groups is replaced, never changed. It is nil until the first reading.
	groups  map[storedRule]*group
	stamp   stamp
	checked time.Time
	// failure is that of the last check. It is cached too, or every poll would wait its turn for a database that is down.
	failure error
}

// group is the games that share a rule.
type group struct {
	rule  api.Assignment
	games []api.AssignedGame
	// sum adds up the games' hashes, so that the sums of several groups add up to a node's etag.
	sum uint64
}

// stamp differs after any change to the games or their assignments, and is cheap to read.
type stamp struct {
	games, gameTimes, gameVersions int64
	assignments, assignmentTimes   int64
}

// Games returns the games that go to a node, unless their etag is the known one. The answer may be a second old.
func (s *Service) Games(ctx context.Context, node string, labels map[string]string, known string) (etag string, games []api.AssignedGame, err error) {
	groups, err := s.index.get(ctx, s.db)
	if err != nil {
		return "", nil, err
	}
	var own []*group
	var sum uint64
	for _, g := range groups {
		if admits(g.rule, node, labels) {
			own, sum = append(own, g), sum+g.sum
		}
	}
	etag = strconv.FormatUint(sum, 16)
	if etag != known {
		for _, g := range own {
			games = append(games, g.games...)
		}
	}
	return etag, games, nil
}

// Invalidate has the next call of Games check the database.
func (s *Service) Invalidate() {
	s.index.mu.Lock()
	defer s.index.mu.Unlock()
	s.index.checked = time.Time{}
}

func (x *index) get(ctx context.Context, q db.Querier) (map[storedRule]*group, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if time.Since(x.checked) >= indexLife {
		// Others are waiting for this, so it goes on if its caller hangs up.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), refreshTimeout)
		defer cancel()
		x.failure = x.refresh(ctx, q)
		x.checked = time.Now()
	}
	return x.groups, x.failure
}

// refresh reads the stamp before the games, so that a change in between shows at the next check.
func (x *index) refresh(ctx context.Context, q db.Querier) error {
	var now stamp
	err := q.QueryRowContext(ctx, `SELECT * FROM
		(SELECT count(*) AS n, CAST(coalesce(sum(updated_at), 0) AS BIGINT) AS t, CAST(coalesce(sum(version), 0) AS BIGINT) AS v
			FROM games WHERE purge_at = 0) g,
		(SELECT count(*) AS n, CAST(coalesce(sum(updated_at), 0) AS BIGINT) AS t FROM assignments) a`,
	).Scan(&now.games, &now.gameTimes, &now.gameVersions, &now.assignments, &now.assignmentTimes)
	if err != nil || x.groups != nil && x.stamp == now {
		return err
	}
	groups := map[storedRule]*group{}
	_, err = db.Collect(ctx, q, func(rows *sql.Rows, game *api.AssignedGame) error {
		var rule storedRule
		err := rows.Scan(&game.Game, &game.Title, &game.Version, &game.Package, &rule.nodes, &rule.labels)
		if groups[rule] == nil {
			groups[rule] = &group{rule: rule.parse()}
		}
		g, hash := groups[rule], sha256.Sum256([]byte(game.Game+" "+game.Package))
		g.games, g.sum = append(g.games, *game), g.sum+binary.BigEndian.Uint64(hash[:])
		return err
	}, `SELECT g.id, g.title, g.version, v.package, a.nodes, a.labels
		FROM games g JOIN game_versions v ON v.game = g.id AND v.number = g.version LEFT JOIN assignments a ON a.game = g.id
		WHERE g.purge_at = 0`)
	if err == nil {
		x.groups, x.stamp = groups, now
	}
	return err
}
