package tile

import "math/bits"

// guessSet holds some of the ways to guess a pixel.
type guessSet = uint16

// The guesses, in the order in which they are offered.
const (
	guessA      = 1 << iota // the pixel of reference A
	guessWide               // what last followed the same ten neighbours
	guessNear               // what last followed the same four
	guessB                  // the pixel of reference B
	guessMapped             // what A's colour last turned into, as in a fade
	guessLeft
	guessUp
	guessUpRight
	// escaped marks a pixel that none of the offers named.
	escaped

	guessCount = 8
	noColor    = ^uint32(0)
)

// memory recalls the colour that last followed a context: 24 bits of colour, 6 that check the
// key, and 2 of confidence.
type memory uint32

// recall gives no confidence if the memory is of another key.
func (m memory) recall(key uint32) (color, confidence uint32) {
	return uint32(m) >> 8, uint32(m) & 3 * one((uint32(m)^key>>6)&0xfc == 0)
}

// learn takes the true colour, and what recall gave. A confident memory survives one miss.
func (m *memory) learn(key, color, recalled, confidence uint32) {
	next := 1 + min(confidence, 2)*one(color == recalled)
	if confidence > 1 {
		color = recalled
	}
	*m = memory(color<<8 | key>>6&0xfc | next)
}

const (
	wideBits   = 15
	nearBits   = 12
	mappedBits = 12
	offerBits  = 13
)

type pixelModel struct {
	wide   [1 << wideBits]memory
	near   [1 << nearBits]memory
	mapped [1 << mappedBits]memory

	wholeLines, followingB [256]counter
	followingA             [1024]counter
	fading                 [32]counter
	repeating              [512]counter
	offers                 [1 << offerBits]counter
}

func scramble(k uint32) uint32 { return (k ^ k>>15) * 0x2c1b3c6d }

// codePixel offers one guess after another, and spells the colour out if all are refused.
// One colour may have been refused already. fit tells which neighbours match A and B.
func (s *stream[P]) codePixel(l *lines[P], x int, fit, refusedFirst uint32) {
	if x < reach || x >= reach+tileSize {
		panic("tile: a pixel outside its tile") // This spares the bounds checks below.
	}
	want, a, b := uint32(l.row[x]), uint32(l.a[x]), uint32(l.b[x])
	left, up, upLeft, upRight := uint32(l.row[x-1]), uint32(l.up[x]), uint32(l.up[x-1]), uint32(l.up[x+1])
	hitsLeft, hitsUp, hitsUpRight := uint32(l.hits[x-1]), uint32(l.hitsAbove[x]), uint32(l.hitsAbove[x+1])

	mappedKey := scramble(a * 0x9e3779b1)
	mappedSlot := &s.mapped[mappedKey>>(32-mappedBits)]
	if refusedFirst == noColor && hitsLeft&hitsUp&hitsUpRight&guessMapped != 0 {
		if mapped, sure := mappedSlot.recall(mappedKey); sure == 3 {
			context := one(mapped == left) | one(mapped == up)<<1 | one(mapped == b)<<2 | one(a == uint32(l.a[x-1]))<<3 | one(a == uint32(l.aUp[x]))<<4
			if s.coder.counted(&s.fading[context%32], want == mapped) {
				l.row[x], l.hits[x] = P(mapped), guessMapped
				return
			}
			refusedFirst = mapped
		}
	}

	nearSum := left*0x9e3779b1 + up*0x85ebca6b + upLeft*0xc2b2ae35 + upRight*0x27d4eb2f
	wideKey := scramble(nearSum + uint32(l.row[x-2])*0x165667b1 + uint32(l.up2[x])*0x2545f491 + uint32(l.up[x-2])*0x7feb352d +
		uint32(l.up[x+2])*0x1b873593 + uint32(l.up2[x-1])*0x297a2d39 + uint32(l.up2[x+1])*0x68e31da5)
	wideSlot := &s.wide[wideKey>>(32-wideBits)]
	wide, wideSure := wideSlot.recall(wideKey)
	if refusedFirst == noColor && wideSure == 3 {
		who := one(wide == a) | one(wide == b)*guessB | one(wide == left)*guessLeft | one(wide == up)*guessUp
		context := who | fit&3<<1 | one(fit>>4 == 3)<<4 | hitsUp&guessWide<<6 | hitsLeft&guessWide<<7
		if s.coder.counted(&s.repeating[context%512], want == wide) {
			l.row[x], l.hits[x] = P(wide), guessSet(who|guessWide|guessNear)
			return
		}
		refusedFirst = wide
	}

	nearKey := scramble(nearSum)
	nearSlot := &s.near[nearKey>>(32-nearBits)]
	near, nearSure := nearSlot.recall(nearKey)
	mapped, mappedSure := mappedSlot.recall(mappedKey)
	var guesses [guessCount]uint32 // A literal would be built apart and then copied, which stalls.
	guesses[0], guesses[1], guesses[2], guesses[3] = a, wide, near, b
	guesses[4], guesses[5], guesses[6], guesses[7] = mapped, left, up, upRight
	known := 0xff ^ one(wideSure == 0)*guessWide ^ one(nearSure == 0)*guessNear ^ one(mappedSure == 0)*guessMapped
	open := known &^ (one(mappedSure < 2) * (guessMapped &^ (hitsLeft | hitsUp)))
	hard := hitsLeft/escaped + hitsUp/escaped + hitsUpRight/escaped
	if fit&15 == 0 && hard > 0 {
		open &^= guessA | guessB*(1-l.second)
	}
	if refusedFirst != noColor {
		open &^= agreeing(&guesses, refusedFirst)
	}

	situation := fit&0x33<<8 | wideSure<<10 | one(hard > 1)<<14 | one(refusedFirst != noColor)<<15
	var color, who uint32
	right := false
	for open != 0 && !right {
		color = guesses[bits.TrailingZeros32(open)%guessCount]
		who = agreeing(&guesses, color) & known
		open &^= who
		right = s.coder.counted(&s.offers[(who|situation)*0x9e3779b1>>(32-offerBits)], color == want)
	}
	if !right {
		color = s.codeEscape(left, up, upLeft, want)
		who = agreeing(&guesses, color)&known | escaped
	}

	l.row[x], l.hits[x] = P(color), guessSet(who)
	wideSlot.learn(wideKey, color, wide, wideSure)
	nearSlot.learn(nearKey, color, near, nearSure)
	if color != a {
		mappedSlot.learn(mappedKey, color, mapped, mappedSure)
	}
}

// agreeing returns the guesses that name a colour.
func agreeing(g *[guessCount]uint32, c uint32) uint32 {
	return one(c == g[0]) | one(c == g[1])<<1 | one(c == g[2])<<2 | one(c == g[3])<<3 |
		one(c == g[4])<<4 | one(c == g[5])<<5 | one(c == g[6])<<6 | one(c == g[7])<<7
}
