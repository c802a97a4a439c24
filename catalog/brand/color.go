package brand

import (
	"encoding/hex"
	"image/color"
	"math"
	"strings"
)

// readable is the contrast that WCAG 2 asks of text, at level AA.
const readable = 4.5

type rgb [3]uint8

var black, white = rgb{}, rgb{0xff, 0xff, 0xff}

func parseColor(text string) (c rgb, ok bool) {
	digits, hasMark := strings.CutPrefix(text, "#")
	if len(digits) == len(c) {
		digits = string([]byte{digits[0], digits[0], digits[1], digits[1], digits[2], digits[2]})
	}
	channels, err := hex.DecodeString(digits)
	copy(c[:], channels)
	return c, hasMark && err == nil && len(channels) == len(c)
}

func (c rgb) String() string { return "#" + hex.EncodeToString(c[:]) }

// RGBA makes it a color.Color.
func (c rgb) RGBA() (r, g, b, a uint32) { return color.RGBA{c[0], c[1], c[2], 0xff}.RGBA() }

// mix goes a share of the way to another colour.
func (c rgb) mix(other rgb, share float64) rgb {
	for i := range c {
		c[i] = uint8(math.Round(float64(c[i])*(1-share) + float64(other[i])*share))
	}
	return c
}

func (c rgb) luminance() (sum float64) {
	for i, weight := range [...]float64{0.2126, 0.7152, 0.0722} {
		if level := float64(c[i]) / 0xff; level <= 0.04045 {
			sum += weight * level / 12.92
		} else {
			sum += weight * math.Pow((level+0.055)/1.055, 2.4)
		}
	}
	return sum
}

func contrast(a, b rgb) float64 {
	x, y := a.luminance()+0.05, b.luminance()+0.05
	return max(x, y) / min(x, y)
}

// theme has the backgrounds of the pages' style sheets on which the accent is hardest to read. A test holds them to those.
type theme struct {
	hardest rgb
	// A wash of the accent, of that strength, lies on underWash.
	underWash rgb
	wash      float64
	// away is where a colour goes to stand out.
	away rgb
}

var (
	light = theme{hardest: rgb{0xe9, 0xe6, 0xde}, underWash: rgb{0xf6, 0xf4, 0xef}, wash: 0.11, away: black}
	dark  = theme{hardest: rgb{0x2a, 0x2c, 0x34}, underWash: rgb{0x1f, 0x20, 0x26}, wash: 0.15, away: white}
)

// accent changes a colour just enough to be read as text, and under a button's text.
func (t theme) accent(chosen rgb) rgb {
	// Brightening first keeps a dark colour from turning grey.
	vivid := chosen
	if strongest := max(chosen[0], chosen[1], chosen[2]); t.away == white && strongest > 0 {
		for i := range vivid {
			vivid[i] = uint8(int(chosen[i]) * 0xff / int(strongest))
		}
	}
	const steps = 64
	for _, leg := range [][2]rgb{{chosen, vivid}, {vivid, t.away}} {
		for step := range steps {
			c := leg[0].mix(leg[1], float64(step)/steps)
			if min(contrast(c, t.hardest), contrast(c, t.underWash.mix(c, t.wash))) >= readable {
				return c
			}
		}
	}
	return t.away
}
