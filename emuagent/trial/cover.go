package trial

import (
	"bytes"
	"image/png"
	"math"
	"slices"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/proto/tile"
)

const (
	// lookEvery is the game time between two looks at the screen.
	lookEvery = 200 * time.Millisecond
	// lateAfter is when a picture has lost half of its lead: a title comes early, and play is often as colourful.
	lateAfter = 9 * time.Second
	// fadeStep is the change in mean brightness, of 255, between two looks that halves a picture's score.
	fadeStep = 4
)

// CoverPicker finds the best-looking picture of a trial: rich in colours, drawn rather than tiled,
// at rest rather than in a fade, and early.
type CoverPicker struct {
	onScreen tile.Picture
	// pending is the last one looked at. Its score waits for the next look, which shows whether it was fading.
	pending   look
	nextLook  time.Duration
	best      tile.Picture
	bestScore float64
	// spare and runs only save allocations, which would take more time than all else here.
	spare tile.Picture
	runs  map[pixelRun]struct{}
}

type look struct {
	picture    tile.Picture
	time       time.Duration
	appeal     float64
	brightness float64
}

// Observe is for Config.Observe.
func (p *CoverPicker) Observe(event emu.Event) {
	frame, isFrame := event.(emu.Frame)
	if !isFrame {
		return
	}
	if frame.Time >= p.nextLook && p.onScreen.Width > 0 {
		p.look()
		if frame.Time >= p.nextLook+lookEvery {
			// It stayed for two looks, so it was at rest.
			p.score(p.pending.brightness)
		}
		p.nextLook = frame.Time + lookEvery
	}
	p.onScreen = frame.Picture.CopyTo(p.onScreen)
}

func (p *CoverPicker) look() {
	next := look{picture: p.onScreen.Widened(p.spare), time: p.nextLook}
	next.appeal, next.brightness = measureAppeal(next.picture.XRGB)
	p.score(next.brightness)
	p.pending, p.spare = next, p.pending.picture
}

func (p *CoverPicker) score(brightnessAfter float64) {
	seen := p.pending
	score := seen.appeal / (1 + math.Abs(brightnessAfter-seen.brightness)/fadeStep)
	score *= 1 + 2/(1+math.Pow(float64(seen.time)/float64(lateAfter), 4))
	// Variety is costly to measure, and can only lower a score.
	if score <= p.bestScore {
		return
	}
	if score *= math.Sqrt(p.variety(seen.picture.XRGB)); score > p.bestScore {
		p.best, p.bestScore = seen.picture.CopyTo(p.best), score
	}
}

// PNG returns the best picture, or nil if the game showed only blank screens.
func (p *CoverPicker) PNG() []byte {
	if p.onScreen.Width > 0 {
		p.look()
		p.score(p.pending.brightness)
	}
	var file bytes.Buffer
	if p.bestScore == 0 || png.Encode(&file, p.best.Image()) != nil {
		return nil
	}
	return file.Bytes()
}

// measureAppeal is the entropy of a picture's colours, more for vivid ones. Text on a plain ground has next to none.
func measureAppeal(colors []uint32) (appeal, brightness float64) {
	var counts [1 << 12]int
	var light, chroma, pixels int
	// Every third pixel is plenty, and does not beat with a dither.
	for i := 0; i < len(colors); i += 3 {
		r, g, b := int(colors[i]>>16&255), int(colors[i]>>8&255), int(colors[i]&255)
		counts[r>>4<<8|g>>4<<4|b>>4]++
		light += (r + 2*g + b) / 4
		chroma += max(r, g, b) - min(r, g, b)
		pixels++
	}
	entropy := 0.0
	for _, count := range counts {
		if count > 0 {
			share := float64(count) / float64(pixels)
			entropy -= share * math.Log2(share)
		}
	}
	vividness := float64(chroma) / float64(pixels) / 255
	// A publisher's logo is as colourful as a title, but leaves most of the screen to its ground.
	filled := min(1, 2*(1-float64(slices.Max(counts[:]))/float64(pixels)))
	return entropy * (1 + vividness) * filled * filled, float64(light) / float64(pixels)
}

type pixelRun [8]uint32

// variety is the share of short runs of pixels that are new. A map built from tiles repeats most of them.
func (p *CoverPicker) variety(colors []uint32) float64 {
	const length = len(pixelRun{})
	if p.runs == nil {
		p.runs = make(map[pixelRun]struct{}, len(colors)/length)
	}
	clear(p.runs)
	for i := 0; i+length <= len(colors); i += length {
		p.runs[pixelRun(colors[i:])] = struct{}{}
	}
	return float64(len(p.runs)) / float64(max(len(colors)/length, 1))
}
