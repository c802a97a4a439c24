package scale

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/httpapi"
)

const keptDecisions = 1000

var errDeposed = errors.New("another replica has taken over")

// book is the right to write the ledger and the decisions. The next claim voids it, so
// a leader that does not know yet that it is one no more can begin nothing.
type book struct {
	db    *db.DB
	owner string
}

func claimBook(ctx context.Context, d *db.DB) (*book, ledger, error) {
	b := &book{d, rand.Text()}
	var text []byte
	err := d.Tx(ctx, func(tx *sql.Tx) error {
		return tx.QueryRowContext(ctx, `INSERT INTO scale_ledger (id, owner, ledger) VALUES (1, $1, '{}')
			ON CONFLICT (id) DO UPDATE SET owner = excluded.owner RETURNING ledger`, b.owner).Scan(&text)
	})
	var stored ledger
	if err == nil {
		err = json.Unmarshal(text, &stored)
	}
	if stored.Version > ledgerVersion {
		err = fmt.Errorf("a newer tilecast wrote it (version %d): upgrade this replica", stored.Version)
	}
	return b, stored, err
}

// write stores the ledger with the decisions that led to it, and gives those their ids.
func (b *book) write(ctx context.Context, l ledger, decisions []decision) error {
	text, err := json.Marshal(l)
	if err != nil {
		return err
	}
	return b.db.Tx(ctx, func(tx *sql.Tx) error {
		changed, err := db.Change(ctx, tx, `UPDATE scale_ledger SET ledger = $1 WHERE owner = $2`, string(text), b.owner)
		if err != nil {
			return err
		}
		if changed == 0 {
			return errDeposed
		}
		var last int64
		if err := tx.QueryRowContext(ctx, `SELECT coalesce(max(id), 0) FROM scale_decisions`).Scan(&last); err != nil {
			return err
		}
		for i := range decisions {
			last++
			decisions[i].ID = last
			if err := insertDecision(ctx, tx, decisions[i]); err != nil {
				return err
			}
		}
		_, err = tx.ExecContext(ctx, `DELETE FROM scale_decisions WHERE id <= $1`, last-keptDecisions)
		return err
	})
}

func insertDecision(ctx context.Context, tx *sql.Tx, d decision) error {
	nodes, err := json.Marshal(append([]string{}, d.Nodes...))
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `INSERT INTO scale_decisions (id, decided_at, action, nodes, size_from, size_to, reason, failure)
		VALUES ($1, $2, $3, $4, $5, $6, $7, '')`, d.ID, d.Time.UnixMilli(), string(d.Action), string(nodes), d.From, d.To, db.Text(d.Reason))
	return err
}

func (b *book) noteFailure(ctx context.Context, id int64, failure error) error {
	return b.db.Tx(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `UPDATE scale_decisions SET failure = $1 WHERE id = $2`, db.Text(failure.Error()), id)
		return err
	})
}

// readDecisions returns a page of them, newest first.
func readDecisions(ctx context.Context, d *db.DB, page httpapi.Page) (decisions []decision, total int, err error) {
	err = d.View(ctx, func(tx *sql.Tx) error {
		if err := tx.QueryRowContext(ctx, `SELECT count(*) FROM scale_decisions`).Scan(&total); err != nil {
			return err
		}
		decisions, err = db.Collect(ctx, tx, scanDecision, `SELECT id, decided_at, action, nodes, size_from, size_to, reason, failure
			FROM scale_decisions ORDER BY id DESC LIMIT $1 OFFSET $2`, httpapi.PageSize, page.Offset())
		return err
	})
	return decisions, total, err
}

func scanDecision(rows *sql.Rows, d *decision) error {
	var at int64
	var nodes []byte
	if err := rows.Scan(&d.ID, &at, &d.Action, &nodes, &d.From, &d.To, &d.Reason, &d.Failure); err != nil {
		return err
	}
	d.Time = time.UnixMilli(at).UTC()
	return json.Unmarshal(nodes, &d.Nodes)
}
