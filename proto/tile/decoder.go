package tile

import "fmt"

// Decoder turns coded frames back into pictures. It is not safe for concurrent use.
type Decoder struct {
	cache   *Cache
	listing listing // that of the latest stream
	model   *model
	frames  anyFrameDecoder
}

// anyFrameDecoder is a frameDecoder of either pixel type.
type anyFrameDecoder interface {
	decode(data []byte) error
	last() Picture
}

// NewDecoder returns a decoder that waits for a stream to start. It takes blocks from the cache,
// which may be nil, and adds those that were costly.
func NewDecoder(cache *Cache) *Decoder { return &Decoder{cache: cache} }

// Decode returns the next picture, which is valid until the next call. After any error it
// returns ErrAwaitingStart for each frame until one starts a stream.
func (d *Decoder) Decode(data []byte) (Picture, error) {
	p, err := d.decode(data)
	if err != nil {
		d.frames = nil
		return Picture{}, err
	}
	return p, nil
}

func (d *Decoder) decode(data []byte) (Picture, error) {
	if len(data) > 0 && data[0] == startMark {
		h, err := parseHeader(data)
		if err != nil {
			return Picture{}, err
		}
		if err := d.start(h); err != nil {
			return Picture{}, err
		}
		data = data[headerSize:]
	}
	if d.frames == nil {
		return Picture{}, ErrAwaitingStart
	}
	err := d.frames.decode(data)
	return d.frames.last(), err
}

func (d *Decoder) start(h header) error {
	if l, ok := d.cache.listing(h.listID); ok {
		d.listing = l
	} else if h.listID != d.listing.id {
		return fmt.Errorf("%w: the stream draws on an unknown cache list", ErrDamaged)
	}
	if d.model == nil {
		d.model = new(model)
	}
	if h.format == rgb565 {
		d.frames = newFrameDecoder[uint16](h, d)
	} else {
		d.frames = newFrameDecoder[uint32](h, d)
	}
	return nil
}

// A block is worth its place in the cache list if it cost this much, in a frame that cost this
// much. Smaller frames are the moment-to-moment play, which seldom comes again.
const (
	minBlockCost = 12
	minFrameCost = 1000
)

// frameDecoder decodes one stream.
type frameDecoder[P pixel] struct {
	*stream[P]
	shape  shape
	cache  *Cache
	list   []*block
	pixels []P // the last picture
}

func newFrameDecoder[P pixel](h header, d *Decoder) *frameDecoder[P] {
	list := d.listing.blocks
	return &frameDecoder[P]{stream: newStream[P](h, d.model, len(list)), shape: h.shape, cache: d.cache, list: list}
}

func (d *frameDecoder[P]) last() Picture { return pictureFrom(d.shape, d.pixels) }

func (d *frameDecoder[P]) decode(data []byte) error {
	if len(data) == 0 || data[0] == startMark {
		return fmt.Errorf("%w: a frame has no picture", ErrDamaged)
	}
	d.coder.startDecoding(data)
	if err := d.decodeFrame(); err != nil {
		for _, place := range d.blocks {
			if place != 0 {
				d.cache.distrust(d.list[place-1])
			}
		}
		return err
	}
	if d.cache != nil {
		if d.pixels == nil {
			d.cache.screen = d.screen
		}
		d.keepBlocks(len(data))
	}
	d.pixels = d.unpad(d.pixels[:0], d.shape)
	return nil
}

func (d *frameDecoder[P]) decodeFrame() error {
	d.beginFrame(0)
	for row := range d.rows {
		if d.codeStill(row, false) {
			copy(d.band(d.current, row), d.band(d.past[0], row))
			continue
		}
		for col := range d.cols {
			d.visit(col, row)
			switch t := d.codeTile(tileRecord{}); t.kind {
			case kindExpected, kindCopy:
				d.copyTile(t.a)
			case kindCached:
				d.copyFromBlock(d.list[d.codeBlock(0)])
			}
		}
		d.codePixels(row)
		if d.coder.overrun() {
			d.failf("a frame is cut short")
		}
		if d.fault != nil {
			return d.fault
		}
	}
	forget, matched := d.endFrame(0)
	switch {
	case d.fault != nil:
		return d.fault
	case !matched:
		return ErrChecksum
	case !d.coder.finished():
		return fmt.Errorf("%w: a frame does not end where it should", ErrDamaged)
	}
	d.advance(forget)
	return nil
}

func (d *frameDecoder[P]) copyTile(r reference) {
	plane, from := d.source(r, d.site.x, d.site.y)
	at := d.offset(d.site.x, d.site.y)
	for range tileSize {
		*line(d.current, at) = *line(plane, from)
		from += d.stride
		at += d.stride
	}
}

func (d *frameDecoder[P]) copyFromBlock(b *block) {
	if b.format != d.format {
		d.failf("a cached block is of another pixel format")
		return
	}
	for y := d.site.y; y < d.site.y+tileSize; y++ {
		pixels := line(d.current, d.offset(d.site.x, y))
		for x := range pixels {
			pixels[x] = P(b.colorAt(y%blockSize*blockSize + d.site.x%blockSize + x))
		}
	}
}

// lastBlock copies a block of the last picture.
func (d *frameDecoder[P]) lastBlock(i int) *block {
	across := (d.cols + 1) / 2
	return newBlock(d.format, d.past[0][d.offset(i%across*blockSize, i/across*blockSize):], d.stride)
}

// keepBlocks gives the cache the blocks that a frame took from it, and those that were costly.
func (d *frameDecoder[P]) keepBlocks(frameCost int) {
	for i, place := range d.blocks {
		switch {
		case place != 0:
			d.cache.keep(d.list[place-1])
		case (frameCost >= minFrameCost || d.usedCache) && d.costs[i] >= minBlockCost:
			d.cache.keep(d.lastBlock(i))
		}
	}
}

func (d *frameDecoder[P]) screen() []*block {
	blocks := make([]*block, len(d.blocks))
	for i := range blocks {
		blocks[i] = d.lastBlock(i)
	}
	return blocks
}
