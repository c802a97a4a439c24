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
	// reportWithin is how long a message may go unreported. With none, a report is only a sign of life,
	// and waits for the agent's next heartbeat.
	reportWithin, idleReportAfter = time.Second, 2500 * time.Millisecond
	// pingEvery reads the game's clock often enough to know its speed, however the connection ends.
	pingEvery = 5 * time.Second
)

// inputRepeats beat the 400 ms or more that a lost input would otherwise wait. They go only after a loss.
var inputRepeats = []time.Duration{8 * time.Millisecond, 24 * time.Millisecond}

var errMoved = errors.New("the game has moved to another node")

// connection is one connection of a player, from its Hello to its end.
type connection struct {
	*player
	conn     *transport.Conn
	search   *search
	switcher *switcher
	decoder  *tile.Decoder
	ear      *ear

	welcomed, quitting bool
	// streamsSound says that the game's sound is continuous.
	streamsSound bool
	// soundCarrier is the one on which it was last asked for.
	soundCarrier transport.Carrier
	// offered holds the carriers whose offer of a track has not been answered, the oldest first.
	offered []transport.Carrier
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

func newConnection(p *player, carrier transport.Carrier, search *search) *connection {
	now, conn := time.Now(), transport.NewPlayerEnd(carrier)
	return &connection{
		player: p, conn: conn, search: search, switcher: &switcher{player: p, conn: conn, key: search.key},
		decoder: tile.NewDecoder(p.config.Cache), ear: &ear{hear: p.config.Sound.Hear},
		lastMessageAt: now, reportedAt: now, answers: make(chan *playpb.Up),
	}
}

// run returns nil when the agent has said goodbye.
func (c *connection) run(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	var switching sync.WaitGroup
	defer switching.Wait()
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

	hello := &playpb.Hello{Version: playpb.Version, Ticket: c.search.ticket, CacheList: c.cacheList(), BytesPerSecond: c.config.BytesPerSecond}
	c.send(&playpb.Up{Kind: &playpb.Up_Hello{Hello: hello}})
	if c.config.EvenPace {
		c.send(&playpb.Up{Kind: &playpb.Up_Pace{Pace: &playpb.Pace{Even: true}}})
	}
	switching.Go(func() { c.switcher.run(ctx, c.search) })
	wake := time.NewTimer(reportWithin)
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
		case <-c.conn.Switched():
			c.handleSwitch()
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
		return reportWithin
	}
	wait := reportWithin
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
	if c.conn.ReportDue() || c.untilReport() <= 0 {
		c.queueReport(false)
	}
	_ = c.conn.Flush()
	return min(wait, c.untilReport())
}

func (c *connection) untilReport() time.Duration {
	if c.conn.Unreported() > 0 {
		return reportWithin - time.Since(c.reportedAt)
	}
	return idleReportAfter - time.Since(c.reportedAt)
}

// handleSwitch reports at once, which has the agent tell the server of the new path.
func (c *connection) handleSwitch() {
	c.queueReport(false)
	if c.welcomed {
		c.result.Transport = Transport(c.conn.Path())
	}
	if c.streamsSound {
		c.askForSound()
	}
}

func (c *connection) sendInput(input *playpb.Input) {
	c.inputs++
	input.Number = c.inputs
	if !c.atCheckout {
		c.unanswered = append(c.unanswered, time.Now())
	}
	c.queue(&playpb.Up{Kind: &playpb.Up_Input{Input: input}}, inputRepeats)
	// A report that shares the input's packet saves one of its own.
	if c.conn.Unreported() >= transport.ReportBytes/4 || c.conn.Unreported() > 0 && c.untilReport() < reportWithin/2 {
		c.queueReport(false)
	}
}

func (c *connection) quit() {
	c.quitting = true
	c.switcher.quitting.Store(true)
	// The ping reads the game's clock one last time.
	c.queueReport(true)
	c.send(&playpb.Up{Kind: &playpb.Up_Quit{Quit: &playpb.Quit{}}})
}

func (c *connection) queueReport(ping bool) {
	report := c.conn.TakeReport()
	c.reportedAt = time.Now()
	if ping || time.Since(c.pingedAt) >= pingEvery {
		report.Ping, c.pingedAt = 1, c.reportedAt
	}
	// A lost report would hold up the inputs behind it.
	c.queue(&playpb.Up{Kind: &playpb.Up_Report{Report: report}}, inputRepeats[:1])
}

func (c *connection) send(message proto.Message) {
	c.queue(message, inputRepeats[:1])
	_ = c.conn.Flush()
}

// queue leaves it to the receiving side to find the connection dead, since the agent's goodbye may still be unread.
func (c *connection) queue(message proto.Message, repeats []time.Duration) {
	if !c.conn.Lossy() {
		repeats = nil
	}
	_, _ = c.conn.Queue(message, repeats...)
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
		c.streamsSound = true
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
		// A node that drains takes a request for the seat to mean that this connection is dead.
		if kind.End.GetReason() == playpb.EndReason_END_REASON_TAKEN_OVER && c.switcher.renewing.Load() {
			c.moved = true
		} else {
			c.result.End = kind.End
		}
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
