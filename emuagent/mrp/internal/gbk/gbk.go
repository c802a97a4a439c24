// Package gbk reads and writes the platform's two text encodings: GBK, and big-endian UCS-2.
package gbk

import (
	"encoding/binary"
	"sync"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/simplifiedchinese"
)

const firstLead = 0x81

// pairs holds the character of every two-byte code, so that drawing text allocates nothing.
var pairs = sync.OnceValue(func() *[0x100 - firstLead][0x100]uint16 {
	var table [0x100 - firstLead][0x100]uint16
	decoder := simplifiedchinese.GBK.NewDecoder()
	var out [2 * utf8.UTFMax]byte
	for lead := range table {
		for trail := range table[lead] {
			n, _, _ := decoder.Transform(out[:], []byte{byte(firstLead + lead), byte(trail)}, true)
			r, _ := utf8.DecodeRune(out[:n])
			table[lead][trail] = uint16(r)
		}
	}
	return &table
})

// Next returns the first character of text, which must not be empty, and its length in bytes.
// A code with no meaning gives utf8.RuneError.
func Next(text []byte) (r rune, size int) {
	switch lead := text[0]; {
	case lead < utf8.RuneSelf:
		return rune(lead), 1
	case lead < firstLead || len(text) < 2:
		return utf8.RuneError, 1
	default:
		return rune(pairs()[lead-firstLead][text[1]]), 2
	}
}

// NextWide is Next for UCS-2. The text must hold at least two bytes.
func NextWide(text []byte) (r rune, size int) {
	return rune(binary.BigEndian.Uint16(text)), 2
}

// Decode converts GBK to UTF-8.
func Decode(text []byte) string {
	out := make([]byte, 0, 64)
	for len(text) > 0 {
		r, size := Next(text)
		out, text = utf8.AppendRune(out, r), text[size:]
	}
	return string(out)
}

// Encode converts UTF-8 to GBK, with a question mark for each character that GBK lacks.
func Encode(text string) []byte {
	encoder := simplifiedchinese.GBK.NewEncoder()
	out := make([]byte, 0, len(text))
	var from, to [utf8.UTFMax]byte
	for _, r := range text {
		n, _, err := encoder.Transform(to[:], utf8.AppendRune(from[:0], r), true)
		if err != nil {
			to[0], n = '?', 1
		}
		out = append(out, to[:n]...)
	}
	return out
}

// DecodeWide converts UCS-2 to UTF-8.
func DecodeWide(text []byte) string {
	units := make([]uint16, len(text)/2)
	for i := range units {
		units[i] = binary.BigEndian.Uint16(text[2*i:])
	}
	return string(utf16.Decode(units))
}

// EncodeWide converts UTF-8 to UCS-2, with a question mark for each character that UCS-2 lacks.
func EncodeWide(text string) []byte {
	out := make([]byte, 0, 2*len(text)+2)
	for _, r := range text {
		if r > 0xFFFF {
			r = '?'
		}
		out = binary.BigEndian.AppendUint16(out, uint16(r))
	}
	return out
}
