// Package dbtest gives tests fresh databases: SQLite, and a real PostgreSQL that it starts.
package dbtest

import (
	"path/filepath"
	"testing"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/testenv"
)

// Each runs the test as two subtests, on an empty, migrated database of each engine.
func Each(t *testing.T, test func(t *testing.T, d *db.DB)) {
	t.Helper()
	EachURL(t, func(t *testing.T, url string) { test(t, Open(t, url)) })
}

// EachURL is Each for a test that opens the database itself.
func EachURL(t *testing.T, test func(t *testing.T, url string)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) { test(t, SQLiteURL(t)) })
	t.Run("postgres", func(t *testing.T) { test(t, PostgresURL(t)) })
}

// SQLiteURL names a database that does not exist yet.
func SQLiteURL(t testing.TB) string {
	return filepath.Join(t.TempDir(), "test.db")
}

// Open opens and migrates a database until the test ends.
func Open(t testing.TB, url string) *db.DB {
	t.Helper()
	d, err := db.Connect(t.Context(), url)
	if err == nil {
		err = d.Migrate(t.Context())
	}
	testenv.Must(t, err)
	t.Cleanup(func() {
		if err := d.Close(); err != nil {
			t.Error(err)
		}
	})
	return d
}
