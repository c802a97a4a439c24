package tile

import (
	"math"
	"math/bits"
)

// An escape spells a colour out bit by bit: green, red, then blue. Two things guide each bit.
// In a photograph, the neighbours suggest a value. In a picture with a palette, it counts for
// more whether any recent colour began with these bits, and most bits are then nearly free.

// channel is where green, red or blue lies in a colour.
type channel struct{ shift, width uint32 }

var (
	channels565 = [3]channel{{5, 6}, {11, 5}, {0, 5}}
	channels888 = [3]channel{{8, 8}, {16, 8}, {0, 8}}
)

// of returns the channel's value on a scale of 0 to 255.
func (ch channel) of(color uint32) int32 {
	return int32(uint8(color << 8 >> ((ch.shift + ch.width) % 32) & (0xff00 >> (ch.width % 32))))
}

type escapeModel struct {
	clock     uint16 // counts escapes
	novelties uint16 // a bit for each recent escape: its colour was new
	// seen holds, for the bits of a colour so far, when each next bit last followed them.
	seen    [1 << 16][2]uint16
	escapes [1 << 11]counter
}

// unseen is the recency of something new, or long forgotten.
const unseen = 7

func (m *escapeModel) recency(stamp uint16) uint32 {
	return min(uint32(bits.Len16(m.clock-stamp))/2, unseen)
}

// longAgo is the age of a stamp that counts as unseen. The clock starts there, so every stamp of zero does.
const longAgo = 1 << 13

// tick counts an escape. Before the clock would wrap, it turns back, and all stamps with it.
func (m *escapeModel) tick() {
	if m.clock == math.MaxUint16 {
		const back = math.MaxUint16 - longAgo
		for i, pair := range &m.seen {
			m.seen[i] = [2]uint16{max(pair[0], back) - back, max(pair[1], back) - back}
		}
		m.clock -= back
	}
	m.clock++
}

func abs(v int32) int32 { return max(v, -v) }

// codeEscape codes a colour that no guess named, from three of its neighbours.
func (s *stream[P]) codeEscape(left, up, upLeft, want uint32) uint32 {
	channels, spread := &channels565, uint32(1<<16)
	if s.format == rgb888 {
		channels, spread = &channels888, 0x9e3779b1
	}
	s.tick()
	green := channels[0]
	// rough is about the length in bits of a forecast's error.
	rough := uint32(min(max(bits.Len32(uint32(abs(green.of(left)-green.of(upLeft))+abs(green.of(up)-green.of(upLeft)))), 4), 7))
	novelty := one(bits.OnesCount16(s.novelties) > 6) << 9
	var (
		color, novel uint32
		path         = uint32(1) // the bits so far, behind a 1
		bias         int32       // how far the channels before were from their means
	)
	for i, ch := range channels {
		// Values are on a scale of 0 to 1020.
		mean := 2 * (ch.of(left) + ch.of(up))
		forecast, value := mean+bias+512>>(ch.width%32), int32(0)
		for position, step := ch.shift+ch.width, int32(512); position > ch.shift; step >>= 1 {
			position--
			seen := &s.seen[path*spread>>16]
			recency0, recency1 := s.recency(seen[0]), s.recency(seen[1])
			lean := uint32(min(max((forecast-value-step)>>(rough%32), -4), 3) + 4)
			context := lean | recency0<<3 | recency1<<6 | novelty | one(i > 0)<<10
			bit := one(s.coder.counted(&s.escapes[context%(1<<11)], want>>(position%32)&1 != 0))
			novel |= one(s.clock-seen[bit] >= longAgo)
			seen[bit] = s.clock
			path, color, value = path<<1|bit, color|bit<<(position%32), value+step*int32(bit)
		}
		// Red takes green's error for its own, and blue the mean of the two.
		bias = (bias + value - mean) >> i
	}
	s.novelties = s.novelties<<1 | uint16(novel)
	return color
}
