package mrp

import (
	"encoding/binary"

	"github.com/tilecast/tilecast/emuagent/mrp/internal/draw"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/font"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/gbk"
)

const (
	smallGlyph, normalGlyph = 12, 16
	lineGap                 = 2
	costOfGlyph             = 50
	// maxTextBytes is where one call stops drawing. A screen holds far less.
	maxTextBytes = 16 << 10
)

// textArg returns a string to draw, and the function that takes it apart.
func (m *machine) textArg(i int, wide bool) (text []byte, next func([]byte) (rune, int)) {
	if !wide {
		return m.boundedStringArg(i, maxTextBytes), gbk.Next
	}
	text = m.wideArg(i)
	return text[:min(len(text), maxTextBytes)], gbk.NextWide
}

// isSmall reports whether one of the platform's three sizes is drawn at 12 pixels. By default none is, as on
// many phones: some games measure their text in the small size and then draw it in the medium one.
func (m *machine) isSmall(size uint32) bool {
	return uint16(size) == 0 && m.Settings.SmallFont == smallGlyph
}

func glyphIn(small bool, r rune) font.Glyph {
	if small {
		return font.Glyph12(r)
	}
	return font.Glyph16(r)
}

func (m *machine) glyphOf(small bool, r rune) font.Glyph {
	m.charge(costOfGlyph)
	return glyphIn(small, r)
}

// glyph returns a bitmap of one bit for each pixel, with the leftmost in the lowest bit.
// Its rows lie end to end, with no padding.
func (m *machine) glyph() uint32 {
	m.App.SmallGlyphs = m.isSmall(m.arg(1))
	glyph := glyphIn(m.App.SmallGlyphs, rune(uint16(m.arg(0))))
	var bitmap [2*len(glyph.Rows) + 2]byte
	for y, row := range glyph.Rows[:glyph.Height] {
		at := y * glyph.Width
		pair := bitmap[at/8:]
		binary.LittleEndian.PutUint16(pair, binary.LittleEndian.Uint16(pair)|row<<(at%8))
	}
	m.memory.Write(bufferGlyph, bitmap[:glyph.Width*glyph.Height/8])
	m.memory.SetWords(m.arg(2), uint32(glyph.Width))
	m.memory.SetWords(m.arg(3), uint32(glyph.Height))
	return bufferGlyph
}

func (m *machine) drawChar() uint32 {
	canvas, glyph := m.canvas(), m.glyphOf(m.App.SmallGlyphs, rune(uint16(m.arg(0))))
	canvas.Glyph(&glyph, m.shortArg(1), m.shortArg(2), uint16(m.arg(3)), canvas.Bounds())
	return ok
}

// text draws one line.
func (m *machine) text() uint32 {
	text, next := m.textArg(0, m.arg(6) != 0)
	canvas, at, colour := m.canvas(), m.pointArg(1), m.colourArg(3)
	small := m.isSmall(m.arg(7))
	for len(text) > 0 && at.X < canvas.Bounds().Max.X {
		r, size := next(text)
		glyph := m.glyphOf(small, r)
		canvas.Glyph(&glyph, at.X, at.Y, colour, canvas.Bounds())
		at.X, text = at.X+glyph.Width, text[size:]
	}
	return ok
}

// textBox draws as much as fits, and returns twice the number of characters that did.
// Its rectangle and its colour are passed by value, packed into words.
func (m *machine) textBox() uint32 {
	const flagWide, flagWrap = 1, 2
	size, rgb, flags := m.arg(4), m.arg(5), m.arg(6)
	box := draw.Area(m.shortArg(1), m.shortArg(2), int(int16(size)), int(int16(size>>16)))
	colour, wrap := draw.RGB(uint8(rgb), uint8(rgb>>8), uint8(rgb>>16)), flags&flagWrap != 0
	text, next := m.textArg(0, flags&flagWide != 0)
	small := m.isSmall(m.arg(7))
	lineHeight := glyphIn(small, ' ').Height + lineGap

	canvas, at, fitted := m.canvas(), box.Min, uint32(0)
	for ; len(text) > 0; fitted++ {
		r, size := next(text)
		text = text[size:]
		glyph := m.glyphOf(small, r)
		if r == '\n' || r == '\r' {
			glyph = font.Glyph{}
		}
		if overflows := at.X+glyph.Width > box.Max.X; wrap && (overflows || r == '\n') {
			at.X, at.Y = box.Min.X, at.Y+lineHeight
		} else if overflows {
			canvas.Glyph(&glyph, at.X, at.Y, colour, box)
			break
		}
		if at.Y >= box.Max.Y && glyph.Width > 0 {
			break
		}
		canvas.Glyph(&glyph, at.X, at.Y, colour, box)
		at.X += glyph.Width
	}
	return 2 * fitted
}

func (m *machine) wideLength() uint32 { return uint32(len(m.wideArg(0))) }

// widen converts GBK to UCS-2, in a block that the game frees.
func (m *machine) widen() uint32 {
	const noError = 0xFFFFFFFF
	text := m.stringArg(0)
	m.charge(2 * len(text))
	wide := append(gbk.EncodeWide(gbk.Decode(text)), 0, 0)
	m.memory.SetWords(m.arg(1), noError)
	m.memory.SetWords(m.arg(2), uint32(len(wide)))
	return m.allocCopy(wide)
}

// narrow serves the extension code that converts UCS-2 to GBK, in the game's buffer if it gave one.
func (m *machine) narrow() uint32 {
	wide := m.wideArg(1)
	wide = wide[:min(len(wide), resultSize-2)]
	m.charge(2 * len(wide))
	text := gbk.Encode(gbk.DecodeWide(wide))
	buffer := m.memory.Word(m.arg(3))
	if buffer == 0 {
		buffer = bufferResult
	}
	m.memory.SetString(buffer, text)
	return m.output(buffer, len(text))
}
