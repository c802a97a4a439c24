package stream

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/tilecast/tilecast/internal/transport"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/proto/tile"
)

const (
	heartbeatAfter = 2 * time.Second
	repeatAfter    = 5 * time.Millisecond
)

// ErrPicture marks an error of Flush that is the game's fault. The connection still works.
var ErrPicture = errors.New("the game's picture cannot be sent")

// Stream sends a stage to one connection. After the connection fails it sends nothing more, and Flush says why.
type Stream struct {
	conn  *transport.Conn
	stage *Stage
	err   error

	encoder    *tile.Encoder
	pictureErr error
	// inputBase is how far the machine's input numbers are ahead of this connection's.
	inputBase, echoedInput uint32
	clips                  clipSender
	// samples is nil until the game has given some.
	samples *sampleSender

	window window
	budget budget
	// roomAt is when the window last had room.
	roomAt    time.Time
	lossUntil time.Time
	lastSent  time.Time
	bytesSent uint64
}

// New welcomes the player who said hello. The machine has seen inputBase inputs before this connection.
func New(conn *transport.Conn, stage *Stage, hello *playpb.Hello, welcome *playpb.Welcome, inputBase uint32) *Stream {
	s := &Stream{conn: conn, stage: stage, inputBase: inputBase, echoedInput: inputBase}
	s.SetBudget(hello.GetBytesPerSecond())
	s.ResetPicture(hello.GetCacheList())
	stage.resend()
	stage.listener = s
	s.send(&playpb.Down{Kind: &playpb.Down_Welcome{Welcome: welcome}})
	return s
}

// ResetPicture starts the picture stream again.
func (s *Stream) ResetPicture(cacheList []byte) {
	s.encoder = tile.NewEncoder(tile.EncoderConfig{CacheList: cacheList})
	s.stage.frame.resend()
}

// SetBudget sets the data saver. 0 lifts it.
func (s *Stream) SetBudget(bytesPerSecond uint32) {
	s.budget.set(bytesPerSecond)
}

// Acknowledge takes the player's report.
func (s *Stream) Acknowledge(report *playpb.Report, gameTime time.Duration) {
	now := time.Now()
	s.window.acknowledge(report, now)
	if report.GetLoss() {
		s.lossUntil = now.Add(transport.LossMemory)
	}
	// The room is for a player who pings but never acknowledges, and would grow the window's list.
	if report.GetPing() != 0 && len(s.window.flights) < windowBytes {
		s.sendHeartbeat(report.GetPing(), gameTime)
	}
}

// RoundTrip is the latest measured.
func (s *Stream) RoundTrip() time.Duration {
	return s.window.roundTrip
}

// TakeBytesSent returns the piece data sent since the last call.
func (s *Stream) TakeBytesSent() uint64 {
	bytes := s.bytesSent
	s.bytesSent = 0
	return bytes
}

// Flush sends what has changed and has room. It returns when to call again, if nothing happens sooner.
func (s *Stream) Flush(gameTime time.Duration) (again time.Time, err error) {
	now := time.Now()
	untilStill := s.stage.frame.value.Time + stillAfter - gameTime
	if untilStill <= 0 {
		s.stage.Refresh()
	}
	if s.window.hasRoom(now) {
		s.roomAt = now
		// The budget is checked once for picture and sound, so that neither can starve the other.
		if s.budget.hasRoom(now) {
			s.sendPad()
			s.sendFrame()
			s.sendSounds(gameTime)
			s.sendEffects()
		}
		s.sendNotices()
	}
	s.sendSamples(now)
	if now.Sub(s.lastSent) >= heartbeatAfter {
		s.sendHeartbeat(0, gameTime)
	}

	wait := heartbeatAfter - now.Sub(s.lastSent)
	if s.stage.cutscene.withheld {
		wait = min(wait, untilStill)
	}
	if !s.budget.hasRoom(now) {
		wait = min(wait, s.budget.repaidAt.Sub(now))
	}
	return now.Add(wait), cmp.Or(s.pictureErr, s.err)
}

