package gamepack

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/zipfile/ziptest"
)

func folderWith(namesAndContents ...string) fstest.MapFS {
	folder := fstest.MapFS{}
	for pair := range slices.Chunk(namesAndContents, 2) {
		folder[pair[0]] = &fstest.MapFile{Data: []byte(pair[1])}
	}
	return folder
}

func zipped(t *testing.T, namesAndContents ...string) string {
	return string(ziptest.Make(t, namesAndContents...))
}

// outline has all of a game but its path.
func outline(g Game) string {
	if g.Err != nil {
		return "refused: " + g.Err.Error()
	}
	parts := []string{string(g.Package.Main)}
	add := func(key, value string) {
		if value != "" {
			parts = append(parts, key+"="+value)
		}
	}
	l := g.Listing
	add("files", strings.Join(slices.Sorted(maps.Keys(g.Package.Resources)), ","))
	add("title", g.Package.Parameters.Title)
	add("listed", l.Title)
	add("called", l.Called)
	add("vendor", l.Vendor)
	add("text", l.Description)
	add("tags", strings.Join(l.Tags, ","))
	if l.Cover != nil {
		picture, _ := l.Cover.Read(100)
		add("cover", string(picture))
	}
	if l.Hidden {
		add("hidden", "true")
	}
	if heap := g.Package.Parameters.HeapKB; heap != 0 {
		add("heap", fmt.Sprint(heap))
	}
	add("notes", strings.Join(g.Notes, "; "))
	return strings.Join(parts, " ")
}

