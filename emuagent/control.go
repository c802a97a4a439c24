package emuagent

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/coder/websocket"

	"github.com/tilecast/tilecast/internal/apiclient"
	"github.com/tilecast/tilecast/internal/controlconn"
	"github.com/tilecast/tilecast/internal/pause"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

const (
	dialTimeout = 10 * time.Second
	firstRedial = 100 * time.Millisecond
	// lastRedial is the longest wait between tries. It is short, since a new leader waits only a moment for agents to say who sits where.
	lastRedial = time.Second
)

// stayConnected keeps a control connection to the signaling server. Games go on while there is none.
func (a *Agent) stayConnected(ctx context.Context) error {
	var warnedAt time.Time
	for wait := firstRedial; ; wait = min(2*wait, lastRedial) {
		began := time.Now()
		err := a.serveControlConn(ctx)
		if errors.Is(err, apiclient.ErrTokenRefused) {
			return fmt.Errorf("%s: %w", a.client.Server.Redacted(), err)
		}
		if a.reporter.disconnect() && time.Since(began) > lastRedial {
			wait = firstRedial
			// These may lead to the same silent replica, and a save or a claim on one would hang.
			a.client.HTTP.CloseIdleConnections()
		}
		if ctx.Err() == nil && (wait == firstRedial || time.Since(warnedAt) > time.Minute) {
			a.config.Log.Warn("dialing the server until it answers", "error", err)
			warnedAt = time.Now()
		}
		if !pause.For(ctx, wait/2+rand.N(wait/2)) {
			return nil
		}
	}
}

// serveControlConn dials the server, and passes its commands to the seats until the connection fails.
func (a *Agent) serveControlConn(ctx context.Context) error {
	socket, err := a.dial(ctx, "/api/v1/node/link")
	if err != nil {
		return err
	}
	conn := controlconn.New(ctx, socket)
	defer conn.Close()
	a.reporter.sendHello(conn, &ctlpb.Hello{Version: ctlpb.Version, Agent: a.id, Name: a.config.Name, Labels: a.config.Labels}, a.load)
	a.reportAddresses()
	connected, disconnect := context.WithCancel(ctx)
	defer disconnect()
	newest := map[uint32]reservation{}
	for {
		var message ctlpb.Down
		if err := conn.Receive(&message); err != nil {
			return err
		}
		switch kind := message.GetKind().(type) {
		case *ctlpb.Down_Welcome:
			a.ticketKey.Store(new(ed25519.PublicKey(kind.Welcome.GetTicketKey())))
			a.handleDrain(kind.Welcome.GetDrain())
			a.reporter.welcome()
		case *ctlpb.Down_Reserve:
			r := reservation{Reserve: kind.Reserve, conn: conn}
			r.wanted, r.cancel = context.WithCancel(connected)
			newest[r.GetSeat()] = r
			a.post(r)
		case *ctlpb.Down_Admit:
			a.post(admission{kind.Admit, conn})
		case *ctlpb.Down_Dismiss:
			a.post(kind.Dismiss)
		case *ctlpb.Down_Relay:
			a.post(kind.Relay)
		case *ctlpb.Down_Release:
			r, found := newest[kind.Release.GetSeat()]
			if found && r.GetEpoch() == kind.Release.GetEpoch() && kind.Release.GetReason() == ctlpb.ReleaseReason_RELEASE_REASON_TAKEN_OVER {
				r.cancel()
			}
			a.post(kind.Release)
		case *ctlpb.Down_IceServers:
			a.setICEServers(kind.IceServers)
		case *ctlpb.Down_Candidates:
			a.addCandidates(kind.Candidates)
		case *ctlpb.Down_Drain:
			a.handleDrain(kind.Drain.GetOn())
		}
	}
}

// command is a message from the server for one seat.
type command interface{ GetSeat() uint32 }

// reservation is the command to ready a seat. It is answered only on the connection that it came by:
// on a newer one its epoch may be somebody else's.
type reservation struct {
	*ctlpb.Reserve
	conn *controlconn.Conn
	// wanted ends once the player may have been given a seat elsewhere. To claim their saves
	// after that would void the lease of the game that they play there.
	wanted context.Context
	cancel context.CancelFunc
}

func (r reservation) reply(reserved *ctlpb.Reserved) {
	reserved.Seat, reserved.Epoch = r.GetSeat(), r.GetEpoch()
	r.conn.Send(&ctlpb.Up{Kind: &ctlpb.Up_Reserved{Reserved: reserved}})
}

func (r reservation) abandoned() bool {
	select {
	case <-r.conn.Done():
		return true
	default:
		return false
	}
}

// admission is the command to expect a joiner.
type admission struct {
	*ctlpb.Admit
	conn *controlconn.Conn
}

func (a admission) reply(reserved *ctlpb.Reserved) {
	reserved.Seat, reserved.Admission = a.GetSeat(), a.GetAdmission()
	a.conn.Send(&ctlpb.Up{Kind: &ctlpb.Up_Reserved{Reserved: reserved}})
}

// post queues a command for its seat. It drops one rather than wait, so that a slow seat cannot hold up the others.
func (a *Agent) post(c command) {
	if c.GetSeat() >= uint32(len(a.seats)) {
		return
	}
	queue := a.seats[c.GetSeat()].commands
	// The server counts a seat as taken until its newest reservation is answered, so that must get in.
	if _, reserves := c.(reservation); reserves && len(queue) == cap(queue) {
		select {
		case <-queue:
		default:
		}
	}
	select {
	case queue <- c:
	default:
	}
}

func (a *Agent) dial(ctx context.Context, path string) (*websocket.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	return a.client.Dial(ctx, path)
}
