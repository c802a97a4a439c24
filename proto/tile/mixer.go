package tile

// mixer predicts a bit from several clues at once. Each clue picks one weight, and the weights
// add up to the log of the odds. A weight also records its doubt, and takes that share of each
// correction: a new context learns at once, and does not unsettle the known ones.
type mixer struct {
	// Each holds log odds, in units of 2^-11, above 16 bits of doubt: a variance in units of 2^-14.
	weights [weightCount]int32
}

// Eight first doubts fit in 16 bits, so both halves of the weights can be added at once.
const (
	firstPageDoubt   = 8000
	firstHashedDoubt = 5000
)

func (m *mixer) reset() {
	fill(m.weights[:firstHashed], firstPageDoubt)
	fill(m.weights[firstHashed:], firstHashedDoubt)
}

// fill doubles what it has written, which is many times quicker than a weight at a time.
func fill(weights []int32, weight int32) {
	weights[0] = weight
	for done := 1; done < len(weights); done *= 2 {
		copy(weights[done:], weights[:done])
	}
}

const maxLogOdds = 1024 // in units of 2^-7

// chances maps log odds, offset by maxLogOdds, to a probability.
var chances = func() (table [2*maxLogOdds + 1]uint16) {
	against := uint64(1 << 30)
	for i := range maxLogOdds + 1 {
		p := certain << 30 / (1<<30 + against)
		table[maxLogOdds+i], table[maxLogOdds-i] = uint16(p), uint16(certain-p)
		against -= against >> 7
	}
	return table
}()

// mixed codes a bit from its clues.
func (c *coder) mixed(m *mixer, bit bool, clues ...clue) bool {
	var sum int64
	for _, i := range clues {
		sum += int64(m.weights[i])
	}
	p := int32(chances[maxLogOdds+min(max(sum>>20, -maxLogOdds), maxLogOdds)])
	bit = c.code(p, bit)

	// One step of a Kalman filter that takes the weights to be independent.
	miss, spread := int32(one(bit))*certain-p, p*(certain-p)>>16
	gain := int32(1 << 24 / uint32(1<<12+int32(uint16(sum))>>4*spread>>14))
	step, shrink := miss*gain>>15, spread*gain>>12
	for _, i := range clues {
		w := &m.weights[i]
		doubt := *w & 0xffff
		*w += (doubt*step+0x8000)&^0xffff - doubt*doubt>>14*shrink>>16
	}
	return bit
}
