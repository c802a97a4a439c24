package libretro_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/emuagent/libretro"
	"github.com/tilecast/tilecast/internal/testenv/testrom"
)

func patched(rom []byte, offset int, patch string) []byte {
	rom = bytes.Clone(rom)
	copy(rom[offset:], patch)
	return rom
}

func TestInspect(t *testing.T) {
	nes, gb, gba := testrom.NES(), testrom.GameBoy(), testrom.GameBoyAdvance()
	// This one copies its variables from offset 0x7f004 to 0x03000000.
	linked := patched(gba, 0x200, "\x04\xf0\x07\x08\x00\x00\x00\x03")
	for name, test := range map[string]struct {
		rom     []byte
		console libretro.Console
		problem string
	}{
		"NES":                       {nes, libretro.NES, ""},
		"NES with a title after it": {append(bytes.Clone(nes), "A title"...), libretro.NES, ""},
		"NES signed by a ripper":    {patched(nes, 7, "DiskDude!"), libretro.NES, ""},
		"NES short of a byte":       {nes[:len(nes)-1], libretro.NES, "it has 24591 bytes, and its header calls for 24592"},
		"NES short of a header":     {nes[:6], libretro.NES, "cut short"},
		"NES short of a trainer":    {patched(nes, 6, "\x04"), libretro.NES, "calls for 25104"},
		"NES with no program":       {patched(nes, 4, "\x00"), libretro.NES, "no program"},
		"NES 2.0 of many banks":     {patched(nes, 7, "\x08\x00\x01"), libretro.NES, "calls for 4218896"},
		"NES 2.0 with an exponent":  {patched(nes, 4, "\x38\x01\x00\x08\x00\x0f"), libretro.NES, ""},
		"NES 2.0 of endless size":   {patched(nes, 4, "\xff\xff\x00\x08\x00\xff"), libretro.NES, "cut short"},
		"Game Boy":                  {gb, libretro.GameBoy, ""},
		"Game Boy, half":            {gb[:16<<10], libretro.GameBoy, "calls for 32768"},
		"Game Boy, no header":       {gb[:0x110], libretro.GameBoy, "cut short"},
		"Game Boy, unlicensed":      {patched(gb, 0x148, "\xff"), libretro.GameBoy, ""},
		"Advance":                   {linked, libretro.GameBoyAdvance, ""},
		"Advance, trimmed":          {linked[:0x7f000], libretro.GameBoyAdvance, ""},
		"Advance, half":             {linked[:256<<10], libretro.GameBoyAdvance, "reads beyond 520196"},
		"Advance, header alone":     {gba[:0xc0], libretro.GameBoyAdvance, "cut short"},
		"Advance, too large":        {append(bytes.Clone(gba), make([]byte, 32<<20)...), libretro.GameBoyAdvance, "at most"},
		"nothing":                   {nil, "", "no NES, Game Boy"},
		"zeros":                     {make([]byte, 1<<15), "", "no NES, Game Boy"},
	} {
		console, err := libretro.Inspect(test.rom)
		if console != test.console || (err == nil) != (test.problem == "") || err != nil && !strings.Contains(err.Error(), test.problem) {
			t.Errorf("%s: got %q and %v, want %q and %q", name, console, err, test.console, test.problem)
		}
	}
}

func FuzzInspect(f *testing.F) {
	for _, rom := range [][]byte{testrom.NES(), testrom.GameBoy(), testrom.GameBoyAdvance()} {
		f.Add(rom[:0x210])
	}
	f.Fuzz(func(t *testing.T, rom []byte) {
		libretro.Battery(rom)
		if console, err := libretro.Inspect(rom); (console == "") != errors.Is(err, libretro.ErrNotROM) {
			t.Errorf("got %q and %v", console, err)
		}
	})
}
