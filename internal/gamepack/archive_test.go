package gamepack

import (
	"archive/zip"
	"bytes"
	"errors"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/zipfile/ziptest"
)

func isGame(main []byte) error {
	if !bytes.HasPrefix(main, []byte("game")) {
		return errors.New("it is a resource pack")
	}
	return nil
}

func readUpload(name string, data []byte, check Check) (Game, error) {
	games, err := formats.ReadFiles(name, "", map[string][]byte{name: data}, check)
	if err != nil {
		return Game{}, err
	}
	return Only(games)
}

var whole = Package{
	Main:       []byte("game"),
	Resources:  map[string][]byte{"游戏/data.mrp": []byte("pack"), "font.bin": []byte("font")},
	Parameters: Parameters{Settings: Settings{HeapKB: 512}},
}

const (
	gbkStem = "\xd3\xce\xcf\xb7"
	heap    = "\ufeff{\r\n\"heap_kb\": 512\r\n}\r\n"
)

func TestEveryWayToZipAGameGivesOnePackage(t *testing.T) {
	for name, files := range map[string][]string{
		"flat":             {"游戏.mrp", "game", "游戏.json", heap, "游戏/data.mrp", "pack", "游戏.files/font.bin", "font"},
		"GBK, backslashes": {`a\` + gbkStem + ".MRP", "game", `a\` + gbkStem + ".JSON", heap, `a\` + gbkStem + `\data.mrp`, "pack", `a\font.bin`, "font"},
		"a Mac's": {
			"x/y/", "", "x/y/cafe\u0301 #1+.Mrp", "game", "x/y/caf\u00e9 #1+.json", heap, "x/y/游戏/data.mrp", "pack", "x/y/font.bin", "font",
			"__MACOSX/x/y/._game.mrp", "game too", "x/y/.DS_Store", "", "x/y/游戏/Thumbs.db", "", "x/y/Icon\r", "",
		},
		"copies": {"a (1).mrp", "game", "a.mrp", "game", "a.mrp", "game", "old/a.mrp", "game", "a.json", heap, "游戏/data.mrp", "pack", "font.bin", "font"},
	} {
		got, err := readUpload("any name", ziptest.Make(t, files...), isGame)
		if err != nil || !bytes.Equal(got.Package.Encode(), whole.Encode()) || got.Notes != nil {
			t.Errorf("%s: got %q, %q, %v", name, got.Package.Encode(), got.Notes, err)
		}
	}
}

func TestAFolderGivesTheSamePackageAsAZip(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"游戏.mrp": "game", "游戏.json": heap, "游戏/data.mrp": "pack", "游戏.files/font.bin": "font", "other.mrp": "game too", "other/x": "",
	} {
		path := filepath.Join(dir, name)
		testenv.Must(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)))
	}
	sources, err := formats.In(Host{}).Find(filepath.ToSlash(dir) + "/游戏.mrp")
	testenv.Must(t, err)
	if got := sources[0].Read(isGame)[0]; got.Err != nil || !bytes.Equal(got.Package.Encode(), whole.Encode()) {
		t.Errorf("got %q, %v", got.Package.Encode(), got.Err)
	}
}

func TestNotesTellOfFilesThatMayBeMisplaced(t *testing.T) {
	got, err := readUpload("", ziptest.Make(t, "readme.txt", "", "a/snake.mrp", "game", "a/params.json", "{}"), isGame)
	want := []string{
		`"params.json" was taken as a resource; parameters are read only from "snake.json"`,
		"left out, since they lie outside the game's folder: readme.txt",
	}
	if err != nil || !slices.Equal(got.Notes, want) {
		t.Errorf("got %q, %v", got.Notes, err)
	}
}

func TestANameThatWasReadAsGBKIsPointedOut(t *testing.T) {
	for name, notes := range map[string]int{"Pok\xe9mon.gb": 1, "Pokémon.gb": 0, "\xd3\xce\xcf\xb7.mrp": 0} {
		var zipped bytes.Buffer
		archive := zip.NewWriter(&zipped)
		entry, _ := archive.Create(name)
		_, _ = entry.Write([]byte("game"))
		_ = archive.Close()
		for name, data := range map[string][]byte{name: []byte("game"), "unnamed": zipped.Bytes()} {
			if got, err := readUpload(name, data, func([]byte) error { return nil }); err != nil || len(got.Notes) != notes {
				t.Errorf("%q: got the notes %q, %v", got.Name, got.Notes, err)
			}
		}
	}
}

func TestBadUploadsNameTheCause(t *testing.T) {
	many := []string{"a.mrp", "game"}
	for i := range MaxFiles + 1 {
		many = append(many, strconv.Itoa(i), "")
	}
	sum := crc32.ChecksumIEEE([]byte("game"))
	for cause, data := range map[string][]byte{
		"empty":                        nil,
		"RAR":                          []byte("Rar!\x1a\x07"),
		"no .mrp file":                 ziptest.Make(t),
		"holds no .mrp":                ziptest.Make(t, "__MACOSX/a.mrp", "game", "a.txt", ""),
		"a.mrp: it is a resource pack": ziptest.Make(t, "a.mrp", "pack"),
		"several games (a.zip/a.mrp, a.zip/x/b.mrp)": ziptest.Make(t, "a.mrp", "game", "x/b.mrp", "game too"),
		"x/a.json: unknown field":                    ziptest.Make(t, "x/a.mrp", "game", "x/a.json", `{"speed": 2}`),
		`another file as "b" too`:                    ziptest.Make(t, "a.mrp", "game", "a.files/b", "1", "b", "2"),
		"reaches outside":                            ziptest.Make(t, "a.mrp", "game", "a/../../b", ""),
		"4096 files":                                 ziptest.Make(t, many...),
		"unpacks to 10737418240 bytes":               ziptest.Forge(t, zip.FileHeader{Name: "a.mrp", UncompressedSize64: 10 << 30}, "game"),
		"a.mrp is damaged: zip: checksum":            ziptest.Forge(t, zip.FileHeader{Name: "a.mrp", UncompressedSize64: 4, CRC32: sum}, "gamE"),
		"a.mrp is damaged: zip: not a valid":         ziptest.Forge(t, zip.FileHeader{Name: "a.mrp", UncompressedSize64: 4, CRC32: sum}, "game, and more than it said"),
	} {
		_, err := readUpload("a.zip", data, isGame)
		testenv.WantError(t, err, cause)
	}
}

func FuzzUpload(f *testing.F) {
	f.Add(ziptest.Make(f, "x/a.mrp", "game", "x/a.json", heap, "x/a/b", "1"))
	f.Fuzz(func(t *testing.T, data []byte) {
		got, err := readUpload("a", data, isGame)
		if err != nil {
			return
		}
		if _, err := Decode(got.Package.Encode()); err != nil {
			t.Errorf("accepted what cannot be read back: %v", err)
		}
	})
}
