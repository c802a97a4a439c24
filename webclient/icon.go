package webclient

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
)

// iconPNG draws the logo, a play sign made of tiles, for the tab and the Home Screen.
// iOS takes only a PNG there.
func iconPNG() ([]byte, error) {
	const side, tile, step = 512, 84, 98
	const margin = (side - tile - 2*step) / 2
	ink := color.RGBA{0x17, 0x18, 0x1d, 0xff}
	orange := color.RGBA{0xff, 0x7a, 0x45, 0xff}
	paper := color.RGBA{0xf6, 0xf4, 0xef, 0xff}

	icon := image.NewPaletted(image.Rect(0, 0, side, side), color.Palette{ink, orange, paper})
	for column, fill := range []color.Color{orange, orange, paper} {
		for row := range 3 - column {
			corner := image.Pt(margin+column*step, margin+row*step+column*step/2)
			draw.Draw(icon, image.Rect(0, 0, tile, tile).Add(corner), image.NewUniform(fill), image.Point{}, draw.Src)
		}
	}
	var out bytes.Buffer
	err := png.Encode(&out, icon)
	return out.Bytes(), err
}
