package emuagent

import (
	"errors"
	"time"

	"golang.org/x/time/rate"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/internal/progress"
	"github.com/tilecast/tilecast/emuagent/internal/stream"
	"github.com/tilecast/tilecast/internal/rtc"
	"github.com/tilecast/tilecast/internal/transport"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/proto/playpb"
)

// idleWarning is how long before being held an idle player is told.
const idleWarning = time.Minute

// connection is a seated player's transport, with the stream that goes down it.
// Its goroutine only receives; the seat does the rest.
type connection struct {
	agent  *Agent
	conn   *transport.Conn
	stream *stream.Stream
	// track is nil unless the game's sound is continuous, and the player has offered one.
	track    *rtc.Track
	received chan incoming
	closed   chan struct{}

	lastMessageAt, lastInputAt time.Time
	warnedIdle                 bool
	// notifiedSave is where the player believes their newest save to be.
	notifiedSave progress.SaveState
	// costly limits the requests that take milliseconds or reach the store.
	costly *rate.Limiter
}

type incoming struct {
	message *playpb.Up
	err     error
}

func (a *Agent) connect(first handshake, session *session, welcome *playpb.Welcome) *connection {
	c := &connection{
		agent:         a,
		conn:          first.conn,
		stream:        stream.New(first.conn, &session.stage, first.hello, welcome, session.inputBase),
		received:      make(chan incoming, 16),
		closed:        make(chan struct{}),
		lastMessageAt: time.Now(),
		lastInputAt:   time.Now(),
		costly:        rate.NewLimiter(1, 20),
	}
	a.connections.Go(c.receive)
	return c
}

// receive passes the player's messages to the seat. It goes on reading once the seat has closed the
// connection, since a transport must be read while it closes.
func (c *connection) receive() {
	for {
		in := incoming{message: &playpb.Up{}}
		in.err = c.conn.Receive(in.message)
		select {
		case c.received <- in:
		case <-c.closed:
		}
		if in.err != nil {
			return
		}
	}
}

// close says goodbye if end is set. It does not wait.
func (c *connection) close(end *playpb.End) {
	close(c.closed)
	c.stream.Leave()
	if end == nil {
		c.agent.connections.Go(c.conn.Abort)
		return
	}
	c.stream.End(end)
	c.agent.connections.Go(c.conn.Close)
}

// move tells the player to ask for another seat, and closes. It does not wait.
func (c *connection) move() {
	close(c.closed)
	c.stream.Leave()
	c.stream.Move()
	c.agent.connections.Go(c.conn.Close)
}

// soundStats is nil unless sound is on an RTP track.
func (c *connection) soundStats() *ctlpb.SoundStats {
	if c.track == nil {
		return nil
	}
	return c.track.Stats()
}

// answerTrack adds the track that the player offers, or refuses it and says why.
func (c *connection) answerTrack(offer string) error {
	peer, isPeer := c.conn.Transport().(*rtc.AgentPeer)
	if !isPeer || !c.stream.StreamsSound() {
		c.stream.AnswerTrack(nil, "")
		return errors.New("the connection has no use for a track")
	}
	track, answer, err := peer.AnswerTrack(offer)
	if err != nil {
		c.stream.AnswerTrack(nil, "")
		return err
	}
	c.track = track
	c.stream.AnswerTrack(track, answer)
	return nil
}

// watchPlayer holds the seat of a player who is silent or idle. It returns when to look again.
func (s *seat) watchPlayer() time.Time {
	player, now := s.player, time.Now()
	idleAfter := s.agent.config.IdleAfter
	silentAt, idleAt := player.lastMessageAt.Add(transport.SilenceTimeout), s.session.idleAt(player.lastInputAt, idleAfter)
	warnAt := idleAt.Add(-min(idleWarning, idleAfter/2))
	switch {
	// A message that waits to be handled is no silence: it is this process that stood still.
	case !now.Before(silentAt) && len(player.received) == 0:
		s.drop(nil, errors.New("the player went silent"))
	case !now.Before(idleAt):
		s.drop(&playpb.End{Reason: playpb.EndReason_END_REASON_IDLE}, errors.New("the player is idle"))
	case player.warnedIdle:
		return earliest(silentAt, idleAt)
	case now.Before(warnAt):
		return earliest(silentAt, warnAt)
	default:
		player.warnedIdle = true
		s.session.stage.Show(emu.Notice{Kind: playpb.NoticeKind_NOTICE_KIND_IDLE})
	}
	return now
}
