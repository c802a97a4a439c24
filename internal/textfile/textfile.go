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

// ReadLine returns the content of a file that holds one value, such as a name or a token.
func ReadLine(path string) (string, error) {
	text, err := Read(path, 64<<10)
	return Trim(text), err
}

// Trim takes from a value what the file that it was copied from had around it.
func Trim(value string) string {
	return strings.TrimSpace(strings.Trim(strings.TrimSpace(value), "\ufeff\x1a"))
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

// IsLikelyGBK reports whether a name that was read as GBK has only the common characters of GB 2312.
// One in Big5, Shift JIS or Latin-1 seldom does.
func IsLikelyGBK(name string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool {
		code, err := simplifiedchinese.GBK.NewEncoder().String(string(r))
		isCommon := len(code) == 2 && code[1] >= 0xa1 && (code[0] >= 0xb0 && code[0] <= 0xf7 || code[0] >= 0xa1 && code[0] <= 0xa3)
		return err != nil || r >= utf8.RuneSelf && !isCommon
	})
}

// listSeparators are the commas, semicolons and bars of Western and Chinese keyboards. The console has the same.
const listSeparators = ",，﹐、､﹑;；﹔|｜。｡\u3000\t\r\n"

// SplitList returns the items of lists as people type them.
func SplitList(lists ...string) []string {
	return strings.FieldsFunc(strings.Join(lists, ","), func(r rune) bool { return strings.ContainsRune(listSeparators, r) })
}
