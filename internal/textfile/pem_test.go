package textfile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/tilecast/tilecast/internal/testenv"
)

const block = "-----BEGIN CERTIFICATE-----\nb3Vycw==\n-----END CERTIFICATE-----\n"

func readPEM(t *testing.T, text string) (string, error) {
	path := filepath.Join(t.TempDir(), "a.pem")
	testenv.Must(t, os.WriteFile(path, []byte(text), 0o600))
	plain, err := ReadPEM(path)
	return string(plain), err
}

func TestNoPEMBlockIsPassedOver(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(block + block)
	for _, text := range []string{
		"\ufeff" + block + "\ufeff" + block, wide, strings.TrimSpace(block) + block, "\xd6\xa4\xca\xe9\n" + block + block,
		block + "  " + strings.ReplaceAll(block, "\n", " \r\n  "), block + strings.ReplaceAll(block, "\n", " "), block + block + "#" + strings.ReplaceAll(block, "\n", "\n#"),
	} {
		if got, err := readPEM(t, text); err != nil || got != block+block {
			t.Errorf("%q gives %q, %v", text, got, err)
		}
	}
	for _, text := range []string{block + block[:40], block[:40] + block, block + block[20:], block + strings.Replace(block, "b3", "!", 1)} {
		_, err := readPEM(t, text)
		testenv.WantError(t, err, "damaged or cut short")
	}
}
