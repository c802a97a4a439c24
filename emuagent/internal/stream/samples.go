package stream

import (
	"fmt"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/internal/stream/audio"
	"github.com/tilecast/tilecast/proto/playpb"
)

const (
	// trackOverhead is what IP, UDP, RTP and SRTP add to a packet.
	trackOverhead = 56
	// soundGrace is how long sound goes on past a full window, so that one large picture leaves no hole in it.
	soundGrace = 250 * time.Millisecond
)

// Track carries Opus beside the connection.
type Track interface {
	// Send never blocks, and copies the packet. The first of a run follows a gap.
	Send(packet []byte, at time.Duration, first bool)
}

// sampleSender sends a game's continuous sound.
type sampleSender struct {
	announced bool
	began     time.Time
	wanted    playpb.SoundPath
	track     Track

	// quality is zero while nothing is sent.
	quality audio.Quality
	cutter  audio.Cutter
	encoder audio.Encoder
}

// StreamsSound says whether the player has been told that the game's sound is continuous.
func (s *Stream) StreamsSound() bool {
	return s.samples != nil && s.samples.announced
}

// AnswerTrack replies to the player's offer of a track. A nil track refuses it.
func (s *Stream) AnswerTrack(track Track, answer string) {
	if track != nil {
		s.samples.track = track
	}
	s.send(&playpb.Down{Kind: &playpb.Down_TrackAnswer{TrackAnswer: &playpb.Track{Sdp: answer}}})
}

// Listen takes the player's choice of how continuous sound comes.
func (s *Stream) Listen(path playpb.SoundPath) {
	if s.StreamsSound() {
		s.samples.wanted = path
	}
}

// takeSamples leaves the coding for Flush, so that the picture goes first.
func (s *Stream) takeSamples(samples emu.Samples) {
	now := time.Now()
	if s.samples == nil {
		s.samples = &sampleSender{began: now}
	}
	if quality := s.chooseQuality(now); quality != s.samples.quality {
		s.samples.quality = quality
		if quality.Rate > 0 {
			s.samples.cutter.SetFormat(quality.Rate, quality.Length)
		}
	}
	if s.samples.quality.Rate > 0 {
		s.samples.cutter.Write(samples, now)
	}
}

// chooseQuality gives sound at most half of the data saver's budget, and little of a congested link.
func (s *Stream) chooseQuality(now time.Time) audio.Quality {
	qualities, overhead := audio.ADPCM, packetOverhead
	switch wanted := s.samples.wanted; {
	case wanted == playpb.SoundPath_SOUND_PATH_TRACK && s.samples.track != nil:
		qualities, overhead = audio.Opus, trackOverhead
	case wanted != playpb.SoundPath_SOUND_PATH_TRACK && wanted != playpb.SoundPath_SOUND_PATH_CHANNEL:
		return audio.Quality{}
	}
	if s.window.congested(now) {
		qualities = qualities[1:]
	}
	for _, quality := range qualities {
		if s.budget.allows(2 * quality.BytesPerSecond(overhead)) {
			return quality
		}
	}
	return audio.Quality{}
}

// sendSamples sends the packets that are ready, or drops them: none waits for room.
func (s *Stream) sendSamples(now time.Time) {
	if s.samples == nil {
		return
	}
	if !s.samples.announced {
		s.samples.announced = true
		s.send(&playpb.Down{Kind: &playpb.Down_SoundStream{SoundStream: &playpb.SoundStream{}}})
	}
	for packet, ready := s.samples.cutter.Next(); ready; packet, ready = s.samples.cutter.Next() {
		if s.samples.quality.Rate > 0 && now.Sub(s.roomAt) < soundGrace {
			s.sendPacket(packet, now)
		}
	}
}

func (s *Stream) sendPacket(packet audio.Packet, now time.Time) {
	quality, at := s.samples.quality, packet.Start.Sub(s.samples.began)
	data, err := s.samples.encoder.Encode(packet, quality)
	switch {
	case err != nil:
		s.err = fmt.Errorf("coding sound: %w", err)
	case quality.OpusBitrate == 0:
		samples := &playpb.Samples{Adpcm: data, Rate: uint32(quality.Rate), TimeMs: Milliseconds(at)}
		s.send(&playpb.Down{Kind: &playpb.Down_Samples{Samples: samples}})
	default:
		s.samples.track.Send(data, at, packet.First)
		s.budget.spendWire(len(data)+trackOverhead, now)
		s.bytesSent += uint64(len(data))
	}
}
