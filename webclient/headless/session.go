package headless

import (
	"context"
	"errors"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/internal/transport"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/proto/tile"
)

const (
	reportEvery = time.Second
	// pingEvery reads the game's clock often enough to know its speed, however the connection ends.
	pingEvery = 5 * time.Second
)

// inputRepeats beat the 400 ms or more that a lost input would otherwise wait.
var inputRepeats = []time.Duration{8 * time.Millisecond, 24 * time.Millisecond}

var errMoved = errors.New("the game has moved to another node")

// session is one connection of a player.
type session struct {
	*player
	conn    *transport.Conn
	decoder *tile.Decoder
	ear     *ear

	welcomed, quitting bool
	// unanswered holds when each input that no frame has followed yet was sent, up to the newest.
	unanswered []time.Time
	inputs     uint32

	heardAt, reportedAt, pingedAt time.Time
	// The game's clock as last told, and when that was.
	clock   time.Duration
	clockAt time.Time
}

func newSession(p *player, carrier transport.Transport) *session {
	now := time.Now()
	return &session{
		player: p, conn: transport.NewPlayerEnd(carrier), decoder: tile.NewDecoder(p.config.Cache), ear: &ear{hear: p.config.Sound.Hear},
		heardAt: now, reportedAt: now,
	}
}

// run returns nil when the agent has said goodbye.
func (s *session) run(ctx context.Context, ticket string) error {
	received, failed := make(chan *playpb.Down), make(chan error, 1)
	go func() {
		defer close(received)
		for {
			message := &playpb.Down{}
			if err := s.conn.Receive(message); err != nil {
				failed <- err
				return
			}
			received <- message
		}
	}()
	defer func() {
		closed := make(chan struct{})
		go func() { s.conn.Abort(); close(closed) }()
		for range received {
		}
		<-closed
		s.result.SoundBytes += s.ear.bytesHeard()
	}()

	hello := &playpb.Hello{Version: playpb.Version, Ticket: ticket, CacheList: s.cacheList(), BytesPerSecond: s.config.BytesPerSecond}
	s.send(&playpb.Up{Kind: &playpb.Up_Hello{Hello: hello}})
	wake := time.NewTimer(reportEvery)
	defer wake.Stop()
	for s.result.End == nil {
		select {
		case message, open := <-received:
			if !open {
				return <-failed
			}
			if s.hear(message); s.moved {
				return errMoved
			}
		case <-wake.C:
			if time.Since(s.heardAt) >= transport.SilenceTimeout {
				return errors.New("the agent went silent")
			}
		case <-ctx.Done():
			// Quitting frees the seat at once, where vanishing would hold it for minutes.
			s.send(&playpb.Up{Kind: &playpb.Up_Quit{Quit: &playpb.Quit{}}})
			go s.conn.Close()
			for message := range received {
				if message.GetEnd() != nil {
					break
				}
			}
			return ctx.Err()
		}
		wake.Reset(s.act())
	}
	return nil
}

// act sends what is due, and returns how long until more is.
func (s *session) act() time.Duration {
	if s.result.End != nil {
		return reportEvery
	}
	wait := reportEvery
	if s.welcomed && !s.quitting {
		now := s.elapsed()
		for s.keys.Due() <= min(now, s.config.Duration) {
			s.sendInput(s.keys.Take())
		}
		if now >= s.config.Duration {
			s.quit()
		} else {
			wait = min(s.keys.Due(), s.config.Duration) - now
		}
	}
	if s.conn.ReportDue() || time.Since(s.reportedAt) >= reportEvery {
		s.report(time.Since(s.pingedAt) >= pingEvery)
	}
	return min(wait, reportEvery-time.Since(s.reportedAt))
}

func (s *session) sendInput(input *playpb.Input) {
	s.inputs++
	input.Number = s.inputs
	s.unanswered = append(s.unanswered, time.Now())
	s.send(&playpb.Up{Kind: &playpb.Up_Input{Input: input}}, inputRepeats...)
}

