package headless

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/tilecast/tilecast/internal/rtc"
	"github.com/tilecast/tilecast/internal/transport"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/playpb"
)

// The names of the hops, besides those of the transports. There is a Relay hop for each TURN URL.
const (
	HTTPHop       = "http"
	AllocationHop = "allocation"
)

// Hop is the outcome of one trial.
type Hop struct {
	Name string
	// Target is what was tried: a URL, or an agent's addresses.
	Target string
	// Took runs to the answer, or for a transport to the game's first frame.
	Took time.Duration
	// Err is nil if the hop works. Fix then is empty.
	Err error
	Fix string
}

// Diagnose tries each hop between this machine and a game, and yields each as it ends. It stops at
// a broken one that the rest need. Of config it uses the server, game, login, patience and network.
func Diagnose(ctx context.Context, config Config, yield func(Hop)) error {
	d := doctor{player: &player{config: config, network: newMeteredNetwork(config.Network)}, yield: yield}
	var err error
	if d.api, err = newAPI(config, d.network); err != nil {
		return err
	}
	defer d.api.close()

	server := d.api.Server.Redacted()
	var seat api.Session
	if !d.try(ctx, Hop{Name: HTTPHop, Target: server}, d.reachServer) ||
		!d.try(ctx, Hop{Name: AllocationHop, Target: config.Game}, func(ctx context.Context) (err error) {
			seat, err = d.getSeat(ctx)
			return err
		}) {
		return ctx.Err()
	}
	d.tryPath(ctx, Direct, agentAddresses(seat.Answer))
	for _, server := range seat.ICEServers {
		for _, url := range server.URLs {
			if isTURN(url) {
				d.onlyRelay = url
				d.tryPath(ctx, Relay, url)
			}
		}
	}
	d.tryPath(ctx, WebSocket, server)
	return ctx.Err()
}

type doctor struct {
	*player
	yield func(Hop)
}

func (d doctor) try(ctx context.Context, hop Hop, trial func(context.Context) error) (works bool) {
	limited, cancel := context.WithTimeout(ctx, max(connectTimeout/2, 6*d.config.patience()))
	defer cancel()
	began := time.Now()
	hop.Err = trial(limited)
	if hop.Err != nil {
		hop.Fix = fixFor(hop)
	}
	hop.Took = time.Since(began)
	if ctx.Err() == nil {
		d.yield(hop)
	}
	return hop.Err == nil
}

func (d doctor) reachServer(ctx context.Context) error {
	return d.api.call(ctx, http.MethodGet, "/livez", nil, nil)
}

// getSeat leaves the seat waiting. The next trial takes it, since a player has only one.
func (d doctor) getSeat(ctx context.Context) (api.Session, error) {
	if d.config.User != "" {
		if err := d.api.login(ctx, d.config.User, d.config.Password); err != nil {
			return api.Session{}, err
		}
	}
	channel, offer, err := d.offer(ctx)
	if err == nil {
		defer channel.Close(0)
	}
	return d.api.allocate(ctx, d.config.Game, offer)
}

func (d doctor) tryPath(ctx context.Context, path Transport, target string) {
	d.config.Transport = path
	var conn *transport.Conn
	d.try(ctx, Hop{Name: string(path), Target: target}, func(ctx context.Context) error {
		carrier, search, err := d.connect(ctx)
		if failure, ok := errors.AsType[pathError](err); ok {
			return failure.cause
		}
		if err != nil {
			return err
		}
		search.end()
		conn = transport.NewPlayerEnd(carrier)
		if err := awaitFrame(ctx, conn, search.ticket); err != nil {
			return err
		}
		if channel, isChannel := carrier.(*channel); isChannel && !rtc.BrowsersAccept(channel.Remote()) {
			return fmt.Errorf("%w: %s", errLowPort, channel.Remote())
		}
		return nil
	})
	if conn != nil {
		quit(ctx, conn)
	}
}

var (
	errGameFailed = errors.New("the path works, but the game did not start")
	errLowPort    = errors.New("the path works, but browsers send nothing to a port below 1024")
)

func awaitFrame(ctx context.Context, conn *transport.Conn, ticket string) error {
	hello := &playpb.Hello{Version: playpb.Version, Ticket: ticket}
	if _, err := conn.Send(&playpb.Up{Kind: &playpb.Up_Hello{Hello: hello}}); err != nil {
		return err
	}
	last, err := receiveUntil(ctx, conn, func(message *playpb.Down) bool { return message.GetFrame() != nil })
	if end := last.GetEnd(); end != nil {
		return fmt.Errorf("%w: %s", errGameFailed, cmp.Or(end.GetDetail(), end.GetReason().String()))
	}
	if err != nil {
		return fmt.Errorf("the connection opened, but no picture came: %w", cmp.Or(ctx.Err(), err))
	}
	return nil
}

// quit waits for the seat to be free, so that the next trial starts as the first did.
func quit(ctx context.Context, conn *transport.Conn) {
	defer conn.Abort()
	ctx, cancel := context.WithTimeout(ctx, transport.SilenceTimeout)
	defer cancel()
	if _, err := conn.Send(&playpb.Up{Kind: &playpb.Up_Quit{Quit: &playpb.Quit{}}}); err == nil {
		_, _ = receiveUntil(ctx, conn, func(*playpb.Down) bool { return false })
	}
}

// receiveUntil also stops at the agent's goodbye.
func receiveUntil(ctx context.Context, conn *transport.Conn, wanted func(*playpb.Down) bool) (*playpb.Down, error) {
	defer context.AfterFunc(ctx, conn.Abort)()
	for {
		message := &playpb.Down{}
		if err := conn.Receive(message); err != nil || message.GetEnd() != nil || wanted(message) {
			return message, err
		}
	}
}

// relays returns the TURN servers that the player may use.
func (p *player) relays(seat api.Session) []api.ICEServer {
	if p.onlyRelay == "" {
		return seat.ICEServers
	}
	for _, server := range seat.ICEServers {
		if slices.Contains(server.URLs, p.onlyRelay) {
			server.URLs = []string{p.onlyRelay}
			return []api.ICEServer{server}
		}
	}
	return nil
}
