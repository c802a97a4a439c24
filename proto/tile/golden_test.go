package tile

import (
	"encoding/json"
	"flag"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/tile/internal/scene"
)

var record = flag.Bool("record", false, "write the golden streams that testdata lacks")

// recording is a stream with the pictures that it must give. The TypeScript tests read it too.
type recording struct {
	// Cache is the cache file before the stream, and List its list.
	Cache  []byte          `json:"cache,omitempty"`
	List   []byte          `json:"list,omitempty"`
	Frames []recordedFrame `json:"frames"`
}

type recordedFrame struct {
	Width  int    `json:"width"`
	Height int    `json:"height"`
	CRC    uint32 `json:"crc"` // of the RGBA bytes
	Data   []byte `json:"data"`
}

func describe(p Picture, data []byte) recordedFrame {
	return recordedFrame{p.Width, p.Height, crc32.ChecksumIEEE(p.Image().Pix), slices.Clone(data)}
}

func writeRecording(t *testing.T, path string, history int, cacheFile []byte, pictures []Picture) {
	t.Helper()
	r := recording{Cache: cacheFile}
	if cacheFile != nil {
		r.List = cacheFrom(t, cacheFile).List()
	}
	encoder := NewEncoder(EncoderConfig{History: history, CacheList: r.List})
	for _, p := range pictures {
		if data, err := encoder.Encode(p); err != nil {
			t.Fatal(err)
		} else if data != nil {
			r.Frames = append(r.Frames, describe(p, data))
		}
	}
	r.write(t, path)
}

func (r recording) write(t *testing.T, path string) {
	t.Helper()
	text, err := json.MarshalIndent(r, "", " ")
	if err == nil {
		err = os.WriteFile(path, append(text, '\n'), 0o644)
	}
	testenv.Must(t, err)
}

type golden struct {
	history          int
	before, pictures []Picture // those of a session before, if any, and of this one
}

func goldens() map[string]golden {
	scenes, photo := scene.All(1), scene.Photo(1)
	wide, odd := shape{64, 48, rgb888}, shape{75, 53, rgb565}
	return map[string]golden{
		"scroller":    {pictures: film(scenes["scroller"], shape{128, 96, rgb565}, 40)},
		"scroller-24": {history: 4, pictures: film(scenes["scroller"], wide, 12)},
		"title":       {pictures: film(scenes["title"], small, 10)},
		"title-24":    {pictures: film(scenes["title"], wide, 5)},
		"fade":        {pictures: film(scene.Fade(5, photo), odd, 11)},
		"menus":       {history: 6, pictures: film(scenes["menus"], odd, 24)},
		"leaps":       {history: 1, pictures: film(scene.Moving(-13, 20, scenes["dithered"]), odd, 6)},
		"noise":       {pictures: slices.Concat(film(scenes["noise"], tiny, 2), film(scenes["noise"], shape{21, 30, rgb888}, 2))},
		"sizes": {pictures: slices.Concat(
			film(scenes["noise"], shape{1, 1, rgb565}, 3), film(scenes["scroller"], shape{640, 9, rgb888}, 3),
			film(scene.Sprites(1, func(_, x, y int) uint32 { return uint32(x/40<<20 | y/40<<3) }), shape{480, 640, rgb565}, 3),
		)},
		// Each pixel is an escape, which makes their clock turn back.
		"colours":      {pictures: film(func(_, x, y int) uint32 { return uint32(y%32<<19 | x/32<<13 | y/32<<10 | x%32<<3) }, shape{256, 240, rgb565}, 1)},
		"second-visit": {before: film(scenes["title"], small, 10), pictures: film(scene.Sprites(4, photo), small, 6)},
		"second-visit-24": {
			before:   film(photo, shape{56, 40, rgb888}, 1),
			pictures: slices.Concat(film(scene.Blinking(photo), shape{56, 40, rgb888}, 3), film(photo, shape{32, 32, rgb888}, 1)),
		},
	}
}

// TestGoldenStreams pins the format. A file in testdata is rewritten only for a new version: an encoder
// may come to choose differently, but every decoder must go on giving these pictures for these bytes.
func TestGoldenStreams(t *testing.T) {
	for name, g := range goldens() {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join("testdata", name+".json")
			if _, err := os.Stat(path); err != nil && *record {
				var cacheFile []byte
				if g.before != nil {
					cacheFile = fileAfter(t, g.before)
				}
				writeRecording(t, path, g.history, cacheFile, g.pictures)
			}
			replay(t, path)
		})
	}
}

// TestGoldenWildStreams pins the parts of the format that today's encoder does not use.
func TestGoldenWildStreams(t *testing.T) {
	for seed := range uint64(2) {
		path := filepath.Join("testdata", fmt.Sprintf("wild-%d.json", seed))
		if _, err := os.Stat(path); err != nil && *record {
			wildStream(seed).write(t, path)
		}
		replay(t, path)
	}
}

func TestWildStreams(t *testing.T) {
	for seed := range uint64(10) {
		path := filepath.Join(t.TempDir(), "wild.json")
		wildStream(seed).write(t, path)
		replay(t, path)
	}
}

// wildStream codes a scene with random references, and forgets frames at random.
func wildStream(seed uint64) (rec recording) {
	r := rand.New(rand.NewPCG(seed, 0))
	h := header{shape: shape{43, 37, rgb565}, history: 4}
	e := newFrameEncoder[uint16](h, new(model), &cacheList{})
	anywhere := func() reference {
		reach := []int{1, 9, 50, maxVector}[r.IntN(4)]
		return newReference(r.IntN(len(e.past)+1)+ageCurrent, r.IntN(2*reach+1)-reach, r.IntN(2*reach+1)-reach)
	}
	out := h.appendTo(nil)
	for _, p := range film(scene.Fade(4, scene.Scroller(1)), h.shape, 9) {
		e.load(p.RGB565)
		e.coder.startEncoding(out)
		e.beginFrame(anywhere())
		for row := range e.rows {
			e.codeStill(row, false)
			for col := range e.cols {
				e.visit(col, row)
				candidates := e.candidates()
				want := tileRecord{kind: kindPixels, a: anywhere(), b: candidates[r.IntN(len(candidates))]}
				if want.a != e.site.expected && e.matches(want.a, e.site.x, e.site.y) {
					want.kind = kindCopy
				}
				e.codeTile(want)
			}
			e.codePixels(row)
		}
		forget, _ := e.endFrame(r.IntN(h.history))
		e.advance(forget)
		rec.Frames, out = append(rec.Frames, describe(p, e.coder.finish())), nil
	}
	return rec
}

func replay(t *testing.T, path string) {
	t.Helper()
	var r recording
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &r)
	}
	if err != nil || len(r.Frames) == 0 {
		t.Fatalf("%d frames, error %v", len(r.Frames), err)
	}
	var cache *Cache
	if r.Cache != nil {
		cache = cacheFrom(t, r.Cache)
	}
	if list := cache.List(); !slices.Equal(list, r.List) {
		t.Fatalf("the list is %x, want %x", list, r.List)
	}
	decoder := NewDecoder(cache)
	for i, want := range r.Frames {
		p, err := decoder.Decode(want.Data)
		if err != nil {
			t.Fatalf("frame %d: %v", i, err)
		}
		if got := describe(p, nil); got.Width != want.Width || got.Height != want.Height || got.CRC != want.CRC {
			t.Fatalf("frame %d is %dx%d with CRC %d, want %dx%d with %d", i, got.Width, got.Height, got.CRC, want.Width, want.Height, want.CRC)
		}
	}
}
