package catalog

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tilecast/tilecast/internal/cputime"
	"github.com/tilecast/tilecast/internal/db/dbtest"
)

func TestAFolderOfSeveralBatchesCountsEachFileOnce(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		const games = batchSources + 10
		dir := t.TempDir()
		for i := range games {
			writeFiles(t, dir, fmt.Sprintf("%03d.mrp", i), fmt.Sprint("game ", i))
		}
		// One version follows its first in the same batch, and one in the next.
		writeFiles(t, dir, "000v.mrp", "game 0", "000v.json", `{"title": "later"}`, "001x.mrp", "junk",
			"z.mrp", "game 1", "z.json", `{"title": "later"}`)
		s.addGame("5")
		for _, want := range []Imported{{Added: games - 1, Known: 3, Skipped: 1}, {Known: games + 2, Skipped: 1}} {
			got, err := s.Folder(dir).Import(t.Context())
			must(t, err)
			equal(t, "the count", got, want)
		}
		equal(t, "games", s.list(adminGames).Total, games)
		equal(t, "packages", s.storedPackages(), games)
		equal(t, "later versions", s.titles(adminGames+"?q=later"), "")
	})
}

// BenchmarkStart reads a folder of 1,000 games of 300 KB, when they are new and when they are known. No emulator looks at them.
func BenchmarkStart(b *testing.B) {
	dir, noise := b.TempDir(), strings.Repeat(rand.Text(), 300_000/26)
	for i := range 1000 {
		must(b, os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".mrp")), fmt.Append(nil, "game ", i, "@", noise), 0o600))
	}
	var first, second float64
	for b.Loop() {
		s := newSite(b, dbtest.Open(b, dbtest.SQLiteURL(b)), b.TempDir(), new(atomic.Int32))
		s.inspect = func(context.Context, Package, bool) (Inspection, error) { return Inspection{Kind: "text"}, nil }
		start := func() {
			_, err := s.Folder(dir).Import(b.Context())
			must(b, err)
		}
		first += cputime.Of(start).Seconds()
		second += cputime.Of(start).Seconds()
	}
	b.ReportMetric(first/float64(b.N), "first-cpu-s")
	b.ReportMetric(second/float64(b.N), "second-cpu-s")
}
