package tile

// coder is a binary range coder that runs in either direction. Every step of the format is
// written once on top of it: the step takes the value to encode, which is ignored when
// decoding, and returns the value coded. So the two directions cannot drift apart.
type coder struct {
	decoding bool
	data     []byte
	read     int    // bytes taken from data; those past its end are zero
	span     uint32 // the width of the interval
	low      uint64 // encoding: the bottom of the interval
	offset   uint32 // decoding: how far the data lies above the bottom
}

const (
	// certain is a probability of one.
	certain = 1 << 16
	// firstSpan leaves out the values that would begin with startMark.
	firstSpan = startMark << 24
	minSpan   = 1 << 24
)

// startEncoding appends to out.
func (c *coder) startEncoding(out []byte) {
	*c = coder{data: out, span: firstSpan}
}

func (c *coder) startDecoding(data []byte) {
	*c = coder{decoding: true, data: data, span: firstSpan}
	for range 4 {
		c.shiftIn()
	}
}

// code codes a bit whose chance of being set is p, from 1 to certain-1.
func (c *coder) code(p int32, bit bool) bool {
	if bit = c.narrow(p, bit); c.span < minSpan {
		c.shift()
	}
	return bit
}

// narrow keeps a bit's part of the interval. A bit is hard to foresee, so this compiles to conditional moves.
func (c *coder) narrow(p int32, bit bool) bool {
	split := uint32(uint64(c.span) * uint64(p) >> 16)
	if c.decoding {
		bit = c.offset < split
	}
	span, skipped := c.span-split, split
	if bit {
		span, skipped = split, 0
	}
	c.span, c.low, c.offset = span, c.low+uint64(skipped), c.offset-skipped
	return bit
}

// shift widens the interval, by moving bytes in or out.
func (c *coder) shift() {
	for ; c.span < minSpan; c.span <<= 8 {
		if c.decoding {
			c.shiftIn()
		} else {
			c.shiftOut()
		}
	}
}

// codeBits codes the low n bits of v at even odds, from the top.
func (c *coder) codeBits(n int, v uint32) uint32 {
	var coded uint32
	for i := n - 1; i >= 0; i-- {
		coded = coded<<1 | one(c.code(certain/2, v>>i&1 != 0))
	}
	return coded
}

func (c *coder) shiftIn() {
	c.offset <<= 8
	if c.read < len(c.data) {
		c.offset |= uint32(c.data[c.read])
	}
	c.read++
}

func (c *coder) shiftOut() {
	for i, carry := len(c.data)-1, c.low>>32 != 0; carry; i-- {
		c.data[i]++
		carry = c.data[i] == 0
	}
	c.data = append(c.data, byte(c.low>>24))
	c.low = c.low % minSpan << 8
}

// finish adds the one byte that, followed by zeros, is the least value in the interval.
func (c *coder) finish() []byte {
	c.low += minSpan - 1
	c.shiftOut()
	return c.data
}

// overrun reports whether the decoder has needed more bytes than there are.
func (c *coder) overrun() bool { return c.read > len(c.data)+3 }

// finished reports whether the data ends here, exactly as finish would have ended it.
func (c *coder) finished() bool { return c.read == len(c.data)+3 && c.offset < minSpan }

// counter learns the chance of a bit in one context. Its top 24 bits are the chance less one half,
// and its low 8 count the bits seen. So the zero value is even odds, with nothing seen.
type counter int32

// maxSeen keeps a counter quick to follow a change.
const maxSeen = 80

var counterRates = func() (rates [256]int32) {
	for seen := range rates {
		rates[seen] = int32(certain / (2*seen + 3))
	}
	return rates
}()

func (k counter) chance() int32 { return (int32(k)>>16 + certain/2) | 1 }

// settled reports whether either bit has less than the given chance. A mixer would then seldom
// repay its time.
func (k counter) settled(below int32) bool {
	return uint32(k.chance()-below) > uint32(certain-2*below)
}

func (k *counter) learn(bit bool) {
	seen := uint8(*k)
	miss := int32(one(bit))*(certain-1) - certain/2 - int32(*k)>>16
	*k += counter(miss*counterRates[seen]>>7<<8) + counter(one(seen < maxSeen))
}

// counted codes a bit with a counter alone.
func (c *coder) counted(k *counter, bit bool) bool {
	bit = c.narrow(k.chance(), bit)
	k.learn(bit)
	if c.span < minSpan {
		c.shift()
	}
	return bit
}

// one is 1 for true.
func one(b bool) uint32 {
	if b {
		return 1
	}
	return 0
}
