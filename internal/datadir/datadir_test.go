package datadir

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestOneClaimAtATime(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "数据")
	for range 2 {
		release, err := Claim(dir)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := Claim(dir); err == nil || !strings.Contains(err.Error(), "another tilecast is using") {
			t.Errorf("a second claim gave %v", err)
		}
		release()
	}
}

func TestOnlyAFolderOfOurOwnIsMadePrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	empty, shared := t.TempDir(), t.TempDir()
	if err := os.WriteFile(filepath.Join(shared, "notes.txt"), nil, 0o644); err != nil {
		t.Fatal(err)
	}
	for dir, want := range map[string]os.FileMode{empty: 0o700, shared: 0o755} {
		if err := os.Chmod(dir, 0o755); err != nil {
			t.Fatal(err)
		}
		release, err := Claim(dir)
		if err != nil {
			t.Fatal(err)
		}
		release()
		if info, err := os.Stat(dir); err != nil || info.Mode().Perm() != want {
			t.Errorf("got %v, %v; want the mode %v", info, err, want)
		}
	}
}

func TestUnknownLayoutIsRefusedAndKept(t *testing.T) {
	for content, want := range map[string]string{"2\n": "newer tilecast", "two": "does not hold a version"} {
		path := filepath.Join(t.TempDir(), versionFile)
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := Claim(filepath.Dir(path))
		if kept, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), want) || string(kept) != content {
			t.Errorf("%q gave %v, and became %q", content, err, kept)
		}
	}
}
