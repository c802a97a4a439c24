package mrp

import (
	"encoding/binary"
	"image"
	"math"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/draw"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/guest"
	"github.com/tilecast/tilecast/proto/tile"
)

// costOfFrame stands for what the receiver does with a frame, however little was flushed.
const costOfFrame = 20_000

// pictureAt returns a canvas in guest memory, for reading. One at a null pointer is empty.
// It is valid until the next is asked for.
func (m *machine) pictureAt(address uint32, width, height int) *draw.Canvas {
	if address < guest.WritableFrom {
		width = 0
	}
	m.picture.Reset(m.memory.From(address), width, height)
	return &m.picture
}

// canvasAt is pictureAt for drawing.
func (m *machine) canvasAt(address uint32, width, height int) *draw.Canvas {
	canvas := m.pictureAt(address, width, height)
	m.cpu.Writing(address, uint32(canvas.Size()))
	return canvas
}

// canvas returns the current drawing buffer. Games point it elsewhere to draw off screen.
func (m *machine) canvas() *draw.Canvas {
	word := func(address uint32) uint32 { return binary.LittleEndian.Uint32(m.memory.Bytes[address:]) }
	size := func(address uint32) int { return min(int(int32(word(address))), math.MaxUint16) }
	return m.canvasAt(word(varCanvas), size(varCanvasWidth), size(varCanvasHeight))
}

func (m *machine) pointArg(i int) image.Point { return image.Pt(m.shortArg(i), m.shortArg(i+1)) }

// areaArg reads x, y, width and height from four arguments.
func (m *machine) areaArg(i int) image.Rectangle {
	return draw.Area(m.shortArg(i), m.shortArg(i+1), m.shortArg(i+2), m.shortArg(i+3))
}

// colourArg reads red, green and blue from three arguments.
func (m *machine) colourArg(i int) uint16 {
	return draw.RGB(uint8(m.arg(i)), uint8(m.arg(i+1)), uint8(m.arg(i+2)))
}

func (m *machine) bitmapAt(address uint32, stride int) draw.Bitmap {
	return draw.Bitmap{Memory: m.memory.Bytes, Address: address, Stride: stride}
}

// chargeRows charges for an operation that works on whole rows.
func (m *machine) chargeRows(area image.Rectangle, pixels int) {
	m.charge(pixels/pixelsPerInstruction + min(pixels, max(0, area.Dy())))
}

func (m *machine) flush() uint32       { return m.show(m.arg(0), m.areaArg(1)) }
func (m *machine) flushCanvas() uint32 { return m.show(m.memory.Word(varCanvas), m.areaArg(0)) }

// show copies a part of a full-screen buffer to the display.
func (m *machine) show(buffer uint32, area image.Rectangle) uint32 {
	size := m.screen()
	pixels := m.pictureAt(buffer, size.X, size.Y).CopyTo(m.displayBytes(), area)
	m.detectInFlush(area)
	m.Drawn, m.flushed = true, true
	m.emit(m.frame())
	m.charge(costOfFrame + pixels/pixelsPerInstruction)
	return ok
}

// displayBytes is the display as the guest would have it, since every platform that we build for is little-endian.
func (m *machine) displayBytes() []byte { return tile.Picture{RGB565: m.display}.Bytes() }

func (m *machine) frame() emu.Frame {
	size := m.screen()
	picture := tile.Picture{Width: size.X, Height: size.Y, RGB565: m.display}
	return emu.Frame{Picture: picture, Time: m.Clock, Input: m.Inputs.Taken}
}

func (m *machine) point() uint32 {
	m.canvas().Point(m.shortArg(0), m.shortArg(1), uint16(m.arg(2)))
	return ok
}

func (m *machine) fill() uint32 {
	area := m.areaArg(0)
	m.detectInDrawing(area)
	m.chargeRows(area, m.canvas().Fill(area, m.colourArg(4)))
	return ok
}

func (m *machine) blit() uint32 {
	area, op, key := m.areaArg(1), draw.Op(m.arg(5)), uint16(m.arg(6))
	m.detectInDrawing(area)
	pixels := m.canvas().Blit(area, m.bitmapAt(m.arg(0), m.shortArg(9)), m.pointArg(7), op, key)
	if op == draw.Copy || op == draw.Keyed {
		m.chargeRows(area, pixels)
	} else {
		m.charge(pixels)
	}
	return ok
}

// blitAffine's source and destination are each a pointer, then a width, a height, an x and a y.
func (m *machine) blitAffine() uint32 {
	unsigned := func(address uint32) int { return int(m.memory.Half(address)) }
	signed := func(address uint32) int16 { return int16(m.memory.Half(address)) }
	from, to, transform := m.arg(0), m.arg(1), m.arg(4)

	source := m.bitmapAt(m.memory.Word(from), unsigned(from+4))
	origin := image.Pt(unsigned(from+8), unsigned(from+10))
	canvas := m.canvasAt(m.memory.Word(to), unsigned(to+4), unsigned(to+6))
	area := draw.Area(int(signed(to+8)), int(signed(to+10)), m.shortArg(2), m.shortArg(3))
	matrix := draw.Matrix{A: signed(transform), B: signed(transform + 2), C: signed(transform + 4), D: signed(transform + 6)}
	m.charge(2 * canvas.BlitAffine(area, source, origin, matrix, draw.Op(unsigned(transform+8)), uint16(m.arg(5))))
	return ok
}

func (m *machine) collide() uint32 {
	area := m.areaArg(1)
	hits, pixels := m.canvas().Collide(area, m.bitmapAt(m.arg(0), area.Dx()), uint16(m.arg(5)), uint16(m.arg(6)))
	m.charge(pixels)
	return uint32(hits)
}

func (m *machine) scaleColours() uint32 {
	m.charge(m.canvas().ScaleColours(m.areaArg(0), m.shortArg(4), m.shortArg(5), m.shortArg(6)))
	return ok
}
