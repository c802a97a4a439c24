package main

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

	"github.com/tilecast/tilecast/internal/clock"
	"github.com/tilecast/tilecast/internal/db/dbtest"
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
	if err := execute(ctx, args, console{t.Output(), t.Output()}); err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("%v gave %v, want an error with %q", args, err, cause)
	}
}

func contentOf(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestADatabaseThatWasLeftBehindIsNotUsedByMistake(t *testing.T) {
	t.Parallel()
	data, archive := t.TempDir(), filepath.Join(t.TempDir(), "backup.zip")
	moved := []string{"--data", data, "--db", dbtest.PostgresURL(t)}
	useOnce(t, "--data", data)
	tilecastJSON[archiveReport](t, "backup", archive, "--data", data)
	tilecastJSON[archiveReport](t, append([]string{"restore", archive}, moved...)...)
	refuses(t, "last used with the PostgreSQL database", "serve", "--data", data)

	useOnce(t, moved...)
	tilecastJSON[archiveReport](t, append([]string{"backup", archive}, moved...)...)
	good, old := contentOf(t, archive), []string{"--data", data, "--db", filepath.Join(data, "tilecast.db")}
	refuses(t, "last used with the PostgreSQL database", "backup", archive, "--data", data)
	refuses(t, "holds newer data", slices.Concat([]string{"backup", archive}, old)...)
	if !bytes.Equal(contentOf(t, archive), good) {
		t.Error("the good archive was replaced")
	}

	// Naming the file is the way back.
	useOnce(t, old...)
	useOnce(t, "--data", data)
}

func TestAUsedFolderDoesNotStartWithoutItsDatabase(t *testing.T) {
	t.Parallel()
	released := unzipped(t, contentOf(t, filepath.Join(releasesFolder, "schema-8", dataFixture)))
	used, archive := t.TempDir(), filepath.Join(t.TempDir(), "backup.zip")
	// A first start that fails leaves the folder new.
	refuses(t, "--store", "serve", "--data", used, "--store", "gopher://a")
	useOnce(t, "--data", used)
	tilecastJSON[archiveReport](t, "backup", archive, "--data", used)
	for _, data := range []string{used, released} {
		database := filepath.Join(data, "tilecast.db")
		if err := errors.Join(os.Truncate(database, 0), os.WriteFile(database+"-wal", []byte("the last saves"), 0o600)); err != nil {
			t.Fatal(err)
		}
		refuses(t, "missing or empty", "serve", "--data", data)
		refuses(t, "missing or empty", "backup", archive, "--data", data)
		if len(contentOf(t, database+"-wal")) == 0 {
			t.Error("the log was emptied")
		}
		if err := errors.Join(os.Remove(database), os.Remove(database+"-wal")); err != nil {
			t.Fatal(err)
		}
		refuses(t, "missing or empty", "control", "--data", data)
		tilecastJSON[archiveReport](t, "restore", archive, "--data", data)
		useOnce(t, "--data", data)
	}
}

func TestAnEmptiedPostgreSQLDatabaseIsRefused(t *testing.T) {
	t.Parallel()
	database := dbtest.PostgresURL(t)
	where := []string{"--data", t.TempDir(), "--db", database}
	useOnce(t, where...)
	if _, err := dbtest.Open(t, database).ExecContext(t.Context(), `DROP SCHEMA public CASCADE; CREATE SCHEMA public`); err != nil {
		t.Fatal(err)
	}
	refuses(t, "missing or empty", append([]string{"control"}, where...)...)
}

// useOnce runs a server until it has noted in the database that it ran.
func useOnce(t *testing.T, flags ...string) {
	t.Helper()
	began := time.Now().Truncate(time.Millisecond)
	server := startControlPlane(t, flags...)
	defer server.Stop()
	database := dbtest.Open(t, server.Database)
	defer database.Close()
	awaitTrue(t, "the server has stored the time", func() bool {
		stored, err := clock.LastStored(t.Context(), database, database)
		return err == nil && !stored.Before(began)
	})
}
