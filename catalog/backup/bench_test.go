package backup_test

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/tilecast/tilecast/catalog/backup"
	"github.com/tilecast/tilecast/internal/cputime"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/db/dbtest"
)

// BenchmarkBackup takes 50,000 accounts, 20 MB of incompressible data in rows, and 100 packages of 300 KB.
// The CPU time is this process's, so it leaves out PostgreSQL's own.
func BenchmarkBackup(b *testing.B) {
	for engine, url := range map[string]func(testing.TB) string{"sqlite": dbtest.SQLiteURL, "postgres": dbtest.PostgresURL} {
		b.Run(engine, func(b *testing.B) {
			source, path := filled(blank(b, url(b))), filepath.Join(b.TempDir(), "backup.zip")
			var writing, restoring, restoringWall float64
			for b.Loop() {
				writing += cputime.Of(func() {
					file, err := os.Create(path)
					check(b, err)
					_, err = backup.Write(b.Context(), file, source)
					check(b, errors.Join(err, file.Close()))
				}).Seconds()
				target, began := blank(b, url(b)), b.Elapsed()
				restoring += cputime.Of(func() {
					archive, err := backup.Open(path)
					check(b, err)
					check(b, errors.Join(archive.Restore(b.Context(), target.db, target.store), archive.Close()))
				}).Seconds()
				restoringWall += (b.Elapsed() - began).Seconds()
			}
			b.ReportMetric(writing/float64(b.N), "backup-cpu-s")
			b.ReportMetric(restoring/float64(b.N), "restore-cpu-s")
			b.ReportMetric(restoringWall/float64(b.N), "restore-s")
		})
	}
}

func filled(i installation) backup.Source {
	ctx, packages := i.t.Context(), map[string]string{}
	noise := func(size int) []byte {
		data := make([]byte, size)
		_, _ = rand.Read(data)
		return data
	}
	check(i.t, i.db.Migrate(ctx))
	check(i.t, i.db.Tx(ctx, func(tx *sql.Tx) error {
		columns := []string{"id", "role", "name", "name_key", "password", "disabled", "throwaway", "created_at", "seen_at"}
		accounts, err := i.db.NewInserter(ctx, tx, "accounts", columns)
		check(i.t, err)
		for n := range 50_000 {
			name := fmt.Sprint("玩家", n)
			check(i.t, accounts.Add([]any{rand.Text(), "player", name, name, rand.Text(), false, false, n, n}))
		}
		for n := range 100 {
			_, err := tx.ExecContext(ctx, `INSERT INTO write_checks (data) VALUES ($1)`, noise(200_000))
			check(i.t, err)
			digest, err := i.store.Put(ctx, noise(300_000))
			check(i.t, err)
			packages[digest] = fmt.Sprint("game ", n)
		}
		return accounts.Flush()
	}))
	return backup.Source{DB: i.db, Store: i.store, Packages: func(context.Context, db.Querier) (map[string]string, error) { return packages, nil }}
}
