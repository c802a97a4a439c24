package usage

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/gamepack"
)

const (
	// batchSize keeps each transaction short, so that saves do not wait for it.
	batchSize = 100
	// lostAfter is several times the longest pause between a living session's reports.
	lostAfter = time.Minute
)

// row is a record as it is stored, with numbers for its player and its game.
type row struct {
	id                      string
	startedAt, player, game int64
	progress
}

const rowColumns = `id, started_at, player, game, seconds, bytes, path, ending, seen_at`

func scanRow(rows *sql.Rows, r *row) error {
	return rows.Scan(&r.id, &r.startedAt, &r.player, &r.game, &r.seconds, &r.bytes, &r.path, &r.ending, &r.seenAt)
}

// tables is the usage tables, as one transaction sees them.
type tables struct {
	ctx context.Context
	tx  *sql.Tx
}

func (s *Service) transact(ctx context.Context, work func(tables) error) error {
	return s.db.Tx(ctx, func(tx *sql.Tx) error { return work(tables{ctx, tx}) })
}

func (s *Service) view(ctx context.Context, work func(tables) error) error {
	return s.db.View(ctx, func(tx *sql.Tx) error { return work(tables{ctx, tx}) })
}

func (t tables) exec(query string, args ...any) error {
	_, err := t.tx.ExecContext(t.ctx, query, args...)
	return err
}

func (t tables) row(query string, args ...any) *sql.Row {
	return t.tx.QueryRowContext(t.ctx, query, args...)
}

// store writes what has been reported. What it cannot write waits for the next time.
func (s *Service) store(ctx context.Context) error {
	s.storing.Lock()
	defer s.storing.Unlock()
	now := s.now()
	records := s.inbox.take(now.UnixMilli())
	// An idle seat repeats its last session to each new leader, however old that is.
	records = slices.DeleteFunc(records, func(r record) bool { return r.startedAt < now.Add(-s.life()).UnixMilli() })
	slices.SortFunc(records, func(a, b record) int { return cmp.Compare(a.startedAt, b.startedAt) })
	for len(records) > 0 {
		batch := records[:min(batchSize, len(records))]
		if err := s.transact(ctx, func(t tables) error { return t.store(batch) }); err != nil {
			s.inbox.putBack(records)
			return err
		}
		records = records[len(batch):]
	}
	return nil
}

func (t tables) store(records []record) error {
	starts := make([]any, len(records))
	for i, r := range records {
		starts[i] = r.startedAt
	}
	stored, err := db.Collect(t.ctx, t.tx, scanRow, `SELECT `+rowColumns+` FROM usage_records WHERE started_at IN `+tuple(0, len(starts)), starts...)
	if err != nil {
		return err
	}
	var tuples []string
	var values []any
	var changed []quarter
	for _, reported := range records {
		var r row
		if i := slices.IndexFunc(stored, func(r row) bool { return r.id == reported.id }); i >= 0 {
			r = stored[i]
		} else if r, err = t.newRow(reported); err != nil {
			return err
		}
		if r.ended() {
			continue
		}
		if reported.connected() && !r.connected() && reported.game != gamepack.TestGame {
			if err := t.notePlay(r.player, r.startedAt); err != nil {
				return err
			}
		}
		r.progress = r.merge(reported.progress)
		more := []any{r.id, r.startedAt, r.player, r.game, r.seconds, r.bytes, r.path, r.ending, r.seenAt}
		tuples, values = append(tuples, tuple(len(values), len(more))), append(values, more...)
		changed = append(changed, quarterOf(r.startedAt))
	}
	if len(tuples) == 0 {
		return nil
	}
	err = t.exec(`INSERT INTO usage_records (`+rowColumns+`) VALUES `+strings.Join(tuples, ", ")+` ON CONFLICT (started_at, id) DO UPDATE SET
		seconds = excluded.seconds, bytes = excluded.bytes, path = excluded.path, ending = excluded.ending, seen_at = excluded.seen_at`, values...)
	if err != nil {
		return err
	}
	return t.outdate(changed...)
}

// tuple is count parameters in brackets, after those that a statement has already.
func tuple(before, count int) string {
	parameters := make([]string, count)
	for i := range parameters {
		parameters[i] = fmt.Sprint("$", before+i+1)
	}
	return "(" + strings.Join(parameters, ", ") + ")"
}

func (t tables) newRow(from record) (r row, err error) {
	r = row{id: from.id, startedAt: from.startedAt}
	if r.player, err = t.playerNumber(from.account); err != nil {
		return r, err
	}
	r.game, err = t.gameNumber(from.game)
	return r, err
}

// gameNumber also notes the game's title, for when the game is gone.
func (t tables) gameNumber(id string) (number int64, err error) {
	err = t.row(`UPDATE usage_games SET title = coalesce((SELECT title FROM games WHERE id = $1), title) WHERE id = $1 RETURNING number`, id).Scan(&number)
	if errors.Is(err, sql.ErrNoRows) {
		err = t.row(`INSERT INTO usage_games (number, id, title)
			VALUES ((SELECT coalesce(max(number), 0) + 1 FROM usage_games), $1, coalesce((SELECT title FROM games WHERE id = $1), ''))
			RETURNING number`, id).Scan(&number)
	}
	return number, err
}

// markLost ends the sessions that no agent has spoken of for long.
func (s *Service) markLost(ctx context.Context) error {
	const silent = `ending = '' AND seen_at < $1`
	before := s.now().Add(-lostAfter).UnixMilli()
	var found bool
	if err := s.db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM usage_records WHERE `+silent+`)`, before).Scan(&found); err != nil || !found {
		return err
	}
	return s.transact(ctx, func(t tables) error {
		return t.change(`UPDATE usage_records SET ending = $2 WHERE `+silent, before, lost)
	})
}

// change runs an UPDATE of records, and outdates their summaries.
func (t tables) change(update string, args ...any) error {
	changed, err := db.Column[quarter](t.ctx, t.tx, fmt.Sprintf("%s RETURNING started_at / %d", update, quarterMillis), args...)
	if err != nil {
		return err
	}
	return t.outdate(changed...)
}

// Prune deletes the records that have had their lifetime, and the players who have no account and no record left.
func (s *Service) Prune(ctx context.Context, now time.Time) error {
	expired, err := db.Column[quarter](ctx, s.db, `SELECT number FROM usage_quarters WHERE number < $1 ORDER BY number`,
		quarterOf(now.Add(-s.life()).UnixMilli()))
	for i := 0; err == nil && i < len(expired); i++ {
		err = s.transact(ctx, func(t tables) error { return t.deleteQuarter(expired[i]) })
	}
	return err
}

func (t tables) deleteQuarter(q quarter) error {
	end := (q + 1).start()
	err := t.exec(`DELETE FROM usage_players WHERE number IN (SELECT player FROM usage_records WHERE started_at < $1) AND coalesce(account, '') = ''
		AND NOT EXISTS (SELECT 1 FROM usage_records WHERE player = usage_players.number AND started_at >= $1)`, end)
	if err != nil {
		return err
	}
	if err := t.exec(`DELETE FROM usage_records WHERE started_at < $1`, end); err != nil {
		return err
	}
	return t.exec(`DELETE FROM usage_quarters WHERE number = $1`, q)
}
