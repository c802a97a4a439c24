package dbtest

import (
	"testing"

	"github.com/tilecast/tilecast/internal/testenv"
)

// PostgresURL skips the test: the server is started by a shell script.
func PostgresURL(t testing.TB) string {
	t.Helper()
	testenv.Missing(t, "PostgreSQL on Unix")
	return ""
}

// OwnPostgres skips the test too.
func OwnPostgres(t testing.TB) (url string, outage func(meanwhile func())) {
	t.Helper()
	return PostgresURL(t), nil
}

// BehindPgBouncer skips the test.
func BehindPgBouncer(t testing.TB, _ string) string { return PostgresURL(t) }
