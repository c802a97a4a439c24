// Package cfmt is the part of C's formatting and number parsing that the platform offers.
package cfmt

import (
	"bytes"
	"strconv"
)

// MaxOutput is where Append cuts its result short.
const MaxOutput = 64 << 10

// Arguments supplies what a format refers to.
type Arguments interface {
	// Next takes the next 32-bit argument.
	Next() uint32
	// String returns the C string at an address.
	String(address uint32) []byte
}

// spec is what stands between a percent sign and its verb.
type spec struct {
	left, plus, space, zero, alternate bool
	width                              int
	precision                          int // -1 if absent
	shorts, longs                      int // how many h and l
}

// Append formats as sprintf does. Widths count bytes.
func Append(out, format []byte, args Arguments) []byte {
	for len(format) > 0 && len(out) < MaxOutput {
		literal, rest, found := bytes.Cut(format, []byte{'%'})
		out = append(out, literal[:min(len(literal), MaxOutput)]...)
		if !found {
			break
		}
		s, rest := parseSpec(rest, args)
		if len(rest) == 0 {
			break
		}
		out, format = s.append(out, rest[0], args), rest[1:]
	}
	return out[:min(len(out), MaxOutput)]
}

func parseSpec(format []byte, args Arguments) (s spec, rest []byte) {
flags:
	for ; len(format) > 0; format = format[1:] {
		switch format[0] {
		case '-':
			s.left = true
		case '+':
			s.plus = true
		case ' ':
			s.space = true
		case '0':
			s.zero = true
		case '#':
			s.alternate = true
		default:
			break flags
		}
	}
	s.width, format = parseCount(format, args)
	if s.width < 0 {
		s.left, s.width = true, -s.width
	}
	s.precision = -1
	if len(format) > 0 && format[0] == '.' {
		s.precision, format = parseCount(format[1:], args)
	}
	for ; len(format) > 0 && format[0] == 'h'; format = format[1:] {
		s.shorts++
	}
	for ; len(format) > 0 && format[0] == 'l'; format = format[1:] {
		s.longs++
	}
	return s, format
}

func parseCount(format []byte, args Arguments) (n int, rest []byte) {
	if len(format) > 0 && format[0] == '*' {
		return max(-MaxOutput, min(int(int32(args.Next())), MaxOutput)), format[1:]
	}
	for ; len(format) > 0 && digitValue(format[0]) < 10; format = format[1:] {
		n = min(10*n+int(digitValue(format[0])), MaxOutput)
	}
	return n, format
}

func (s spec) append(out []byte, verb byte, args Arguments) []byte {
	switch verb {
	case 'd', 'i', 'u', 'o', 'x', 'X', 'p':
		return s.appendInteger(out, verb, args)
	case 'c':
		return s.appendPadded(out, "", 0, []byte{byte(args.Next())})
	case 's':
		text := args.String(args.Next())
		if s.precision >= 0 {
			text = text[:min(len(text), s.precision)]
		}
		return s.appendPadded(out, "", 0, text[:min(len(text), MaxOutput)])
	default:
		return append(out, verb)
	}
}

func (s spec) appendInteger(out []byte, verb byte, args Arguments) []byte {
	value, bits := uint64(args.Next()), 32>>min(s.shorts, 2)
	if s.longs > 1 {
		value, bits = value|uint64(args.Next())<<32, 64
	}
	unused := 64 - bits
	signed := int64(value<<unused) >> unused
	value = value << unused >> unused

	base, prefix := 10, ""
	switch verb {
	case 'd', 'i':
		switch {
		case signed < 0:
			prefix, value = "-", uint64(-signed)
		case s.plus:
			prefix = "+"
		case s.space:
			prefix = " "
		}
	case 'o':
		base, prefix = 8, "0"
	case 'x', 'p':
		base, prefix = 16, "0x"
	case 'X':
		base, prefix = 16, "0X"
	}
	if base != 10 && (!s.alternate || value == 0) {
		prefix = ""
	}

	var room [22]byte
	digits := strconv.AppendUint(room[:0], value, base)
	if value == 0 && s.precision == 0 {
		digits = nil
	}
	for i, digit := range digits {
		if verb == 'X' && digit >= 'a' {
			digits[i] = digit - 'a' + 'A'
		}
	}
	zeros := s.precision - len(digits)
	if s.zero && !s.left && s.precision < 0 {
		zeros = s.width - len(prefix) - len(digits)
	}
	return s.appendPadded(out, prefix, max(zeros, 0), digits)
}

func (s spec) appendPadded(out []byte, prefix string, zeros int, body []byte) []byte {
	spaces := s.width - len(prefix) - zeros - len(body)
	if !s.left {
		out = appendRepeated(out, ' ', spaces)
	}
	out = append(appendRepeated(append(out, prefix...), '0', zeros), body...)
	if s.left {
		out = appendRepeated(out, ' ', spaces)
	}
	return out
}

func appendRepeated(out []byte, b byte, n int) []byte {
	for range n {
		out = append(out, b)
	}
	return out
}

// ParseInteger reads a number as strtoul does, but wraps on overflow. It also returns how many
// bytes the number took. Base 0 follows C's prefixes.
func ParseInteger(text []byte, base uint32) (value uint32, length int) {
	rest := bytes.TrimLeft(text, " \t\n\v\f\r")
	negative := len(rest) > 0 && rest[0] == '-'
	if negative || len(rest) > 0 && rest[0] == '+' {
		rest = rest[1:]
	}
	hasHexPrefix := len(rest) > 2 && rest[0] == '0' && rest[1]|0x20 == 'x' && digitValue(rest[2]) < 16
	switch {
	case hasHexPrefix && (base == 0 || base == 16):
		base, rest = 16, rest[2:]
	case base == 0 && len(rest) > 0 && rest[0] == '0':
		base = 8
	case base == 0:
		base = 10
	}
	for ; len(rest) > 0 && digitValue(rest[0]) < min(base, notADigit); rest = rest[1:] {
		value = value*base + digitValue(rest[0])
		length = len(text) - len(rest) + 1
	}
	if negative {
		value = -value
	}
	return value, length
}

const notADigit = 36

func digitValue(b byte) uint32 {
	switch lower := b | 0x20; {
	case '0' <= b && b <= '9':
		return uint32(b - '0')
	case 'a' <= lower && lower <= 'z':
		return uint32(lower-'a') + 10
	default:
		return notADigit
	}
}
