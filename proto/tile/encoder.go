package tile

// EncoderConfig holds the parameters of a stream.
type EncoderConfig struct {
	// History is how many past frames both ends keep to copy from: at most 255, and no more than
	// fit in 32 MiB. With 0 it is as many as fit in 6 MiB, and at least 8.
	History int
	// CacheList is the player's Cache.List. It need not be trusted: a bad one counts as empty.
	CacheList []byte
}

const (
	defaultHistoryBytes = 6 << 20
	minDefaultHistory   = 8
)

// Encoder codes the pictures of one player. It is not safe for concurrent use.
type Encoder struct {
	history int
	list    cacheList
	model   *model
	shape   shape
	frames  anyFrameEncoder
	out     []byte
}

// anyFrameEncoder is a frameEncoder of either pixel type. Were the type named in Encoder,
// every package that imports this one would compile the codec again.
type anyFrameEncoder interface {
	encode(out []byte, p Picture) []byte
	last() Picture
}

// NewEncoder returns an encoder whose first frame starts a stream.
func NewEncoder(config EncoderConfig) *Encoder {
	return &Encoder{history: config.History, list: parseCacheList(config.CacheList)}
}

// Encode returns the coded frame, which is valid until the next call, or nil if p equals the
// last picture. Every frame returned must reach the decoder, in order. A change of size or of
// pixel format starts a new stream.
func (e *Encoder) Encode(p Picture) ([]byte, error) {
	if err := p.validate(); err != nil {
		return nil, err
	}
	out := e.out[:0]
	if shapeOf(p) != e.shape {
		if e.showsInOtherFormat(p) {
			return nil, nil
		}
		out = e.start(shapeOf(p)).appendTo(out)
	}
	if out = e.frames.encode(out, p); out != nil {
		e.out = out
	}
	return out, nil
}

func (e *Encoder) showsInOtherFormat(p Picture) bool {
	return e.shape.width == p.Width && e.shape.height == p.Height && p.Equal(e.frames.last())
}

func (e *Encoder) start(s shape) header {
	h := header{shape: s, history: min(e.history, s.framesIn(maxHistoryBytes)), listID: e.list.id}
	if h.history <= 0 {
		h.history = max(s.framesIn(defaultHistoryBytes), minDefaultHistory)
	}
	if e.model == nil {
		e.model = new(model)
	}
	e.shape = s
	if s.format == rgb565 {
		e.frames = newFrameEncoder[uint16](h, e.model, &e.list)
	} else {
		e.frames = newFrameEncoder[uint32](h, e.model, &e.list)
	}
	return h
}

// frameEncoder makes the choices that the format leaves open, for one stream.
type frameEncoder[P pixel] struct {
	*stream[P]
	shape shape
	list  *cacheList

	still     [MaxHeight / tileSize]bool   // for each row of tiles, whether it has not changed
	changedIn [MaxHeight / tileSize]uint32 // and the serial of the last frame in which it did
	places    []int                        // for each block, its place in the list, or as below
	// fresh tells, for each column after a spare one, whether its latest tile was like nothing known.
	fresh   [1 + MaxWidth/tileSize]bool
	trial   trial
	patches patchTable
	lookups int // in the patch table, in this frame
	ledger  ledger
}

const (
	notListed   = -1
	notLookedUp = -2
)

func newFrameEncoder[P pixel](h header, m *model, list *cacheList) *frameEncoder[P] {
	e := &frameEncoder[P]{stream: newStream[P](h, m, len(list.keys)), shape: h.shape, list: list}
	e.places = make([]int, len(e.blocks))
	e.ledger.frames = make([]frameNote, 1, h.history)
	return e
}

func (e *frameEncoder[P]) last() Picture { return pictureFrom(e.shape, e.unpad(nil, e.shape)) }

// encode appends a frame to out. It returns nil if out holds no header and nothing has changed.
func (e *frameEncoder[P]) encode(out []byte, p Picture) []byte {
	if !e.load(*pixelField[P](&p)) && len(out) == 0 {
		return nil
	}
	for i := range e.places {
		e.places[i] = notLookedUp
	}
	e.lookups = 0
	e.ledger.open()
	e.coder.startEncoding(out)
	e.beginFrame(e.findGlobal())
	for row := range e.rows {
		if !e.codeStill(row, e.still[row]) {
			e.encodeRow(row)
		}
		e.indexPatches(row)
	}
	forget, _ := e.endFrame(e.ledger.close(e.tiles, e.full()))
	e.advance(forget)
	return e.coder.finish()
}

func (e *frameEncoder[P]) encodeRow(row int) {
	for col := range e.cols {
		e.visit(col, row)
		if e.codeTile(e.chooseTile()).kind == kindCached {
			e.codeBlock(e.places[e.site.block])
		}
	}
	e.codePixels(row)
}

// load makes pixels the current picture, and reports whether it differs from the last.
func (e *frameEncoder[P]) load(pixels []P) (changed bool) {
	size := tileSize * e.shape.width
	for row := range e.rows {
		lines := pixels[row*size : min(len(pixels), (row+1)*size)]
		band, last := e.band(e.current, row), e.band(e.past[0], row)
		e.still[row] = e.shows(last, lines)
		// The plane held a frame before, which may have had this row already.
		if e.still[row] && e.changedIn[row] <= e.ledger.spare {
			continue
		}
		e.fillBand(band, lines)
		// 24-bit lines may have differed only in their top bytes.
		e.still[row] = e.still[row] || e.format == rgb888 && equalPixels(band, last)
		if !e.still[row] {
			e.changedIn[row], changed = e.ledger.serial+1, true
			warm(last)
		}
	}
	return changed
}

// shows reports whether a band of a plane has these lines of a picture.
func (e *frameEncoder[P]) shows(band, lines []P) bool {
	for y, width := 0, e.shape.width; y*width < len(lines); y++ {
		if !equalPixels(band[y*e.stride:][:width], lines[y*width:][:width]) {
			return false
		}
	}
	return true
}

func (e *frameEncoder[P]) fillBand(band, lines []P) {
	for y, width := 0, e.shape.width; y*width < len(lines); y++ {
		to := band[y*e.stride:][:width]
		copy(to, lines[y*width:])
		if e.format == rgb888 {
			for x := range to {
				to[x] = P(uint32(to[x]) & 0xffffff)
			}
		}
	}
}

// playerHasBlock reports whether the block at the site is in the cache list.
func (e *frameEncoder[P]) playerHasBlock() bool {
	place := &e.places[e.site.block]
	if *place == notLookedUp && e.listed > 0 {
		*place = notListed
		corner := e.offset(e.site.x&^tileSize, e.site.y&^tileSize)
		if i, ok := e.list.find(digestOf(e.format, e.current[corner:], e.stride)); ok {
			*place = i
		}
	}
	return *place >= 0
}
