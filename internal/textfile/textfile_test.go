package textfile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tilecast/tilecast/internal/testenv"
)

func TestDecode(t *testing.T) {
	for name, data := range map[string]string{
		"UTF-8":            "a 游戏\nb",
		"a BOM and CRLF":   "\xef\xbb\xbfa 游戏\r\nb",
		"CR and a DOS end": "a 游戏\rb\x1a",
		"a no-break space": "a\u00a0游戏\nb",
		"UTF-16LE":         "\xff\xfea\x00 \x00\x38\x6e\x0f\x62\r\x00\n\x00b\x00",
		"UTF-16BE":         "\xfe\xff\x00a\x00 \x6e\x38\x62\x0f\x00\n\x00b",
	} {
		if got, err := Decode([]byte(data)); got != "a 游戏\nb" {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestOtherEncodingsAreRefusedWithTheFix(t *testing.T) {
	for name, data := range map[string]string{
		"Latin-1":               "Pok\xe9mon",
		"Latin-1 after a BOM":   "\xef\xbb\xbfPok\xe9mon",
		"GBK":                   "\xd3\xce\xcf\xb7",
		"UTF-16 with no BOM":    "a\x00b\x00",
		"UTF-32, even with one": "\xff\xfe\x00\x00a\x00\x00\x00",
	} {
		if got, err := Decode([]byte(data)); err == nil || !strings.Contains(err.Error(), "save the file with the encoding UTF-8") {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestDecodeName(t *testing.T) {
	for name, want := range map[string]string{
		"游戏 #1+.mrp":           "游戏 #1+.mrp",
		"\xd3\xce\xcf\xb7.MRP": "游戏.MRP",
		"cafe\u0301":           "caf\u00e9",
		"\x81\\":               "乗", // its second byte is a backslash
	} {
		if got := DecodeName(name); got != want {
			t.Errorf("%q: got %q, want %q", name, got, want)
		}
	}
}

func TestReadKeepsToItsLimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "keys.txt")
	testenv.Must(t, os.WriteFile(path, []byte(strings.Repeat("a", 2048)), 0o600))
	if text, err := Read(path, 2048); err != nil || len(text) != 2048 {
		t.Errorf("at the limit: %d bytes, %v", len(text), err)
	}
	_, err := Read(path, 1024)
	testenv.WantError(t, err, "keys.txt is over the limit of 1 KiB")
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte("\xff\xfea\x00\r\x00"))
	f.Add([]byte("\xd3\xce\r\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if text, _ := Decode(data); !utf8.ValidString(text) || strings.ContainsAny(text, "\r\ufeff") {
			t.Errorf("text %q", text)
		}
		if name := DecodeName(string(data)); !utf8.ValidString(name) {
			t.Errorf("name %q", name)
		}
	})
}
