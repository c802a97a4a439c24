package mrp

import (
	"image"
	"testing"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/font"
)

// lit flushes the screen and returns its pixels that are not black, which it then clears.
func (r *rig) lit() map[image.Point]uint16 {
	r.call("flushScreen", 0, 0, 240, 320)
	r.call("fill", 0, 0, 240, 320, 0, 0, 0)
	pixels := map[image.Point]uint16{}
	for i, pixel := range r.display {
		if pixel != 0 {
			pixels[image.Pt(i%240, i/240)] = pixel
		}
	}
	return pixels
}

func TestOnlyAFlushShowsAndOnlyItsRectangle(t *testing.T) {
	r := booted(t, nil)
	r.call("fill", 0, 0, 240, 320, 255, 0, 0)
	wantEqual(t, "events", len(r.events), 0)
	r.call("flush", screenBuffer, 239, 1, 5, 1)
	pixels := take[emu.Frame](r)[0].Picture.RGB565
	wantEqual(t, "pixels", pixels[478:481], []uint16{0, 0xF800, 0})
}

func TestDrawingCalls(t *testing.T) {
	r := booted(t, nil)
	bitmap := r.put([]byte{1, 0, 2, 0, 3, 0, 4, 0})
	const garbage = 0x5A5A0000 // Arguments have only 16 bits.

	r.call("point", garbage+3, 4, garbage+9)
	r.call("fill", 0xFFFF, 0xFFFF, 2, 2, 0x108, 4, 8)
	r.call("blit", bitmap, 10, 20, 2, 1, garbage+6, garbage+3, 0, 1, 2)
	r.want(1, "collide", bitmap, 10, 19, 2, 2, 1, 0)
	wantEqual(t, "pixels", r.lit(), map[image.Point]uint16{{3, 4}: 9, {0, 0}: 0x0821, {11, 20}: 4})

	r.call("point", 0, 0, 0x8410)
	r.call("scaleColours", 0, 0, 1, 1, 128, 256, 1000)
	r.call("blitAffine", wordBytes(bitmap, 2|2<<16, 0), wordBytes(screenBuffer, 240|320<<16, 5|6<<16), 2, 2, wordBytes(256<<16, 256, 6), 1)
	wantEqual(t, "pixels", r.lit(), map[image.Point]uint16{{0, 0}: 0x441F, {6, 6}: 3, {5, 7}: 2, {6, 7}: 4})
}

func TestDrawingOffScreen(t *testing.T) {
	r := booted(t, nil)
	r.memory.SetWords(varCanvas, spare, 2, 2)
	r.call("fill", 1, 0, 100, 100, 0, 0, 8)
	r.wantBytes(spare, []byte{0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0})
	r.memory.SetWords(varCanvas, 0)
	r.call("fill", 0, 0, 100, 100, 255, 255, 255)
	r.wantBytes(0, make([]byte, 8))
}

// lines returns the pixels of lines of text whose first has its top left at (x, y).
func lines(x, y int, colour uint16, texts ...string) map[image.Point]uint16 {
	return linesIn(font.Glyph16, x, y, colour, texts...)
}

func linesIn(face func(rune) font.Glyph, x, y int, colour uint16, texts ...string) map[image.Point]uint16 {
	pixels := map[image.Point]uint16{}
	for line, text := range texts {
		left := x
		for _, r := range text {
			glyph := face(r)
			for i := range 16 * 16 {
				if glyph.Rows[i/16]>>(i%16)&1 != 0 {
					pixels[image.Pt(left+i%16, y+(glyph.Height+2)*line+i/16)] = colour
				}
			}
			left += glyph.Width
		}
	}
	return pixels
}

func TestText(t *testing.T) {
	r := booted(t, nil)
	want := lines(5, 6, 0xF800, "F你")
	r.call("text", "F你", 5, 6, 255, 0, 0, 0, 1)
	wantEqual(t, "GBK", r.lit(), want)
	r.call("text", wide("F你"), 5, 6, 255, 0, 0, 1, 1)
	r.call("text", 0, 5, 6, 255, 0, 0, 1, 1)
	wantEqual(t, "UCS-2", r.lit(), want)
	r.call("drawChar", int('F'), 5, 6, 0xF800)
	r.call("drawChar", int('你'), 13, 6, 0xF800)
	wantEqual(t, "characters", r.lit(), want)
}

