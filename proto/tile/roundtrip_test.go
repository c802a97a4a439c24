package tile

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/tile/internal/scene"
)

var (
	phone = shape{240, 320, rgb565}
	small = shape{96, 80, rgb565}
)

// TestRandomStreams cuts between scenes, sizes and formats, with any history and with the cache
// that the streams before have left.
func TestRandomStreams(t *testing.T) {
	cache := NewCache()
	for seed := range 60 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(uint64(seed), 0))
			var pictures []Picture
			var of shape
			for range 1 + r.IntN(4) {
				if of.width == 0 || r.IntN(3) == 0 {
					of = shape{1 + r.IntN(90), 1 + r.IntN(70), rgb565 + pixelFormat(r.IntN(2))}
				}
				s := scene.All(r.IntN(3))[sceneNames()[r.IntN(len(sceneNames()))]]
				if r.IntN(3) == 0 {
					s = scene.Moving(r.IntN(41)-20, r.IntN(41)-20, s)
				}
				for frame := range r.IntN(12) {
					pictures = append(pictures, draw(s, of, frame-r.IntN(2)+1))
				}
			}
			config := EncoderConfig{History: []int{0, 1, 2, 5, 1000, -1}[r.IntN(6)]}
			if r.IntN(2) == 0 {
				config.CacheList = cache.List()
			}
			roundTrip(t, config, NewDecoder(cache), pictures)
		})
	}
}

func TestExtremeSizes(t *testing.T) {
	for _, of := range []shape{{1, 1, rgb888}, {640, 1, rgb565}, {1, 640, rgb565}, {640, 480, rgb888}, {480, 640, rgb565}, {553, 555, rgb565}} {
		roundTrip(t, EncoderConfig{History: 255}, NewDecoder(nil), film(scene.Scroller(1), of, 2))
	}
}

func TestEveryPixelOfItsOwnColor(t *testing.T) {
	distinct := func(frame, x, y int) uint32 { return uint32((y+frame)*320+x) * 7 }
	roundTrip(t, EncoderConfig{}, NewDecoder(nil), film(distinct, shape{320, 240, rgb888}, 2))
}

func TestBlackFirstPictureStartsTheStream(t *testing.T) {
	black := Picture{Width: 8, Height: 8, RGB565: make([]uint16, 64)}
	roundTrip(t, EncoderConfig{}, NewDecoder(nil), []Picture{black, black})
}

func TestPicturesThatLookTheSameSendNothing(t *testing.T) {
	sizes := roundTrip(t, EncoderConfig{}, NewDecoder(nil), []Picture{
		{Width: 1, Height: 1, XRGB: []uint32{0x12ff0000}},
		{Width: 1, Height: 1, XRGB: []uint32{0x34ff0000}},
		{Width: 1, Height: 1, RGB565: []uint16{0xf800}},
		{Width: 1, Height: 1, RGB565: []uint16{0x001f}},
		{Width: 1, Height: 1, XRGB: []uint32{0x0000ff}},
	})
	if sizes[1]+sizes[2]+sizes[4] != 0 {
		t.Errorf("sizes %v", sizes)
	}
}

func TestBadPictureIsRefusedAndChangesNothing(t *testing.T) {
	pictures := film(scene.Scroller(1), small, 2)
	want := encode(t, EncoderConfig{}, pictures)
	encoder := NewEncoder(EncoderConfig{})
	if _, err := encoder.Encode(pictures[0]); err != nil {
		t.Fatal(err)
	}
	for cause, p := range map[string]Picture{
		"0x0 picture":     {},
		"-1x-1 picture":   {Width: -1, Height: -1, RGB565: make([]uint16, 1)},
		"641x1 picture":   {Width: 641, Height: 1, RGB565: make([]uint16, 641)},
		"640x481 picture": {Width: 640, Height: 481, RGB565: make([]uint16, 640*481)},
		"has 3 pixels":    {Width: 2, Height: 2, XRGB: make([]uint32, 3)},
		"both":            {Width: 1, Height: 1, RGB565: make([]uint16, 1), XRGB: make([]uint32, 1)},
	} {
		_, err := encoder.Encode(p)
		testenv.WantError(t, err, cause)
	}
	if got, _ := encoder.Encode(pictures[1]); !slices.Equal(got, want[1]) {
		t.Error("the stream went on differently")
	}
}

// TestWhatWasSeenIsNotSentAgain bounds the last frame as a share of the costliest.
func TestWhatWasSeenIsNotSentAgain(t *testing.T) {
	photo := scene.Photo(1)
	longAway := func(frame, x, y int) uint32 {
		if frame == 0 || frame == 60 {
			return photo(0, x, y)
		}
		return scene.Scroller(1)(frame, x, y)
	}
	for name, test := range map[string]struct {
		pictures []Picture
		percent  int
	}{
		"a scroll":              {film(scene.Moving(2, -1, photo), small, 3), 7},
		"a leap":                {film(scene.Moving(0, 24, photo), small, 2), 40},
		"a sprite":              {film(scene.Sprites(3, photo), small, 8), 7},
		"a fade":                {film(scene.Fade(8, scene.Dithered(photo)), small, 7), 25},
		"a return":              {film(scene.Cuts(2, photo, scene.Tiled(1)), small, 5), 1},
		"a return past a depth": {film(longAway, small, 61), 1},
	} {
		sizes := roundTrip(t, EncoderConfig{History: 12}, NewDecoder(nil), test.pictures)
		if last, most := sizes[len(sizes)-1], slices.Max(sizes); last*100 > most*test.percent {
			t.Errorf("%s: %d bytes against %d, want at most %d%%", name, last, most, test.percent)
		}
	}
}

func TestFramesAllocateNothing(t *testing.T) {
	for _, of := range []shape{small, {96, 80, rgb888}} {
		pictures := film(scene.Scroller(1), of, 40)
		encoder, decoder := NewEncoder(EncoderConfig{History: 4}), NewDecoder(nil)
		next := func() {
			data, _ := encoder.Encode(pictures[0])
			if _, err := decoder.Decode(data); err != nil {
				t.Fatal(err)
			}
			pictures = pictures[1:]
		}
		for range 5 {
			next()
		}
		if n := testing.AllocsPerRun(30, next); n != 0 {
			t.Errorf("%v allocations a frame", n)
		}
	}
}

func TestEncoderMemory(t *testing.T) {
	heap := func() int {
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	for _, test := range []struct {
		of            shape
		frames, limit int
	}{{phone, 1, 5_500_000}, {phone, 100, 10_500_000}, {shape{640, 480, rgb888}, 30, 17_000_000}} {
		p := draw(func(_, _, _ int) uint32 { return 0 }, test.of, 0)
		before := heap()
		encoder := NewEncoder(EncoderConfig{})
		for i := range test.frames {
			if test.of.format == rgb565 {
				p.RGB565[i] = 1
			} else {
				p.XRGB[i] = 1
			}
			if _, err := encoder.Encode(p); err != nil {
				t.Fatal(err)
			}
		}
		used := heap() - before
		t.Logf("%v after %d frames: %d bytes", test.of, test.frames, used)
		if used > test.limit {
			t.Errorf("want at most %d", test.limit)
		}
		runtime.KeepAlive(encoder)
		runtime.KeepAlive(p)
	}
}
