package libretro_test

import (
	"testing"

	"github.com/tilecast/tilecast/emuagent/libretro"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/testrom"
)

func TestRegionOfName(t *testing.T) {
	for name, want := range map[string]string{
		"A (Europe) (Rev 1)": "pal", "A (E) [!]": "pal", "A (France, Germany)": "pal", "A (1990)(Acme)(PAL)": "pal", "甲（欧版）": "pal", "A [Dendy]": "dendy",
		"A (USA, Europe)": "", "A (UE)": "", "A (Japan) (En,Fr)": "", "Europe": "", "A (Pal Soft)": "",
	} {
		if got := libretro.RegionOfName(name, testrom.NES()); got != want {
			t.Errorf("%s: got %q", name, got)
		}
	}
	if got := libretro.RegionOfName("A (Europe)", patched(testrom.NES(), 7, "\x08")); got != "" {
		t.Errorf("a name outranked a header, with %q", got)
	}
}

func TestAnUnknownRegionIsRefused(t *testing.T) {
	_, _, err := libretro.SplitOptions(libretro.NES, testrom.NES(), map[string]string{"region": "secam"})
	testenv.WantError(t, err, "ntsc, pal or dendy")
}
