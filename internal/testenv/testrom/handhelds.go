package testrom

import "encoding/binary"

// handheldTone is the value of the frequency register that both handhelds share.
const handheldTone = 2048 - (131072+ToneHz/2)/ToneHz

// GameBoy returns a game on a cartridge with a clock. Its stripes scroll, and change their shades
// while A, B, Select or Start is held.
func GameBoy() []byte {
	const (
		ldA, ldhFromA, ldhToA, storeA, ldHL, storeAtHLAndStep = 0x3e, 0xe0, 0xf0, 0xea, 0x21, 0x22
		compare, andWith, andB, invert, incA, incAtHL         = 0xfe, 0xe6, 0xa0, 0x2f, 0x3c, 0x34
		ldAH, ldAL, ldAC, ldBC, ldCA, rotateRight, xorWith    = 0x7c, 0x7d, 0x79, 0x41, 0x4f, 0x0f, 0xee
		jump, jumpUnlessZero, jumpUnlessCarry                 = 0x18, 0x20, 0x30

		pad, screenControl, scrollX, line, palette = 0x00, 0x40, 0x43, 0x44, 0x47
	)
	p := program{code: make([]byte, 0x100)}
	set := func(register, value byte) { p.emit(ldA, value, ldhFromA, register) }
	awaitLine := func(label string, number byte) {
		p.label(label)
		p.emit(ldhToA, line, compare, number)
		p.branch(jumpUnlessZero, label)
	}
	p.branch(jump, "start")
	p.emit(make([]byte, 0x150-len(p.code))...)

	p.label("start")
	awaitLine("blank", 144)
	set(screenControl, 0)
	p.at(ldHL, 0x8000)
	p.label("fill")
	p.emit(ldAL, storeAtHLAndStep, ldAH, compare, 0xa0)
	p.branch(jumpUnlessZero, "fill")
	set(screenControl, 0x91)
	for _, sound := range [][2]byte{{0x26, 0x80}, {0x24, 0x77}, {0x25, 0x22}, {0x16, 0x80}, {0x17, 0xf0}, {0x18, handheldTone & 0xff}, {0x19, 0x80 | handheldTone>>8}} {
		set(sound[0], sound[1])
	}
	p.emit(ldA, 0x0a)
	p.at(storeA, 0) // opens the battery RAM
	p.at(ldHL, 0xa000)
	set(pad, 0x10)

	// C has a zero for each button that is held, and B had at the frame before.
	p.label("frame")
	awaitLine("top", 0)
	awaitLine("bottom", 144)
	p.emit(ldhToA, scrollX, incA, ldhFromA, scrollX)
	p.emit(ldBC, ldhToA, pad, andWith, 0x0f, ldCA, xorWith, 0xeb, ldhFromA, palette)
	p.emit(ldAC, invert, andB, rotateRight)
	p.branch(jumpUnlessCarry, "frame")
	p.emit(incAtHL)
	p.branch(jump, "frame")

	rom := make([]byte, 32<<10)
	copy(rom, p.link())
	copy(rom[0x104:], "\xce\xed\x66\x66") // as much of the logo as emulators look for
	copy(rom[0x134:], "TILECAST")
	const clockAndBattery, oneBankOfRAM = 0x10, 2
	rom[0x147], rom[0x149] = clockAndBattery, oneBankOfRAM
	for _, b := range rom[0x134:0x14d] {
		rom[0x14d] -= b + 1
	}
	return rom
}

// GameBoyAdvance returns a game whose whole screen has one colour. As a 15-bit number, with red
// lowest, that is the buttons held: from bit 0, A, B, Select, Start, right, left, up, down, R and L.
func GameBoyAdvance() []byte {
	rom := make([]byte, 0xc0)
	emit := func(words ...uint32) {
		for _, word := range words {
			rom = binary.LittleEndian.AppendUint32(rom, word)
		}
	}
	const always, ifNotEqual = 0xea000000, 0x1a000000
	branch := func(condition uint32, from, to int) uint32 { return condition | uint32(to-from-8)/4&0xffffff }
	set := func(register, value uint32) {
		emit(0xe3a01c00|value>>8, 0xe3811000|value&0xff) // mov r1, #high; orr r1, r1, #low
		emit(0xe1c010b0 | register>>4<<8 | register&15)  // strh r1, [r0, #register]
	}
	awaitLine := func(number uint32) {
		emit(0xe1d010b6, 0xe3510000|number) // ldrh r1, [r0, #6]; cmp r1, #number
		emit(branch(ifNotEqual, 8, 0))
	}
	binary.LittleEndian.PutUint32(rom, branch(always, 0, len(rom)))
	copy(rom[0xa0:], "TILECAST")
	rom[0xb2] = 0x96

	emit(0xe3a00404, 0xe3a02405, 0xe3a0340e, 0xe2804c01) // r0: registers; r2: palette; r3: battery RAM; r4: r0+0x100
	for _, register := range [][2]uint32{{0x00, 0}, {0x84, 0x80}, {0x80, 0x2277}, {0x82, 2}, {0x68, 0xf080}, {0x6c, 0x8000 | handheldTone}} {
		set(register[0], register[1])
	}
	frame := len(rom)
	awaitLine(0)
	awaitLine(160)
	emit(
		0xe1a06005,             // mov r6, r5: the buttons of the frame before
		0xe1d453b0,             // ldrh r5, [r4, #0x30]
		0xe22550ff, 0xe2255c03, // eor r5, r5, #0x3ff
		0xe1c250b0,             // strh r5, [r2]
		0xe1c56006, 0xe3160001, // bic r6, r5, r6; tst r6, #1
		0x15d31000, 0x12811001, 0x15c31000, // ldrbne r1, [r3]; addne r1, r1, #1; strbne r1, [r3]
	)
	emit(branch(always, len(rom), frame))
	// A ROM of 256 KiB or less may be taken for a program that is sent over the link cable.
	return append(rom, make([]byte, 512<<10-len(rom))...)
}
