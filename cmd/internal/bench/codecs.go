package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/internal/cputime"
	"github.com/tilecast/tilecast/proto/tile"
)

var errInexact = errors.New("a decoded frame differs from its source")

// twoSessions codes both with one player's cache, and returns the cost of the first and each one's opening.
func twoSessions(first, second []emu.Frame) (whole cost, firstOpening, secondOpening int, err error) {
	cache := tile.NewCache()
	if whole, firstOpening, err = session(first, cache); err == nil {
		_, secondOpening, err = session(second, cache)
	}
	return whole, firstOpening, secondOpening, err
}

func session(frames []emu.Frame, cache *tile.Cache) (whole cost, openingBytes int, err error) {
	list := cache.List()
	whole.bytes = len(list)
	var encoder *tile.Encoder
	whole.cpu = cputime.Of(func() { encoder = tile.NewEncoder(tile.EncoderConfig{CacheList: list}) })
	decoder := tile.NewDecoder(cache)
	var shown tile.Picture
	for _, frame := range frames {
		var data []byte
		whole.cpu += cputime.Of(func() { data, err = encoder.Encode(frame.Picture) })
		if data != nil {
			whole.frames++
			whole.bytes += len(data)
			shown, err = decoder.Decode(data)
		}
		if err != nil || !shown.Equal(frame.Picture) {
			return cost{}, 0, errors.Join(errInexact, err)
		}
		if frame.Time <= opening {
			openingBytes = whole.bytes
		}
	}
	return whole, openingBytes, nil
}

// x264 has the settings that CloudRetro ships, on one thread. Like CloudRetro, it codes every flush.
func x264(ctx context.Context, ffmpeg string, frames []emu.Frame, length time.Duration) (cost, error) {
	size := frames[0].Picture
	var pixels []io.Reader
	for _, frame := range frames {
		pixels = append(pixels, bytes.NewReader(frame.Picture.Image().Pix))
	}
	command := exec.CommandContext(ctx, ffmpeg, strings.Fields(fmt.Sprintf(
		"-loglevel error -f rawvideo -pix_fmt rgba -s %dx%d -r %d/%.0f -i - -threads 1 -pix_fmt yuv420p "+
			"-c:v libx264 -preset superfast -tune zerolatency -profile:v baseline -crf 23 -g 120 -f h264 -",
		size.Width, size.Height, len(frames), length.Seconds()))...)
	command.Stdin, command.Stderr = io.MultiReader(pixels...), os.Stderr
	stream, err := command.Output()
	if err != nil {
		return cost{}, fmt.Errorf("ffmpeg: %w", err)
	}
	return cost{bytes: len(stream), frames: len(frames), cpu: command.ProcessState.UserTime()}, nil
}

const (
	// plainTileSize gives the fewest bytes on most games, since each PNG has a fixed cost.
	plainTileSize = 40
	// plainTileName is a 16-byte digest and a position.
	plainTileName = 20
)

// plainTiles is the obvious design: it names each changed tile, and adds a PNG of one never sent before.
func plainTiles(frames []emu.Frame) (total cost, err error) {
	shown := map[image.Point][sha256.Size]byte{}
	sent := map[[sha256.Size]byte]bool{}
	block := image.NewRGBA(image.Rect(0, 0, plainTileSize, plainTileSize))
	var last tile.Picture
	var file bytes.Buffer
	total.cpu = cputime.Of(func() {
		for _, frame := range frames {
			if frame.Picture.Equal(last) {
				continue
			}
			last = frame.Picture
			total.frames++
			picture := last.Image()
			for _, at := range tileCorners(picture.Rect) {
				clear(block.Pix)
				draw.Draw(block, block.Rect, picture, at, draw.Src)
				digest := sha256.Sum256(block.Pix)
				if shown[at] != digest {
					shown[at] = digest
					total.bytes += plainTileName
				}
				if !sent[digest] {
					sent[digest] = true
					file.Reset()
					err = errors.Join(err, png.Encode(&file, indexed(block)))
					total.bytes += file.Len()
				}
			}
		}
	})
	return total, err
}

func tileCorners(bounds image.Rectangle) (corners []image.Point) {
	for y := 0; y < bounds.Dy(); y += plainTileSize {
		for x := 0; x < bounds.Dx(); x += plainTileSize {
			corners = append(corners, image.Pt(x, y))
		}
	}
	return corners
}

// indexed returns the block with a palette if its colours fit in one.
func indexed(block *image.RGBA) image.Image {
	paletted := image.NewPaletted(block.Rect, nil)
	indexes := map[color.RGBA]int{}
	paletted.Pix = paletted.Pix[:0]
	for pixel := range slices.Chunk(block.Pix, 4) {
		colour := color.RGBA{pixel[0], pixel[1], pixel[2], pixel[3]}
		index, known := indexes[colour]
		if !known {
			index = len(indexes)
			if index == 256 {
				return block
			}
			indexes[colour] = index
			paletted.Palette = append(paletted.Palette, colour)
		}
		paletted.Pix = append(paletted.Pix, uint8(index))
	}
	return paletted
}
