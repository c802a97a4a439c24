// Package textfile reads text files as people save them.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

// Read returns the file's text as Decode gives it. It refuses a file of over limit bytes.
func Read(path string, limit int) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if err != nil {
		return "", err
	}
	if len(data) > limit {
		return "", fmt.Errorf("%s is over the limit of %d KiB", path, limit>>10)
	}
	text, err := Decode(data)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

// The last two are what editors and DOS tools leave behind: a byte order mark and an end mark.
var tidy = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ", "\ufeff", "", "\x1a", "")

// Decode turns UTF-8, or UTF-16 with a byte order mark, into UTF-8 with LF at the ends of lines.
// It refuses all else, since the encoding of a short text cannot be told from its bytes.
func Decode(data []byte) (string, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	// UTF-16 with no mark may be valid UTF-8, but has zeros.
	if err != nil || !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		return "", errors.New("the text is not UTF-8; save the file with the encoding UTF-8")
	}
	return tidy.Replace(string(text)), nil
}

// DecodeName turns a file's name from UTF-8 or GBK into UTF-8, with accents composed: a Mac keeps them apart.
func DecodeName(name string) string {
	if !utf8.ValidString(name) {
		name, _ = simplifiedchinese.GB18030.NewDecoder().String(name)
	}
	return norm.NFC.String(name)
}
