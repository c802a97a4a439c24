package datadir

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/internal/testenv"
)

func TestOneClaimAtATime(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "数据")
	for range 2 {
		release, err := Claim(dir)
		testenv.Must(t, err)
		_, err = Claim(dir)
		testenv.WantError(t, err, "another tilecast is using")
		release()
	}
}

func TestOnlyAFolderOfOurOwnIsMadePrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	empty, shared := t.TempDir(), t.TempDir()
	testenv.Must(t, os.WriteFile(filepath.Join(shared, "notes.txt"), nil, 0o644))
	for dir, want := range map[string]os.FileMode{empty: 0o700, shared: 0o755} {
		testenv.Must(t, os.Chmod(dir, 0o755))
		release, err := Claim(dir)
		testenv.Must(t, err)
		release()
		if info, err := os.Stat(dir); err != nil || info.Mode().Perm() != want {
			t.Errorf("got %v, %v; want the mode %v", info, err, want)
		}
	}
}

func TestUnknownLayoutIsRefusedAndKept(t *testing.T) {
	for content, want := range map[string]string{"2\n": "newer tilecast", "two": "does not hold a version"} {
		path := filepath.Join(t.TempDir(), versionFile)
		testenv.Must(t, os.WriteFile(path, []byte(content), 0o600))
		_, err := Claim(filepath.Dir(path))
		if kept, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), want) || string(kept) != content {
			t.Errorf("%q gave %v, and became %q", content, err, kept)
		}
	}
}
