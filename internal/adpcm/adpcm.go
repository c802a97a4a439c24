// Package adpcm codes mono sound as blocks of IMA ADPCM, laid out as in a WAV file.
//
// Each block can be decoded alone. Unlike a WAV file's, the sample in its header belongs to the
// block before, so that a block holds an even number of samples.
package adpcm

import (
	"encoding/binary"
	"math"
)

// HeaderBytes is what a block takes besides four bits a sample.
const HeaderBytes = 4

var steps = [...]int{
	7, 8, 9, 10, 11, 12, 13, 14, 16, 17, 19, 21, 23, 25, 28, 31, 34, 37, 41, 45, 50, 55, 60, 66, 73, 80, 88, 97,
	107, 118, 130, 143, 157, 173, 190, 209, 230, 253, 279, 307, 337, 371, 408, 449, 494, 544, 598, 658, 724,
	796, 876, 963, 1060, 1166, 1282, 1411, 1552, 1707, 1878, 2066, 2272, 2499, 2749, 3024, 3327, 3660, 4026,
	4428, 4871, 5358, 5894, 6484, 7132, 7845, 8630, 9493, 10442, 11487, 12635, 13899, 15289, 16818, 18500,
	20350, 22385, 24623, 27086, 29794, 32767,
}

var indexChanges = [8]int{-1, -1, -1, -1, 2, 4, 6, 8}

// A code is a sign and three bits that stand for the step, its half and its quarter.
const signBit = 8

// predictor is the state that encoder and decoder keep alike.
type predictor struct{ sample, index int }

func (p *predictor) follow(code byte) int16 {
	step := steps[p.index]
	change := step >> 3
	for shift := range 3 {
		if code&(4>>shift) != 0 {
			change += step >> shift
		}
	}
	if code&signBit != 0 {
		change = -change
	}
	p.sample = min(max(p.sample+change, math.MinInt16), math.MaxInt16)
	p.index = min(max(p.index+indexChanges[code&^signBit], 0), len(steps)-1)
	return int16(p.sample)
}

// Encoder carries its state from block to block. The zero Encoder is ready.
type Encoder struct{ predictor }

// Append adds the block for an even number of samples.
func (e *Encoder) Append(block []byte, pcm []int16) []byte {
	block = binary.LittleEndian.AppendUint16(block, uint16(e.sample))
	block = append(block, byte(e.index), 0)
	for ; len(pcm) >= 2; pcm = pcm[2:] {
		low := e.encode(pcm[0])
		block = append(block, low|e.encode(pcm[1])<<4)
	}
	return block
}

func (e *Encoder) encode(sample int16) (code byte) {
	distance := int(sample) - e.sample
	if distance < 0 {
		code, distance = signBit, -distance
	}
	code |= byte(min(4*distance/steps[e.index], 7))
	e.follow(code)
	return code
}

// AppendDecoded adds a block's samples. A block that is cut short gives fewer.
func AppendDecoded(pcm []int16, block []byte) []int16 {
	if len(block) < HeaderBytes {
		return pcm
	}
	p := predictor{sample: int(int16(binary.LittleEndian.Uint16(block))), index: min(int(block[2]), len(steps)-1)}
	for _, codes := range block[HeaderBytes:] {
		pcm = append(pcm, p.follow(codes&15))
		pcm = append(pcm, p.follow(codes>>4))
	}
	return pcm
}
