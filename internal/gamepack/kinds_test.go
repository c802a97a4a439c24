package gamepack

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/zipfile/ziptest"
)

func TestOutsideSettingsHaveOneSpelling(t *testing.T) {
	// Digests name packages for ever, so this text must never change.
	const want = `{"program":"pen","options":{"fast":"true","name":"null","title":"2.50"},"activity":".Main","remove_apps":["b.b","a.a"]}`
	for _, text := range []string{
		want,
		"\ufeff" + `{"remove_apps": [" b.b", "a.a"], "title": "", "Activity": ".Main ",` + "\r\n" +
			`"options": {"title": 2.50, "name ": "null", "fast": true}, "program": " Ｐen "}`,
	} {
		got, err := ParseParameters([]byte(text))
		if encoded := string(Package{Parameters: got}.Encode()); err != nil || !strings.Contains(encoded, want) {
			t.Errorf("%s is stored as %q, %v", text, encoded, err)
		}
		if got.Options != NewOptions(map[string]string{"fast": "true", "name": "null", "title": "2.50"}) || !slices.Equal(got.RemoveApps.List(), []string{"b.b", "a.a"}) {
			t.Errorf("%s gives %+v", text, got)
		}
	}
	if got, err := ParseParameters([]byte(`{"program": "", "options": {}, "remove_apps": []}`)); err != nil || got != (Parameters{}) {
		t.Errorf("empty settings give %+v, %v", got, err)
	}
}

const forPen = `{"program": "pen"}`

func TestFindingGamesOfEveryKind(t *testing.T) {
	folder := fstest.MapFS{}
	for name, content := range map[string]string{
		"a.NES": "", "b.gb": "", "c/d.gbc": "", "c/e.gba": "", "notes.txt": "", "notes.json": `{"title": "program"}`,
		"app.apk": "", "app/second.apk": "", "f.mrp": "", "f/font.gb": "", "f/inner.mrp": "",
		"java.jar": "", "JAVA.json": forPen, "java/level.nes": "", "typo.bin": "", "typo.json": `{"program": "pen",}`,
		"packed.zip": "PK\x03\x04", "packed.json": forPen,
	} {
		folder[name] = &fstest.MapFile{Data: []byte(content)}
	}
	want := []string{"a.NES", "app.apk", "b.gb", "c/d.gbc", "c/e.gba", "f.mrp", "java.jar", "packed.zip", "typo.bin"}
	sources, err := formats.In(folder).Find(".")
	if err != nil || !slices.EqualFunc(sources, want, func(s Source, name string) bool { return s.Path == name }) {
		t.Fatalf("found %v, %v", sources, err)
	}
	if got := sources[7].Read(isGame)[0]; string(got.Package.Main) != "PK\x03\x04" {
		t.Errorf("a program's zip was not kept whole: %+v", got)
	}
}

func TestUploadsOfEveryKind(t *testing.T) {
	app := ziptest.Make(t, "AndroidManifest.xml", "", "assets/a.mrp", "game")
	type outcome struct {
		main, resources string
		settings        Settings
	}
	for name, test := range map[string]struct {
		data []byte
		want outcome
	}{
		"an APK by any name": {app, outcome{main: string(app)}},
		"cut short.apk":      {app[:40], outcome{main: string(app[:40])}},
		"a ROM and its copy": {
			ziptest.Make(t, "x/a.GBA", "game", "x/a (1).gba", "game", "x/a.json", `{"options": {"b": 1}}`),
			outcome{"game", "", Settings{Options: NewOptions(map[string]string{"b": "1"})}},
		},
		"copies of an app": {
			ziptest.Make(t, "b.apk", "2", "a-first.apk", "1", "c.apk", "1", "game.mrp", "game", "any.json", `{"activity": ".M"}`),
			outcome{"1", "b.apk c.apk game.mrp", Settings{Activity: ".M"}},
		},
		"an MRP game with such resources": {
			ziptest.Make(t, "a.mrp", "game", "b.nes", "game too", "a/c.apk", "", "a/d.bin", "", "a/d.json", forPen),
			outcome{main: "game", resources: "a/c.apk a/d.bin a/d.json b.nes"},
		},
		"an MRP game beside an emulator": {
			ziptest.Make(t, "player.apk", "1", "a.mrp", "game", "A.json", `{"heap_kb": 512}`),
			outcome{"game", "player.apk", Settings{HeapKB: 512}},
		},
		"an MRP game below one":       {ziptest.Make(t, "player.apk", "1", "b.nes", "game too", "mythroad/a.mrp", "game"), outcome{main: "game"}},
		"an app with a resource pack": {ziptest.Make(t, "a.apk", "1", "b.mrp", "pack"), outcome{main: "1", resources: "b.mrp"}},
		"a font above an MRP game":    {ziptest.Make(t, "font.gb", "", "x/a.mrp", "game"), outcome{main: "game"}},
		"a program's file":            {ziptest.Make(t, "a.jar", "java", "a.json", forPen, "b.mrp", "game"), outcome{"java", "b.mrp", Settings{Program: "pen"}}},
		"an MRP file for a program":   {ziptest.Make(t, "a.mrp", "script", "a.json", forPen), outcome{"script", "", Settings{Program: "pen"}}},
	} {
		games, err := formats.ReadFiles(name, "", map[string][]byte{name: test.data}, isGame)
		p := games[0].Package
		got := outcome{string(p.Main), strings.Join(slices.Sorted(maps.Keys(p.Resources)), " "), p.Parameters.Settings}
		if err != nil || got != test.want {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
		if again, err := Decode(p.Encode()); err != nil || !reflect.DeepEqual(again.Parameters, p.Parameters) {
			t.Errorf("%s: came back as %+v, %v", name, again.Parameters, err)
		}
	}
	_, err := readUpload("", ziptest.Make(t, "a.nes", "game", "b.gb", "game too"), isGame)
	testenv.WantError(t, err, "several games")
}

var formats = Formats{
	{Suffixes: []string{".mrp"}, Preferred: true}, {Suffixes: []string{".gb", ".gbc"}}, {Suffixes: []string{".gba"}},
	{Suffixes: []string{".apk"}, AppEntry: "AndroidManifest.xml"},
	{
		Suffixes: []string{".nes"}, Begins: func(start []byte) bool { return isGame(start) == nil },
		Explain: func([]byte) error { return errors.New("it lacks a header") },
	},
}
