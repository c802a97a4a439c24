package autoscale

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/proto/api"
)

const keptDecisions = 1000

// writeDecisions adds to the log, and gives the decisions their ids.
func writeDecisions(ctx context.Context, tx *sql.Tx, decisions []api.ScalingDecision) error {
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
	_, err := tx.ExecContext(ctx, `DELETE FROM scale_decisions WHERE id <= $1`, last-keptDecisions)
	return err
}

func insertDecision(ctx context.Context, tx *sql.Tx, d api.ScalingDecision) error {
	nodes, err := json.Marshal(append([]string{}, d.Nodes...))
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `INSERT INTO scale_decisions (id, decided_at, action, nodes, size_from, size_to, reason, failure)
		VALUES ($1, $2, $3, $4, $5, $6, $7, '')`, d.ID, d.Time.UnixMilli(), d.Action, string(nodes), d.From, d.To, db.Text(d.Reason))
	return err
}

func noteFailure(ctx context.Context, d *db.DB, id int64, failure error) error {
	return d.Write(ctx, `UPDATE scale_decisions SET failure = $1 WHERE id = $2`, db.Text(failure.Error()), id)
}

// readDecisions returns a page of them, newest first.
func readDecisions(ctx context.Context, d *db.DB, page api.PageQuery) (decisions []api.ScalingDecision, total int, err error) {
	err = d.View(ctx, func(tx *sql.Tx) error {
		if err := tx.QueryRowContext(ctx, `SELECT count(*) FROM scale_decisions`).Scan(&total); err != nil {
			return err
		}
		decisions, err = db.Collect(ctx, tx, scanDecision, `SELECT id, decided_at, action, nodes, size_from, size_to, reason, failure
			FROM scale_decisions ORDER BY id DESC LIMIT $1 OFFSET $2`, page.Size(), page.Offset())
		return err
	})
	return decisions, total, err
}

func scanDecision(rows *sql.Rows, d *api.ScalingDecision) error {
	var at int64
	var nodes []byte
	if err := rows.Scan(&d.ID, &at, &d.Action, &nodes, &d.From, &d.To, &d.Reason, &d.Error); err != nil {
		return err
	}
	d.Time = time.UnixMilli(at).UTC()
	return json.Unmarshal(nodes, &d.Nodes)
}
