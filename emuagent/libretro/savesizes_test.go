package libretro_test

import (
	"slices"
	"testing"

	"github.com/tilecast/tilecast/emuagent/libretro"
	"github.com/tilecast/tilecast/internal/testenv/testrom"
)

func TestBatteryFollowsTheROM(t *testing.T) {
	for name, c := range map[string]struct {
		rom      []byte
		sizes    []int
		hasClock bool
	}{
		"no ROM":             {[]byte("NES\x1a"), nil, false},
		"NES, no battery":    {patched(testrom.NES(), 6, "\x40"), nil, false},
		"NES, MMC3":          {patched(testrom.NES(), 6, "\x42"), []int{1 << 10, 8 << 10}, false},
		"Game Boy, only RAM": {patched(testrom.GameBoy(), 0x147, "\x02\x00\x02"), nil, false},
		"Game Boy, MBC2":     {patched(testrom.GameBoy(), 0x147, "\x06\x00\x00"), []int{512, 8 << 10}, false},
		"Game Boy, a clock":  {patched(testrom.GameBoy(), 0x147, "\x10\x00\x03"), []int{32 << 10}, true},
		"GBA, large flash":   {patched(testrom.GameBoyAdvance(), 0x200, "FLASH1M_V103"), []int{128 << 10}, false},
	} {
		if sizes, hasClock := libretro.Battery(c.rom); !slices.Equal(sizes, c.sizes) || hasClock != c.hasClock {
			t.Errorf("%s: got %d and %t", name, sizes, hasClock)
		}
	}
}
