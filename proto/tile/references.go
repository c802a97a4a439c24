package tile

import "slices"

// candidates lists the references that are cheap to name at this site, likeliest first.
func (s *stream[P]) candidates() []reference {
	t := &s.site
	if len(t.candidates) > 0 {
		return t.candidates
	}
	above := t.index - s.cols - 2
	list := t.room[:0]
	var listed uint64 // has the bit of each that is, which spares most searches
	bit := func(r reference) uint64 { return 1 << (r * 0x9e3779b1 >> 26) }
	for _, r := range [...]reference{
		t.expected, t.left, t.up, s.global, 0, t.last,
		s.tiles[t.index-1].b, s.tiles[above].b, s.tiles[above+1].a, s.lastTiles[t.index].b,
	} {
		if listed&bit(r) == 0 || !slices.Contains(list, r) {
			list, listed = append(list, r), listed|bit(r)
		}
	}
	near := list
	for _, r := range s.recent {
		if listed&bit(r) == 0 || !slices.Contains(near, r) {
			list = append(list, r)
		}
	}
	t.candidates = list
	return list
}

// remember moves a reference to the front of the recent ones.
func (s *stream[P]) remember(r reference) {
	if r == s.global {
		return
	}
	i := slices.Index(s.recent, r)
	if i < 0 {
		s.recent = s.recent[:min(len(s.recent)+1, maxRecent)]
		i = len(s.recent) - 1
	}
	copy(s.recent[1:], s.recent[:i])
	s.recent[0] = r
}

// What a reference is for.
const (
	roleCopy uint32 = iota
	roleFirst
	roleSecond
	roleGlobal
)

// noReference has an age that no history reaches.
const noReference = reference(maxHistory << 22)

// codeChoice codes a reference as one of the candidates other than skip, or else in full.
func (s *stream[P]) codeChoice(role uint32, want, skip reference) reference {
	t := &s.site
	left, up := s.tiles[t.index-1], s.tiles[t.index-s.cols-2]
	for place, r := range s.candidates() {
		if r == skip {
			continue
		}
		seam := s.seam(r)
		kin := one(r == t.left) | one(r == t.up)<<1 | one(r == left.b)<<2 | one(r == up.b)<<3
		traits := one(r == t.last) | one(r == 0)<<1 | one(r == s.global)<<2 | one(r.age() != 0)<<3
		if s.flag(r == want,
			pageChoiceKin+role+kin<<2+traits<<6+seam<<10,
			pageChoicePlace+role+seam<<2+uint32(place)<<4+one(r.age() < 0)<<10,
			hashed(hashChoice, role, uint32(r)),
		) {
			return r
		}
	}
	return s.codeReference(role, want)
}

// What a number is for.
const (
	numberAge uint32 = iota
	numberDX
	numberDY
	numberForget
)

// codeReference spells out a reference.
func (s *stream[P]) codeReference(role uint32, want reference) reference {
	global := one(role == roleGlobal)
	age := s.codeNumber(numberAge, global, want.age()+1) - 1
	context := global | one(age > 0)<<1 | one(age < 0)<<3
	dx := unzigzag(s.codeNumber(numberDX, context, zigzag(want.dx())))
	dy := unzigzag(s.codeNumber(numberDY, context|one(dx == 0)<<2, zigzag(want.dy())))
	if age >= len(s.past) || max(dx, -dx, dy, -dy) > maxVector {
		s.failf("a reference to age %d at %d,%d", age, dx, dy)
		return 0
	}
	return newReference(age, dx, dy)
}

func zigzag(v int) int   { return v<<1 ^ v>>31 }
func unzigzag(v int) int { return v>>1 ^ -(v & 1) }

const maxNumberBits = 11

// codeNumber codes v+1 as its length in unary and then its bits.
func (s *stream[P]) codeNumber(purpose, context uint32, v int) int {
	want := uint32(v + 1)
	kind := purpose<<4 | context
	length := uint32(0)
	for length < maxNumberBits && s.flag(want>>(length+1) != 0, pageLengthFine+kind<<4+length, pageLengthCoarse+purpose<<4+length) {
		length++
	}
	got := uint32(1)
	for i := length; i > 0; i-- {
		node := got<<4 | length
		got = got<<1 | one(s.flag(want>>(i-1)&1 != 0, hashed(hashDigitFine, kind, node), hashed(hashDigitCoarse, purpose, node), pageDigit+purpose<<8+length<<4+i))
	}
	return int(got - 1)
}
