package fleet

import (
	"context"
	"database/sql"
	"maps"
	"sync"
	"time"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/proto/api"
)

const refreshTimeout = 5 * time.Second

// record is what is stored of a node: what must outlast its links, and the leader.
type record struct {
	drain *api.Drain
	// unsent is above 0 if the node held unsent saves when it was last heard from.
	unsent int
}

// records is a copy of the table of nodes. It passes each change of a drain on to the node's agents.
type records struct {
	db    *db.DB
	links Links
	// querying keeps an older reading of the table from replacing a newer one.
	querying sync.Mutex

	mu     sync.Mutex
	stored map[string]record
	// unstored holds the counts of unsent saves that are yet to be written. Saves are
	// mostly unsent because the database is down or full, so that may take long.
	unstored map[string]int
}

func (r *records) all() map[string]record {
	r.mu.Lock()
	defer r.mu.Unlock()
	all := map[string]record{}
	maps.Copy(all, r.stored)
	for name, unsent := range r.unstored {
		all[name] = record{all[name].drain, unsent}
	}
	maps.DeleteFunc(all, func(_ string, kept record) bool { return kept == record{} })
	return all
}

// noteUnsent takes the counts that nodes have told. Only a change from or to none needs a write.
func (r *records) noteUnsent(counts map[string]int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for name, unsent := range counts {
		if _, waiting := r.unstored[name]; waiting || (unsent > 0) != (r.stored[name].unsent > 0) {
			r.unstored[name] = unsent
		}
	}
}

// refresh writes the unstored counts, and reads what other replicas have written.
func (r *records) refresh(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, refreshTimeout)
	defer cancel()
	r.mu.Lock()
	counts := maps.Clone(r.unstored)
	r.mu.Unlock()
	if len(counts) > 0 && r.write(ctx, func(tx *sql.Tx) error { return writeUnsent(ctx, tx, counts) }) == nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		maps.DeleteFunc(r.unstored, func(name string, unsent int) bool {
			written, found := counts[name]
			return found && written == unsent
		})
		return nil
	}
	// A database that takes no writes may still be read.
	r.querying.Lock()
	defer r.querying.Unlock()
	stored, err := readRecords(ctx, r.db)
	if err == nil {
		r.replace(stored)
	}
	return err
}

func (r *records) write(ctx context.Context, change func(*sql.Tx) error) error {
	r.querying.Lock()
	defer r.querying.Unlock()
	var stored map[string]record
	err := r.db.Tx(ctx, func(tx *sql.Tx) (err error) {
		if err := change(tx); err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, `DELETE FROM nodes WHERE drain_by = '' AND unsent = 0`); err != nil {
			return err
		}
		stored, err = readRecords(ctx, tx)
		return err
	})
	if err == nil {
		r.replace(stored)
	}
	return err
}

func (r *records) replace(stored map[string]record) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, names := range []map[string]record{r.stored, stored} {
		for name := range names {
			if drains := stored[name].drain != nil; drains != (r.stored[name].drain != nil) {
				r.links.Drain(name, drains)
			}
		}
	}
	r.stored = stored
}

func readRecords(ctx context.Context, q db.Querier) (map[string]record, error) {
	stored := map[string]record{}
	_, err := db.Collect(ctx, q, func(rows *sql.Rows, r *record) error {
		var name string
		var drain api.Drain
		var since, removedAt int64
		err := rows.Scan(&name, &drain.By, &drain.Operator, &since, &removedAt, &r.unsent)
		drain.Since = time.UnixMilli(since).UTC()
		if removedAt != 0 {
			drain.RemovedAt = time.UnixMilli(removedAt).UTC()
		}
		if drain.By != "" {
			r.drain = &drain
		}
		stored[name] = *r
		return err
	}, `SELECT name, drain_by, drain_operator, drain_since, removed_at, unsent FROM nodes`)
	return stored, err
}

func writeUnsent(ctx context.Context, tx *sql.Tx, counts map[string]int) error {
	for name, unsent := range counts {
		const upsert = `INSERT INTO nodes (name, unsent) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET unsent = $2`
		if _, err := tx.ExecContext(ctx, upsert, db.Text(name), unsent); err != nil {
			return err
		}
	}
	return nil
}

// writeDrain ends a drain if given nil. Without force, it leaves an operator's drain as it is.
func writeDrain(ctx context.Context, tx *sql.Tx, name string, drain *api.Drain, force bool) error {
	if drain == nil {
		drain = &api.Drain{}
	}
	_, err := tx.ExecContext(ctx, `INSERT INTO nodes (name, drain_by, drain_operator, drain_since, removed_at) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (name) DO UPDATE SET drain_by = $2, drain_operator = $3, drain_since = $4, removed_at = $5
		WHERE $6 OR nodes.drain_by <> 'operator'`,
		db.Text(name), string(drain.By), db.Text(drain.Operator), max(drain.Since.UnixMilli(), 0), max(drain.RemovedAt.UnixMilli(), 0), force)
	return err
}

// SetDrains stores the autoscaler's drains, where nil ends one, and then tells the agents. It runs first in the
// same transaction, and changes nothing if that fails. Only a node's removal replaces an operator's drain.
func (f *Fleet) SetDrains(ctx context.Context, drains map[string]*api.Drain, first func(*sql.Tx) error) error {
	return f.records.write(ctx, func(tx *sql.Tx) error {
		if err := first(tx); err != nil {
			return err
		}
		for name, drain := range drains {
			if err := writeDrain(ctx, tx, name, drain, drain != nil && !drain.RemovedAt.IsZero()); err != nil {
				return err
			}
		}
		return nil
	})
}
