package adpcm_test

import (
	"slices"
	"testing"

	"github.com/tilecast/tilecast/internal/adpcm"
	"github.com/tilecast/tilecast/internal/testenv/tone"
)

func TestBlocksJoinAndStandAlone(t *testing.T) {
	const rate, blockSamples = 16000, 640
	sine := tone.Sine{Hertz: 400}
	var encoder adpcm.Encoder
	var pcm []int16
	for i := range 10 {
		block := encoder.Append(nil, sine.Next(blockSamples, rate, 1))
		if len(block) != adpcm.HeaderBytes+blockSamples/2 {
			t.Fatalf("a block has %d bytes", len(block))
		}
		// The decoder joins late.
		if i > 0 {
			pcm = adpcm.AppendDecoded(pcm, block)
		}
	}
	if purity := tone.Purity(pcm, rate, sine.Hertz); len(pcm) != 9*blockSamples || purity < 30 {
		t.Errorf("%d samples, with the tone %.1f dB above the noise", len(pcm), purity)
	}
}

func TestDamagedBlocks(t *testing.T) {
	for _, c := range []struct {
		block []byte
		want  []int16
	}{
		{[]byte{1, 2, 3}, nil},
		// The step's index is past the table, and the samples run into both limits.
		{[]byte{0, 0, 255, 0, 0xf7, 0xff}, []int16{32767, -28669, -32768, -32768}},
	} {
		if got := adpcm.AppendDecoded(nil, c.block); !slices.Equal(got, c.want) {
			t.Errorf("%x gives %v, want %v", c.block, got, c.want)
		}
	}
}
