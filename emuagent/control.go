package emuagent

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/coder/websocket"

	"github.com/tilecast/tilecast/internal/controlconn"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

const (
	dialTimeout = 10 * time.Second
	firstRedial = 100 * time.Millisecond
	// lastRedial is short, since a new leader waits only a moment for agents to say who sits where.
	lastRedial = time.Second
)

// ErrTokenRefused is what Run returns when the server does not accept the node token.
var ErrTokenRefused = errors.New("the server refused the node token")

// stayConnected keeps a link to the signaling server. Games go on while there is none.
func (a *Agent) stayConnected(ctx context.Context) error {
	var warnedAt time.Time
	for wait := firstRedial; ; wait = min(2*wait, lastRedial) {
		began := time.Now()
		err := a.serveControlConn(ctx)
		if errors.Is(err, ErrTokenRefused) {
			return err
		}
		if a.reporter.disconnect() && time.Since(began) > lastRedial {
			wait = firstRedial
			// These may lead to the same silent replica, and a save or a claim on one would hang.
			a.config.HTTP.CloseIdleConnections()
		}
		if ctx.Err() == nil && (wait == firstRedial || time.Since(warnedAt) > time.Minute) {
			a.config.Log.Warn("dialing the server until it answers", "error", err)
			warnedAt = time.Now()
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(wait/2 + rand.N(wait/2)):
		}
	}
}

func (a *Agent) serveControlConn(ctx context.Context) error {
	socket, err := a.dial(ctx, "/api/v1/node/link")
	if err != nil {
		return err
	}
	conn := controlconn.New(ctx, socket)
	defer conn.Close()
	a.reporter.sendHello(conn, &ctlpb.Hello{Version: ctlpb.Version, Agent: a.id, Name: a.config.Name, Labels: a.config.Labels}, a.load)
	a.reportAddresses()
	linked, unlink := context.WithCancel(ctx)
	defer unlink()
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
			r.wanted, r.cancel = context.WithCancel(linked)
			newest[r.GetSeat()] = r
			a.post(r)
		case *ctlpb.Down_Relay:
			a.post(kind.Relay)
		case *ctlpb.Down_Release:
			if r, found := newest[kind.Release.GetSeat()]; found && kind.Release.GetReason() == ctlpb.ReleaseReason_RELEASE_REASON_TAKEN_OVER && r.GetEpoch() == kind.Release.GetEpoch() {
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

// reservation is answered only on the link that it came by. On a newer one its epoch may be somebody else's.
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

// post drops a command rather than wait, so that one slow or flooded seat cannot hold up the others.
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
	//nolint:bodyclose // Dial closes the body itself.
	socket, response, err := websocket.Dial(ctx, a.config.Server+path, &websocket.DialOptions{
		HTTPClient: a.config.HTTP,
		HTTPHeader: http.Header{"Authorization": {"Bearer " + a.config.NodeToken}},
	})
	if err != nil && response != nil && response.StatusCode == http.StatusUnauthorized {
		return nil, fmt.Errorf("%s: %w", a.config.Server, ErrTokenRefused)
	}
	return socket, err
}
