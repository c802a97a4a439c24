package gbk

import "testing"

func TestConversions(t *testing.T) {
	const text, narrow, wide = "A你好", "A\xC4\xE3\xBA\xC3", "\x00A\x4F\x60\x59\x7D"
	for _, test := range [][2]string{
		{Decode([]byte(narrow)), text},
		{string(Encode(text)), narrow},
		{DecodeWide([]byte(wide)), text},
		{string(EncodeWide(text)), wide},
		{Decode([]byte("\x81\x5C")), "乗"}, // Its second byte is a backslash.
		{Decode([]byte("\x80a\xFF\xFFb\xC4")), "\uFFFDa\uFFFDb\uFFFD"},
		{string(Encode("a😀")), "a?"},
		{string(EncodeWide("😀")), "\x00?"},
		{DecodeWide([]byte("\xD8\x00\x00")), "\uFFFD"},
	} {
		if test[0] != test[1] {
			t.Errorf("got %q, want %q", test[0], test[1])
		}
	}
}
