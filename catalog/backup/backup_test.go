package backup_test

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/catalog/backup"
	"github.com/tilecast/tilecast/catalog/blob"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/testenv"
)

// firstFormat is a backup as the first release wrote it, with awkward values. It must restore for ever.
var firstFormat = map[string]string{
	"tilecast-backup.json": `{"format":1,"schema":3,"created_at":"2026-01-01T00:00:00Z","packages":["` + gameDigest + `"],"tables":[
		{"name":"game_covers","rows":2,"columns":[{"name":"game","type":"text"},{"name":"digest","type":"text"},{"name":"image","type":"bytes"}]},
		{"name":"games","rows":1,"columns":[{"name":"id","type":"text"},{"name":"bundled","type":"boolean"},{"name":"published","type":"boolean"},
			{"name":"version","type":"integer"},{"name":"position","type":"integer"},{"name":"title","type":"text"},{"name":"vendor","type":"text"},
			{"name":"description","type":"text"},{"name":"tags","type":"text"},{"name":"cover","type":"text"},{"name":"imported","type":"text"},
			{"name":"sort_key","type":"bytes"},{"name":"search","type":"text"},{"name":"tag_keys","type":"text"},
			{"name":"created_at","type":"integer"},{"name":"updated_at","type":"integer"}]},
		{"name":"accounts","rows":1,"columns":[{"name":"id","type":"text"},{"name":"role","type":"text"},{"name":"name","type":"text"},
			{"name":"name_key","type":"text"},{"name":"password","type":"text"},{"name":"disabled","type":"boolean"},
			{"name":"throwaway","type":"boolean"},{"name":"created_at","type":"integer"},{"name":"seen_at","type":"integer"}]}]}`,
	"tables/game_covers.jsonl": `["g","empty",""]` + "\n" + `["g","binary","AP8K"]` + "\n",
	"tables/games.jsonl":       `["g",false,true,1,-9223372036854775807,"仙剑\n'\"","2011-01-31","007","","","","AA==","","",9223372036854775807,0]` + "\n",
	"tables/accounts.jsonl":    `["a","guest","",null,"",true,false,1,2]` + "\n",
	"packages/" + gameDigest:   "a game",
}

var gameDigest = blob.Digest([]byte("a game"))

func check(t testing.TB, err error) {
	t.Helper()
	testenv.Must(t, err)
}

func zipped(t *testing.T, files map[string]string) []byte {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for name, content := range files {
		entry, err := writer.CreateHeader(&zip.FileHeader{Name: name})
		check(t, err)
		_, err = io.WriteString(entry, content)
		check(t, err)
	}
	check(t, writer.Close())
	return archive.Bytes()
}

type installation struct {
	t     testing.TB
	db    *db.DB
	store *blob.Store
}

func blank(t testing.TB, url string) installation {
	d, err := db.Connect(t.Context(), url)
	check(t, err)
	t.Cleanup(func() { _ = d.Close() })
	store, err := blob.Open(t.TempDir())
	check(t, err)
	return installation{t, d, store}
}

func (i installation) restore(data []byte) error {
	path := filepath.Join(i.t.TempDir(), "backup.zip")
	check(i.t, os.WriteFile(path, data, 0o600))
	archive, err := backup.Open(path)
	if err != nil {
		return err
	}
	defer archive.Close()
	return archive.Restore(i.t.Context(), i.db, i.store)
}

// backUp calls meanwhile once the backup has begun to read.
func (i installation) backUp(meanwhile func()) []byte {
	var archive bytes.Buffer
	_, err := backup.Write(i.t.Context(), &archive, backup.Source{
		DB: i.db, Store: i.store,
		Packages: func(context.Context, db.Querier) (map[string]string, error) {
			meanwhile()
			return map[string]string{gameDigest: "the game"}, nil
		},
	})
	check(i.t, err)
	return archive.Bytes()
}

func (i installation) packages() []string {
	digests, err := i.store.List(i.t.Context())
	check(i.t, err)
	return digests
}

func wantFirstFormat(t *testing.T, data []byte) {
	t.Helper()
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	check(t, err)
	lines := func(text string) []string { return slices.Sorted(strings.Lines(text)) }
	for name, want := range firstFormat {
		got, err := fs.ReadFile(archive, name)
		if name != "tilecast-backup.json" && (err != nil || !slices.Equal(lines(string(got)), lines(want))) {
			t.Errorf("%s holds %q, %v; want %q", name, got, err, want)
		}
	}
}

func TestEveryValueSurvivesAMoveBetweenEngines(t *testing.T) {
	data := zipped(t, firstFormat)
	for _, url := range []string{dbtest.SQLiteURL(t), dbtest.PostgresURL(t), dbtest.SQLiteURL(t)} {
		target := blank(t, url)
		check(t, target.restore(data))
		data = target.backUp(func() {})
		wantFirstFormat(t, data)
		check(t, target.db.Migrate(t.Context()))
	}
}

