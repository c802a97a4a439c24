package emuagent

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/tilecast/tilecast/internal/wsmsg"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

const (
	dialLimit   = 10 * time.Second
	firstRedial = 100 * time.Millisecond
	lastRedial  = 5 * time.Second
)

// ErrTokenRefused is what Run returns when the server does not accept the node token.
var ErrTokenRefused = errors.New("the server refused the node token")

// stayLinked keeps a link to the signaling server. Games go on while there is none.
func (a *Agent) stayLinked(ctx context.Context) error {
	for wait := firstRedial; ; wait = min(2*wait, lastRedial) {
		began := time.Now()
		err := a.serveLink(ctx)
		if errors.Is(err, ErrTokenRefused) {
			return err
		}
		if time.Since(began) > lastRedial {
			wait = firstRedial
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(wait):
			a.config.Log.Warn("dialing the server again", "error", err)
		}
	}
}

func (a *Agent) serveLink(ctx context.Context) error {
	socket, err := a.dial(ctx, "/api/v1/node/link")
	if err != nil {
		return err
	}
	conn := wsmsg.New(ctx, socket)
	defer conn.Close()
	a.reporter.greet(conn, &ctlpb.Hello{Version: ctlpb.Version, Agent: a.id, Name: a.config.Name})
	a.reportAddresses()
	for {
		var message ctlpb.Down
		if err := conn.Receive(&message); err != nil {
			return err
		}
		switch kind := message.GetKind().(type) {
		case *ctlpb.Down_Welcome:
			a.ticketKey.Store(new(ed25519.PublicKey(kind.Welcome.GetTicketKey())))
		case *ctlpb.Down_Reserve:
			a.post(reservation{kind.Reserve, conn})
		case *ctlpb.Down_Relay:
			a.post(kind.Relay)
		case *ctlpb.Down_Release:
			a.post(kind.Release)
		case *ctlpb.Down_IceServers:
			a.takeServers(kind.IceServers)
		case *ctlpb.Down_Candidates:
			a.takeCandidates(kind.Candidates)
		}
	}
}

// command is a message from the server for one seat.
type command interface{ GetSeat() uint32 }

// reservation is answered only on the link that it came by. On a newer one its epoch may be somebody else's.
type reservation struct {
	*ctlpb.Reserve
	link *wsmsg.Conn
}

func (r reservation) reply(answer, refusal string) {
	reserved := &ctlpb.Reserved{Seat: r.GetSeat(), Epoch: r.GetEpoch(), Answer: answer, Refusal: refusal}
	r.link.Send(&ctlpb.Up{Kind: &ctlpb.Up_Reserved{Reserved: reserved}})
}

func (r reservation) abandoned() bool {
	select {
	case <-r.link.Done():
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
	ctx, cancel := context.WithTimeout(ctx, dialLimit)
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

// reporter tells the server about seats. It remembers each one's status for the next link's Hello.
type reporter struct {
	mu       sync.Mutex
	conn     *wsmsg.Conn
	statuses []*ctlpb.SeatStatus
}

func (r *reporter) greet(conn *wsmsg.Conn, hello *ctlpb.Hello) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.conn, hello.Seats = conn, slices.Clone(r.statuses)
	conn.Send(&ctlpb.Up{Kind: &ctlpb.Up_Hello{Hello: hello}})
}

func (r *reporter) report(status *ctlpb.SeatStatus) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.statuses[status.GetSeat()] = status
	if r.conn != nil {
		r.conn.Send(&ctlpb.Up{Kind: &ctlpb.Up_Status{Status: status}})
	}
}
