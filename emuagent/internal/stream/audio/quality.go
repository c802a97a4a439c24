package audio

import (
	"errors"
	"time"

	"github.com/thesyncim/gopus"

	"github.com/tilecast/tilecast/internal/adpcm"
)

// Quality is a way to code sound.
type Quality struct {
	Rate int
	// Length is that of a packet. Headers are a third of the cost even at 40 ms, and would be half at 20.
	Length time.Duration
	// OpusBitrate is 0 for ADPCM.
	OpusBitrate int
}

// The qualities of each path, the best first.
var (
	Opus  = []Quality{{48000, 40 * time.Millisecond, 24000}, {48000, 120 * time.Millisecond, 12000}}
	ADPCM = []Quality{{16000, 40 * time.Millisecond, 0}, {8000, 120 * time.Millisecond, 0}}
)

// BytesPerSecond is the cost of sound that never stops, with so much added to each packet.
func (q Quality) BytesPerSecond(overhead int) int {
	if q.OpusBitrate > 0 {
		return q.OpusBitrate/8 + int(time.Duration(overhead)*time.Second/q.Length)
	}
	return q.Rate/2 + int(time.Duration(overhead+adpcm.HeaderBytes)*time.Second/q.Length)
}

// maxOpusBytes is several times what any quality takes, and keeps a packet within one datagram.
const maxOpusBytes = 1000

// Encoder codes packets. The zero Encoder is ready, and small until it first codes Opus.
type Encoder struct {
	adpcm   adpcm.Encoder
	opus    *gopus.Encoder
	quality Quality
	buffer  []byte
}

// Encode codes a packet of the quality's rate and length. The result is valid until the next call.
func (e *Encoder) Encode(packet Packet, quality Quality) ([]byte, error) {
	if quality.OpusBitrate == 0 {
		e.buffer = e.adpcm.Append(e.buffer[:0], packet.PCM)
		return e.buffer, nil
	}
	if quality != e.quality {
		if err := e.setOpus(quality, len(packet.PCM)); err != nil {
			return nil, err
		}
	}
	e.buffer = append(e.buffer[:0], make([]byte, maxOpusBytes)...)
	size, err := e.opus.EncodeInt16(packet.PCM, e.buffer)
	return e.buffer[:size], err
}

func (e *Encoder) setOpus(quality Quality, samples int) (err error) {
	if e.opus == nil {
		e.opus, err = gopus.NewEncoder(gopus.EncoderConfig{SampleRate: quality.Rate, Channels: 1, Application: gopus.ApplicationLowDelay})
		if err != nil {
			return err
		}
	}
	// A higher complexity takes twice the CPU.
	if err = errors.Join(e.opus.SetComplexity(1), e.opus.SetBitrate(quality.OpusBitrate), e.opus.SetFrameSize(samples)); err == nil {
		e.quality = quality
	}
	return err
}
