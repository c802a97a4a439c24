package stream

import (
	"crypto/sha256"
	"maps"
	"slices"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/internal/transport"
	"github.com/tilecast/tilecast/proto/playpb"
)

const (
	maxClipBytes = 2 << 20
	// maxClipsBytes is what a player promises to keep on one connection.
	maxClipsBytes = 16 << 20
	maxClips      = 4096
	// clipPartBytes fills three pieces, with room for the part's other fields.
	clipPartBytes = 3*transport.PieceBytes - 32
	// onTime is how late a sound may be, and still play from its beginning.
	onTime = 300 * time.Millisecond
)

type clipDigest [8]byte

// clipSender follows which clips a connection has. They go in parts, so that frames can go between.
type clipSender struct {
	sentBytes  map[clipDigest]int
	totalBytes int

	// The clip hashed last, since a long one comes up again with each of its parts.
	hashed []byte
	digest clipDigest
}

// admit returns the clip's digest, or false if the player has no room for it.
func (c *clipSender) admit(clip []byte) (clipDigest, bool) {
	if len(clip) == 0 || len(clip) > maxClipBytes {
		return clipDigest{}, false
	}
	if len(clip) != len(c.hashed) || &clip[0] != &c.hashed[0] {
		sum := sha256.Sum256(clip)
		c.hashed, c.digest = clip, clipDigest(sum[:])
	}
	if _, known := c.sentBytes[c.digest]; known {
		return c.digest, true
	}
	if c.totalBytes+len(clip) > maxClipsBytes || len(c.sentBytes) == maxClips {
		return clipDigest{}, false
	}
	if c.sentBytes == nil {
		c.sentBytes = map[clipDigest]int{}
	}
	c.sentBytes[c.digest] = 0
	c.totalBytes += len(clip)
	return c.digest, true
}

// sendSounds brings each channel up to date. A channel whose clip is still on its way stays due.
func (s *Stream) sendSounds(gameTime time.Duration) {
	for _, channel := range slices.Sorted(maps.Keys(s.stage.sounds)) {
		if sound := s.stage.sounds[channel]; sound.version != s.has.sounds[channel] && s.sendSound(sound.value, gameTime) {
			s.has.sounds[channel] = sound.version
		}
	}
}

func (s *Stream) sendSound(sound emu.Sound, gameTime time.Duration) (done bool) {
	message := &playpb.Sound{Channel: uint32(sound.Channel)}
	if digest, admitted := s.clips.admit(sound.Clip); admitted {
		s.sendClipParts(digest, sound.Clip)
		if s.clips.sentBytes[digest] < len(sound.Clip) {
			return false
		}
		message.Digest, message.Loop = digest[:], sound.Loop
		if late := gameTime - sound.Start; late > onTime {
			message.OffsetMs = Milliseconds(late)
		}
	}
	s.send(&playpb.Down{Kind: &playpb.Down_Sound{Sound: message}})
	return true
}

// sendClipParts sends one part if any is left, and more while there is room.
func (s *Stream) sendClipParts(digest clipDigest, clip []byte) {
	for part := range slices.Chunk(clip[s.clips.sentBytes[digest]:], clipPartBytes) {
		s.send(&playpb.Down{Kind: &playpb.Down_Clip{Clip: &playpb.Clip{Digest: digest[:], Size: uint32(len(clip)), Data: part}}})
		s.clips.sentBytes[digest] += len(part)
		if now := time.Now(); !s.window.hasRoom(now) || !s.budget.hasRoom(now) {
			return
		}
	}
}
