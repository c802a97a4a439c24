package brand

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"

	"github.com/tilecast/tilecast/catalog/internal/pictures"
)

const iconSide = 512

var ink, orange, paper = rgb{0x17, 0x18, 0x1d}, rgb{0xff, 0x7a, 0x45}, rgb{0xf6, 0xf4, 0xef}

// Icon returns the picture for the tab and the Home Screen. It is an opaque PNG, the only kind that iOS takes there.
func (s *Store) Icon(ctx context.Context) ([]byte, error) {
	r, err := read(ctx, s.db)
	if err != nil {
		return nil, err
	}
	s.drawing.Lock()
	defer s.drawing.Unlock()
	if s.iconTag == r.iconTag() {
		return s.icon, nil
	}
	logo, err := s.logo(ctx)
	if err != nil {
		return nil, err
	}
	icon, err := drawIcon(logo, r.color)
	if err != nil {
		return nil, err
	}
	// The logo may have changed since the row was read.
	r.logoTag = logoTagOf(logo)
	s.icon, s.iconTag = icon, r.iconTag()
	return icon, nil
}

func drawIcon(logo []byte, brandColor string) ([]byte, error) {
	if logo != nil {
		decoded, err := png.Decode(bytes.NewReader(logo))
		if err != nil {
			return nil, err
		}
		return encode(iconOf(decoded))
	}
	if chosen, isSet := parseColor(brandColor); isSet {
		return encode(playSign(dark.accent(chosen)))
	}
	return encode(playSign(orange))
}

func encode(drawn image.Image) ([]byte, error) {
	var file bytes.Buffer
	err := png.Encode(&file, drawn)
	return file.Bytes(), err
}

// playSign is tilecast's own logo, made of tiles.
func playSign(accent rgb) image.Image {
	const tile, step = 84, 98
	const margin = (iconSide - tile - 2*step) / 2
	icon := image.NewPaletted(image.Rect(0, 0, iconSide, iconSide), color.Palette{ink, accent, paper})
	for column, fill := range []rgb{accent, accent, paper} {
		for row := range 3 - column {
			corner := image.Pt(margin+column*step, margin+row*step+column*step/2)
			draw.Draw(icon, image.Rect(0, 0, tile, tile).Add(corner), image.NewUniform(fill), image.Point{}, draw.Src)
		}
	}
	return icon
}

// iconOf takes an opaque square for an icon already. Any other logo goes inside the circle that no launcher cuts off.
func iconOf(logo image.Image) image.Image {
	size := logo.Bounds().Size()
	if whole := pictures.Scale(logo, iconSide); size.X == size.Y && whole.Opaque() {
		return whole
	}
	const safeCircle = 0.8 * iconSide
	fitted := pictures.Scale(logo, int(safeCircle*float64(max(size.X, size.Y))/math.Hypot(float64(size.X), float64(size.Y))))
	icon := image.NewRGBA(image.Rect(0, 0, iconSide, iconSide))
	draw.Draw(icon, icon.Rect, image.NewUniform(groundFor(fitted)), image.Point{}, draw.Src)
	draw.Draw(icon, fitted.Rect.Add(icon.Rect.Size().Sub(fitted.Rect.Size()).Div(2)), fitted, image.Point{}, draw.Over)
	return icon
}

// groundFor carries on a logo's own background, if it has one. Otherwise it is white, or dark behind a pale logo.
func groundFor(logo *image.RGBA) color.Color {
	if logo.Opaque() {
		return logo.At(0, 0)
	}
	var sums [4]int
	for i, level := range logo.Pix {
		sums[i%4] += int(level)
	}
	var average rgb
	for i := range average {
		average[i] = uint8(sums[i] * 0xff / max(1, sums[3]))
	}
	const faint = 2
	if contrast(average, white) < faint {
		return ink
	}
	return white
}
