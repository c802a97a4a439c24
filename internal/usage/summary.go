package usage

import (
	"context"
	"database/sql"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/gamepack"
)

// summary is what views need of the records that began in one quarter. It follows from them alone,
// and is made again whenever one changes.
type summary struct {
	// players holds the numbers of those who connected, rising. newcomers are those whose first session this was.
	players, newcomers []uint64
	games              []gameSum
	failures           []failureSum
}

type gameSum struct{ game, sessions, seconds, failed uint64 }

type failureSum struct {
	cause string
	count uint64
}

// outdate has the summaries made again.
func (t tables) outdate(quarters ...quarter) error {
	slices.Sort(quarters)
	for _, q := range slices.Compact(quarters) {
		err := t.exec(`INSERT INTO usage_quarters (number) VALUES ($1)
			ON CONFLICT (number) DO UPDATE SET summary = NULL WHERE usage_quarters.summary IS NOT NULL`, q)
		if err != nil {
			return err
		}
	}
	return nil
}

// summarize stores the summaries that are outdated.
func (s *Service) summarize(ctx context.Context) error {
	outdated, err := db.Column[quarter](ctx, s.db, `SELECT number FROM usage_quarters WHERE summary IS NULL`)
	for i := 0; err == nil && i < len(outdated); i++ {
		err = s.transact(ctx, func(t tables) error { return t.storeSummary(outdated[i]) })
	}
	return err
}

func (t tables) storeSummary(q quarter) error {
	sum, err := t.summarize(q)
	if err != nil {
		return err
	}
	return t.exec(`UPDATE usage_quarters SET summary = $2 WHERE number = $1`, q, sum.encode())
}

// summarize leaves out load tests and the test game, by which doctor and monitors check the server.
func (t tables) summarize(q quarter) (sum summary, err error) {
	rows, err := t.tx.QueryContext(t.ctx, `SELECT r.player, p.first_at, r.game, r.seconds, r.path, r.ending
		FROM usage_records r JOIN usage_players p ON p.number = r.player
		WHERE r.started_at >= $1 AND r.started_at < $2 AND NOT p.load_test
		AND r.game NOT IN (SELECT number FROM usage_games WHERE id = $3)`, q.start(), (q + 1).start(), gamepack.TestGame)
	if err != nil {
		return sum, err
	}
	defer rows.Close()
	isNew, games, failures := map[uint64]bool{}, map[uint64]gameSum{}, map[string]uint64{}
	for rows.Next() {
		var r row
		var firstAt int64
		if err := rows.Scan(&r.player, &firstAt, &r.game, &r.seconds, &r.path, &r.ending); err != nil {
			return sum, err
		}
		if r.connected() {
			isNew[uint64(r.player)] = quarterOf(firstAt) == q
		}
		game := games[uint64(r.game)]
		game.game = uint64(r.game)
		game.seconds += uint64(r.seconds)
		switch {
		case r.failed():
			game.failed++
			failures[r.ending]++
		case r.connected():
			game.sessions++
		default:
			continue
		}
		games[game.game] = game
	}
	sum.players, sum.games = slices.Sorted(maps.Keys(isNew)), slices.Collect(maps.Values(games))
	sum.newcomers = slices.DeleteFunc(slices.Clone(sum.players), func(player uint64) bool { return !isNew[player] })
	for cause, count := range failures {
		sum.failures = append(sum.failures, failureSum{cause, count})
	}
	return sum, rows.Err()
}

// eachSummary visits the quarters from first up to end that have records, in order. The summary is valid during the call.
// One that is outdated or unreadable is made from the records, so a view is never behind them.
func (t tables) eachSummary(first, end quarter, visit func(quarter, *summary)) error {
	var sum summary
	for first < end {
		missing, err := t.visitStored(first, end, &sum, visit)
		if err != nil || missing == end {
			return err
		}
		if sum, err = t.summarize(missing); err != nil {
			return err
		}
		visit(missing, &sum)
		first = missing + 1
	}
	return nil
}

// visitStored stops at the first quarter with no usable summary, and returns that, or else end.
func (t tables) visitStored(first, end quarter, sum *summary, visit func(quarter, *summary)) (quarter, error) {
	// PostgreSQL sends all the rows of a query, wanted or not.
	var stop quarter
	err := t.row(`SELECT coalesce(min(number), $2) FROM usage_quarters WHERE summary IS NULL AND number >= $1 AND number < $2`, first, end).Scan(&stop)
	if err != nil {
		return 0, err
	}
	rows, err := t.tx.QueryContext(t.ctx, `SELECT number, summary FROM usage_quarters WHERE number >= $1 AND number < $2 ORDER BY number`, first, stop)
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	for rows.Next() {
		var number int64
		var encoded sql.RawBytes
		if err := rows.Scan(&number, &encoded); err != nil {
			return 0, err
		}
		if !sum.decode(encoded) {
			return quarter(number), nil
		}
		visit(quarter(number), sum)
	}
	return stop, rows.Err()
}

// A stored summary is unsigned varints: the format, and then each list after its length.
// A player is given by the step from the one before.
const summaryFormat = 1

func (s *summary) encode() (data []byte) {
	put := func(values ...uint64) {
		for _, value := range values {
			data = binary.AppendUvarint(data, value)
		}
	}
	put(summaryFormat)
	for _, players := range [][]uint64{s.players, s.newcomers} {
		put(uint64(len(players)))
		var last uint64
		for _, player := range players {
			put(player - last)
			last = player
		}
	}
	put(uint64(len(s.games)))
	for _, g := range s.games {
		put(g.game, g.sessions, g.seconds, g.failed)
	}
	put(uint64(len(s.failures)))
	for _, f := range s.failures {
		put(f.count, uint64(len(f.cause)))
		data = append(data, f.cause...)
	}
	return data
}

// decode reuses the summary's memory, and reports whether the data was whole.
func (s *summary) decode(data []byte) bool {
	r := reader{data: data}
	if r.number() != summaryFormat {
		return false
	}
	s.players, s.newcomers, s.games, s.failures = r.players(s.players[:0]), r.players(s.newcomers[:0]), s.games[:0], s.failures[:0]
	for range r.length() {
		s.games = append(s.games, gameSum{r.number(), r.number(), r.number(), r.number()})
	}
	for range r.length() {
		s.failures = append(s.failures, failureSum{count: r.number(), cause: r.text()})
	}
	return !r.broken && r.at == len(data)
}

type reader struct {
	data   []byte
	at     int
	broken bool
}

func (r *reader) number() uint64 {
	value, size := binary.Uvarint(r.data[r.at:])
	if size <= 0 {
		r.broken = true
		return 0
	}
	r.at += size
	return value
}

// length reads the length of a list, whose items take at least a byte each.
func (r *reader) length() int {
	length := r.number()
	if length > uint64(len(r.data)-r.at) {
		r.broken = true
		return 0
	}
	return int(length)
}

func (r *reader) players(list []uint64) []uint64 {
	var player uint64
	for range r.length() {
		player += r.number()
		list = append(list, player)
	}
	return list
}

func (r *reader) text() string {
	length := r.length()
	r.at += length
	return string(r.data[r.at-length : r.at])
}
