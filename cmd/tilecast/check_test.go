package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/emuagent/check"
	"github.com/tilecast/tilecast/emuagent/mrp/demo"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
)

// oneMemberPackage builds a package with a blank header and no index.
func oneMemberPackage(name string, contents []byte) []byte {
	const headerSize = 240
	le := binary.LittleEndian
	data := le.AppendUint32([]byte("MRPG"), headerSize-8)
	data = append(data, make([]byte, headerSize-len(data))...)
	data = append(le.AppendUint32(data, uint32(len(name)+1)), name+"\x00"...)
	return append(le.AppendUint32(data, uint32(len(contents))), contents...)
}

func libraryOf(t *testing.T, files map[string][]byte) (dir string) {
	t.Helper()
	dir = t.TempDir()
	for name, contents := range files {
		if err := os.WriteFile(filepath.Join(dir, name), contents, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestCheckSortsALibrary(t *testing.T) {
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
		{"bomb.mrp", oneMemberPackage("cfunction.ext", bomb.Bytes()), check.TooLarge, "inflates to more than"},
		{"crash.mrp", oneMemberPackage("cfunction.ext", []byte(undefinedCode+"gsidbak")), check.Fault, "undefined instruction"},
		{"cut.mrp", game[:len(game)/2], check.Damaged, "cut short"},
		{"demo.mrp", game, check.Plays, "distinct frames"},
		{"empty.mrp", nil, check.NotAGame, "not an MRP package"},
		{"huge.mrp", game, check.TooLarge, "MiB"},
		{"plugin.mrp", oneMemberPackage("pay.ext", []byte(undefinedCode)), check.NotAGame, "plugin"},
		{"script.mrp", oneMemberPackage("start.mr", []byte("\x1bMRP")), check.ScriptOnly, "native code"},
		{"typo.mrp", game, check.Unreadable, "typo.json"},
	}
	library := map[string][]byte{"typo.json": []byte("{"), "demo.json": []byte(`{"title": "我的游戏"}`), "notes.txt": nil}
	for _, file := range files {
		library[file.name] = file.data
	}
	dir := libraryOf(t, library)
	if err := os.Truncate(filepath.Join(dir, "huge.mrp"), 100<<20); err != nil {
		t.Fatal(err)
	}
	sheet, demoPath := filepath.Join(dir, "sheet.html"), filepath.Join(dir, "demo.mrp")

	report := tilecastJSON[check.Report](t, "check", dir, demoPath, "--seconds", "8", "--jobs", "3", "--html", sheet)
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
	run := tilecastJSON[runReport](t, "run", demoPath, "--seconds", "8")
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
	for key, want := range map[string]string{"8": "asks for payment", "9": "needs download", "*": "exits", "#": "fault"} {
		dir := libraryOf(t, map[string][]byte{"probe.mrp": probe.Package(), "keys": []byte("900 down " + key)})
		table, err := tilecast(t, "check", dir, "--seconds", "1", "--keys", filepath.Join(dir, "keys"))
		if err != nil || !strings.Contains(table, "  "+want+"  ") {
			t.Errorf("after key %s, want the verdict %q; got error %v and\n%s", key, want, err, table)
		}
	}
}

func TestCheckRefusesBadArguments(t *testing.T) {
	dir := libraryOf(t, map[string][]byte{"demo.mrp": demo.Package("demo")})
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
		out, err := tilecast(t, append([]string{"check", "--json"}, args...)...)
		if err == nil || !strings.Contains(err.Error(), cause) || out != "" {
			t.Errorf("%q printed %q with error %v; want only an error with %q", args, out, err, cause)
		}
	}
}

func TestCheckReportsNothingOnceInterrupted(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	var out bytes.Buffer
	dir := libraryOf(t, map[string][]byte{"demo.mrp": demo.Package("demo")})
	if err := execute(ctx, []string{"check", dir}, console{&out, io.Discard}); !errors.Is(err, context.Canceled) || out.Len() > 0 {
		t.Errorf("printed %q with error %v", &out, err)
	}
}
