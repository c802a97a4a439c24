package db_test

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/testenv"
)

func exec(t *testing.T, d *db.DB, statement string, args ...any) {
	t.Helper()
	if _, err := d.ExecContext(t.Context(), statement, args...); err != nil {
		t.Fatal(err)
	}
}

func number(t *testing.T, q db.Querier, query string) (n int) {
	t.Helper()
	testenv.Must(t, q.QueryRowContext(t.Context(), query).Scan(&n))
	return n
}

func TestTransactionsLoseNoUpdate(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		exec(t, d, `CREATE TABLE counter (n BIGINT)`)
		exec(t, d, `INSERT INTO counter VALUES (0)`)
		var group errgroup.Group
		group.SetLimit(8)
		for range 80 {
			group.Go(func() error {
				return d.Tx(t.Context(), func(tx *sql.Tx) error {
					var n int
					if err := tx.QueryRow(`SELECT n FROM counter`).Scan(&n); err != nil {
						return err
					}
					_, err := tx.Exec(`UPDATE counter SET n = $1`, n+1)
					return err
				})
			})
		}
		testenv.Must(t, group.Wait())
		if n := number(t, d, `SELECT n FROM counter`); n != 80 {
			t.Errorf("80 increments reached %d", n)
		}
	})
}

func TestASlowTransactionIsNotStarvedByQuickOnes(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		exec(t, d, `CREATE TABLE counter (n BIGINT)`)
		exec(t, d, `INSERT INTO counter VALUES (0)`)
		ctx, stop := context.WithCancel(t.Context())
		var quick sync.WaitGroup
		defer quick.Wait()
		defer stop()
		quick.Go(func() {
			for ctx.Err() == nil {
				_ = d.Write(ctx, `UPDATE counter SET n = n + 1`)
			}
		})
		testenv.Must(t, d.Tx(ctx, func(tx *sql.Tx) error {
			n := number(t, tx, `SELECT n FROM counter`)
			time.Sleep(100 * time.Millisecond)
			_, err := tx.Exec(`UPDATE counter SET n = $1`, n+1)
			return err
		}))
	})
}

func TestPostgreSQLEndsATransactionThatIsAbandoned(t *testing.T) {
	const limit = `SELECT CAST(setting AS BIGINT) FROM pg_settings WHERE name = 'idle_in_transaction_session_timeout'`
	url := dbtest.PostgresURL(t)
	for option, want := range map[string]int{"": 15_000, "&idle_in_transaction_session_timeout=1h": 3_600_000} {
		d := dbtest.Open(t, url+option)
		var inView, inTx int
		err := errors.Join(
			d.View(t.Context(), func(tx *sql.Tx) error { inView = number(t, tx, limit); return nil }),
			d.Tx(t.Context(), func(tx *sql.Tx) error { inTx = number(t, tx, limit); return nil }))
		if err != nil || inView != 0 || inTx != want {
			t.Errorf("with %q, a view may idle for %d ms and a transaction for %d: %v", option, inView, inTx, err)
		}
	}
}

func TestSQLitesLogShrinksAgain(t *testing.T) {
	const large = 20 << 20
	path := filepath.Join(t.TempDir(), "large.db")
	d := dbtest.Open(t, path)
	exec(t, d, `CREATE TABLE things (data BYTEA)`)
	exec(t, d, `INSERT INTO things VALUES (zeroblob($1))`, large)
	exec(t, d, `INSERT INTO things VALUES (zeroblob(1))`)
	log, err := os.Stat(path + "-wal")
	testenv.Must(t, err)
	if log.Size() >= large {
		t.Errorf("the log stays at %d bytes", log.Size())
	}
}

func TestFailedTransactionChangesNothing(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		exec(t, d, `CREATE TABLE things (id TEXT PRIMARY KEY)`)
		err := d.Tx(t.Context(), func(tx *sql.Tx) error {
			_, first := tx.Exec(`INSERT INTO things VALUES ('a')`)
			_, second := tx.Exec(`INSERT INTO things VALUES ('a')`)
			return errors.Join(first, second)
		})
		if n := number(t, d, `SELECT count(*) FROM things`); !db.IsDuplicate(err) || n != 0 {
			t.Errorf("got %v and %d rows, want a duplicate and none", err, n)
		}
	})
}

func TestViewStandsStillWhileOthersWrite(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		exec(t, d, `CREATE TABLE things (id TEXT)`)
		err := d.View(t.Context(), func(tx *sql.Tx) error {
			before := number(t, tx, `SELECT count(*) FROM things`)
			exec(t, d, `INSERT INTO things VALUES ('a')`)
			if after := number(t, tx, `SELECT count(*) FROM things`); after != before {
				t.Errorf("the view went from %d rows to %d", before, after)
			}
			return nil
		})
		testenv.Must(t, err)
	})
}

func TestContainingTakesWildcardsLiterally(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		exec(t, d, `CREATE TABLE things (name TEXT)`)
		exec(t, d, `INSERT INTO things VALUES ('50%'), ('a_b'), ($1), ('仙剑奇侠')`, `c\d`)
		for text, want := range map[string][]string{"%": {"50%"}, "_": {"a_b"}, `\`: {`c\d`}, "剑": {"仙剑奇侠"}, "\x00\xff": {}} {
			got, err := db.Column[string](t.Context(), d, `SELECT name FROM things WHERE name LIKE $1 ESCAPE '\'`, db.Containing(text))
			if err != nil || !slices.Equal(got, want) {
				t.Errorf("%q found %q, %v; want %q", text, got, err, want)
			}
		}
	})
}

func TestNewerSchemaIsRefused(t *testing.T) {
	dbtest.EachURL(t, func(t *testing.T, url string) {
		exec(t, dbtest.Open(t, url), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)`)
		_, err := open(t, url)
		testenv.WantError(t, err, "newer tilecast (schema 9999")
	})
}

func TestReplicasMigrateAtOnce(t *testing.T) {
	url := dbtest.PostgresURL(t)
	var group errgroup.Group
	for range 6 {
		group.Go(func() error {
			d, err := open(t, url)
			if err != nil {
				return err
			}
			return d.Close()
		})
	}
	testenv.Must(t, group.Wait())
}

func TestErrorsHideThePassword(t *testing.T) {
	empty := t.TempDir()
	for _, url := range []string{
		"postgres://ann:hunter2@/games?host=" + empty,
		"postgres://ann@/games?password=hunter2&host=" + empty,
		"postgres://ann:hunter2%zz@/games?host=" + empty,
		"postgres://ann:hunter2@/games?sslmode=maybe&host=" + empty,
		"mysql://ann:hunter2@localhost/games",
		"host=" + empty + " password=hunter2",
	} {
		_, err := open(t, url)
		if err == nil || strings.Contains(err.Error(), "hunter2") || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s gave %q, want one line without the password", url, err)
		}
	}
}

func TestSQLiteIsDurableUnderAnyName(t *testing.T) {
	path := filepath.Join(t.TempDir(), "游戏 #1 100%.db")
	d := dbtest.Open(t, "sqlite:"+path)
	if _, err := os.Stat(path); err != nil {
		t.Error(err)
	}
	const full = 2
	if got := number(t, d, `PRAGMA synchronous`); got != full {
		t.Errorf("synchronous is %d, want %d", got, full)
	}
}

// open does as a server does at its start.
func open(t *testing.T, url string) (*db.DB, error) {
	d, err := db.Connect(t.Context(), url)
	if err != nil {
		return nil, err
	}
	t.Cleanup(func() { _ = d.Close() })
	return d, d.Migrate(t.Context())
}
