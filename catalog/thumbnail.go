package catalog

import (
	"bytes"
	"context"
	"image"
	"image/jpeg"
	"strings"
	"time"

	"golang.org/x/image/draw"

	"github.com/tilecast/tilecast/internal/cache"
)

// A thumbnail is a cover as small as a card of the library needs. A large screen shows 24 at first.
const (
	thumbnailWidth, thumbnailHeight = 168, 224
	maxThumbnailBytes               = 7000
	bestQuality, worstQuality       = 85, 15
)

// newThumbnails keeps thumbnails by a game's id and its cover's digest, with a space between.
func (c *Catalog) newThumbnails() *cache.Cache[[]byte] {
	config := cache.Config{MaxBytes: 16 << 20, LoadTimeout: time.Minute, IdleTimeout: 24 * time.Hour}
	return cache.New(config, func(ctx context.Context, key string) ([]byte, int, error) {
		game, digest, _ := strings.Cut(key, " ")
		cover, err := c.loadCover(ctx, game, digest)
		if err != nil {
			return nil, 0, err
		}
		if err := c.decoding.Acquire(ctx, 1); err != nil {
			return nil, 0, err
		}
		defer c.decoding.Release(1)
		small, err := thumbnail(cover)
		return small, len(small), err
	})
}

// thumbnail returns the best JPEG that is small enough, or the cover itself if that is.
func thumbnail(cover []byte) ([]byte, error) {
	if len(cover) <= maxThumbnailBytes {
		return cover, nil
	}
	picture, _, err := image.Decode(bytes.NewReader(cover))
	if err != nil {
		return nil, err
	}
	size := picture.Bounds().Size()
	scale := min(1, thumbnailWidth/float64(size.X), thumbnailHeight/float64(size.Y))
	small := image.NewRGBA(image.Rect(0, 0, max(1, int(float64(size.X)*scale+0.5)), max(1, int(float64(size.Y)*scale+0.5))))
	draw.BiLinear.Scale(small, small.Rect, picture, picture.Bounds(), draw.Src, nil)
	var file bytes.Buffer
	for quality := bestQuality; ; quality -= 10 {
		file.Reset()
		if err := jpeg.Encode(&file, small, &jpeg.Options{Quality: quality}); err != nil {
			return nil, err
		}
		if file.Len() <= maxThumbnailBytes || quality <= worstQuality {
			return bytes.Clone(file.Bytes()), nil
		}
	}
}
