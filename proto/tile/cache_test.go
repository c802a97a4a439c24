package tile

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tilecast/tilecast/proto/tile/internal/scene"
)

var title = shape{176, 144, rgb565}

// plainBlock returns a different block for each n.
func plainBlock(n int) *block {
	pixels := make([]uint16, blockPixels)
	pixels[0] = uint16(n)
	return newBlock(rgb565, pixels, blockSize)
}

func TestSecondSessionIsCheap(t *testing.T) {
	photo := scene.Photo(1)
	for name, test := range map[string]struct {
		of            shape
		first, second scene.Scene
		percent       int
	}{
		"the same picture":    {title, photo, photo, 5},
		"in 24-bit colour":    {shape{150, 100, rgb888}, photo, photo, 5},
		"other sprites, text": {title, scene.Sprites(1, photo), scene.Sprites(9, scene.Blinking(photo)), 40},
		"a fade":              {title, scene.Fade(4, photo), scene.Fade(4, photo), 15},
	} {
		cache := NewCache()
		first := session(t, cache, film(test.first, test.of, 5))
		second := session(t, cacheFrom(t, fileOf(t, cache)), film(test.second, test.of, 5))
		if second*100 > first*test.percent {
			t.Errorf("%s: %d bytes after %d, want at most %d%%", name, second, first, test.percent)
		}
	}
}

func TestReconnectReusesTheScreen(t *testing.T) {
	pictures := film(scene.Moving(0, 5, scene.Photo(1)), title, 8)
	cache := NewCache()
	session(t, cache, pictures)
	if with, without := session(t, cache, pictures[7:]), session(t, nil, pictures[7:]); with*10 > without {
		t.Errorf("%d bytes with the cache, %d without", with, without)
	}
}

func TestStaleCacheCostsLittleMoreThanItsList(t *testing.T) {
	cache := cacheFrom(t, fileAfter(t, film(scene.Photo(1), title, 1)))
	pictures := film(scene.Sprites(1, scene.Photo(2)), title, 3)
	if list, with, without := len(cache.List()), session(t, cache, pictures), session(t, nil, pictures); with > without+list+30 {
		t.Errorf("%d bytes with a list of %d, %d without", with, list, without)
	}
}

func TestListedBlocksOutliveTheirEviction(t *testing.T) {
	pictures := slices.Concat(film(scene.Photo(1), title, 1), film(scene.Photo(1), small, 1))
	cache := cacheFrom(t, fileAfter(t, pictures[:1]))
	list := cache.List()
	for n := range maxCached {
		cache.keep(plainBlock(n))
	}
	cache.List()
	if size := total(roundTrip(t, EncoderConfig{CacheList: list}, NewDecoder(cache), pictures)); size > 500 {
		t.Errorf("%d bytes", size)
	}
}

func TestFullCache(t *testing.T) {
	holds := func(cache *Cache, n int) bool { return cache.held[plainBlock(n).digest] != nil }
	cache := NewCache()
	for n := range maxCached + 1 {
		cache.keep(plainBlock(n))
	}
	if !holds(cache, 0) || holds(cache, maxCached) {
		t.Error("a session pushed out its own first block")
	}
	last := maxCached - 1
	cache = cacheFrom(t, fileOf(t, cache))
	cache.keep(plainBlock(last))
	cache.keep(plainBlock(5000))
	cache = cacheFrom(t, fileOf(t, cache))
	cache.keep(plainBlock(5001))
	for n, want := range map[int]bool{0: true, last - 3: true, last - 2: false, last - 1: false, last: true, 5000: true, 5001: true} {
		if holds(cache, n) != want {
			t.Errorf("holding block %d: want %t", n, want)
		}
	}
	if n := len(parseCacheList(cache.List()).keys); n != maxCached {
		t.Errorf("%d blocks listed", n)
	}
}

// TestWrongBlockEndsInAnExactPicture stands for two blocks whose digests collide.
func TestWrongBlockEndsInAnExactPicture(t *testing.T) {
	pictures := film(scene.Photo(1), title, 1)
	for name, spoil := range map[string]func(*block){
		"one bit":    func(b *block) { b.pixels[200] ^= 1 },
		"its format": func(b *block) { b.format, b.pixels = rgb888, make([]byte, 3*blockPixels) },
	} {
		cache := cacheFrom(t, fileAfter(t, pictures))
		spoil(cache.earlier[40])
		decoder := NewDecoder(cache)
		if _, err := decoder.Decode(encode(t, EncoderConfig{CacheList: cache.List()}, pictures)[0]); err == nil {
			t.Fatalf("%s: the wrong picture passed", name)
		}
		roundTrip(t, EncoderConfig{CacheList: cache.List()}, decoder, pictures)
	}
}

func TestAnotherPlayersListIsDetected(t *testing.T) {
	pictures := film(scene.Photo(1), title, 1)
	frames := encode(t, EncoderConfig{CacheList: cacheFrom(t, fileAfter(t, pictures)).List()}, pictures)
	for _, cache := range []*Cache{nil, NewCache()} {
		if _, err := NewDecoder(cache).Decode(frames[0]); !errors.Is(err, ErrDamaged) {
			t.Errorf("got %v, want ErrDamaged", err)
		}
	}
}

