package screentext

import (
	"math/rand/v2"
	"testing"

	"github.com/tilecast/tilecast/emuagent/mrp/internal/font"
	"github.com/tilecast/tilecast/proto/tile"
)

const white = 0xFFFF

// write draws white text over noise.
func write(face func(rune) font.Glyph, text string, left, top, gap int) tile.Picture {
	picture := tile.Picture{Width: 240, Height: 320, RGB565: make([]uint16, 240*320)}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range picture.RGB565 {
		picture.RGB565[i] = uint16(random.IntN(3))
	}
	for _, r := range text {
		glyph := face(r)
		for y := range glyph.Height {
			for x := range glyph.Width {
				if glyph.Rows[y]>>x&1 != 0 {
					picture.RGB565[(top+y)*picture.Width+left+x] = white
				}
			}
		}
		left += glyph.Width + gap
	}
	return picture
}

func TestShows(t *testing.T) {
	tests := []struct {
		name    string
		picture tile.Picture
		word    string
		want    bool
	}{
		{"within a sentence", write(font.Glyph16, "是否下载插件", 7, 33, 0), "下载", true},
		{"small and spaced", write(font.Glyph12, "下载", 0, 0, maxGap), "下载", true},
		{"in the last corner", write(font.Glyph16, "下载", 208, 304, 0), "下载", true},
		{"ASCII", write(font.Glyph16, "SMS?", 50, 50, 0), "SMS", true},
		{"too far apart", write(font.Glyph16, "下载", 0, 0, maxGap+1), "下载", false},
		{"in the wrong order", write(font.Glyph16, "载下", 0, 0, 0), "下载", false},
		{"a character with one more stroke", write(font.Glyph16, "卞载", 0, 0, 0), "下载", false},
		{"a flat picture", tile.Picture{Width: 32, Height: 16, RGB565: make([]uint16, 32*16)}, "下载", false},
		{"no picture", tile.Picture{}, "下载", false},
		{"other pixels", tile.Picture{Width: 32, Height: 16, XRGB: make([]uint32, 32*16)}, "下载", false},
		{"no word", write(font.Glyph16, "", 0, 0, 0), "", false},
		{"a blank word", write(font.Glyph16, "", 0, 0, 0), " ", false},
	}
	for _, test := range tests {
		if got := Shows(test.picture, test.word); got != test.want {
			t.Errorf("%s: got %t", test.name, got)
		}
	}
}

func BenchmarkShows(b *testing.B) {
	picture := write(font.Glyph16, "是否", 0, 0, 0)
	for b.Loop() {
		Shows(picture, "下载")
	}
}
