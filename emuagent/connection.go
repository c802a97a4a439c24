package emuagent

import (
	"context"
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

// connection is a seated player's link. Its goroutine only receives; the seat does the rest.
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

// receive goes on reading after the seat has let go, since a transport must be read while it closes.
func (c *connection) receive() {
	for {
		d := incoming{message: &playpb.Up{}}
		d.err = c.conn.Receive(d.message)
		select {
		case c.received <- d:
		case <-c.closed:
		}
		if d.err != nil {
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

// handleMessage acts on what the seat's player sent.
func (s *seat) handleMessage(ctx context.Context, d incoming) {
	if d.err == nil && isCostly(d.message) && !s.player.costly.Allow() {
		d.err = errTooManyRequests
	}
	if errors.Is(d.err, transport.ErrProtocol) || errors.Is(d.err, errTooManyRequests) {
		s.drop(refusal(d.err), d.err)
		return
	}
	if d.err != nil {
		s.drop(nil, d.err)
		return
	}

	player := s.player
	switch kind := d.message.GetKind().(type) {
	case *playpb.Up_Input:
		player.lastInputAt, player.warnedIdle = time.Now(), false
		s.session.input(kind.Input)
	case *playpb.Up_Report:
		s.session.clock.advance()
		player.stream.Acknowledge(kind.Report, s.session.clock.now)
	case *playpb.Up_PictureReset:
		s.log().Warn("a player's decoder asked for a reset")
		player.stream.ResetPicture(kind.PictureReset.GetCacheList())
	case *playpb.Up_DataSaver:
		player.stream.SetBudget(kind.DataSaver.GetBytesPerSecond())
	case *playpb.Up_Listen:
		player.stream.Listen(kind.Listen.GetPath())
	case *playpb.Up_TrackOffer:
		if err := player.answerTrack(kind.TrackOffer.GetSdp()); err != nil {
			s.log().Info("leaving sound to the channel", "error", err)
		}
	case *playpb.Up_Restart:
		s.restart(ctx)
	case *playpb.Up_SaveSlot:
		s.notifySlot(playpb.NoticeKind_NOTICE_KIND_SLOT_SAVED, s.session.saveSlot(ctx, kind.SaveSlot.GetNumber()))
	case *playpb.Up_LoadSlot:
		s.notifySlot(playpb.NoticeKind_NOTICE_KIND_SLOT_LOADED, s.session.loadSlot(ctx, kind.LoadSlot.GetNumber()))
	case *playpb.Up_Quit:
		s.finish(ctx, &playpb.End{Reason: playpb.EndReason_END_REASON_QUIT})
	}
	// Taken last, so that the seat's own wait for the store never counts as the player's silence.
	player.lastMessageAt = time.Now()
}

var errTooManyRequests = errors.New("too many resets, restarts or slot requests")

func isCostly(message *playpb.Up) bool {
	switch message.GetKind().(type) {
	case *playpb.Up_PictureReset, *playpb.Up_Restart, *playpb.Up_SaveSlot, *playpb.Up_LoadSlot, *playpb.Up_TrackOffer:
		return true
	default:
		return false
	}
}

// restart does nothing unless it can be undone.
func (s *seat) restart(ctx context.Context) {
	if err := s.session.keep(ctx, "restart"); err != nil {
		s.log().Info("a restart failed", "error", err)
		s.session.stage.Show(emu.Notice{Kind: playpb.NoticeKind_NOTICE_KIND_RESTART_FAILED})
	} else if err := s.session.restart(); err != nil {
		s.endGame(ctx, err)
	}
}

// notifySlot lets the player know how a slot request went.
func (s *seat) notifySlot(success playpb.NoticeKind, err error) {
	notice := emu.Notice{Kind: success}
	if err != nil {
		s.log().Info("a slot request failed", "error", err)
		notice.Kind = playpb.NoticeKind_NOTICE_KIND_SLOT_FAILED
	}
	s.session.stage.Show(notice)
}

// watchPlayer holds the seat of a player who is silent or idle. It returns when to look again.
func (s *seat) watchPlayer() time.Time {
	player, now := s.player, time.Now()
	idleAfter := s.agent.config.IdleAfter
	silentAt, idleAt := player.lastMessageAt.Add(transport.SilenceTimeout), player.lastInputAt.Add(idleAfter)
	warnAt := idleAt.Add(-min(idleWarning, idleAfter/2))
	switch {
	// A message that waits to be heard is no silence: it is this process that stood still.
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
