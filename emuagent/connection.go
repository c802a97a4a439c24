package emuagent

import (
	"errors"
	"sync/atomic"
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

var errSilent = errors.New("the player went silent")

// connection is a participant's end of the play protocol, with the stream that goes down it.
// Its goroutine only receives; the seat does the rest.
type connection struct {
	agent  *Agent
	conn   *transport.Conn
	stream *stream.Stream
	// track is nil unless the game's sound is continuous, and the player has offered one.
	track  *rtc.Track
	closed chan struct{}
	// heard is when the last message came. The receiver sets it, so that a busy seat never takes its own wait for silence.
	heard atomic.Pointer[time.Time]

	// reportedPath is the one that the server was last told.
	reportedPath transport.Path
	evenPace     bool
	// notifiedSave is where the host believes their newest save to be.
	notifiedSave progress.SaveState
	// messages limits all that come, and costly the requests that take milliseconds or reach the store.
	messages, costly *rate.Limiter
}

type incoming struct {
	from    *connection
	message *playpb.Up
	err     error
}

func (a *Agent) connect(first handshake, session *session, welcome *playpb.Welcome) *connection {
	c := &connection{
		agent:    a,
		conn:     first.conn,
		stream:   stream.New(first.conn, &session.stage, first.hello, welcome),
		closed:   make(chan struct{}),
		messages: rate.NewLimiter(1000, 2000),
		costly:   rate.NewLimiter(1, 20),
	}
	c.heard.Store(new(time.Now()))
	received := session.fromJoiners
	if welcome.GetRole() == playpb.Role_ROLE_HOST {
		received = session.fromHost
	}
	a.connections.Go(func() { c.receive(received) })
	return c
}

// receive passes messages to the seat. It goes on reading once the seat has closed the
// connection, since its carrier must be read while it closes.
func (c *connection) receive(received chan<- incoming) {
	for {
		in := incoming{from: c, message: &playpb.Up{}}
		in.err = c.conn.Receive(in.message)
		c.heard.Store(new(time.Now()))
		select {
		case received <- in:
		case <-c.closed:
		}
		if in.err != nil {
			return
		}
	}
}

func (c *connection) heardAt() time.Time { return *c.heard.Load() }

func (c *connection) isSilent() bool { return time.Since(c.heardAt()) >= transport.SilenceTimeout }

// close says goodbye if end is set. It does not wait.
func (c *connection) close(end *playpb.End) {
	close(c.closed)
	defer c.stream.Leave()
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
	c.stream.Move()
	c.stream.Leave()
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
	peer, isPeer := c.conn.Carrier().(*rtc.AgentPeer)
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

// watchHost holds the seat of a host who is silent, or whose game nobody plays. It returns when to look again.
func (s *seat) watchHost() time.Time {
	host, now := s.session.host, time.Now()
	idleAfter := s.agent.config.IdleAfter
	silentAt, idleAt := host.heardAt().Add(transport.SilenceTimeout), s.session.idleAt(idleAfter)
	warnAt := idleAt.Add(-min(idleWarning, idleAfter/2))
	switch {
	// A message that waits to be handled is no silence: it is this process that stood still.
	case host.isSilent() && len(s.session.fromHost) == 0:
		s.drop(host, nil, errSilent)
	case !now.Before(idleAt):
		s.drop(host, &playpb.End{Reason: playpb.EndReason_END_REASON_IDLE}, errors.New("the player is idle"))
	case s.session.warnedIdle:
		return earliest(silentAt, idleAt)
	case now.Before(warnAt):
		return earliest(silentAt, warnAt)
	default:
		s.session.warnedIdle = true
		s.session.stage.Show(emu.Notice{Kind: playpb.NoticeKind_NOTICE_KIND_IDLE})
	}
	return now
}
