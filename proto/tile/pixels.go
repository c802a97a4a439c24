package tile

// window is one line of a tile, with the two pixels beyond each end.
const (
	reach      = 2
	windowSize = tileSize + 2*reach
)

func window[P pixel](plane []P, at int) *[windowSize]P {
	return (*[windowSize]P)(plane[at-reach : at-reach+windowSize])
}

func inner[P pixel](w *[windowSize]P) *[tileSize]P { return (*[tileSize]P)(w[reach:]) }

// lines are the surroundings of one line of a tile: in this picture, and in references A and B.
type lines[P pixel] struct {
	row, up, up2    *[windowSize]P
	a, aUp, b, bUp  *[windowSize]P
	hits, hitsAbove *[windowSize]guessSet
	second          uint32 // 1 if B is not A
}

// pixelTile is a tile waiting for its pixels.
type pixelTile[P pixel] struct {
	col, atA, atB int
	a, b          []P
	second        uint32
}

// codePixels codes the pixel tiles of a row, a line at a time across all of them,
// so that the neighbours above and to the right are known.
func (s *stream[P]) codePixels(row int) {
	waiting := s.waiting[:0]
	for col, t := range s.tiles[s.tileAt(0, row):][:s.cols] {
		if t.kind == kindPixels {
			w := pixelTile[P]{col: col, second: t.second()}
			w.a, w.atA = s.source(t.a, col*tileSize, row*tileSize)
			w.b, w.atB = s.source(t.b, col*tileSize, row*tileSize)
			waiting = append(waiting, w)
		}
	}
	if len(waiting) == 0 {
		clear(s.hits)
	}
	if s.pixelTiles < warmAfterPixelTiles && s.pixelTiles+len(waiting) >= warmAfterPixelTiles {
		s.warmPixelTables()
	}
	s.pixelTiles += len(waiting)
	var l lines[P]
	for y, stride := 0, s.stride; y < tileSize && len(waiting) > 0; y++ {
		s.hits, s.hitsAbove = s.hitsAbove, s.hits
		clear(s.hits)
		for i := range waiting {
			w := &waiting[i]
			x := w.col * tileSize
			at, atA, atB := s.offset(x, row*tileSize+y), w.atA+y*stride, w.atB+y*stride
			l.row, l.up, l.up2 = window(s.current, at), window(s.current, at-stride), window(s.current, at-2*stride)
			l.a, l.aUp = window(w.a, atA), window(w.a, atA-stride)
			l.b, l.bUp, l.second = window(w.b, atB), window(w.b, atB-stride), w.second
			l.hits, l.hitsAbove = (*[windowSize]guessSet)(s.hits[x:]), (*[windowSize]guessSet)(s.hitsAbove[x:])
			before := s.coder.read
			s.codeLine(&l, uint32(y))
			s.costs[s.blockAt(w.col, row)] += int32(s.coder.read - before)
		}
	}
	s.sumRow(row)
}

// codeLine tries the quick ways to code each pixel. Most pixels are easy to foresee, and the
// time that is saved on them pays for a better model of the rest.
func (s *stream[P]) codeLine(l *lines[P], y uint32) {
	row, up, a, aUp, b, bUp := l.row, l.up, l.a, l.aUp, l.b, l.bUp
	var broken uint32 // 1 while some pixel to come is known to differ from A
	if *up == *aUp && row[0] == a[0] && row[1] == a[1] {
		context := y | l.second<<3 | one(*inner(a) == *inner(b))<<4 | one(*inner(a) == *inner(aUp))<<5 |
			one(a[reach] == 0 || a[reach+tileSize-1] == 0)<<6 | one(*up == *bUp)<<7
		if s.coder.counted(&s.wholeLines[uint8(context)], *inner(row) == *inner(a)) {
			*inner(row) = *inner(a)
			return
		}
		broken = 1
	}
	for x := reach; x < reach+tileSize; x++ {
		left, above := row[x-1], up[x]
		fitA := one(left == a[x-1]) | one(above == aUp[x])<<1 | one(up[x-1] == aUp[x-1])<<2 | one(up[x+1] == aUp[x+1])<<3
		fitB := l.second * (1 + one(left == b[x-1]) + one(above == bUp[x]))
		refused := noColor
		switch {
		case fitA == 15:
			context := fitB | one(a[x] == b[x])<<2 | one(a[x] == left)<<3 | one(a[x] == above)<<4 | one(a[x] == 0)<<5 |
				one(row[x-2] == a[x-2])<<6 | one(up[x+2] == aUp[x+2])<<7 | broken*uint32(x+1)/3<<8
			if s.coder.counted(&s.followingA[context%1024], row[x] == a[x]) {
				row[x] = a[x]
				continue
			}
			refused = uint32(a[x])
		case fitB == 3 && up[x-1] == bUp[x-1] && up[x+1] == bUp[x+1]:
			context := fitA&3 | one(a[x] == b[x])<<2 | one(b[x] == left)<<3 | one(b[x] == above)<<4 | one(b[x] == 0)<<5 |
				one(row[x-2] == b[x-2])<<6 | one(up[x+2] == bUp[x+2])<<7
			if s.coder.counted(&s.followingB[uint8(context)], row[x] == b[x]) {
				row[x], l.hits[x] = b[x], guessB
				broken &= one(b[x] == a[x])
				continue
			}
			refused = uint32(b[x])
		}
		s.codePixel(l, x, fitA|fitB<<4, refused)
		broken &= one(row[x] == a[x])
	}
}
