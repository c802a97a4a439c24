package db_test

import (
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/testenv"
)

func oneConnection(t *testing.T) *db.DB {
	d := dbtest.Open(t, dbtest.SQLiteURL(t))
	d.SetMaxOpenConns(1)
	exec(t, d, `CREATE TABLE things (n BIGINT PRIMARY KEY)`)
	exec(t, d, `INSERT INTO things VALUES (1), (2), (3)`)
	return d
}

func TestAQueryRunsInsideItsOwnLoop(t *testing.T) {
	const from = `SELECT n FROM things WHERE n >= $1 ORDER BY n`
	d := oneConnection(t)
	for range 2 {
		testenv.Must(t, d.View(t.Context(), func(tx *sql.Tx) error {
			got, err := db.Collect(t.Context(), tx, func(rows *sql.Rows, rest *[]int) (err error) {
				var n int
				if err = rows.Scan(&n); err == nil {
					*rest, err = db.Column[int](t.Context(), tx, from, n)
				}
				return err
			}, from, 1)
			if fmt.Sprint(got) != "[[1 2 3] [2 3] [3]]" {
				t.Errorf("got %v", got)
			}
			return err
		}))
	}
}

func TestAKeptStatementOutlivesFailuresSchemasAndOthers(t *testing.T) {
	const insert, all = `INSERT INTO things (n) VALUES ($1)`, `SELECT * FROM things WHERE n = 4`
	d := oneConnection(t)
	if _, err := d.ExecContext(t.Context(), insert, 3); !db.IsDuplicate(err) {
		t.Errorf("got %v, not a duplicate", err)
	}
	exec(t, d, insert, 4)
	number(t, d, all)
	exec(t, d, `ALTER TABLE things ADD COLUMN name TEXT DEFAULT 'new'`)
	var name string
	if err := d.QueryRowContext(t.Context(), all).Scan(new(int), &name); name != "new" {
		t.Errorf("got %q, %v from the new column", name, err)
	}
	for i := range 1000 {
		if got := number(t, d, fmt.Sprint("SELECT ", i%300)); got != i%300 {
			t.Fatalf("got %d for %d", got, i%300)
		}
	}
}

func TestAnInserterAddsEveryRowWhateverTheirNumberAndSize(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		exec(t, d, `CREATE TABLE things (n BIGINT, "odd""name" TEXT)`)
		want := make([]int, 1234)
		want[3], want[700] = 1<<20, 5
		testenv.Must(t, d.Tx(t.Context(), func(tx *sql.Tx) error {
			inserter, err := d.NewInserter(t.Context(), tx, "things", []string{"n", `odd"name`})
			testenv.Must(t, err)
			for n, length := range want {
				testenv.Must(t, inserter.Add([]any{n, strings.Repeat("x", length)}))
			}
			return inserter.Flush()
		}))
		if got, err := db.Column[int](t.Context(), d, `SELECT length("odd""name") FROM things ORDER BY n`); !slices.Equal(got, want) {
			t.Errorf("got %d other rows, %v", len(got), err)
		}
	})
}
