package games

import (
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/emuagent/check"
	"github.com/tilecast/tilecast/emuagent/mrp/demo"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/internal/testenv"
)

func TestCheckSortsALibrary(t *testing.T) {
	t.Parallel()
	var bomb bytes.Buffer
	zipper := gzip.NewWriter(&bomb)
	if _, err := zipper.Write(make([]byte, 8<<20)); errors.Join(err, zipper.Close()) != nil {
		t.Fatal(err)
	}
	game := demo.Package("demo")
	const undefinedCode = "MRPGCMAP\xf0\x00\xf0\xe7"
	files := []struct {
		name    string
		data    []byte
		verdict check.Verdict
		reason  string
	}{
		{"bomb.mrp", e2e.OneMemberPackage("cfunction.ext", bomb.Bytes()), check.TooLarge, "inflates to more than"},
		{"crash.mrp", e2e.OneMemberPackage("cfunction.ext", []byte(undefinedCode+"gsidbak")), check.Fault, "undefined instruction"},
		{"cut.mrp", game[:len(game)/2], check.Damaged, "cut short"},
		{"demo.mrp", game, check.Plays, "distinct frames"},
		{"empty.mrp", nil, check.NotAGame, "empty"},
		{"huge.mrp", game, check.TooLarge, "MiB"},
		{"plugin.mrp", e2e.OneMemberPackage("pay.ext", []byte(undefinedCode)), check.NotAGame, "plugin"},
		{"script.mrp", e2e.OneMemberPackage("start.mr", []byte("\x1bMRP")), check.ScriptOnly, "native code"},
		{"typo.mrp", game, check.Unreadable, "typo.json"},
	}
	library := map[string][]byte{"typo.json": []byte("{"), "demo.json": []byte(`{"title": "我的游戏"}`), "notes.txt": nil}
	for _, file := range files {
		library[file.name] = file.data
	}
	dir := e2e.FolderOf(t, library)
	testenv.Must(t, os.Truncate(filepath.Join(dir, "huge.mrp"), 100<<20))
	sheet, demoPath := filepath.Join(dir, "sheet.html"), filepath.Join(dir, "demo.mrp")

	report := e2e.RunJSON[check.Report](t, "check", dir, demoPath, "--seconds", "8", "--jobs", "3", "--html", sheet)
	if len(report.Games) != len(files) {
		t.Fatalf("want each of %d files once, got\n%s", len(files), report)
	}
	for i, want := range files {
		got := report.Games[i]
		if filepath.Base(got.Path) != want.name || got.Verdict != want.verdict || !strings.Contains(got.Reason, want.reason) ||
			got.Billing != (want.name == "crash.mrp") {
			t.Errorf("got %+v, want %s to be %s, for %q", got, want.name, want.verdict, want.reason)
		}
	}
	if s := report.Summary; s.DrewWithoutFault != 1 || s.KeptAnimating != 1 || s.Verdicts[check.NotAGame] != 2 {
		t.Errorf("the summary is %+v", s)
	}

	got := report.Games[slices.IndexFunc(report.Games, func(g check.Game) bool { return g.Path == demoPath })]
	run := e2e.RunJSON[e2e.RunReport](t, "run", demoPath, "--seconds", "8")
	if got.Outcome != run.Outcome || got.Frames != run.Frames || got.DistinctFrames != run.DistinctFrames ||
		got.LastChangeMS != run.LastChangeMS {
		t.Errorf("check measured %+v, but run %+v", got, run)
	}

	page, err := os.ReadFile(sheet)
	if err != nil || bytes.Count(page, []byte("data:image/png")) != 1 || !bytes.Contains(page, []byte("我的游戏")) {
		t.Errorf("the sheet lacks the demo's picture or the operator's title for it (error %v)", err)
	}
}

func TestCheckSeesWhatStoppedAGame(t *testing.T) {
	t.Parallel()
	for key, want := range map[string]string{"8": "asks for payment", "9": "needs download", "*": "exits", "#": "fault"} {
		dir := e2e.FolderOf(t, map[string][]byte{"probe.mrp": probe.Package(), "keys": []byte("900 down " + key)})
		table, err := e2e.Run(t, "check", dir, "--seconds", "1", "--keys", filepath.Join(dir, "keys"))
		if err != nil || !strings.Contains(table, "  "+want+"  ") {
			t.Errorf("after key %s, want the verdict %q; got error %v and\n%s", key, want, err, table)
		}
	}
}

func TestCheckRefusesBadArguments(t *testing.T) {
	t.Parallel()
	dir := e2e.FolderOf(t, map[string][]byte{"demo.mrp": demo.Package("demo")})
	game, absent := filepath.Join(dir, "demo.mrp"), filepath.Join(dir, "absent")
	for cause, args := range map[string][]string{
		absent:               {game, absent},
		"no .mrp file":       {t.TempDir()},
		"the name of a game": {game, "--html", game},
		"is a folder":        {game, "--html", dir},
		"--html":             {game, "--html", filepath.Join(absent, "sheet.html")},
		"--jobs":             {game, "--jobs=-1"},
		"--keys":             {game, "--keys", "random:x"},
		"--system":           {game, "--system", absent},
	} {
		out, err := e2e.Run(t, append([]string{"check", "--json"}, args...)...)
		if err == nil || !strings.Contains(err.Error(), cause) || out != "" {
			t.Errorf("%q printed %q with error %v; want only an error with %q", args, out, err, cause)
		}
	}
}
