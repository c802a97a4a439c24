package cfmt

import (
	"strings"
	"testing"
)

// arguments holds numbers, and strings that stand for their own addresses.
type arguments struct {
	values []any
	text   string
}

func (a *arguments) Next() uint32 {
	value := a.values[0]
	a.values = a.values[1:]
	a.text, _ = value.(string)
	number, _ := value.(int)
	return uint32(number)
}

func (a *arguments) String(uint32) []byte { return []byte(a.text) }

func TestAppend(t *testing.T) {
	for _, test := range []struct {
		format, want string
		values       []any
	}{
		{"%d %i %u 100%%", "-5 7 4294967295 100%", []any{-5, 7, -1}},
		{"[%5d][%-5d][%05d][%+d][% d]", "[   42][42   ][-0042][+42][ 42]", []any{42, 42, -42, 42, 42}},
		{"%.3d %6.3d %06.3d [%.0d]", "007    007    007 []", []any{7, 7, 7, 0}},
		{"%x %X %#x %#x %o %#o %p", "ff FF 0xff 0 10 010 1000", []any{255, 255, 255, 0, 8, 8, 4096}},
		{"%ld %hd %hhu %lld", "-1 -32768 1 4294967298", []any{-1, 0x18000, 0x101, 2, 1}},
		{"%c%3c [%4s][%-4s][%.2s]", "a  b [  hi][hi  ][he]", []any{int('a'), int('b'), "hi", "hi", "hello"}},
		{"[%*d][%*d][%.*s]", "[  1][1  ][h]", []any{3, 1, -3, 1, 1, "hi"}},
		{"%5s", " \xC4\xE3\xBA\xC3", []any{"\xC4\xE3\xBA\xC3"}},
		{"%d", "-2147483648", []any{-1 << 31}},
		{"cut %-", "cut ", nil},
		{"%99999999999999999999d%d", strings.Repeat(" ", MaxOutput-1) + "1", []any{1, 2}},
	} {
		if got := Append(nil, []byte(test.format), &arguments{values: test.values}); string(got) != test.want {
			t.Errorf("%q gave %.80q, want %.80q", test.format, got, test.want)
		}
	}
}

func TestParseInteger(t *testing.T) {
	for _, test := range []struct {
		text   string
		base   uint32
		value  int32
		length int
	}{
		{"010", 10, 10, 3}, {"010", 0, 8, 3}, {" -12px", 10, -12, 4}, {"+0x1F!", 0, 31, 5}, {"0x1f", 16, 31, 4},
		{"0xg", 16, 0, 1}, {"z", 36, 35, 1}, {"- 1", 10, 0, 0}, {"", 0, 0, 0}, {"1\x002", 99, 1, 1},
	} {
		if value, length := ParseInteger([]byte(test.text), test.base); int32(value) != test.value || length != test.length {
			t.Errorf("%q in base %d gave %d of length %d", test.text, test.base, int32(value), length)
		}
	}
}
