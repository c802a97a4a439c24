package headless

import (
	"slices"
	"sync"
	"time"

	"github.com/thesyncim/gopus"

	"github.com/tilecast/tilecast/internal/adpcm"
	"github.com/tilecast/tilecast/internal/rtc"
	"github.com/tilecast/tilecast/proto/playpb"
)

// SoundConfig says what to do with a game's continuous sound. By default it is received and counted.
type SoundConfig struct {
	// Muted asks for none.
	Muted bool
	// NoTrack takes it in the channel even where WebRTC could carry a track.
	NoTrack bool
	// Hear, if set, is given the decoded sound, in order, by one goroutine at a time.
	Hear func(Sound)
}

// Sound is a stretch of a game's continuous sound. Silence, and what was lost, leave gaps in Time.
type Sound struct {
	// PCM is mono, and valid only until Hear returns.
	PCM  []int16
	Rate int
	// Time is when it begins, on a clock that starts anywhere on each connection.
	Time time.Duration
	// OnTrack says that it came as Opus over RTP, and not as ADPCM in the channel.
	OnTrack bool
}

// trackOfferer is a carrier that can carry a track.
type trackOfferer interface {
	OfferTrack(receive func(rtc.TrackPacket)) (offer string, err error)
	Accept(answer string) error
}

// askForSound answers the news that the game's sound is continuous, and does so again on each new carrier.
func (c *connection) askForSound() {
	carrier := c.conn.Carrier()
	if c.config.Sound.Muted || carrier == c.soundCarrier {
		return
	}
	c.soundCarrier = carrier
	if peer, ok := carrier.(trackOfferer); ok && !c.config.Sound.NoTrack {
		if offer, err := peer.OfferTrack(c.ear.hearOpus); err == nil {
			c.offered = append(c.offered, carrier)
			c.send(&playpb.Up{Kind: &playpb.Up_TrackOffer{TrackOffer: &playpb.Track{Sdp: offer}}})
			return
		}
	}
	c.listen(playpb.SoundPath_SOUND_PATH_CHANNEL)
}

func (c *connection) handleTrackAnswer(answer string) {
	if len(c.offered) == 0 {
		return
	}
	carrier := c.offered[0]
	c.offered = c.offered[1:]
	if carrier != c.conn.Carrier() {
		return
	}
	if peer, ok := carrier.(trackOfferer); ok && answer != "" && peer.Accept(answer) == nil {
		c.listen(playpb.SoundPath_SOUND_PATH_TRACK)
	} else {
		c.listen(playpb.SoundPath_SOUND_PATH_CHANNEL)
	}
}

func (c *connection) listen(path playpb.SoundPath) {
	c.send(&playpb.Up{Kind: &playpb.Up_Listen{Listen: &playpb.Listen{Path: path}}})
}

// maxOpusSamples is the longest packet that Opus has, 120 ms.
const maxOpusSamples = rtc.TrackRate * 120 / 1000

// ear takes one connection's continuous sound. It decodes only for somebody who listens.
type ear struct {
	hear func(Sound)

	mu    sync.Mutex
	bytes int
	opus  *gopus.Decoder
	pcm   []int16
}

func (e *ear) hearSamples(samples *playpb.Samples) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.bytes += len(samples.GetAdpcm())
	if e.hear != nil {
		e.pcm = adpcm.AppendDecoded(e.pcm[:0], samples.GetAdpcm())
		e.hear(Sound{PCM: e.pcm, Rate: int(samples.GetRate()), Time: time.Duration(samples.GetTimeMs()) * time.Millisecond})
	}
}

func (e *ear) hearOpus(packet rtc.TrackPacket) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.bytes += len(packet.Opus)
	if e.hear == nil {
		return
	}
	// A packet that cannot be decoded leaves a gap, as a lost one does.
	if pcm, err := e.decodeOpus(packet.Opus); err == nil {
		e.hear(Sound{PCM: pcm, Rate: rtc.TrackRate, Time: packet.Time, OnTrack: true})
	}
}

func (e *ear) decodeOpus(packet []byte) (pcm []int16, err error) {
	if e.opus == nil {
		if e.opus, err = gopus.NewDecoder(gopus.DefaultDecoderConfig(rtc.TrackRate, 1)); err != nil {
			return nil, err
		}
	}
	e.pcm = slices.Grow(e.pcm[:0], maxOpusSamples)[:maxOpusSamples]
	count, err := e.opus.DecodeInt16(packet, e.pcm)
	return e.pcm[:count], err
}

func (e *ear) bytesHeard() int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.bytes
}