// End sends the last picture and notices, whatever room there is, and the reason.
func (s *Stream) End(end *playpb.End) {
	s.sendLast(&playpb.Down{Kind: &playpb.Down_End{End: end}})
}

// Move is as End, for a game that goes on at another node.
func (s *Stream) Move() {
	s.sendLast(&playpb.Down{Kind: &playpb.Down_Move{Move: &playpb.Move{}}})
}

// Leave parts the stream from its stage, which may be held for long.
func (s *Stream) Leave() {
	if s.stage.listener == s {
		s.stage.listener = nil
	}
}

func (s *Stream) sendLast(message *playpb.Down) {
	s.stage.Refresh()
	s.sendPad()
	s.sendFrame()
	s.sendNotices()
	s.send(message)
}

func (s *Stream) sendPad() {
	if layout, changed := s.stage.pad.take(); changed {
		s.send(&playpb.Down{Kind: &playpb.Down_Pad{Pad: &playpb.Pad{Layout: layout}}})
	}
}

func (s *Stream) sendFrame() {
	frame, changed := s.stage.frame.take()
	if !changed || s.err != nil {
		return
	}
	var message playpb.Frame
	var err error
	if message.Data, err = s.encoder.Encode(frame.Picture); err != nil {
		s.pictureErr = fmt.Errorf("%w: %w", ErrPicture, err)
	}
	if message.Data == nil {
		return
	}
	if frame.Input > s.echoedInput {
		message.Input, s.echoedInput = frame.Input-s.inputBase, frame.Input
	}
	s.send(&playpb.Down{Kind: &playpb.Down_Frame{Frame: &message}})
}

func (s *Stream) sendEffects() {
	if percent, changed := s.stage.volume.take(); changed {
		s.send(&playpb.Down{Kind: &playpb.Down_Volume{Volume: &playpb.Volume{Percent: uint32(percent)}}})
	}
	if duration, changed := s.stage.vibration.take(); changed {
		s.send(&playpb.Down{Kind: &playpb.Down_Vibration{Vibration: &playpb.Vibration{Ms: Milliseconds(duration)}}})
	}
}

// sendNotices sends what is rare, and too important to wait for the data saver.
func (s *Stream) sendNotices() {
	if prompt, changed := s.stage.prompt.take(); changed {
		s.send(&playpb.Down{Kind: &playpb.Down_Prompt{Prompt: prompt}})
	}
	if checkout, changed := s.stage.checkout.take(); changed {
		s.send(&playpb.Down{Kind: &playpb.Down_Checkout{Checkout: checkout}})
	}
	for _, kind := range s.stage.notices {
		s.send(&playpb.Down{Kind: &playpb.Down_Notice{Notice: &playpb.Notice{Kind: kind}}})
	}
	s.stage.notices = nil
}

func (s *Stream) sendHeartbeat(ping uint32, gameTime time.Duration) {
	heartbeat := &playpb.Heartbeat{Ping: ping, GameTimeMs: Milliseconds(gameTime)}
	s.send(&playpb.Down{Kind: &playpb.Down_Heartbeat{Heartbeat: heartbeat}})
}

func (s *Stream) send(message *playpb.Down) {
	if s.err != nil {
		return
	}
	now := time.Now()
	// Every message is repeated, not frames alone: one that is lost holds up those behind it.
	// On a congested link, though, it is our own bytes that cause the loss.
	var repeats []time.Duration
	if now.Before(s.lossUntil) && !s.window.congested(now) {
		repeats = append(repeats, repeatAfter)
	}
	var sent transport.Sent
	sent, s.err = s.conn.Send(message, repeats...)
	if s.err != nil {
		return
	}
	s.window.add(sent, now)
	s.budget.spend(sent.Bytes, now)
	if sent.Repeated {
		s.budget.spend(sent.Bytes, now)
	}
	s.lastSent = now
	s.bytesSent += uint64(sent.Bytes)
}

// Milliseconds converts a time for the wire.
func Milliseconds(d time.Duration) uint32 {
	return uint32(max(0, d.Milliseconds()))
}
