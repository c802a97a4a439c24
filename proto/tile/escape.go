package tile

import "math/bits"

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

type surroundings struct {
	left, up, upLeft, upRight, left2, up2 uint32
	a, aLeft, aUp                         uint32
	hard                                  uint32 // how many of three neighbours were escapes
}

type escapeModel struct {
	clock     uint32 // counts escapes
	novelties uint16 // a bit for each recent escape: its colour was new
	// seen holds, for the bits of a colour so far, when each next bit last followed them.
	seen    [1 << 16][2]uint32
	escapes [1 << 14]counter
}

// unseen is the recency of something new, or long forgotten.
const unseen = 7

func (m *escapeModel) recency(stamp uint32) uint32 {
	return min(uint32(bits.Len32(m.clock-stamp))/2, unseen)
}

// firstClock makes every stamp of zero long ago.
const firstClock = 1 << 16

// forecast is three estimates of a channel, on a scale of 0 to 1020, and how rough each may be.
type forecast struct {
	slope, mean, shift                int32
	slopeRough, meanRough, shiftRough uint32
}

func (e *surroundings) forecast(ch channel) forecast {
	left, up, upLeft, upRight := ch.of(e.left), ch.of(e.up), ch.of(e.upLeft), ch.of(e.upRight)
	leftShift, upShift := left-ch.of(e.aLeft), up-ch.of(e.aUp)
	rough := roughness(abs(left-upLeft) + abs(up-upLeft) + abs(up-upRight))
	return forecast{
		slope:      (6*(left+up) - 4*upLeft + 2*upRight - ch.of(e.left2) - ch.of(e.up2)) >> 1,
		mean:       (3*(left+up) + upLeft + upRight) >> 1,
		shift:      4*ch.of(e.a) + 2*(leftShift+upShift),
		slopeRough: rough,
		meanRough:  rough,
		shiftRough: roughness(2*abs(leftShift-upShift) + abs(leftShift)>>2),
	}
}

func abs(v int32) int32 { return max(v, -v) }

func roughness(v int32) uint32 { return uint32(min(bits.Len32(uint32(v)>>2), 6)) }

// distances sorts the values -256 to 255 into 32 bands that widen away from zero.
var distances = func() (bands [512]uint8) {
	for v := range 256 {
		band := v
		if n := bits.Len(uint(v)); n > 2 {
			band = 2*n - 2 + v>>(n-2)&1
		}
		bands[256+v], bands[255-v] = uint8(16+band), uint8(15-band)
	}
	return bands
}()

func distance(d int32) uint32 { return uint32(distances[256+min(max(d>>2, -256), 255)]) }

// codeEscape codes a colour that is none of those refused.
func (s *stream[P]) codeEscape(around *surroundings, refused []uint32, want uint32) uint32 {
	channels, spread := &channels565, uint32(1<<16)
	if s.format == rgb888 {
		channels, spread = &channels888, 0x9e3779b1
	}
	s.clock++
	novelty := min(uint32(bits.OnesCount16(s.novelties)+3)/4, 3)
	var (
		color, novel                             uint32
		path                                     = uint32(1)                   // the bits so far, behind a 1
		rivals                                   = uint32(1)<<len(refused) - 1 // the refused colours that begin so
		slopeBias, meanBias, shiftBias, surprise int32                         // what the channels before say of this one
	)
	for i, ch := range channels {
		f := around.forecast(ch)
		slope, mean, shift := f.slope+slopeBias, f.mean+meanBias, f.shift+shiftBias
		if i > 0 {
			f.slopeRough = roughness(surprise >> 1)
		}
		afterLeft, afterUp := hashed(hashEscapeLeft, path, around.left), hashed(hashEscapeUp, path, around.up)

		node, value := uint32(1), int32(0)
		for level := range ch.width {
			position, step := (ch.shift+ch.width-1-level)%32, int32(512)>>(level%32)
			var ones uint32
			for r := rivals; r != 0; r &= r - 1 {
				j := bits.TrailingZeros32(r)
				ones |= refused[j] >> position & 1 << j
			}
			sides := one(rivals != ones) | one(ones != 0)<<1
			seen := &s.seen[path*spread>>16]
			recency0, recency1 := s.recency(seen[0]), s.recency(seen[1])
			history := recency0 | recency1<<3 | novelty<<6 | novel<<8 | uint32(i)<<9

			bit := want>>position&1 != 0
			// Consoles widen 5 bits to 8, so the last three often follow from the rest.
			k := &s.escapes[(history<<3|one(level > 4)<<2|sides)%(1<<14)]
			if k.settled(s.haste) {
				bit = s.coder.code(k.chance(), bit)
			} else {
				stage := uint32(i)*6 + min(level, 5)
				border := value + step - 512>>(ch.width%32) // between the values with a 0 here and those with a 1
				bit = s.coder.mixed(&s.mixer, bit,
					pageEscapeSlope+(stage*7+f.slopeRough)<<5+distance(slope-border),
					pageEscapeMean+(stage*7+f.meanRough)<<5+distance(mean-border),
					pageEscapeShift+(stage*7+f.shiftRough)<<5+distance(shift-border),
					pageEscapeRecency+history,
					pageEscapeRefused+sides+around.hard<<2+one(recency0 == unseen)<<4+one(recency1 == unseen)<<5+stage<<6,
					pageEscapeValue+uint32(i)<<8+node,
					afterLeft^node, afterUp^node,
				)
			}
			k.learn(bit)

			v := one(bit)
			novel |= one([2]uint32{recency0, recency1}[v] == unseen)
			seen[v] = s.clock
			rivals &= ones ^ (v - 1)
			node, path, color, value = node<<1|v, path<<1|v, color|v<<position, value+step*int32(v)
		}
		// Red takes green's errors for its own, and blue the mean of the two.
		surprise = abs(value-slope)<<i + surprise>>2
		slopeBias, meanBias, shiftBias = (slopeBias+value-f.slope)>>i, (meanBias+value-f.mean)>>i, (shiftBias+value-f.shift)>>i
	}
	s.novelties = s.novelties<<1 | uint16(novel)
	return color
}
