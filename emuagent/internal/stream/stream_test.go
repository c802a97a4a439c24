package stream

import (
	"io"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/internal/testenv/tone"
	"github.com/tilecast/tilecast/internal/transport"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/proto/tile"
)

// recorder is a transport that keeps what it is sent, for messages of one piece.
type recorder struct {
	messages  []*playpb.Down
	wireBytes int
}

func (*recorder) Receive() ([]byte, error) { return nil, io.EOF }
func (*recorder) Close(time.Duration)      {}
func (*recorder) Path() transport.Path     { return transport.Direct }

func (r *recorder) Send(datagram []byte) error {
	var piece playpb.Piece
	message := &playpb.Down{}
	if proto.Unmarshal(datagram, &piece) != nil || proto.Unmarshal(piece.GetData(), message) != nil {
		return io.ErrUnexpectedEOF
	}
	r.messages = append(r.messages, message)
	r.wireBytes += len(piece.GetData()) + packetOverhead
	return nil
}

func record(stage *Stage, bytesPerSecond uint32) (*Stream, *recorder) {
	sent := &recorder{}
	return New(transport.NewAgentEnd(sent), stage, &playpb.Hello{BytesPerSecond: bytesPerSecond}, &playpb.Welcome{}), sent
}

func TestNoisyGameKeepsItsPictureUnderTheDataSaver(t *testing.T) {
	const budget, seconds, tick = 1000, 30, 40 * time.Millisecond
	clip := []byte("a short clip")
	for name, noise := range map[string]emu.Event{
		"sound":     emu.Sound{Clip: clip},
		"volume":    emu.Volume{Percent: 50},
		"vibration": emu.Vibration{Duration: tick},
	} {
		synctest.Test(t, func(t *testing.T) {
			var stage Stage
			stream, sent := record(&stage, budget)
			for now := time.Duration(0); now < seconds*time.Second; now += tick {
				stage.Show(emu.Frame{Picture: tile.Picture{Width: 1, Height: 1, RGB565: []uint16{uint16(now / tick)}}, Time: now})
				stage.Show(noise)
				if _, err := stream.Flush(now); err != nil {
					t.Fatal(err)
				}
				stream.Acknowledge(&playpb.Report{Pieces: uint32(len(sent.messages))}, now)
				time.Sleep(tick)
			}
			frames := 0
			for _, message := range sent.messages {
				if message.GetFrame() != nil {
					frames++
				}
			}
			if others := len(sent.messages) - frames; frames < 3*seconds || others < 3*seconds || sent.wireBytes > budget*(seconds+2) {
				t.Errorf("%s: %d frames and %d other messages in %d bytes", name, frames, others, sent.wireBytes)
			}
		})
	}
}

func TestLastNoticeComesBeforeTheEnd(t *testing.T) {
	var stage Stage
	stream, sent := record(&stage, 0)
	stage.Show(emu.Notice{Kind: playpb.NoticeKind_NOTICE_KIND_NETWORK_REFUSED})
	stream.End(&playpb.End{Reason: playpb.EndReason_END_REASON_EXITED})
	if len(sent.messages) != 3 || sent.messages[1].GetNotice() == nil || sent.messages[2].GetEnd() == nil {
		t.Errorf("sent %v", sent.messages)
	}
}

func TestWindowNarrowsWhileTheLinkIsCongested(t *testing.T) {
	var w window
	now := time.Now()
	for i, c := range []struct {
		after, roundTrip time.Duration
		congested        bool
	}{
		{0, time.Second, false}, // A long way is no queue.
		{0, 40 * time.Millisecond, false},
		{0, 500 * time.Millisecond, false}, // Nor is one resend.
		{0, time.Second, true},
		{9 * time.Second, 300 * time.Millisecond, true},
		{9 * time.Second, 50 * time.Millisecond, true},
		{time.Second, 50 * time.Millisecond, false},
	} {
		now = now.Add(c.after)
		last := uint32(2*i + 1)
		w.add(transport.Sent{Pieces: last}, now.Add(-c.roundTrip))
		w.add(transport.Sent{Pieces: last + 1, Bytes: transport.ReportBytes}, now)
		w.acknowledge(&playpb.Report{Pieces: last}, now)
		if w.hasRoom(now) == c.congested {
			t.Errorf("report %d, after %v: room %t", i, c.roundTrip, w.hasRoom(now))
		}
	}
}

func TestEachConnectionLearnsThePadBeforeThePicture(t *testing.T) {
	var stage Stage
	stage.Show(emu.Frame{Picture: tile.Picture{Width: 1, Height: 1, RGB565: []uint16{1}}})
	stage.Show(emu.Pad{Layout: playpb.PadLayout_PAD_LAYOUT_GBA})
	for range 2 {
		stream, sent := record(&stage, 0)
		if _, err := stream.Flush(0); err != nil {
			t.Fatal(err)
		}
		stream.Move()
		if m := sent.messages; len(m) != 4 || m[1].GetPad().GetLayout() != playpb.PadLayout_PAD_LAYOUT_GBA || m[2].GetFrame() == nil || m[3].GetMove() == nil {
			t.Errorf("sent %v", m)
		}
	}
}

func TestSamplesAreDroppedWhileTheWindowStaysFull(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const tick = 40 * time.Millisecond
		var stage Stage
		stream, sent := record(&stage, 0)
		sine := tone.Sine{Hertz: 440}
		play := func(ticks int) (messages int) {
			before := len(sent.messages)
			for range ticks {
				stage.Show(emu.Samples{PCM: sine.Next(320, 8000, 1), Rate: 8000, Channels: 1})
				if _, err := stream.Flush(0); err != nil {
					t.Fatal(err)
				}
				time.Sleep(tick)
			}
			return len(sent.messages) - before
		}
		play(1)
		stream.Listen(playpb.SoundPath_SOUND_PATH_CHANNEL)
		// The window takes 19 packets, and the grace six more.
		if messages := play(50); messages < 20 || messages > 26 {
			t.Errorf("%d messages went to a player who reports none", messages)
		}
		stream.Acknowledge(&playpb.Report{Pieces: uint32(len(sent.messages)), WaitedMs: 2000}, 0)
		if messages := play(2); messages != 2 {
			t.Errorf("%d messages followed the report", messages)
		}
	})
}
