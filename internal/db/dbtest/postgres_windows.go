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
