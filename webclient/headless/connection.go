package headless

import (
	"context"
	"errors"
	"sync"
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

// connection is one transport of a player, from its Hello to its end.
type connection struct {
	*player
	conn    *transport.Conn
	decoder *tile.Decoder
	ear     *ear

	welcomed, quitting bool
	// unanswered holds when each input that no frame has followed yet was sent, up to the newest.
	unanswered []time.Time
	inputs     uint32

	atCheckout       bool
	answeredCheckout uint32
	// answers come from the goroutines that deal with the ledger.
	answers   chan *playpb.Up
	answering sync.WaitGroup

	lastMessageAt, reportedAt, pingedAt time.Time
	// The game's clock as last told, and when that was.
	clock   time.Duration
	clockAt time.Time
}

func newConnection(p *player, carrier transport.Transport) *connection {
	now := time.Now()
	return &connection{
		player: p, conn: transport.NewPlayerEnd(carrier), decoder: tile.NewDecoder(p.config.Cache), ear: &ear{hear: p.config.Sound.Hear},
		lastMessageAt: now, reportedAt: now, answers: make(chan *playpb.Up),
	}
}

// run returns nil when the agent has said goodbye.
func (c *connection) run(ctx context.Context, ticket string) error {
	ctx, cancel := context.WithCancel(ctx)
	defer c.answering.Wait()
	defer cancel()
	received, failed := make(chan *playpb.Down), make(chan error, 1)
	go func() {
		defer close(received)
		for {
			message := &playpb.Down{}
			if err := c.conn.Receive(message); err != nil {
				failed <- err
				return
			}
			received <- message
		}
	}()
	defer func() {
		closed := make(chan struct{})
		go func() { c.conn.Abort(); close(closed) }()
		for range received {
		}
		<-closed
		if c.welcomed {
			c.told, c.reached = c.clock, c.clock+c.lastMessageAt.Sub(c.clockAt)
		}
		c.result.SoundBytes += c.ear.bytesHeard()
	}()

	hello := &playpb.Hello{Version: playpb.Version, Ticket: ticket, CacheList: c.cacheList(), BytesPerSecond: c.config.BytesPerSecond}
	c.send(&playpb.Up{Kind: &playpb.Up_Hello{Hello: hello}})
	wake := time.NewTimer(reportEvery)
	defer wake.Stop()
	for c.result.End == nil {
		select {
		case message, open := <-received:
			if !open {
				return <-failed
			}
			c.handleMessage(ctx, message)
			if c.moved {
				return errMoved
			}
		case answer := <-c.answers:
			c.send(answer)
		case <-wake.C:
			if time.Since(c.lastMessageAt) >= transport.SilenceTimeout {
				return errors.New("the agent went silent")
			}
		case <-ctx.Done():
			// Quitting frees the seat at once, where vanishing would hold it for minutes.
			c.send(&playpb.Up{Kind: &playpb.Up_Quit{Quit: &playpb.Quit{}}})
			go c.conn.Close()
			for message := range received {
				if message.GetEnd() != nil {
					break
				}
			}
			return ctx.Err()
		}
		wake.Reset(c.act())
	}
	return nil
}

// act sends what is due, and returns how long until more is.
func (c *connection) act() time.Duration {
	if c.result.End != nil {
		return reportEvery
	}
	wait := reportEvery
	if c.welcomed && !c.quitting {
		now := c.elapsed()
		for c.keys.Due() <= min(now, c.config.Duration) {
			c.sendInput(c.keys.Take())
		}
		if now >= c.config.Duration {
			c.quit()
		} else {
			wait = min(c.keys.Due(), c.config.Duration) - now
		}
	}
	if c.conn.ReportDue() || time.Since(c.reportedAt) >= reportEvery {
		c.report(time.Since(c.pingedAt) >= pingEvery)
	}
	return min(wait, reportEvery-time.Since(c.reportedAt))
}

func (c *connection) sendInput(input *playpb.Input) {
	c.inputs++
	input.Number = c.inputs
	if !c.atCheckout {
		c.unanswered = append(c.unanswered, time.Now())
	}
	c.send(&playpb.Up{Kind: &playpb.Up_Input{Input: input}}, inputRepeats...)
}

func (c *connection) quit() {
	c.quitting = true
	// The ping reads the game's clock one last time.
	c.report(true)
	c.send(&playpb.Up{Kind: &playpb.Up_Quit{Quit: &playpb.Quit{}}})
}

func (c *connection) report(ping bool) {
	report := c.conn.TakeReport()
	c.reportedAt = time.Now()
	if ping {
		report.Ping, c.pingedAt = 1, c.reportedAt
	}
	c.send(&playpb.Up{Kind: &playpb.Up_Report{Report: report}})
}

func (c *connection) send(message proto.Message, repeats ...time.Duration) {
	// A lost report would hold up the inputs behind it.
	if repeats == nil && c.conn.Lossy() {
		repeats = inputRepeats[:1]
	}
	// It is for the receiving side to find the transport dead, since the agent's goodbye may still be unread.
	_, _ = c.conn.Send(message, repeats...)
}

func (c *connection) handleMessage(ctx context.Context, message *playpb.Down) {
	c.lastMessageAt = time.Now()
	switch kind := message.GetKind().(type) {
	case *playpb.Down_Welcome:
		c.handleWelcome(kind.Welcome)
	case *playpb.Down_Frame:
		c.handleFrame(kind.Frame)
	case *playpb.Down_Heartbeat:
		c.readClock(kind.Heartbeat.GetGameTimeMs())
	case *playpb.Down_Clip:
		c.result.SoundBytes += len(kind.Clip.GetData())
	case *playpb.Down_SoundStream:
		c.askForSound()
	case *playpb.Down_TrackAnswer:
		c.handleTrackAnswer(kind.TrackAnswer.GetSdp())
	case *playpb.Down_Samples:
		c.ear.hearSamples(kind.Samples)
	case *playpb.Down_Checkout:
		c.handleCheckout(ctx, kind.Checkout)
	case *playpb.Down_Notice:
		if kind.Notice.GetKind() == playpb.NoticeKind_NOTICE_KIND_PURCHASED {
			c.result.Purchases++
		}
	case *playpb.Down_Move:
		c.moved = true
	case *playpb.Down_End:
		c.result.End = kind.End
	}
}

func (c *connection) handleWelcome(welcome *playpb.Welcome) {
	if c.welcomes > 0 {
		if !welcome.GetResumed() {
			c.result.Restarts++
		}
		c.result.LostMS += c.lostTime(welcome).Milliseconds()
		// Nobody presses keys at a picture that is not there.
		for c.keys.Due() < c.elapsed() {
			c.keys.Take()
		}
	}
	c.welcomes++
	c.welcomed = true
	c.result.Transport = Transport(c.conn.Path())
	c.readClock(welcome.GetGameTimeMs())
}

// lostTime is how far a reconnection went back. The clock is told only now and then, and may have stood still since.
// So the time after that counts only for a game that is known to have been cut off.
func (p *player) lostTime(welcome *playpb.Welcome) time.Duration {
	before := p.told
	if welcome.GetInterrupted() || welcome.GetReplayed() || !welcome.GetResumed() && welcome.GetRole() == playpb.Role_ROLE_HOST {
		before = p.reached
	}
	return max(before-time.Duration(welcome.GetGameTimeMs())*time.Millisecond, 0)
}

func (c *connection) readClock(ms uint32) {
	clock := time.Duration(ms) * time.Millisecond
	if !c.clockAt.IsZero() {
		c.gameTime += clock - c.clock
		c.realTime += c.lastMessageAt.Sub(c.clockAt)
	}
	c.clock, c.clockAt = clock, c.lastMessageAt
}

func (c *connection) handleFrame(frame *playpb.Frame) {
	c.result.PayloadBytes += len(frame.GetData())
	picture, err := c.decoder.Decode(frame.GetData())
	if errors.Is(err, tile.ErrAwaitingStart) {
		return
	}
	if err != nil {
		c.result.ChecksumFailures++
		c.send(&playpb.Up{Kind: &playpb.Up_PictureReset{PictureReset: &playpb.Reset{CacheList: c.cacheList()}}})
		return
	}
	c.result.LastFrame = c.elapsed()
	c.result.Frames++
	if c.result.Frames == 1 {
		c.result.FirstFrame = c.result.LastFrame
	}
	for len(c.unanswered) > 0 && c.inputs-uint32(len(c.unanswered)) < frame.GetInput() {
		c.result.Latencies = append(c.result.Latencies, time.Since(c.unanswered[0]))
		c.unanswered = c.unanswered[1:]
	}
	c.result.Picture = picture.CopyTo(c.result.Picture)
	c.keys.See(picture)
	if c.config.Watch != nil {
		c.config.Watch(c.welcomes, picture)
	}
}

func (c *connection) cacheList() []byte {
	if c.config.Cache == nil {
		return nil
	}
	list := c.config.Cache.List()
	c.result.PayloadBytes += len(list)
	return list
}
