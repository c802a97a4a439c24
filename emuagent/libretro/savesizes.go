package libretro

import (
	"bytes"
	"slices"
)

// Battery says what a ROM's cartridge keeps while it is off: the sizes in bytes that its save may have,
// which are none if it saves nothing, and whether it has a clock that is saved apart.
func Battery(rom []byte) (sizes []int, hasClock bool) {
	switch console, err := Inspect(rom); {
	case err != nil:
		return nil, false
	case console == NES:
		return nesSaveSizes(rom), false
	case console == GameBoy:
		return gameBoyBattery(rom)
	default:
		return gameBoyAdvanceSaveSizes(rom), false
	}
}

// nesSaveSizes goes by the mapper, since few headers give the size.
func nesSaveSizes(rom []byte) []int {
	if hasBattery := rom[6]&0x02 != 0; !hasBattery {
		return nil
	}
	switch mapper := rom[6]>>4 | rom[7]&0xf0; mapper {
	case 0, 2, 3:
		return []int{2 << 10, 4 << 10, 8 << 10}
	case 1:
		return []int{8 << 10, 16 << 10, 32 << 10}
	case 4:
		return []int{1 << 10, 8 << 10}
	default:
		return []int{128, 256, 384, 1 << 10, 2 << 10, 8 << 10, 8<<10 + 128, 16 << 10, 32 << 10, 64 << 10}
	}
}

func gameBoyBattery(rom []byte) (sizes []int, hasClock bool) {
	const mbc2, mbc7 = 0x06, 0x22
	withBattery := []byte{0x03, mbc2, 0x09, 0x0d, 0x0f, 0x10, 0x13, 0x1b, 0x1e, mbc7, 0xfc, 0xfd, 0xfe, 0xff}
	cartridge, sizeCode := rom[0x147], rom[0x149]
	hasClock = cartridge == 0x0f || cartridge == 0x10 || cartridge == 0xfe
	switch {
	case !slices.Contains(withBattery, cartridge):
		return nil, false
	// These two have their memory in the controller, and the header says that there is none.
	case cartridge == mbc2:
		return []int{512, 8 << 10}, false
	case cartridge == mbc7:
		return []int{256, 8 << 10}, false
	}
	switch sizeCode {
	case 0:
		return nil, hasClock
	case 1:
		return []int{2 << 10, 8 << 10}, hasClock
	case 2:
		return []int{8 << 10}, hasClock
	case 3:
		return []int{32 << 10}, hasClock
	case 5:
		return []int{64 << 10}, hasClock
	default:
		return []int{128 << 10}, hasClock
	}
}

// gameBoyAdvanceSaveSizes goes by the name of the library that the game saves with. One with none may use any memory.
func gameBoyAdvanceSaveSizes(rom []byte) []int {
	var named, all []int
	for _, library := range []struct {
		mark  string
		sizes []int
	}{
		{"EEPROM_V", []int{512, 8 << 10}},
		{"SRAM_V", []int{32 << 10}},
		{"SRAM_F_V", []int{32 << 10}},
		{"FLASH_V", []int{64 << 10}},
		{"FLASH512_V", []int{64 << 10}},
		{"FLASH1M_V", []int{128 << 10}},
	} {
		all = append(all, library.sizes...)
		if bytes.Contains(rom, []byte(library.mark)) {
			named = append(named, library.sizes...)
		}
	}
	if named == nil {
		return slices.Compact(all)
	}
	return slices.Compact(named)
}
