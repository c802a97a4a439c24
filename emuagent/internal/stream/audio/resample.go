package audio

import "math"

const (
	// baseReach is how many input samples are weighed on each side, and basePhases at how many
	// places between two of them, when no treble has to be removed.
	baseReach  = 8
	basePhases = 256
	// groupTaps is how many are weighed at a time.
	groupTaps = 8
	// passband is the share of the slower side's range that is kept.
	passband = 0.9
	// kernelTolerance is how far the step may move before the filter is made anew.
	kernelTolerance = 0.05
)

// resampler is a windowed-sinc filter whose ratio may change as it runs.
type resampler struct {
	// stretch is how many times wider than its base the kernel is.
	stretch      float64
	taps, phases int
	kernel       []float32

	// input holds the samples that are still needed, and position is where in it the next window begins.
	input    []float32
	position float64
}

func (r *resampler) reset() {
	r.input, r.position = append(r.input[:0], make([]float32, r.taps)...), 0
}

func (r *resampler) design(stretch float64) {
	// The taps come in whole groups.
	reach := int(math.Ceil(baseReach*stretch*2/groupTaps)) * groupTaps / 2
	r.stretch, r.taps, r.phases = stretch, 2*reach, int(math.Ceil(basePhases/stretch))
	r.kernel = make([]float32, r.phases*r.taps)
	for i := range r.kernel {
		distance := float64(i%r.taps+1-reach) - (float64(i/r.taps)+0.5)/float64(r.phases)
		angle := math.Pi * distance / float64(reach)
		blackman := 0.42 + 0.5*math.Cos(angle) + 0.08*math.Cos(2*angle)
		r.kernel[i] = float32(blackman * math.Sin(math.Pi*distance*passband/stretch) / (math.Pi * distance))
	}
	r.reset()
}

// append adds one sample to output for each step of input.
func (r *resampler) append(output []int16, input []float32, step float64) []int16 {
	if stretch := max(1, step); math.Abs(stretch-r.stretch) > kernelTolerance*stretch {
		r.design(stretch)
	}
	r.input = append(r.input, input...)
	for ; int(r.position)+r.taps <= len(r.input); r.position += step {
		first := int(r.position)
		phase := int((r.position - float64(first)) * float64(r.phases))
		output = append(output, saturate(weigh(r.input[first:], r.kernel[phase*r.taps:][:r.taps])))
	}
	used := int(r.position)
	r.input = r.input[:copy(r.input, r.input[used:])]
	r.position -= float64(used)
	return output
}

// weigh adds in pairs, so that the processor need not wait for each sum before it begins the next.
func weigh(samples, weights []float32) (sum float32) {
	for len(weights) >= groupTaps {
		s, w := (*[groupTaps]float32)(samples), (*[groupTaps]float32)(weights)
		sum += (s[0]*w[0] + s[1]*w[1] + (s[2]*w[2] + s[3]*w[3])) + (s[4]*w[4] + s[5]*w[5] + (s[6]*w[6] + s[7]*w[7]))
		samples, weights = samples[groupTaps:], weights[groupTaps:]
	}
	return sum
}

func saturate(sample float32) int16 {
	switch {
	case sample > math.MaxInt16:
		return math.MaxInt16
	case sample < math.MinInt16:
		return math.MinInt16
	default:
		return int16(sample)
	}
}