func TestTheBooksSurviveAMoveBetweenEngines(t *testing.T) {
	from := blank(t, dbtest.SQLiteURL(t))
	check(t, from.restore(zipped(t, firstFormat)))
	check(t, from.db.Migrate(t.Context()))
	_, err := from.db.ExecContext(t.Context(), `
		INSERT INTO purchases (id, player, game, charge_key, game_title, kind, title, description, price, created_at, state, paid_at, delivered)
			VALUES ('p', 'a', 'g', 'key', '仙剑', 'registration', '注册', '', 200, 2, 'paid', 3, TRUE);
		INSERT INTO ledger VALUES ('1', 1, 'credit', 'a', 'order-1', 'operator', 'wallet', 1000), ('2', 3, 'payment', 'a', 'p', 'wallet', 'sales', 200)`)
	check(t, err)
	for _, url := range []string{dbtest.PostgresURL(t), dbtest.SQLiteURL(t)} {
		to := blank(t, url)
		check(t, to.restore(from.backUp(func() {})))
		var balance, bought int64
		check(t, to.db.QueryRowContext(t.Context(), `SELECT
			(SELECT sum(CASE WHEN to_book = 'wallet' THEN amount ELSE -amount END) FROM ledger WHERE player = 'a'),
			(SELECT sum(price) FROM purchases WHERE player = 'a' AND game = 'g' AND state = 'paid' AND delivered)`).Scan(&balance, &bought))
		if balance != 800 || bought != 200 {
			t.Errorf("the wallet holds %d and the purchases cost %d; want 800 and 200", balance, bought)
		}
		from = to
	}
}

func TestTheLeadersStateIsNeitherArchivedNorInTheWay(t *testing.T) {
	dbtest.EachURL(t, func(t *testing.T, url string) {
		source, target := blank(t, dbtest.SQLiteURL(t)), blank(t, url)
		check(t, source.restore(zipped(t, firstFormat)))
		for _, i := range []installation{source, target} {
			// Later schemas add columns to the tables of firstFormat.
			check(t, i.db.MigrateTo(t.Context(), 9))
			_, err := i.db.ExecContext(t.Context(), `INSERT INTO leadership VALUES (1, 'secret', '', '', 0); INSERT INTO scale_ledger VALUES (1, '', '{}')`)
			check(t, err)
		}
		data := source.backUp(func() {})
		// A zip does not compress its names.
		if bytes.Contains(data, []byte("leadership")) || bytes.Contains(data, []byte("scale_ledger")) || !bytes.Contains(data, []byte("assignments")) {
			t.Error("the backup has the wrong tables")
		}
		check(t, target.restore(data))
		wantFirstFormat(t, target.backUp(func() {}))
	})
}

func TestBackupShowsOneMoment(t *testing.T) {
	dbtest.EachURL(t, func(t *testing.T, url string) {
		source := blank(t, url)
		check(t, source.restore(zipped(t, firstFormat)))
		wantFirstFormat(t, source.backUp(func() {
			_, err := source.db.ExecContext(t.Context(), `DELETE FROM games`)
			check(t, err)
		}))
	})
}

func TestFailedRestoreLeavesAnEmptyTarget(t *testing.T) {
	whole := zipped(t, firstFormat)
	with := func(name, old, replacement string) []byte {
		files := maps.Clone(firstFormat)
		files[name] = strings.Replace(files[name], old, replacement, 1)
		return zipped(t, files)
	}
	const manifest, covers = "tilecast-backup.json", "tables/game_covers.jsonl"
	dbtest.EachURL(t, func(t *testing.T, url string) {
		target := blank(t, url)
		for _, test := range []struct {
			data []byte
			want string
		}{
			{nil, "not a tilecast backup"},
			{whole[:len(whole)/2], "cut short"},
			{zipped(t, map[string]string{"game.mrp": ""}), "not a tilecast backup"},
			{with(manifest, `"format":1`, `"format":2`), "newer tilecast"},
			{with(manifest, `"schema":3`, `"schema":9999`), "newer tilecast"},
			{with(manifest, `"name":"image"`, `"name":"no\"such"`), "game_covers"},
			{with("packages/"+gameDigest, "game", "gamy"), "damaged at the package"},
			{with(covers, `["g","empty",""]`, ``), "damaged at row 2 of 2"},
			{with(covers, `,"AP8K"`, ``), "2 values"},
			{with(covers, `"AP8K"`, `7`), `"image" is not of the type "bytes"`},
			{with(covers, `"AP8K"`, `"AP8"`), "base64"},
			{with("tables/accounts.jsonl", `1,2]`, `1.5,2]`), "damaged at row 1 of 1"},
			{with(covers, `"g","binary"`, `"orphan","binary"`), "game_covers"},
			{bytes.Replace(whole, []byte("AP8K"), []byte("AP8L"), 1), "checksum"},
		} {
			testenv.WantError(t, target.restore(test.data), test.want)
			if left := target.packages(); len(left) > 0 {
				t.Errorf("%q left the packages %v", test.want, left)
			}
		}
		// This would refuse any row that they had left.
		check(t, target.restore(whole))
	})
}

func TestRestoreOverwritesNothing(t *testing.T) {
	whole := zipped(t, firstFormat)
	dbtest.EachURL(t, func(t *testing.T, url string) {
		target := blank(t, url)
		// A store that outlived its database has the backup's packages, and later ones.
		for _, content := range []string{"a game", "a later game"} {
			_, err := target.store.Put(t.Context(), []byte(content))
			check(t, err)
		}
		if target.restore(bytes.Replace(whole, []byte("AP8K"), []byte("AP8L"), 1)) == nil {
			t.Fatal("a damaged backup was restored")
		}
		if left := target.packages(); len(left) != 2 {
			t.Errorf("a failure left only %v", left)
		}
		check(t, target.restore(whole))
		if err := target.restore(whole); !errors.Is(err, backup.ErrNotEmpty) {
			t.Errorf("a database in use gave %v", err)
		}
		wantFirstFormat(t, target.backUp(func() {}))
	})
}