func TestDamagedFileKeepsItsSoundBlocks(t *testing.T) {
	pictures := film(scene.Photo(1), small, 1)
	file := fileAfter(t, pictures)
	all := len(cacheFrom(t, file).held)
	flipped := slices.Clone(file)
	flipped[100] ^= 1
	for name, damaged := range map[string][]byte{"a flipped bit": flipped, "a cut": file[:len(file)-1]} {
		cache := cacheFrom(t, damaged)
		if len(cache.held) != all-1 {
			t.Errorf("%s: %d blocks of %d", name, len(cache.held), all)
		}
		session(t, cache, pictures)
	}
	for file, want := range map[string]error{"": ErrDamaged, "TCBC": ErrDamaged, "other file": ErrDamaged, "TCBC\x02": ErrVersion} {
		if err := NewCache().UnmarshalBinary([]byte(file)); !errors.Is(err, want) {
			t.Errorf("%q: got %v, want %v", file, err, want)
		}
	}
}

func TestListNamesItsBlocksAndNoOthers(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for _, n := range []int{1, 2, 3, 4, 5, 300, maxListed} {
		blocks := make([]*block, n)
		for i := range blocks {
			blocks[i] = &block{digest: r.Uint64()}
		}
		list := parseCacheList(makeList(blocks))
		for i, b := range blocks {
			if place, ok := list.find(b.digest); !ok || place != i {
				t.Fatalf("block %d of %d: found %t, at %d", i, n, ok, place)
			}
			if _, ok := list.find(r.Uint64()); ok {
				t.Fatalf("a list of %d names a stranger", n)
			}
		}
	}
}

// TestEveryCodeIsAPlaceInTheList matters because a decoder looks a place up without checking it.
func TestEveryCodeIsAPlaceInTheList(t *testing.T) {
	s := newStream[uint16](header{shape: tiny, history: 1}, new(model), 0)
	code := func(place int) int {
		clear(s.blocks)
		return s.codeBlock(place)
	}
	for _, s.listed = range []int{1, 2, 3, 4, 5, 6, 7, 300, maxListed - 1, maxListed} {
		s.coder.startEncoding(nil)
		for place := range s.listed {
			code(place)
		}
		s.coder.startDecoding(s.coder.finish())
		for place := range s.listed {
			if got := code(0); got != place {
				t.Fatalf("place %d of %d came back as %d", place, s.listed, got)
			}
		}
		s.coder.startDecoding(nil) // Every bit is then 1.
		if highest := code(0); highest != s.listed-1 {
			t.Errorf("the highest code in a list of %d is place %d", s.listed, highest)
		}
	}
}

func TestBadListCountsAsEmpty(t *testing.T) {
	tooMany := make([]*block, maxListed+1)
	for i := range tooMany {
		tooMany[i] = &block{}
	}
	if len(parseCacheList([]byte{1, 2, 0, 1, 1, 1, 2, 2, 2, 0b0011}).keys) != 2 {
		t.Fatal("the sound list was refused")
	}
	pictures := film(scene.Tiled(1), tiny, 1)
	want := encode(t, EncoderConfig{}, pictures)[0]
	for name, list := range map[string][]byte{
		"a later version":    {2, 2, 0, 1, 1, 1, 2, 2, 2, 0b0011},
		"cut short":          {1, 2, 0, 1, 1, 1, 2, 2, 2},
		"too long":           {1, 2, 0, 1, 1, 1, 2, 2, 2, 0b0011, 0},
		"out of order":       {1, 2, 0, 2, 2, 2, 1, 1, 1, 0b0011},
		"a bucket too few":   {1, 2, 0, 1, 1, 1, 2, 2, 2, 0b0001},
		"a bucket too many":  {1, 2, 0, 1, 1, 1, 2, 2, 2, 0b0111},
		"a bucket too large": {1, 2, 0, 1, 1, 1, 2, 2, 2, 0b1001},
		"no blocks":          {1, 0, 0},
		"too many blocks":    makeList(tooMany),
	} {
		if got := encode(t, EncoderConfig{CacheList: list}, pictures)[0]; !slices.Equal(got, want) {
			t.Errorf("%s: the list had an effect", name)
		}
	}
}

// FuzzCacheList checks that a list is accepted only in the one form that makeList gives it.
func FuzzCacheList(f *testing.F) {
	f.Add(makeList([]*block{plainBlock(1), plainBlock(2), plainBlock(3), plainBlock(4), plainBlock(5)}))
	f.Fuzz(func(t *testing.T, list []byte) {
		var blocks []*block
		for _, key := range parseCacheList(list).keys {
			blocks = append(blocks, &block{digest: key>>checkBits<<32 | key%(1<<checkBits)})
		}
		if len(blocks) > 0 && !slices.Equal(makeList(blocks), list) {
			t.Errorf("accepted a list that is written as %x", makeList(blocks))
		}
	})
}

func FuzzCacheFile(f *testing.F) {
	cache := NewCache()
	cache.keep(plainBlock(1))
	cache.keep(newBlock(rgb888, make([]uint32, blockPixels), blockSize))
	f.Add(fileOf(f, cache))
	f.Fuzz(func(t *testing.T, file []byte) {
		cache := NewCache()
		if cache.UnmarshalBinary(file) != nil {
			return
		}
		if listed := len(parseCacheList(cache.List()).keys); listed != len(cache.held) {
			t.Errorf("%d blocks listed of %d", listed, len(cache.held))
		}
		kept := fileOf(t, cache)
		if len(kept) > len(file) || !slices.Equal(fileOf(t, cacheFrom(t, kept)), kept) {
			t.Error("the file does not survive being written and read")
		}
	})
}
