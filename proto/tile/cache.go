package tile

import (
	"encoding/binary"
	"fmt"
	"slices"
)

const (
	// maxCached keeps the blocks within 1.6 MB, and the list under 7 KB before the screen's are added.
	maxCached = 2048
	// maxListings is how many lists may be on their way to an encoder at once.
	maxListings = 4

	fileMagic   = "TCBC"
	fileVersion = 1
)

// Cache keeps the costly blocks of one game's pictures from one stream to the next.
// It is not safe for concurrent use, with itself or with a Decoder that has it.
//
// A session lasts from NewCache or UnmarshalBinary. When the cache is full, blocks of the oldest
// session make room, the last used first. A session never pushes out its own blocks, so hours of
// play cannot displace the title screen that it began with.
type Cache struct {
	held        map[uint64]*block
	thisSession []*block // in order of first use
	earlier     []*block // the next to go is last
	listings    []listing
	// screen returns the blocks of the last picture decoded, which a new stream is likely to show.
	screen func() []*block
}

// NewCache returns an empty cache.
func NewCache() *Cache { return &Cache{} }

// List names the blocks held, for EncoderConfig.CacheList. Whatever the cache drops later,
// they stay at hand for the stream that uses this list. A nil cache has an empty list.
func (c *Cache) List() []byte {
	if c == nil {
		return nil
	}
	blocks := slices.Concat(c.thisSession, c.earlier)
	if c.screen != nil {
		added := make(map[uint64]bool)
		for _, b := range c.screen() {
			if c.held[b.digest] == nil && !added[b.digest] {
				blocks, added[b.digest] = append(blocks, b), true
			}
		}
	}
	if len(blocks) == 0 {
		return nil
	}
	list := makeList(blocks)
	c.listings = slices.Insert(c.listings, 0, listing{listID(list), blocks})
	c.listings = slices.Delete(c.listings, min(len(c.listings), maxListings), len(c.listings))
	return list
}

func (c *Cache) listing(id uint32) (listing, bool) {
	if c != nil {
		for _, l := range c.listings {
			if l.id == id {
				return l, true
			}
		}
	}
	return listing{}, id == 0
}

// keep notes that this session has used a block.
func (c *Cache) keep(b *block) {
	switch held := c.held[b.digest]; {
	case held != nil:
		if i := slices.Index(c.earlier, held); i >= 0 {
			c.earlier = slices.Delete(c.earlier, i, i+1)
			c.thisSession = append(c.thisSession, held)
		}
		return
	case len(c.thisSession) == maxCached:
		return
	case len(c.held) == maxCached:
		last := len(c.earlier) - 1
		delete(c.held, c.earlier[last].digest)
		c.earlier = slices.Delete(c.earlier, last, last+1)
	case c.held == nil:
		c.held = make(map[uint64]*block)
	}
	c.held[b.digest] = b
	c.thisSession = append(c.thisSession, b)
}

// distrust keeps a block that may have spoilt a picture out of the next list.
func (c *Cache) distrust(b *block) {
	same := func(other *block) bool { return other.digest == b.digest }
	c.thisSession, c.earlier = slices.DeleteFunc(c.thisSession, same), slices.DeleteFunc(c.earlier, same)
	delete(c.held, b.digest)
	c.screen = nil
}

// MarshalBinary returns the cache as a file.
func (c *Cache) MarshalBinary() ([]byte, error) {
	file := append([]byte(fileMagic), fileVersion)
	for _, b := range slices.Concat(c.thisSession, c.earlier) {
		file = append(file, byte(b.format))
		file = binary.LittleEndian.AppendUint64(file, b.digest)
		file = append(file, b.pixels...)
	}
	return file, nil
}

// UnmarshalBinary replaces the cache's blocks with those of the file that are intact.
// It fails, with ErrDamaged or ErrVersion, only if the file as a whole cannot be read.
func (c *Cache) UnmarshalBinary(file []byte) error {
	if len(file) <= len(fileMagic) || string(file[:len(fileMagic)]) != fileMagic {
		return fmt.Errorf("%w: not a picture cache", ErrDamaged)
	}
	if v := file[len(fileMagic)]; v != fileVersion {
		return fmt.Errorf("%w: the picture cache is version %d, not %d", ErrVersion, v, fileVersion)
	}
	c.held, c.thisSession, c.earlier = make(map[uint64]*block), nil, nil
	const pixelsAt = 1 + 8
	rest := file[len(fileMagic)+1:]
	for range maxCached {
		if len(rest) == 0 {
			break
		}
		format := pixelFormat(rest[0])
		end := pixelsAt + blockPixels*int(format)
		if !format.known() || len(rest) < end {
			break
		}
		b := &block{binary.LittleEndian.Uint64(rest[1:]), format, slices.Clone(rest[pixelsAt:end])}
		if b.intact() && c.held[b.digest] == nil {
			c.held[b.digest], c.earlier = b, append(c.earlier, b)
		}
		rest = rest[end:]
	}
	return nil
}
