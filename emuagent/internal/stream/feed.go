package stream

import (
	"fmt"
	"slices"
	"time"

	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/proto/tile"
)

// gatherEvery bounds how often those who watch get a whole picture because somebody joined.
const gatherEvery = 5 * time.Second

// feed is one coded sequence of frames. Each stream begins on its own, and viewers who keep up come to share one,
// since coding costs more than sending. A feed goes as fast as its quickest member.
type feed struct {
	encoder *tile.Encoder
	members []*Stream
	// has is the version of the stage's frame that was coded last.
	has version
	err error
}

// newFeed moves streams to a feed that begins with a whole picture.
func newFeed(cacheList []byte, members ...*Stream) {
	f := &feed{encoder: tile.NewEncoder(tile.EncoderConfig{CacheList: cacheList}), members: members}
	for _, member := range members {
		if member.feed != nil {
			member.feed.remove(member)
		}
		member.feed = f
	}
}

func (f *feed) remove(member *Stream) {
	f.members = slices.DeleteFunc(f.members, func(other *Stream) bool { return other == member })
}

// sendFrame sends the stage's frame, if it is new, to all who share the stream's feed.
func (s *Stream) sendFrame() {
	if s.feed.has == s.stage.frame.version || s.err != nil {
		return
	}
	if s.role == playpb.Role_ROLE_VIEWER {
		s.regroup(time.Now())
	}
	f := s.feed
	frame, _ := s.stage.frame.take(&f.has)
	data, err := f.encoder.Encode(frame.Picture)
	if err != nil {
		f.err = fmt.Errorf("%w: %w", ErrPicture, err)
	}
	if data != nil {
		for _, member := range f.members {
			member.sendCoded(data, frame.Input)
		}
	}
}

// regroup takes off a viewer's feed those who cannot keep up with it, and now and then puts all who can on one.
func (s *Stream) regroup(now time.Time) {
	for _, member := range slices.Clone(s.feed.members) {
		if len(member.feed.members) > 1 && !member.canShare(now) {
			member.ResetPicture(nil)
		}
	}
	if now.Sub(s.stage.gatheredAt) < gatherEvery || !s.canShare(now) {
		return
	}
	able := slices.DeleteFunc(slices.Clone(s.stage.streams), func(other *Stream) bool { return !other.canShare(now) })
	if len(able) > len(s.feed.members) {
		s.stage.gatheredAt = now
		newFeed(nil, able...)
	}
}

func (s *Stream) canShare(now time.Time) bool {
	lagging := !s.window.hasRoom(now) && now.Sub(s.window.flights[0].at) > maxUnseen+s.window.leastRoundTrip
	return s.role == playpb.Role_ROLE_VIEWER && !s.loner && !lagging && s.budget.bytesPerSecond == 0
}
