package runtimes

import (
	"errors"
	"image"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/internal/gamepack"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/testrom"
	"github.com/tilecast/tilecast/internal/zipfile/ziptest"
)

// enter makes a folder of names and contents the working one.
func enter(t *testing.T, namesAndContents ...string) {
	t.Chdir(t.TempDir())
	for pair := range slices.Chunk(namesAndContents, 2) {
		if err := errors.Join(os.MkdirAll(filepath.Dir(pair[0]), 0o700), os.WriteFile(pair[0], []byte(pair[1]), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}

func find(root string) (paths []string, err error) {
	sources, err := Finder().Find(root)
	for _, source := range sources {
		paths = append(paths, filepath.FromSlash(source.Path))
	}
	return paths, err
}

func link(t *testing.T, target, name string) {
	if os.Symlink(target, name) != nil {
		testenv.Missing(t, "symbolic links")
	}
}

func TestLoadTakesWhatIsNamedAfterTheGame(t *testing.T) {
	enter(t, "Snake.MRP", "main", "snake/levels/1", "one", "snake/.DS_Store", "", "SNAKE.files/font", "two", "other.mrp", "main", "other/x", "",
		"snake.JSON", `{"title": "Snake II", "timer_floor_ms": 50, "heap_kb": 512, "date": "2009-07-04", "screen": "176x220", "small_font": 12, "no_rewind": true, "no_fast_forward": true,
			"play_area": {"x": 1, "y": 2, "width": 30, "height": 40}}`)
	want := emu.Game{
		Package:   []byte("main"),
		Resources: emu.Files{"snake/levels/1": []byte("one"), "font": []byte("two")},
		Settings: emu.Settings{
			TimerFloor: 50 * time.Millisecond, HeapBytes: 512 << 10, Date: time.Date(2009, 7, 4, 0, 0, 0, 0, time.UTC),
			Screen: image.Pt(176, 220), SmallFont: 12, NoRewind: true, NoFastForward: true, PlayArea: image.Rect(1, 2, 31, 42),
		},
	}
	if got, err := Load("Snake.MRP"); err != nil || got.Parameters.Title != "Snake II" || !reflect.DeepEqual(Game(got), want) {
		t.Errorf("got %+v, %v", got, err)
	}
	if got, err := Load("other.mrp"); err != nil || Game(got).Settings != (emu.Settings{}) {
		t.Errorf("with no parameters: got %+v, %v", got, err)
	}
}

func TestNamesLeftInGBK(t *testing.T) {
	enter(t)
	const gbk = "\xd3\xce\xcf\xb7"
	if os.Mkdir(gbk, 0o700) != nil {
		t.Skip("this file system takes only Unicode names")
	}
	if err := errors.Join(os.WriteFile(gbk+".mrp", []byte("main"), 0o600), os.WriteFile(gbk+"/"+gbk, []byte("x"), 0o600)); err != nil {
		t.Fatal(err)
	}
	if got, err := Load(gbk + ".mrp"); err != nil || string(got.Resources["游戏/游戏"]) != "x" {
		t.Errorf("got %q, %v", got.Resources, err)
	}
}

func TestLinksAmongResourcesAreNotFollowed(t *testing.T) {
	enter(t, "private", "secret", "a/plain", "x")
	link(t, "../private", "a/link")
	if got, err := gamepack.LoadFolder(gamepack.Host{}, "a"); err != nil || !reflect.DeepEqual(got, emu.Files{"plain": []byte("x")}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestFind(t *testing.T) {
	enter(t, "b.MRP", "", "a/c.mrp", "", "a/c.txt", "", "b.files/pack.mrp", "", "#recycle/b.mrp", "", "__MACOSX/b.mrp", "", "._b.mrp", "", "d.mrp/e.mrp", "")
	link(t, "..", "a/cycle")
	link(t, "nowhere", "broken.mrp")
	want := []string{filepath.Join("a", "c.mrp"), "b.MRP", "broken.mrp", filepath.Join("d.mrp", "e.mrp")}
	if got, err := find("."); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	if got, err := find("b.MRP"); err != nil || !slices.Equal(got, []string{"b.MRP"}) {
		t.Errorf("a file: got %q, %v", got, err)
	}
	if _, err := find("missing"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing folder: %v", err)
	}
}

func TestLoadNamesTheFileAtFault(t *testing.T) {
	enter(t, "a.mrp", "main", "a.json", "{", "b.mrp", "main", "b/huge", "", "c.mrp/x", "", "e.nes", "a dump", "f.gba", "a dump")
	if err := os.Truncate("b/huge", gamepack.MaxBytes); err != nil {
		t.Fatal(err)
	}
	for name, cause := range map[string]string{
		"a.mrp": "a.json: the JSON is cut short", "b.mrp": "b/huge: too large", "c.mrp": "c.mrp is a folder", "d.mrp": "d.mrp",
		"e.nes": "e.nes: the NES dump has no iNES header", "f.gba": "no Game Boy Advance header",
	} {
		if _, err := Load(name); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

func TestEachKindOfGameIsFoundByItsName(t *testing.T) {
	want := []string{"a.mrp", "b.NES", "c.gb", "d.gbc", "e.gba", "f.apk"}
	files := []string{"g.txt", "", "h", ""}
	for _, name := range want {
		files = append(files, name, "")
	}
	enter(t, files...)
	if got, err := find("."); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestANameGivesAnNESGameItsRegion(t *testing.T) {
	rom := string(testrom.NES())
	enter(t, "a (Europe).nes", rom, "b (E).zip", string(ziptest.Make(t, "1.nes", rom)), "c (E).nes", rom, "c (E).json", `{"options": {"region": "dendy"}}`,
		"d (Europe).gb", string(testrom.GameBoy()))
	for name, want := range map[string]string{"a (Europe).nes": "pal", "b (E).zip": "pal", "c (E).nes": "dendy", "d (Europe).gb": ""} {
		if p, err := Load(name); err != nil || Game(p).Options["region"] != want {
			t.Errorf("%s: got %v, %v", name, Game(p).Options, err)
		}
	}
}
