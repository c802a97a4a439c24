package draw

import (
	"bytes"
	"encoding/binary"
	"image"
	"math/rand/v2"
	"testing"

	"github.com/tilecast/tilecast/emuagent/mrp/internal/font"
)

// pixelsOf makes one pixel of each letter.
func pixelsOf(letters string) (b []byte) {
	for _, letter := range letters {
		b = binary.LittleEndian.AppendUint16(b, uint16(letter))
	}
	return b
}

func blank(width, height int) *Canvas {
	return NewCanvas(bytes.Repeat(pixelsOf("."), width*height), width, height)
}

func wantPixels(t *testing.T, what any, c *Canvas, want string) {
	t.Helper()
	if !bytes.Equal(c.pixels, pixelsOf(want)) {
		t.Errorf("%v drew %q, want %q", what, bytes.ReplaceAll(c.pixels, []byte{0}, nil), want)
	}
}

func TestRasterOperations(t *testing.T) {
	const s, d = 0xF80C, 0x0FFA
	for op, want := range map[Op][2]uint16{ // Without and with s as the key.
		Or: {0xFFFE, 0xFFFE}, Xor: {0xF7F6, 0xF7F6}, Copy: {s, s}, Not: {0x07F3, 0x07F3},
		MergeNot: {0x0FFB, 0x0FFB}, AndNot: {0x07F2, 0x07F2}, And: {0x0808, 0x0808},
		Keyed: {s, d}, KeyedGrey: {RGB(84, 84, 84), d}, KeyedInverse: {0x07F3, d}, 10: {d, d}, spriteFlag: {d, d},
	} {
		for i, key := range []uint16{0, s} {
			c := blank(1, 1)
			c.Point(0, 0, d)
			c.Blit(c.Bounds(), Bitmap{Memory: []byte{s & 0xFF, s >> 8}, Stride: 1}, image.Point{}, op, key)
			if got := c.at(0, 0); got != want[i] {
				t.Errorf("op %d with key %#x gave %#x, want %#x", op, key, got, want[i])
			}
		}
	}
}

func TestRowsEqualPixels(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	// These differ from one another in just the top or the bottom bit, which trips carries.
	colours := []uint16{0, 1, 0x7FFF, 0x8000, 0x8001, 0xFFFF}
	pick := func() uint16 { return colours[random.IntN(len(colours))] }
	near := func() int { return random.IntN(40) - 10 }
	var memory []byte
	for range 400 {
		memory = binary.LittleEndian.AppendUint16(memory, pick())
	}
	for range 3000 {
		area, from, key := Area(near(), near(), near(), near()), image.Pt(near(), near()), pick()
		source, op := Bitmap{memory, random.Uint32N(900), near()}, []Op{Copy, Keyed}[random.IntN(2)]
		blitted, filled, wantBlitted, wantFilled := blank(23, 9), blank(23, 9), blank(23, 9), blank(23, 9)
		blitted.Blit(area, source, from, op, key)
		filled.Fill(area, key)
		picture := make([]byte, 2*23*9)
		blitted.CopyTo(picture, area)
		for i := range 23 * 9 {
			x, y, want := i%23, i/23, uint16(0)
			if image.Pt(x, y).In(area) {
				want = op.combine(source.at(from.X+x-area.Min.X, from.Y+y-area.Min.Y), '.', key)
				wantBlitted.set(x, y, want)
				wantFilled.set(x, y, key)
			}
			if copied := binary.LittleEndian.Uint16(picture[2*i:]); copied != want {
				t.Fatalf("pixel (%d, %d) of %v was copied as %#x, want %#x", x, y, area, copied, want)
			}
		}
		if !bytes.Equal(blitted.pixels, wantBlitted.pixels) || !bytes.Equal(filled.pixels, wantFilled.pixels) {
			t.Fatalf("op %d or the fill of %v differs", op, area)
		}
	}
}

func TestSprites(t *testing.T) {
	const sprite = spriteFlag | Copy
	for op, want := range map[Op]string{
		sprite: "abcd", sprite | 1<<turnShift: "bdac", sprite | 2<<turnShift: "dcba", sprite | 3<<turnShift: "cadb",
		sprite | flipFlag: "cdab", sprite | 2<<turnShift | flipFlag: "badc", spriteFlag | Keyed: ".bcd", spriteFlag | Xor: "....",
	} {
		c := blank(2, 2)
		c.Blit(c.Bounds(), Bitmap{Memory: pixelsOf("abcd"), Stride: 99}, image.Pt(5, 5), op, 'a')
		wantPixels(t, op, c, want)
	}
}

func TestAffine(t *testing.T) {
	for m, want := range map[Matrix]string{
		{256, 0, 0, 256}:  ".... .ab. .c.. ....",
		{0, 256, 256, 0}:  ".... .ac. .b.. ....",
		{512, 0, 0, 256}:  ".... abbb c... ....",
		{256, 256, 0, 0}:  ".... .... .... ....",
		{-256, 0, 0, 256}: ".... ..b. .... ....",
	} {
		c := blank(4, 4)
		c.BlitAffine(Area(1, 1, 2, 2), Bitmap{Memory: pixelsOf("xxxxabxcd"), Stride: 3}, image.Pt(1, 1), m, Keyed, 'd')
		wantPixels(t, m, c, string(bytes.ReplaceAll([]byte(want), []byte(" "), nil)))
	}
}

func TestGlyphClips(t *testing.T) {
	c := blank(3, 3)
	c.Glyph(&font.Glyph{Width: 8, Height: 16, Rows: [16]uint16{0xFF, 0b0010, 0b1100, 0xFF}}, -1, -1, '#', Area(0, 0, 3, 2))
	wantPixels(t, "the glyph", c, "#...##...")
}

func TestCanvasDropsRowsOutsideMemory(t *testing.T) {
	c := NewCanvas(pixelsOf("....."), 2, 1000)
	c.Fill(Area(0, 0, 1000, 1000), '#')
	c.Point(0, 2, '#')
	wantPixels(t, "the fill", c, "####.")
}

func BenchmarkKeyedBlit(b *testing.B) {
	c, source := blank(240, 320), Bitmap{Memory: blank(240, 320).pixels, Stride: 240}
	for b.Loop() {
		c.Blit(c.Bounds(), source, image.Point{}, Keyed, 0)
	}
}
