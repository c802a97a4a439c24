package trial

import (
	"bytes"
	"image/png"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/proto/tile"
)

func TestTheCoverIsTheTitleScreen(t *testing.T) {
	const side = 64
	draw := func(pixel func(x, y int) uint32) tile.Picture {
		picture := tile.Picture{Width: side, Height: side, XRGB: make([]uint32, side*side)}
		for i := range picture.XRGB {
			picture.XRGB[i] = pixel(i%side, i/side)
		}
		return picture
	}
	random := rand.New(rand.NewPCG(1, 1))
	art := draw(func(int, int) uint32 { return random.Uint32() & 0xc0c0c0 })
	// Brighter, so only its being on the way makes it worse.
	glare := func(by uint32) tile.Picture {
		return draw(func(x, y int) uint32 { return art.XRGB[y*side+x] + by*0x010101 + uint32(x%2)*0x10 })
	}
	question := draw(func(x, y int) uint32 { return uint32(y/30%2*(x%3/2)) * 0xffffff })
	tiled := draw(func(x, y int) uint32 { return art.XRGB[y%16*side+x%16] | 0x3f })

	var picker CoverPicker
	for _, frame := range []struct {
		ms      time.Duration
		picture tile.Picture
	}{
		{0, question}, {2000, glare(45)}, {2200, glare(30)}, {2400, glare(15)}, {2600, art}, {4000, tiled}, {5000, question},
	} {
		picker.Observe(emu.Frame{Picture: frame.picture, Time: frame.ms * time.Millisecond})
	}
	var want bytes.Buffer
	if err := png.Encode(&want, art.Image()); err != nil || !bytes.Equal(picker.PNG(), want.Bytes()) {
		t.Errorf("another picture was picked (%v)", err)
	}
}
