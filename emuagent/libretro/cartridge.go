package libretro

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

// ErrNotROM is what Inspect returns for a file that is no console's ROM at all.
var ErrNotROM = errors.New("this is no NES, Game Boy or Game Boy Advance ROM")

// Inspect tells a ROM by its content, and checks that it is whole as far as its header shows.
// With any error but ErrNotROM, it still names the console.
func Inspect(rom []byte) (Console, error) {
	switch {
	case bytes.HasPrefix(rom, []byte("NES\x1a")):
		return NES, checkNES(rom)
	case hasAt(rom, 0x104, "\xce\xed\x66\x66"):
		return GameBoy, checkGameBoy(rom)
	case hasAt(rom, 3, "\xea") && (hasAt(rom, 4, "\x24\xff\xae\x51") || hasAt(rom, 0xb2, "\x96\x00")):
		return GameBoyAdvance, checkGameBoyAdvance(rom)
	}
	return "", ErrNotROM
}

// WhyNoROM is for a file that is named as a ROM of the console, and that Inspect takes for none.
func WhyNoROM(console Console, file []byte) error {
	switch {
	case console != NES:
		return fmt.Errorf("the file has no %v header, so it is damaged or no ROM", console)
	case hasAt(file, 0, "UNIF"), hasAt(file, 0, "FDS\x1a"), hasAt(file, 0, "\x01*NINTENDO-HVC*"):
		return errors.New("the file is a UNIF dump or a Famicom disk, and only ROMs with an iNES header are played")
	}
	return errors.New("the NES dump has no iNES header, which says how its cartridge is wired; use a headered dump")
}

func hasAt(rom []byte, offset int, mark string) bool {
	return len(rom) >= offset && bytes.HasPrefix(rom[offset:], []byte(mark))
}

func checkLength(console Console, rom []byte, want int64) error {
	if int64(len(rom)) < want {
		return fmt.Errorf("the %v ROM is cut short: it has %d bytes, and its header calls for %d; copy the file again", console, len(rom), want)
	}
	return nil
}

// checkNES reads an iNES or NES 2.0 header.
func checkNES(rom []byte) error {
	const headerSize, trainerSize = 16, 512
	if err := checkLength(NES, rom, headerSize); err != nil {
		return err
	}
	var highBits byte
	if isNES2 := rom[7]&0x0c == 0x08; isNES2 {
		highBits = rom[9]
	}
	program, patterns := nesAreaSize(rom[4], highBits&0x0f, 16<<10), nesAreaSize(rom[5], highBits>>4, 8<<10)
	if program == 0 {
		return errors.New("the NES ROM is damaged: its header says that it has no program")
	}
	want := headerSize + program + patterns
	if hasTrainer := rom[6]&0x04 != 0; hasTrainer {
		want += trainerSize
	}
	return checkLength(NES, rom, want)
}

// withWholeBank repeats an NES program of 8 KiB, as its cartridge does, since Nestopia knows only banks of 16 KiB.
// It returns any other ROM as it is. Inspect has passed it.
func withWholeBank(console Console, rom []byte) []byte {
	const headerSize, size = 16, 8 << 10
	if console != NES || rom[6]&0x04 != 0 || rom[7]&0x0c != 0x08 || nesAreaSize(rom[4], rom[9]&0x0f, 2*size) != size {
		return rom
	}
	whole := slices.Concat(rom[:headerSize+size], rom[headerSize:])
	whole[4], whole[9] = 1, rom[9]&0xf0
	return whole
}

func nesAreaSize(low, high byte, unit int64) int64 {
	if high == 0x0f {
		// The low byte is then an exponent and an odd multiplier.
		return int64(low&3*2+1) << min(low>>2, 40)
	}
	return (int64(high)<<8 | int64(low)) * unit
}

func checkGameBoy(rom []byte) error {
	const headerEnd, largestSizeCode = 0x150, 8
	if err := checkLength(GameBoy, rom, headerEnd); err != nil {
		return err
	}
	// Unlicensed cartridges have other codes, which the cores ignore.
	if code := rom[0x148]; code <= largestSizeCode {
		return checkLength(GameBoy, rom, 32<<10<<code)
	}
	return nil
}

// checkGameBoyAdvance goes by the start-up code, as the header gives no length.
func checkGameBoyAdvance(rom []byte) error {
	const headerEnd, largest = 0xc0, 32 << 20
	if len(rom) > largest {
		return fmt.Errorf("the %v ROM has %d bytes, and a cartridge holds %d at most", GameBoyAdvance, len(rom), largest)
	}
	// The first word branches to the program, by a signed 24-bit count of words from the third.
	entry := 8 + 4*int64(int32(binary.LittleEndian.Uint32(rom)<<8)>>8)
	if err := checkLength(GameBoyAdvance, rom, max(headerEnd, entry+4)); err != nil {
		return err
	}
	// A ROM may have been trimmed of the padding that ended it.
	const startUpEnd, trimmed = 1 << 10, 1 << 10
	if source := lastCopySource(rom[headerEnd:min(len(rom), startUpEnd)]); source > len(rom)+trimmed {
		return fmt.Errorf("the %v ROM is cut short: it has %d bytes, and its program reads beyond %d; copy the file again", GameBoyAdvance, len(rom), source)
	}
	return nil
}

// lastCopySource finds where in the ROM the start-up code takes its variables from, or returns 0.
// Linkers put them last, and such code has a table with each source before its destination in RAM.
func lastCopySource(code []byte) (last int) {
	for ; len(code) >= 8; code = code[4:] {
		source, destination := binary.LittleEndian.Uint32(code), binary.LittleEndian.Uint32(code[4:])
		// Round addresses are the registers of flash cartridges.
		inROM := source&0xff000003 == 0x08000000 && source&0xffff != 0
		if inRAM := destination&^0x3fffc == 0x02000000 || destination&^0x7ffc == 0x03000000; inROM && inRAM {
			last = max(last, int(source&0xffffff))
		}
	}
	return last
}
