// Package pictures reads and scales uploaded pictures, within limits of memory.
package pictures

import (
	"bytes"
	"image"
	_ "image/gif"  // a format for uploads
	_ "image/jpeg" // a format for uploads
	_ "image/png"  // a format for uploads

	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"
	_ "golang.org/x/image/webp" // a format for uploads

	"github.com/tilecast/tilecast/proto/api"
)

const (
	// MaxBytes bounds the file.
	MaxBytes  = 8 << 20
	maxPixels = 16 << 20
	// MaxSide bounds what the count of pixels does not: decoding and scaling take memory for each row.
	MaxSide = 16384
)

// Decode refuses a file that is no picture with the code bad. What is its use, such as "a cover".
func Decode(data []byte, what string, bad api.Code) (image.Image, error) {
	size, _, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil || size.Width < 1 || size.Height < 1 {
		return nil, bad.Errorf("%s must be a PNG, JPEG, GIF or WebP picture", what)
	}
	if max(size.Width, size.Height) > MaxSide || size.Width*size.Height > maxPixels {
		return nil, api.TooLarge.Errorf(
			"a picture of %dx%d is over the limit of %d megapixels, or of %d pixels a side", size.Width, size.Height, maxPixels>>20, MaxSide)
	}
	decoded, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, bad.Errorf("the picture is damaged: %v", err)
	}
	return decoded, nil
}

// Shrink is Scale for a picture that is too large, and leaves any other as it is.
func Shrink(picture image.Image, side int) image.Image {
	if size := picture.Bounds().Size(); max(size.X, size.Y) <= side {
		return picture
	}
	return Scale(picture, side)
}

// Scale gives a picture's longer side that many pixels.
func Scale(picture image.Image, side int) *image.RGBA {
	size := picture.Bounds().Size()
	longest := max(size.X, size.Y)
	scaled := image.NewRGBA(image.Rect(0, 0, max(1, size.X*side/longest), max(1, size.Y*side/longest)))
	// The library's Scale would be quicker, but takes a buffer of up to 80 MiB.
	x, y, from := float64(scaled.Rect.Dx())/float64(size.X), float64(scaled.Rect.Dy())/float64(size.Y), picture.Bounds().Min
	draw.BiLinear.Transform(scaled, f64.Aff3{x, 0, -x * float64(from.X), 0, y, -y * float64(from.Y)}, picture, picture.Bounds(), draw.Src, nil)
	return scaled
}
