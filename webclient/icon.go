package webclient

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
)

// iconPNG draws the logo, a direction pad of five tiles, for the tab and the Home Screen.
// iOS takes only a PNG there.
func iconPNG() ([]byte, error) {
	const side, tile, gap = 512, 96, 16
	const margin = (side - 3*tile - 2*gap) / 2
	ink := color.RGBA{0x17, 0x18, 0x1d, 0xff}
	orange := color.RGBA{0xff, 0x7a, 0x45, 0xff}
	paper := color.RGBA{0xf6, 0xf4, 0xef, 0xff}

	icon := image.NewPaletted(image.Rect(0, 0, side, side), color.Palette{ink, orange, paper})
	for cell, fill := range map[image.Point]color.Color{
		{1, 0}: orange, {0, 1}: orange, {1, 1}: paper, {2, 1}: orange, {1, 2}: orange,
	} {
		corner := cell.Mul(tile + gap).Add(image.Pt(margin, margin))
		draw.Draw(icon, image.Rect(0, 0, tile, tile).Add(corner), image.NewUniform(fill), image.Point{}, draw.Src)
	}
	var out bytes.Buffer
	err := png.Encode(&out, icon)
	return out.Bytes(), err
}
