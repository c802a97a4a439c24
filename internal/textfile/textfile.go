// Package textfile reads text files as people save them.
package textfile

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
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
	return Decode(data), nil
}

// The last two are what editors and DOS tools leave behind: a byte order mark and an end mark.
var tidy = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ", "\ufeff", "", "\x1a", "")

// Decode turns UTF-8, UTF-16 or GBK, with any line ends, into UTF-8 with LF.
func Decode(data []byte) string {
	// These decoders replace what they cannot read, and never fail.
	text, _ := guessEncoding(data).NewDecoder().Bytes(data)
	return tidy.Replace(string(text))
}

// DecodeName turns a file's name from UTF-8 or GBK into UTF-8, with accents composed: a Mac keeps them apart.
func DecodeName(name string) string {
	if !utf8.ValidString(name) {
		name, _ = simplifiedchinese.GB18030.NewDecoder().String(name)
	}
	return norm.NFC.String(name)
}

func guessEncoding(data []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}), len(data) > 1 && data[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}), len(data) > 1 && data[0] == 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case utf8.Valid(data):
		return encoding.Nop
	default:
		return simplifiedchinese.GB18030
	}
}
