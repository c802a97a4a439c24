package storage

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/testenv"
)

// refuses checks that a command fails for a cause.
func refuses(t *testing.T, cause string, args ...string) {
	t.Helper()
	if args[0] == "serve" || args[0] == "control" {
		args = append(args, "--listen", "127.0.0.1:0")
	}
	// A server that does not refuse must not run for ever.
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	if out, err := e2e.Command(ctx, args...).CombinedOutput(); err == nil || ctx.Err() != nil || !strings.Contains(string(out), cause) {
		t.Errorf("%v gave %v after %q, want an error with %q", args, err, out, cause)
	}
}

func contentOf(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	testenv.Must(t, err)
	return data
}

func TestADatabaseThatWasLeftBehindIsNotUsedByMistake(t *testing.T) {
	t.Parallel()
	data, archive := t.TempDir(), filepath.Join(t.TempDir(), "backup.zip")
	moved := []string{"--data", data, "--db", dbtest.PostgresURL(t)}
	e2e.UseOnce(t, "--data", data)
	e2e.RunJSON[e2e.ArchiveReport](t, "backup", archive, "--data", data)
	e2e.RunJSON[e2e.ArchiveReport](t, append([]string{"restore", archive}, moved...)...)
	refuses(t, "last used with the PostgreSQL database", "serve", "--data", data)

	e2e.UseOnce(t, moved...)
	e2e.RunJSON[e2e.ArchiveReport](t, append([]string{"backup", archive}, moved...)...)
	good, old := contentOf(t, archive), []string{"--data", data, "--db", filepath.Join(data, "tilecast.db")}
	refuses(t, "last used with the PostgreSQL database", "backup", archive, "--data", data)
	refuses(t, "holds newer data", slices.Concat([]string{"backup", archive}, old)...)
	if !bytes.Equal(contentOf(t, archive), good) {
		t.Error("the good archive was replaced")
	}

	// Naming the file is the way back.
	e2e.UseOnce(t, old...)
	e2e.UseOnce(t, "--data", data)
}

func TestAUsedFolderDoesNotStartWithoutItsDatabase(t *testing.T) {
	t.Parallel()
	released := unzipped(t, contentOf(t, filepath.Join(e2e.InRepository(e2e.ReleasesFolder), "schema-8", e2e.DataFixture)))
	used, archive := t.TempDir(), filepath.Join(t.TempDir(), "backup.zip")
	// A first start that fails leaves the folder new.
	refuses(t, "--store", "serve", "--data", used, "--store", "gopher://a")
	e2e.UseOnce(t, "--data", used)
	e2e.RunJSON[e2e.ArchiveReport](t, "backup", archive, "--data", used)
	for _, data := range []string{used, released} {
		database := filepath.Join(data, "tilecast.db")
		testenv.Must(t, errors.Join(os.Truncate(database, 0), os.WriteFile(database+"-wal", []byte("the last saves"), 0o600)))
		refuses(t, "missing or empty", "serve", "--data", data)
		refuses(t, "missing or empty", "backup", archive, "--data", data)
		if len(contentOf(t, database+"-wal")) == 0 {
			t.Error("the log was emptied")
		}
		testenv.Must(t, errors.Join(os.Remove(database), os.Remove(database+"-wal")))
		refuses(t, "missing or empty", "control", "--data", data)
		e2e.RunJSON[e2e.ArchiveReport](t, "restore", archive, "--data", data)
		e2e.UseOnce(t, "--data", data)
	}
}

func TestAnEmptiedPostgreSQLDatabaseIsRefused(t *testing.T) {
	t.Parallel()
	database := dbtest.PostgresURL(t)
	where := []string{"--data", t.TempDir(), "--db", database}
	e2e.UseOnce(t, where...)
	if _, err := dbtest.Open(t, database).ExecContext(t.Context(), `DROP SCHEMA public CASCADE; CREATE SCHEMA public`); err != nil {
		t.Fatal(err)
	}
	refuses(t, "missing or empty", append([]string{"control"}, where...)...)
}
