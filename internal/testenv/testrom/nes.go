package testrom

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/tilecast/tilecast/proto/tile"
)

// NES returns a game whose patterned background scrolls by a pixel a frame. Three rows of eight lamps
// show the buttons, the count and the second pad's buttons: see ReadLamps. Select stops and starts the scrolling,
// and the tone is silent while B is held.
func NES() []byte {
	const origin, programSize, hasBattery, verticalMirroring = 0xc000, 16 << 10, 2, 1
	var p nesProgram
	p.setUp()
	p.label("frame")
	p.draw()
	p.readPads()
	p.react()
	p.placeLamps()
	p.label("ignore")
	p.emit(rti)

	program := make([]byte, programSize)
	copy(program, p.link())
	for i, vector := range []string{"frame", "reset", "ignore"} {
		binary.LittleEndian.PutUint16(program[programSize-6+2*i:], uint16(origin+p.offset(vector)))
	}
	header := [16]byte{'N', 'E', 'S', 0x1a, 1, 1, hasBattery | verticalMirroring}
	return slices.Concat(header[:], program, nesPatterns())
}

// The bits of Lamps.Buttons and Lamps.Second.
const (
	NESRight = 1 << iota
	NESLeft
	NESDown
	NESUp
	NESStart
	NESSelect
	NESB
	NESA
)

// Lamps is what the NES game shows. Count starts at whatever the core fills new battery RAM with.
type Lamps struct{ Buttons, Count, Second byte }

// Lamp i of a row, from the highest bit, is an 8x8 sprite at lampsX+16*i. It is white when lit.
const (
	lampsX                    = 64
	buttonsY, countY, secondY = 96, 128, 160
	litTile, unlitTile        = 0, 1
)

// ReadLamps reads a picture of the NES game, with or without the overscan. Any other shows none lit.
func ReadLamps(picture tile.Picture) Lamps {
	screen := picture.Image()
	row := func(y int) (lit byte) {
		for i := range 8 {
			c := screen.RGBAAt(lampsX+16*i+4-(256-picture.Width)/2, y+4-(240-picture.Height)/2)
			lit <<= 1
			if min(c.R, c.G, c.B) > 0xe0 {
				lit |= 1
			}
		}
		return lit
	}
	return Lamps{row(buttonsY), row(countY), row(secondY)}
}

// nesPatterns has 256 tiles for the background, each a mirrored emblem, and then the two lamps.
func nesPatterns() []byte {
	const spriteTiles = 4 << 10
	patterns := make([]byte, 2*spriteTiles)
	random := rand.New(rand.NewPCG(1, 1))
	for i := range spriteTiles {
		half := byte(random.Uint32()) & 0x70
		if i%8 > 0 {
			patterns[i] = half | bits.Reverse8(half)
		}
	}
	for y := range 8 {
		patterns[spriteTiles+16*litTile+y], patterns[spriteTiles+16*unlitTile+8+y] = 0xff, 0xff
	}
	return patterns
}

// Opcodes of the 6502. A suffix of Zp takes a variable, Abs an address, and none a constant.
const (
	adc, and, andZp, aslZp, bcc, beq, bitAbs    = 0x69, 0x29, 0x25, 0x06, 0x90, 0xf0, 0x2c
	bne, bpl, clc, dex, dey, eor, eorZp         = 0xd0, 0x10, 0x18, 0xca, 0x88, 0x49, 0x45
	incAbs, incZp, inx, lda, ldaAbs, ldaZp, ldx = 0xee, 0xe6, 0xe8, 0xa9, 0xad, 0xa5, 0xa2
	ldy, lsr, rolZp, rti, sei, staAbs, staAbsX  = 0xa0, 0x4a, 0x26, 0x40, 0x78, 0x8d, 0x9d
	staZp, staZpX, txa, txs                     = 0x85, 0x95, 0x8a, 0x9a
)

// The NES's registers and memory.
const (
	ppuControl, ppuMask, ppuStatus, ppuScroll, ppuAddress, ppuData = 0x2000, 0x2001, 0x2002, 0x2005, 0x2006, 0x2007
	pulseVolume, pulseSweep, pulseLow, pulseHigh, soundChannels    = 0x4000, 0x4001, 0x4002, 0x4003, 0x4015
	spriteCopy, padPort, sprites, batteryRAM                       = 0x4014, 0x4016, 0x0200, 0x6000
)

