package zipfile

import (
	"archive/zip"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/zipfile/ziptest"
)

func walk(t *testing.T, archive *zip.Reader) (names []string) {
	t.Helper()
	err := fs.WalkDir(archive, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	})
	testenv.Must(t, err)
	slices.Sort(names)
	return names
}

func TestNamesAreTidied(t *testing.T) {
	archive, err := Open(ziptest.Make(t, "./a//b.txt", "1", `dir\`, "", `dir\c`, "2", "\xd3\xce\xcf\xb7/\x81\\", "3", "a/b.txt", "1", "empty/", ""))
	testenv.Must(t, err)
	if got, want := walk(t, archive), []string{"a/b.txt", "dir/c", "游戏/乗"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if data, err := fs.ReadFile(archive, "游戏/乗"); string(data) != "3" {
		t.Errorf("read %q, %v", data, err)
	}
}

func TestLinksAreLeftOut(t *testing.T) {
	link := zip.FileHeader{Name: "link", UncompressedSize64: 4}
	link.SetMode(fs.ModeSymlink)
	if archive, err := Open(ziptest.Forge(t, link, "../x")); err != nil || len(archive.File) != 0 {
		t.Errorf("got %v, %v", archive, err)
	}
}

func TestRefusals(t *testing.T) {
	var many []string
	for i := range MaxEntries + 1 {
		many = append(many, strconv.Itoa(i)+"/", "")
	}
	for _, c := range []struct {
		cause string
		data  []byte
	}{
		{"reaches outside", ziptest.Make(t, "a/../../b", "")},
		{"reaches outside", ziptest.Make(t, `..\b`, "")},
		{"reaches outside", ziptest.Make(t, "/b", "")},
		{"reaches outside", ziptest.Make(t, `C:\b`, "")},
		{"control character", ziptest.Make(t, "a\nb", "")},
		{"32 folders", ziptest.Make(t, strings.Repeat("a/", 40)+"b", "")},
		{"two different files", ziptest.Make(t, "a", "1", "./a", "2")},
		{"both a file and a folder", ziptest.Make(t, "a", "1", "a/b/c", "2")},
		{"password", ziptest.Forge(t, zip.FileHeader{Name: "a", Flags: encryptedFlag}, "")},
		{"method 14", ziptest.Forge(t, zip.FileHeader{Name: "a", Method: 14}, "")},
		{"terabyte", ziptest.Forge(t, zip.FileHeader{Name: "a", UncompressedSize64: 1 << 63}, "")},
		{"cut short", ziptest.Make(t, "a", "1")[:40]},
		{"20000 entries", ziptest.Make(t, many...)},
	} {
		_, err := Open(c.data)
		testenv.WantError(t, err, c.cause)
	}
}

func FuzzName(f *testing.F) {
	f.Add("a/../b", `c\d`)
	f.Add("a", "./a/b")
	f.Fuzz(func(t *testing.T, first, second string) {
		if len(first)+len(second) > 4096 {
			return
		}
		archive, err := Open(ziptest.Make(t, first, "", second, ""))
		if err != nil {
			return
		}
		var listed []string
		for _, file := range archive.File {
			listed = append(listed, file.Name)
		}
		if walked := walk(t, archive); !slices.Equal(listed, walked) || slices.ContainsFunc(listed, func(name string) bool { return !fs.ValidPath(name) }) {
			t.Errorf("listed %q, and walked %q", listed, walked)
		}
	})
}
