package tile

import (
	"maps"
	"slices"
	"testing"

	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/tile/internal/scene"
)

func draw(s scene.Scene, of shape, frame int) Picture {
	p := Picture{Width: of.width, Height: of.height}
	for y := range of.height {
		for x := range of.width {
			c := s(frame, x, y)
			if of.format == rgb565 {
				p.RGB565 = append(p.RGB565, uint16(c>>19<<11|c>>10&63<<5|c>>3&31))
			} else {
				p.XRGB = append(p.XRGB, c)
			}
		}
	}
	return p
}

func film(s scene.Scene, of shape, frames int) []Picture {
	pictures := make([]Picture, frames)
	for i := range pictures {
		pictures[i] = draw(s, of, i)
	}
	return pictures
}

func sceneNames() []string { return slices.Sorted(maps.Keys(scene.All(0))) }

// encode returns the frames of a new stream.
func encode(t testing.TB, config EncoderConfig, pictures []Picture) (frames [][]byte) {
	t.Helper()
	encoder := NewEncoder(config)
	for _, p := range pictures {
		data, err := encoder.Encode(p)
		testenv.Must(t, err)
		if data != nil {
			frames = append(frames, slices.Clone(data))
		}
	}
	return frames
}

// roundTrip checks that a new stream is exact, and returns the size of each frame.
func roundTrip(t testing.TB, config EncoderConfig, decoder *Decoder, pictures []Picture) (sizes []int) {
	t.Helper()
	encoder := NewEncoder(config)
	for i, p := range pictures {
		data, err := encoder.Encode(p)
		if err != nil {
			t.Fatalf("frame %d: %v", i, err)
		}
		sizes = append(sizes, len(data))
		if repeated := i > 0 && p.Equal(pictures[i-1]); repeated != (data == nil) {
			t.Fatalf("frame %d: %d bytes, when repeated is %t", i, len(data), repeated)
		} else if repeated {
			continue
		}
		got, err := decoder.Decode(data)
		if err != nil {
			t.Fatalf("frame %d: %v", i, err)
		}
		if !got.Equal(p) {
			t.Fatalf("frame %d is not exact", i)
		}
	}
	return sizes
}

// session plays pictures with a cache, and returns the bytes both ways.
func session(t testing.TB, cache *Cache, pictures []Picture) int {
	t.Helper()
	list := cache.List()
	return len(list) + total(roundTrip(t, EncoderConfig{CacheList: list}, NewDecoder(cache), pictures))
}

func total(sizes []int) (sum int) {
	for _, size := range sizes {
		sum += size
	}
	return sum
}

func fileOf(t testing.TB, cache *Cache) []byte {
	t.Helper()
	file, err := cache.MarshalBinary()
	testenv.Must(t, err)
	return file
}

func cacheFrom(t testing.TB, file []byte) *Cache {
	t.Helper()
	cache := NewCache()
	testenv.Must(t, cache.UnmarshalBinary(file))
	return cache
}

// fileAfter returns the cache file that a first session leaves.
func fileAfter(t testing.TB, pictures []Picture) []byte {
	t.Helper()
	cache := NewCache()
	session(t, cache, pictures)
	return fileOf(t, cache)
}
