package main

import (
	"bytes"
	"slices"
	"strings"
	"testing"
)

func pictureOf(rows string) picture {
	lines := strings.Fields(rows)
	return paint(len(lines[0]), len(lines), func(x, y int) dot { return dot{letter: lines[y][x]} })
}

func (p picture) String() string {
	var text []byte
	for _, row := range p {
		for _, d := range row {
			text = append(text, d.letter)
		}
		text = append(text, ' ')
	}
	return strings.TrimSpace(string(text))
}

func TestFilters(t *testing.T) {
	for _, c := range []struct{ filters, from, want string }{
		{"mirror", "ab .c", "aba .c."},
		{"double", "a. .a", "aa.. aaa. .aaa ..aa"},
		{"slant", "a a a a a", ".a a. a. a. a."},
		{"fade=xy", "@a @. @. @.", "xa x. y. y."},
		{"swap=abba", "abc", "bac"},
		{"extrude=xy", "a. .a", "a. xa yx .y"},
		{"mirror outline=k", "a.", ".k.k. kakak .k.k."},
	} {
		got, err := pictureOf(c.from).filtered(strings.Fields(c.filters))
		if err != nil || got.String() != c.want {
			t.Errorf("%s of %q is %q (%v), want %q", c.filters, c.from, got, err, c.want)
		}
	}
}

func TestCompiledBytes(t *testing.T) {
	for _, c := range []struct{ name, source, member, want string }{
		{
			"a.art", "colour r ff0000 0000ff\nsprite s mirror\nr.\nmore\n.r", "s.spr",
			"\x03\x00\x01\x00\x02\x00" + "\x00\xf8\x1f\xf8\x1f\x00" + "\x1f\xf8\x00\xf8\x1f\xf8",
		},
		{
			"a.song", "tempo 120\ntrack 5 100\nrest = -:14\nC4:1 A4 rest |", "a.mid",
			"MThd\x00\x00\x00\x06\x00\x01\x00\x02\x00\x30" +
				"MTrk\x00\x00\x00\x0b\x00\xff\x51\x03\x07\xa1\x20\x00\xff\x2f\x00" +
				"MTrk\x00\x00\x00\x19\x00\xc0\x05\x00\xb0\x07\x64" +
				"\x00\x90\x3c\x68\x0a\x3c\x00\x02\x45\x54\x0a\x45\x00\x81\x2a\xff\x2f\x00",
		},
		{
			"a.sfx", "square 2000 2000 1 100 100", "a.wav",
			"RIFF\x2c\x00\x00\x00WAVEfmt \x10\x00\x00\x00\x01\x00\x01\x00\x40\x1f\x00\x00\x40\x1f\x00\x00\x01\x00\x08\x00" +
				"data\x08\x00\x00\x00\xff\x01\x01\xff\xff\x01\x01\xff",
		},
	} {
		members, err := compile(c.name, []byte(c.source), palette{})
		if err != nil || len(members) != 1 {
			t.Fatalf("%s: %d members, %v", c.name, len(members), err)
		}
		if got := members[0]; got.name != c.member || !bytes.Equal(got.data, []byte(c.want)) {
			t.Errorf("%s gives %s\n got % x\nwant % x", c.name, got.name, got.data, c.want)
		}
	}
}

var mistakes = []struct{ name, source, want string }{
	{"a.art", "..", "line 1: no sprite has begun"},
	{"a.art", "sprite s\n..\n...", `line 3: "..." is 3 wide`},
	{"a.art", "sprite s\n. .\n.", "line 3: this row has 1 frames"},
	{"a.art", "sprite s\n.\n.\nmore\n.", "sprite s: frame 2 has 1 rows"},
	{"a.art", "sprite s\nq", "sprite s: 'q' has no colour"},
	{"a.art", "sprite s blur\n.", `unknown filter "blur"`},
	{"a.art", "sprite s", "no pixels"},
	{"a.art", "colour r red", `"red" is not RRGGBB`},
	{"a.song", "C4:4", "before any track"},
	{"a.song", "track 0 100\nC4", "needs a length"},
	{"a.song", "track 0 100\nH4:4", `"H4" is not a note`},
	{"a.song", "track 0 100\nC4:16 | C4:15 |", "line 2: a bar line falls 15 sixteenths into bar 2"},
	{"a.song", "track 0 100\nC4:16\ndrums 100\nkick:8", "track 2 lasts 8"},
	{"a.song", "track 128 100", `"128" is not a number from 0 to 127`},
	{"a.sfx", "saw 1 1 1 1 1", `unknown wave "saw"`},
	{"a.sfx", "noise 1 1 1 101 1", "would clip"},
}

func TestMistakesAreNamed(t *testing.T) {
	for _, c := range mistakes {
		if _, err := compile(c.name, []byte(c.source), palette{}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.source, err, c.want)
		}
	}
}

func TestContainerRefusesWhatItCannotHold(t *testing.T) {
	for _, title := range []string{strings.Repeat("云", 13), "😀"} {
		if _, err := container("a.mrp", manifest{Title: title}, nil); err == nil {
			t.Errorf("took the title %q", title)
		}
	}
	if _, err := container("a.mrp", manifest{}, slices.Repeat([]member{{name: "twin"}}, 2)); err == nil {
		t.Error("took two members of one name")
	}
}

func FuzzCompile(f *testing.F) {
	for _, c := range mistakes {
		f.Add(c.name, c.source)
	}
	f.Fuzz(func(t *testing.T, name, source string) {
		if len(source) > 80 {
			t.Skip("phrases and doubling can grow without limit")
		}
		_, _ = compile(name, []byte(source), palette{}) // It must not panic.
	})
}
