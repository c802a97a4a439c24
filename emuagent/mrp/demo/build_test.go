package demo_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/internal/testenv"
)

func TestCommittedPackagesAreCurrent(t *testing.T) {
	// Go's test cache sees only the files that the test itself opens.
	for _, dir := range []string{"src", "internal/pack"} {
		if err := os.CopyFS(t.TempDir(), os.DirFS(dir)); err != nil {
			t.Fatal(err)
		}
	}
	out := t.TempDir()
	build := exec.CommandContext(t.Context(), testenv.Tool(t, "make"), "OUT="+out, "BUILD="+t.TempDir(),
		"PLUGIN="+filepath.Join(out, "netpay.mrp"),
		"CLANG="+testenv.Tool(t, "clang-14"), "LLD="+testenv.Tool(t, "ld.lld-14"))
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for _, name := range []string{"demo", "flash", "probe/probe", "probe/cutscene", "probe/corner", "shop/shop", "../netpay"} {
		committed, err := os.ReadFile(name + ".mrp")
		if err != nil {
			t.Fatal(err)
		}
		fresh, err := os.ReadFile(filepath.Join(out, strings.TrimPrefix(name, "../")+".mrp"))
		if err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(fresh, committed) {
			t.Errorf("%s.mrp is out of date: run make -B -C emuagent/mrp/demo CLANG=clang-14 LLD=ld.lld-14", name)
		}
	}
}