func TestTextBox(t *testing.T) {
	r := booted(t, nil)
	r.want(14, "textBox", wide("a你好\nbcd你"), 5, 6, 0, 24|52<<16, 0xFF0000, 3, 0)
	wantEqual(t, "wrapped", r.lit(), lines(5, 6, 0x001F, "a你", "好", "bcd"))
	r.want(4, "textBox", "a你好", 5, 6, 0, 24|52<<16, 0xFF, 0, 0)
	wantEqual(t, "cut", r.lit(), lines(5, 6, 0xF800, "a你"))
}

func pixelsOfGlyph(bitmap []byte, width, height int) map[image.Point]uint16 {
	pixels := map[image.Point]uint16{}
	for i := range width * height {
		if bitmap[i/8]>>(i%8)&1 != 0 {
			pixels[image.Pt(i%width, i/width)] = 1
		}
	}
	return pixels
}

func TestGlyphBitmaps(t *testing.T) {
	r := booted(t, nil)
	size := r.buffer(8)
	for character, width := range map[rune]int{'F': 8, '你': 16} {
		bitmap := r.memory.From(r.call("glyph", int(character), 0, size, size+4))
		r.wantBytes(size, wordBytes(uint32(width), 16))
		wantEqual(t, "the bitmap", pixelsOfGlyph(bitmap, width, 16), lines(0, 0, 1, string(character)))
	}
	r.want(bufferGlyph, "glyph", int('F'), 0, 0, 0)
}

func TestTheSmallFont(t *testing.T) {
	const small, medium = 0, 1
	game := emu.Game{Package: buildGame(nil), Settings: emu.Settings{SmallFont: 12}}
	r := newRig(t, Config{}, game, nil)
	r.call("text", "F你", 5, 6, 255, 0, 0, 0, small)
	wantEqual(t, "small", r.lit(), linesIn(font.Glyph12, 5, 6, 0xF800, "F你"))
	r.call("text", "F你", 5, 6, 255, 0, 0, 0, medium)
	wantEqual(t, "medium", r.lit(), lines(5, 6, 0xF800, "F你"))
	r.want(8, "textBox", "你好a你", 5, 6, 0, 24|52<<16, 0xFF, 2, small)
	wantEqual(t, "wrapped", r.lit(), linesIn(font.Glyph12, 5, 6, 0xF800, "你好", "a你"))

	size := r.buffer(8)
	for character, width := range map[rune]int{'F': 6, '你': 12} {
		bitmap := r.memory.From(r.call("glyph", int(character), small, size, size+4))
		r.wantBytes(size, wordBytes(uint32(width), 12))
		wantEqual(t, "the bitmap", pixelsOfGlyph(bitmap, width, 12), linesIn(font.Glyph12, 0, 0, 1, string(character)))
	}
	r = restore(t, game, r.mustSnapshot())
	r.call("drawChar", int('你'), 5, 6, 1)
	wantEqual(t, "a character in the size last measured", r.lit(), linesIn(font.Glyph12, 5, 6, 1, "你"))

	game.Settings.SmallFont = 14
	_, err := New(Config{}).Start(game, nil, r.record)
	wantError(t, err, "14 pixels", "12 or 16")
}

func TestTextConversions(t *testing.T) {
	r := booted(t, nil)
	out := r.buffer(8)
	r.wantBytes(r.call("gbToUcs2", "a你", out, out+4), []byte("\x00a\x4F\x60\x00\x00"))
	r.wantBytes(out, wordBytes(failed, 6))
	for given, want := range map[uint32]uint32{0: bufferResult, spare: spare} {
		r.memory.SetWords(out, given)
		r.want(ok, "platEx", 1207, wide("a你"), 4, out, out+4)
		r.wantBytes(out, wordBytes(want, 3))
		wantEqual(t, "the text", r.stringAt(want), "a你")
	}
}
