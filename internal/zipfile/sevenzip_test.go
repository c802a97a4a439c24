package zipfile_test

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/zipfile"
)

// The fixtures come from `7z a -snl -m0=METHOD`, of three files, an empty folder and a link.
func fixture(t testing.TB, name string) []byte {
	data, err := os.ReadFile("testdata/" + name + ".7z")
	testenv.Must(t, err)
	return data
}

func TestA7zGivesItsOrdinaryFiles(t *testing.T) {
	for _, method := range []string{"lzma2", "lzma", "ppmd", "copy"} {
		archive, err := zipfile.Unpack(fixture(t, method), 33)
		testenv.Must(t, err)
		var got []string
		for _, file := range archive.File {
			content, err := fs.ReadFile(archive, file.Name)
			testenv.Must(t, err)
			got = append(got, file.Name+"="+string(content))
		}
		if got := strings.Join(got, "|"); got != "a.nes=game A|nothing=|游戏/b.gb=game B, game B, game B" {
			t.Errorf("%s: got %s", method, got)
		}
	}
}

func TestABad7zNamesTheCause(t *testing.T) {
	whole := fixture(t, "copy")
	for cause, data := range map[string][]byte{
		"cut short": whole[:len(whole)-1], "damaged": bytes.Replace(whole, []byte("game A"), []byte("game Z"), 1),
		"needs a password": fixture(t, "password"), "without one": fixture(t, "password-names"), "a method that": fixture(t, "deflate64"),
	} {
		_, err := zipfile.Unpack(data, 33)
		testenv.WantError(t, err, cause)
	}
	if _, err := zipfile.Unpack(whole, 32); !errors.Is(err, zipfile.TooLargeError{Bytes: 33}) {
		t.Errorf("past the limit: %v", err)
	}
}

func Fuzz7z(f *testing.F) {
	for _, method := range []string{"lzma2", "lzma", "ppmd"} {
		f.Add(fixture(f, method))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if archive, err := zipfile.Unpack(data, 1000); err == nil && zipfile.Size(archive.File) > 1000 {
			t.Error("it passed the limit")
		}
	})
}
