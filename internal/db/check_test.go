package db_test

import (
	"testing"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/testenv"
)

func TestCheckWriteFailsWhereOnlyReadsWork(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		// These settings are a connection's own.
		d.SetMaxOpenConns(1)
		statements := []string{
			`DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET default_transaction_read_only = on', current_database()); END $$`,
			`SET default_transaction_read_only = on`,
		}
		if d.Engine == db.SQLite {
			statements = []string{`VACUUM`, `PRAGMA max_page_count = 1`}
		}
		testenv.Must(t, d.CheckWrite(t.Context()))
		for _, statement := range statements {
			if _, err := d.ExecContext(t.Context(), statement); err != nil {
				t.Fatal(err)
			}
		}
		var left int
		if err := d.QueryRowContext(t.Context(), `SELECT count(*) FROM write_checks`).Scan(&left); err != nil || left != 0 {
			t.Errorf("%d rows are left (%v)", left, err)
		}
		if d.CheckWrite(t.Context()) == nil {
			t.Error("the check passed")
		}
	})
}