func (s *session) quit() {
	s.quitting = true
	// The ping reads the game's clock one last time.
	s.report(true)
	s.send(&playpb.Up{Kind: &playpb.Up_Quit{Quit: &playpb.Quit{}}})
}

func (s *session) report(ping bool) {
	report := s.conn.TakeReport()
	s.reportedAt = time.Now()
	if ping {
		report.Ping, s.pingedAt = 1, s.reportedAt
	}
	s.send(&playpb.Up{Kind: &playpb.Up_Report{Report: report}})
}

func (s *session) send(message proto.Message, repeats ...time.Duration) {
	// A lost report would hold up the inputs behind it.
	if repeats == nil && s.conn.Lossy() {
		repeats = inputRepeats[:1]
	}
	// It is for the receiving side to find the link dead, since the agent's goodbye may still be unread.
	_, _ = s.conn.Send(message, repeats...)
}

func (s *session) hear(message *playpb.Down) {
	s.heardAt = time.Now()
	switch kind := message.GetKind().(type) {
	case *playpb.Down_Welcome:
		s.hearWelcome(kind.Welcome)
	case *playpb.Down_Frame:
		s.hearFrame(kind.Frame)
	case *playpb.Down_Heartbeat:
		s.readClock(kind.Heartbeat.GetGameTimeMs())
	case *playpb.Down_Clip:
		s.result.SoundBytes += len(kind.Clip.GetData())
	case *playpb.Down_SoundStream:
		s.askForSound()
	case *playpb.Down_TrackAnswer:
		s.hearTrackAnswer(kind.TrackAnswer.GetSdp())
	case *playpb.Down_Samples:
		s.ear.hearSamples(kind.Samples)
	case *playpb.Down_Move:
		s.moved = true
	case *playpb.Down_End:
		s.result.End = kind.End
	}
}

func (s *session) hearWelcome(welcome *playpb.Welcome) {
	if s.welcomes > 0 {
		if !welcome.GetResumed() {
			s.result.Restarts++
		}
		// Nobody presses keys at a picture that is not there.
		for s.keys.Due() < s.elapsed() {
			s.keys.Take()
		}
	}
	s.welcomes++
	s.welcomed = true
	s.result.Transport = Transport(s.conn.Path())
	s.readClock(welcome.GetGameTimeMs())
}

func (s *session) readClock(ms uint32) {
	clock := time.Duration(ms) * time.Millisecond
	if !s.clockAt.IsZero() {
		s.gameTime += clock - s.clock
		s.realTime += s.heardAt.Sub(s.clockAt)
	}
	s.clock, s.clockAt = clock, s.heardAt
}

func (s *session) hearFrame(frame *playpb.Frame) {
	s.result.PayloadBytes += len(frame.GetData())
	picture, err := s.decoder.Decode(frame.GetData())
	if errors.Is(err, tile.ErrAwaitingStart) {
		return
	}
	if err != nil {
		s.result.ChecksumFailures++
		s.send(&playpb.Up{Kind: &playpb.Up_PictureReset{PictureReset: &playpb.Reset{CacheList: s.cacheList()}}})
		return
	}
	s.result.LastFrame = s.elapsed()
	if s.result.Frames++; s.result.Frames == 1 {
		s.result.FirstFrame = s.result.LastFrame
	}
	for len(s.unanswered) > 0 && s.inputs-uint32(len(s.unanswered)) < frame.GetInput() {
		s.result.Latencies = append(s.result.Latencies, time.Since(s.unanswered[0]))
		s.unanswered = s.unanswered[1:]
	}
	s.result.Picture = picture.CopyTo(s.result.Picture)
	s.keys.See(picture)
	if s.config.Watch != nil {
		s.config.Watch(s.welcomes, picture)
	}
}

func (s *session) cacheList() []byte {
	if s.config.Cache == nil {
		return nil
	}
	list := s.config.Cache.List()
	s.result.PayloadBytes += len(list)
	return list
}
