package tile

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/tile/internal/scene"
)

var tiny = shape{40, 28, rgb565}

// firstError decodes until a frame fails.
func firstError(decoder *Decoder, frames ...[]byte) (int, error) {
	for i, data := range frames {
		if _, err := decoder.Decode(data); err != nil {
			return i, err
		}
	}
	return len(frames), nil
}

func TestDamagedFrameIsRejectedAtOnce(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	damages := map[string]func(data []byte) []byte{
		"a flipped bit": func(data []byte) []byte { data[r.IntN(len(data))] ^= 1 << r.IntN(8); return data },
		"a wrong end":   func(data []byte) []byte { data[len(data)-1] ^= 1 << r.IntN(8); return data },
		"a cut":         func(data []byte) []byte { return data[:r.IntN(len(data))] },
		"an extra byte": func(data []byte) []byte { return append(data, byte(r.IntN(2))) },
	}
	decoder := NewDecoder(nil)
	for _, of := range []shape{tiny, {40, 28, rgb888}} {
		frames := encode(t, EncoderConfig{History: 3}, film(scene.Scroller(2), of, 6))
		for range 40 {
			for _, name := range []string{"a flipped bit", "a wrong end", "a cut", "an extra byte"} {
				bad := r.IntN(len(frames))
				stream := append(slices.Clone(frames[:bad]), damages[name](slices.Clone(frames[bad])))
				if at, err := firstError(decoder, stream...); at != bad {
					t.Fatalf("%s in frame %d: stopped at %d, with %v", name, bad, at, err)
				}
			}
		}
	}
}

func TestLostOrRepeatedFrameIsRejected(t *testing.T) {
	frames := encode(t, EncoderConfig{}, film(scene.Blinking(scene.Tiled(1)), tiny, 16))
	for i := 1; i < len(frames)-1; i++ {
		if at, _ := firstError(NewDecoder(nil), slices.Concat(frames[:i], frames[i+1:])...); at != i {
			t.Errorf("without frame %d: stopped at %d", i, at)
		}
		if at, _ := firstError(NewDecoder(nil), slices.Concat(frames[:i+1], frames[i:])...); at != i+1 {
			t.Errorf("with frame %d twice: stopped at %d", i, at)
		}
	}
}

func TestDecoderWaitsForAStart(t *testing.T) {
	pictures := film(scene.Scroller(1), tiny, 3)
	frames := encode(t, EncoderConfig{}, pictures)
	decoder := NewDecoder(nil)
	for range 2 {
		for _, data := range [][]byte{frames[1], frames[2], nil} {
			if _, err := decoder.Decode(data); !errors.Is(err, ErrAwaitingStart) {
				t.Fatalf("got %v, want ErrAwaitingStart", err)
			}
		}
		roundTrip(t, EncoderConfig{}, decoder, pictures[:1])
		if _, err := decoder.Decode(nil); !errors.Is(err, ErrDamaged) {
			t.Fatalf("an empty frame: got %v, want ErrDamaged", err)
		}
	}
}

func TestBadHeaders(t *testing.T) {
	bytesOf := func(h header) []byte { return append(h.appendTo(nil), 0) }
	for cause, test := range map[string]struct {
		data []byte
		want error
	}{
		"version 1":          {[]byte{startMark, 1}, ErrVersion},
		"header is cut":      {[]byte{startMark}, ErrDamaged},
		"no picture":         {header{tiny, 1, 0}.appendTo(nil), ErrDamaged},
		"0x8":                {bytesOf(header{shape{0, 8, rgb565}, 1, 0}), ErrDamaged},
		"640x640":            {bytesOf(header{shape{640, 640, rgb565}, 1, 0}), ErrDamaged},
		"8x65535":            {bytesOf(header{shape{8, 65535, rgb565}, 1, 0}), ErrDamaged},
		"pixel format 4":     {bytesOf(header{shape{8, 8, 4}, 1, 0}), ErrDamaged},
		"history of 0":       {bytesOf(header{tiny, 0, 0}), ErrDamaged},
		"history of 28":      {bytesOf(header{shape{640, 480, rgb888}, 28, 0}), ErrDamaged},
		"unknown cache list": {bytesOf(header{tiny, 1, 77}), ErrDamaged},
	} {
		if _, err := NewDecoder(nil).Decode(test.data); !errors.Is(err, test.want) || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %v with %q", err, test.want, cause)
		}
	}
}

// TestValuesOutOfRange writes first frames that are sound but for one value.
func TestValuesOutOfRange(t *testing.T) {
	for cause, test := range map[string]struct {
		global reference
		forget int
	}{
		"age 1 at 0,0":     {global: newReference(1, 0, 0)},
		"age 0 at -1024,0": {global: newReference(0, -1024, 0)},
		"age 0 at 0,-1024": {global: newReference(0, 0, -1024)},
		"forgetting age 1": {forget: 1},
	} {
		h := header{shape: shape{8, 8, rgb565}, history: 1}
		s := newStream[uint16](h, new(model), 0)
		s.coder.startEncoding(h.appendTo(nil))
		s.beginFrame(test.global)
		s.codeStill(0, false)
		s.visit(0, 0)
		s.codeTile(tileRecord{})
		s.codePixels(0)
		s.endFrame(test.forget)
		if _, err := NewDecoder(nil).Decode(s.coder.finish()); !errors.Is(err, ErrDamaged) || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want ErrDamaged with %q", err, cause)
		}
	}
}

// FuzzDecode gives any frame to a decoder that has a history and a cache. What it accepts must
// be a whole picture, and whatever happens, a new stream must play.
func FuzzDecode(f *testing.F) {
	// Each input pays for the first two frames, so one is all cached and the other nearly a copy.
	pictures := film(scene.Moving(1, 0, scene.Photo(1)), shape{23, 10, rgb565}, 3)
	cache := NewCache()
	session(f, cache, pictures[:1])
	list := cache.List()
	frames := encode(f, EncoderConfig{History: 2, CacheList: list}, pictures)
	for _, data := range frames {
		f.Add(data)
	}
	for _, name := range sceneNames() {
		s := scene.All(1)[name]
		next := []Picture{pictures[0], pictures[1], draw(s, shapeOf(pictures[0]), 1)}
		f.Add(encode(f, EncoderConfig{History: 2, CacheList: list}, next)[2])
		f.Add(encode(f, EncoderConfig{CacheList: list}, film(s, shape{9, 3, rgb888}, 1))[0])
	}
	shared := new(model) // A new one would cost more than all the rest.
	f.Fuzz(func(t *testing.T, data []byte) {
		decoder := &Decoder{cache: &Cache{listings: cache.listings}, model: shared}
		if _, err := firstError(decoder, frames[:2]...); err != nil {
			t.Fatal(err)
		}
		p, err := decoder.Decode(data)
		if err == nil {
			err = p.validate()
		} else if errors.Is(err, ErrDamaged) || errors.Is(err, ErrChecksum) || errors.Is(err, ErrVersion) {
			err = nil
		}
		testenv.Must(t, err)
		if _, err := decoder.Decode(frames[0]); err != nil {
			t.Fatal(err)
		}
	})
}