// wantGames takes a path and an outline for each. An outline that ends in ... is the beginning of one.
// What is posted to a server must give the same.
func wantGames(t *testing.T, folder fstest.MapFS, want ...string) {
	t.Helper()
	sources, err := formats.In(folder).Find(".")
	testenv.Must(t, err)
	var got []string
	for _, source := range sources {
		games := source.Read(isGame)
		for _, game := range games {
			got = append(got, game.Path, outline(game))
		}
		main, files, err := source.Post()
		posted := []Game{{Err: err}}
		if err == nil {
			posted, err = formats.ReadFiles(main, "", files, isGame)
			testenv.Must(t, err)
		}
		if !slices.EqualFunc(posted, games, func(a, b Game) bool { return outline(a) == outline(b) }) {
			t.Errorf("%s is posted as %q", source.Path, outline(posted[0]))
		}
	}
	if !slices.EqualFunc(got, want, func(got, want string) bool {
		start, isCut := strings.CutSuffix(want, "...")
		return got == want || isCut && strings.HasPrefix(got, start)
	}) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestAllThatLooksLikeAGameIsNamed(t *testing.T) {
	wantGames(t, folderWith(
		"a.nes", "game A", "a.ips", "PATCH", "a/hack.nes", "game hacked", "b.rar", "Rar!", "c.sfc", "?", "d.bin", "game rom", "e.zip", "<html>",
		"f.nes", "no header", "g.7z.001", "7z", "lost.files/h.mrp", "game H", "readme.txt", "game rom", "notes.doc", "?",
		"#recycle/x.nes", "game X", "$RECYCLE.BIN/S-1/$R1.nes", "game X", "nes/@eaDir/x.nes", "game X", ".Trash-1000/files/x.nes", "game X"),
		"a/hack.nes", "game hacked",
		"a.ips", "refused: the patch was not applied...",
		"a.nes", "game A files=a/hack.nes",
		"b.rar", "refused: the file is a .rar archive...",
		"c.sfc", "refused: tilecast has no emulator for .sfc files...",
		"d.bin", "refused: it is not named like a game, though its content is that of one; to add it, make its name end in .nes",
		"e.zip", "refused: the archive is damaged...",
		"f.nes", "refused: it lacks a header",
		"g.7z.001", "refused: the file is a .001 archive...",
		"lost.files/h.mrp", "refused: it lies in lost.files...")
}

func TestOnlyAGameThatReadsResourcesKeepsTheGamesInItsFolder(t *testing.T) {
	wantGames(t, folderWith("a.mrp", "game A", "a/b.nes", "game B", "c.zip", zipped(t, "c.nes", "game C", "c/d.nes", "game D")),
		"a.mrp", "game A files=a/b.nes notes=taken as the game's resources, and not as games or patches: a/b.nes",
		"c.zip/c.nes", "game C files=c/d.nes",
		"c.zip/c/d.nes", "game D")
}

func TestAnArchivePastTheLimitIsToBeUnpacked(t *testing.T) {
	_, err := readUpload("all.zip", make([]byte, MaxBytes+1), isGame)
	testenv.WantError(t, err, "unpack it")
}

func TestArchives(t *testing.T) {
	seven, err := os.ReadFile("../zipfile/testdata/lzma2.7z")
	testenv.Must(t, err)
	wantGames(t, folderWith(
		"Dr. One (USA) (Rev 1) [!].nes.zip", zipped(t, "0042.nes", "game 1", "0042.png", "inner", "#recycle/old.nes", "pack"),
		"beside.zip", zipped(t, "x.nes", "game 2", "x.json", `{"title": "Inner", "vendor": "Acme", "heap_kb": 1}`), "beside.jpg", "outer",
		"beside.json", `{"title": "Beside", "description": " A text ", "tags": "puzzle、short"}`, "beside/x.nes", "game unpacked",
		"hack【汉化】.zip", zipped(t, "a.nes", "game 3", "a.ips", "PATCH", "b.nes", "no header"),
		"mixed.zip", zipped(t, "mrp/a.mrp", "game 4", "mrp/font.gb", "font", "nes/b.nes", "game 5"),
		"nest.zip", zipped(t, "A (J).zip", zipped(t, "1.nes", "game 6"), "B.zip", zipped(t, "1.nes", "game 7"), "C.zip", zipped(t, "D.zip", zipped(t))),
		"phone.zip", zipped(t, "a/a.mrp", "game 8", "a/data", "", "a/pack.mrp", "pack", "menu.mrp", "script", "menu/b.mrp", "game 9", "menu/c.mrp", "game 10"),
		"seven.7z", string(seven), "seven.json", `{"title": "Both", "tags": ["set"]}`),
		"Dr. One (USA) (Rev 1) [!].nes.zip", "game 1 files=#recycle/old.nes,0042.png called=Dr. One cover=inner",
		"beside/x.nes", "game unpacked",
		"beside.zip", "game 2 title=Beside called=beside vendor=Acme text=A text tags=puzzle,short cover=outer heap=1",
		"hack【汉化】.zip", "game 3 files=a.ips,b.nes called=hack",
		"hack【汉化】.zip/a.ips", "refused: the patch was not applied...",
		"hack【汉化】.zip/b.nes", "refused: it lacks a header",
		"mixed.zip/mrp/a.mrp", "game 4 files=font.gb",
		"mixed.zip/nes/b.nes", "game 5",
		"nest.zip/A (J).zip", "game 6 called=A",
		"nest.zip/B.zip", "game 7 called=B",
		"nest.zip/C.zip", "refused: D.zip: it is an archive in an archive in an archive...",
		"phone.zip/a/a.mrp", "game 8 files=data,pack.mrp",
		"phone.zip/menu.mrp", "refused: it is a resource pack",
		"phone.zip/menu/b.mrp", "game 9",
		"phone.zip/menu/c.mrp", "game 10",
		"seven.7z/a.nes", "game A tags=set notes=the archive holds several games, so none has the title...",
		"seven.7z/游戏/b.gb", "game B, game B, game B tags=set")
}

func TestAChineseNameInsideOutranksAnArchivesInitials(t *testing.T) {
	for _, test := range [][3]string{
		{"yq.zip", "云雀 (J).nes", "云雀"}, {"yq.zip", "\xd4\xc6\xc8\xb8.nes", "云雀"}, {"飞行.zip", "云雀.nes", "飞行"},
		{"Big5.zip", "\xb6\xb3\xb3\xb6\xad\xb8\xa6\xe6.nes", "Big5"}, {"Latin.zip", "Pok\xe9mon.nes", "Latin"},
	} {
		if game, err := readUpload(test[0], ziptest.Make(t, test[1], "game"), isGame); err != nil || game.Listing.Called != test[2] {
			t.Errorf("%q: got %q, %v", test, game.Listing.Called, err)
		}
	}
}

func TestArchivesInAnArchiveShareItsLimit(t *testing.T) {
	large := zipped(t, "a.nes", "game"+strings.Repeat(" ", MaxBytes/2))
	games, err := formats.ReadFiles("all.zip", "", map[string][]byte{"all.zip": ziptest.Make(t, "1.zip", large, "2.zip", large)}, isGame)
	testenv.Must(t, err)
	testenv.Must(t, games[0].Err)
	testenv.WantError(t, games[1].Err, "too large")
}

func TestOneFileOrMemberCanBeNamed(t *testing.T) {
	finder := formats.In(folderWith("x/all.zip", zipped(t, "a.nes", "game A", "in/b.nes", "game B"), "x/c.bin", "game C", "x/c.bps", ""))
	for name, want := range map[string]string{
		"x/all.zip/in/b.nes": "game B",
		"x/all.zip/c.nes":    "refused: the archive holds no such game",
		"x/c.bin":            "game C notes=c.bps: " + errPatch.Error(),
	} {
		sources, err := finder.Find(name)
		testenv.Must(t, err)
		if games := sources[0].Read(isGame); len(games) != 1 || outline(games[0]) != want {
			t.Errorf("%s gives %+v", name, games)
		}
	}
}

func TestAGamelistDescribesTheGamesBelowIt(t *testing.T) {
	wantGames(t, folderWith("nes/gamelist.xml", `<?xml version="1.0"?><alternativeEmulator/><gameList>
		<folder><path>./a.nes</path><name>A folder</name></folder>
		<game id="1"><path>./A.nes</path><name>Tom & Jerry&nbsp;2</name><desc>Run.</desc><genre>Action / Platform</genre>
			<developer>Dev</developer><image>./media/a.png</image></game>
		<game><path>/home/pi/roms/nes/sub/b.zip</path><name>B</name><image>C:\roms\nes\media\a.png</image><hidden>true</hidden></game>
		<game><path>/roms/nes/old/c.nes</path><name>Old</name></game>
		<game><path>/roms/nes/c.nes</path><name>C</name><image>../private.png</image></game>
		<game><path>d.nes</path><name>D</name><desc>Listed</desc><image>media/a.png</image></game></gameList>`,
		"nes/a.nes", "game A", "nes/media/a.png", "art", "nes/sub/b.zip", zipped(t, "1.nes", "game B"), "nes/c.nes", "game C", "private.png", "secret",
		"nes/d.nes", "game D", "nes/d.nes.png", "own", "nes/d.json", `{"description": "Own"}`,
		"z/gamelist.xml", "<gameList><game><path>e.nes</path><name>E</name></game><ga", "z/e.nes", "game E"),
		"nes/a.nes", "game A listed=Tom & Jerry 2 vendor=Dev text=Run. tags=Action,Platform cover=art",
		"nes/c.nes", "game C listed=C notes=its picture in gamelist.xml, ../private.png, is not below that file's folder",
		"nes/d.nes", "game D listed=D text=Own cover=own",
		"nes/sub/b.zip", "game B listed=B called=b cover=art hidden=true",
		"z/e.nes", "game E",
		"z/gamelist.xml", "refused: gamelist.xml was not used: XML syntax error on line 1...")
}

func TestGamelistEncodings(t *testing.T) {
	const list = "<gameList><game><path>a.nes</path><name>云雀</name></game></gameList>"
	const inGBK = `<?xml version="1.0" encoding="GB2312"?>` + list
	gbk, _ := simplifiedchinese.GBK.NewEncoder().String(inGBK)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(inGBK)
	for _, text := range []string{list, "\ufeff" + inGBK, gbk, wide} {
		if games, err := parseGamelist([]byte(text)); err != nil || len(games) != 1 || games[0].Name != "云雀" {
			t.Errorf("%q gives %v, %v", text, games, err)
		}
	}
	_, undeclared, _ := strings.Cut(gbk, "?>")
	_, err := parseGamelist([]byte(undeclared))
	testenv.WantError(t, err, "not UTF-8")
}

func TestAScrapedDescriptionIsReadWhole(t *testing.T) {
	for written, want := range map[string]text{
		"one<br>two <i>three</i> four": "one\ntwo three four", "a<br/>b": "a\nb", "a&#xD;&#xA;b": "a\nb", "<![CDATA[a <b>]]>": "a <b>",
		"a\vb&#x1A;c&#11;d&#9;e&#110;": "a b c d\ten",
	} {
		games, err := parseGamelist([]byte("<gameList><game><desc>" + written + "</desc><genre>G</genre></game><game/></gameList>"))
		if err != nil || len(games) != 2 || games[0].Description != want || games[0].Genre != "G" {
			t.Errorf("%q gives %q, %v", written, games, err)
		}
	}
}

func FuzzGamelist(f *testing.F) {
	f.Add("<gameList><game><path>/x/a.nes</path><image>../b.png</image></game></gameList>")
	f.Fuzz(func(t *testing.T, text string) {
		folder := folderWith("x/gamelist.xml", text, "b.png", "")
		for _, entry := range readGamelist(folder, "x/gamelist.xml").entries {
			if name := entry.findImage(folder); name == "b.png" {
				t.Error("a picture outside the folder was taken")
			}
		}
	})
}

func TestAListingPastItsLimitsIsRefused(t *testing.T) {
	for cause, text := range map[string]string{
		"list of texts": `{"tags": [1]}`, "a tag may have 40": `{"tags": ["` + strings.Repeat("长", 41) + `"]}`,
		"20 tags": `{"tags": "` + strings.Repeat("a,", 21) + `"}`, "4000 characters": `{"description": "` + strings.Repeat("x", 4001) + `"}`,
	} {
		_, _, err := parseParameterFile([]byte(text))
		testenv.WantError(t, err, cause)
	}
}

func TestAPictureIsAProgramsGameOnlyByItself(t *testing.T) {
	wantGames(t, folderWith("a.jar", "java", "a.png", "art", "a.json", forPen, "b.png", "cart", "b.json", forPen), "a.jar", "java cover=art", "b.png", "cart")
}