// The game's variables, in the zero page.
const (
	held = iota
	notHeldBefore
	scroll
	stopped
	heldSecond
	scratch
)

type nesProgram struct{ program }

func (p *nesProgram) store(address uint16, values ...byte) {
	for _, value := range values {
		p.emit(lda, value)
		p.at(staAbs, address)
	}
}

func (p *nesProgram) setUp() {
	p.label("reset")
	p.emit(sei, ldx, 0xff, txs, inx)
	p.label("clear")
	p.emit(lda, 0, staZpX, 0, lda, 0xff)
	p.at(staAbsX, sprites)
	p.emit(inx)
	p.branch(bne, "clear")
	for _, wait := range []string{"warming up", "still warming up"} {
		p.label(wait)
		p.at(bitAbs, ppuStatus)
		p.branch(bpl, wait)
	}

	p.store(ppuAddress, 0x3f, 0x00)
	p.store(ppuData, slices.Repeat([]byte{0x0f, 0x01, 0x1a, 0x16}, 4)...)
	p.store(ppuData, 0x0f, 0x30, 0x0f)
	p.store(ppuAddress, 0x20, 0x00)
	p.emit(ldy, 8)
	p.label("fill")
	p.emit(txa)
	p.at(staAbs, ppuData)
	p.emit(inx)
	p.branch(bne, "fill")
	p.emit(dey)
	p.branch(bne, "fill")

	p.store(soundChannels, 1)
	p.store(pulseSweep, 8)
	p.store(pulseLow, 1_789_773/16/ToneHz-1)
	p.store(pulseHigh, 0)
	p.store(ppuControl, 0x88) // an interrupt at each frame, and sprites from the second half of the patterns
	p.label("idle")
	p.emit(clc)
	p.branch(bcc, "idle")
}

func (p *nesProgram) draw() {
	p.store(spriteCopy, sprites>>8)
	p.emit(ldaZp, scroll)
	p.at(staAbs, ppuScroll)
	p.store(ppuScroll, 0)
	p.store(ppuMask, 0x1e)
}

func (p *nesProgram) readPads() {
	p.emit(ldaZp, held, eor, 0xff, staZp, notHeldBefore)
	p.store(padPort, 1, 0)
	p.emit(ldx, 8)
	p.label("next button")
	p.at(ldaAbs, padPort)
	p.emit(lsr, rolZp, held)
	p.at(ldaAbs, padPort+1)
	p.emit(lsr, rolZp, heldSecond, dex)
	p.branch(bne, "next button")
}

func (p *nesProgram) react() {
	p.emit(ldaZp, held, andZp, notHeldBefore, and, NESA)
	p.branch(beq, "counted")
	p.at(incAbs, batteryRAM)
	p.label("counted")

	p.emit(ldaZp, held, andZp, notHeldBefore, and, NESSelect, eorZp, stopped, staZp, stopped)
	p.branch(bne, "scrolled")
	p.emit(incZp, scroll)
	p.label("scrolled")

	const steadySquare, loudest = 0xb0, 15
	p.emit(ldx, steadySquare|loudest, ldaZp, held, and, NESB)
	p.branch(beq, "sound")
	p.emit(ldx, steadySquare)
	p.label("sound")
	p.emit(txa)
	p.at(staAbs, pulseVolume)
}

func (p *nesProgram) placeLamps() {
	for row, lamps := range []struct {
		address uint16
		y       byte
	}{{held, buttonsY}, {batteryRAM, countY}, {heldSecond, secondY}} {
		p.at(ldaAbs, lamps.address)
		p.emit(eor, 0xff, staZp, scratch)
		for i := range 8 {
			sprite := uint16(sprites + 4*(8*row+i))
			p.store(sprite, lamps.y-1)
			p.emit(aslZp, scratch, lda, litTile, adc, 0)
			p.at(staAbs, sprite+1)
			p.store(sprite+2, 0)
			p.store(sprite+3, byte(lampsX+16*i))
		}
	}
}
