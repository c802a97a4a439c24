// Package headless plays on a tilecast server as the page does, with no browser, and measures it.
package headless

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"syscall"
	"time"

	"github.com/tilecast/tilecast/internal/keyscript"
	"github.com/tilecast/tilecast/internal/pause"
	"github.com/tilecast/tilecast/internal/rtc"
	"github.com/tilecast/tilecast/internal/transport"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/proto/tile"
)

const (
	redialEvery = 500 * time.Millisecond
	// electionTimeout is how long a first request is tried again. It outlasts a change of the leading replica.
	electionTimeout = 6 * time.Second
)

// Config says where and how to play.
type Config struct {
	Server string
	Game   string
	// Join is an invite's code or link, in place of Game.
	Join string
	// Duration counts from the allocation request, as do the keys and every time in the result.
	Duration time.Duration
	Keys     keyscript.Script

	// Transport defaults to Auto.
	Transport Transport
	// Patience scales the waits for WebRTC: the relay is tried after a quarter of it, and the agent
	// has three times as long to answer. The default is 1.8 seconds.
	Patience time.Duration
	// Cache, if set, serves picture blocks and takes new ones.
	Cache *tile.Cache
	// BytesPerSecond is the data saver's budget, or 0.
	BytesPerSecond uint32
	// EvenPace has a key wait for the game's next tick, which otherwise runs at once.
	EvenPace bool
	// With no User the client plays as a new guest.
	User, Password string
	// SignUp makes that account first.
	SignUp bool
	// Buy confirms every purchase that a game offers, with the account's real money. Otherwise they are declined.
	Buy bool
	// AdminToken lets it do so where guests may not, and past rate limits.
	AdminToken string
	// Sound says what to do with a game's continuous sound.
	Sound SoundConfig
	// Region asks for a node with that label.
	Region string
	// Wait joins the queue when all seats are taken. A player who reconnects always does.
	Wait bool
	// Watch, if set, sees each frame, with the number of its connection from 1. It must not keep the picture.
	Watch func(connection int, picture tile.Picture)
	// Network defaults to the system's.
	Network rtc.Network
}

// Result is what a player saw.
type Result struct {
	Counters
	// Transport is the path that was in use last.
	Transport             Transport
	FirstFrame, LastFrame time.Duration
	// Latencies run from sending an input to decoding the first frame drawn after it was applied.
	Latencies []time.Duration
	// Speed is game time over real time, while connected. It is 0 after a session too short to tell.
	Speed   float64
	Picture tile.Picture
	// End is the agent's goodbye. It is nil if the connection was down when the time ran out.
	End *playpb.End
}

// Counters are the figures that add up over players.
type Counters struct {
	Frames           int `json:"frames"`
	ChecksumFailures int `json:"checksum_failures"`
	// PayloadBytes counts the picture down and the cache list up.
	PayloadBytes int `json:"payload_bytes"`
	SoundBytes   int `json:"sound_bytes"`
	// Wire bytes are counted at the sockets, plus 28 for each UDP packet.
	WireBytesDown int `json:"wire_bytes_down"`
	WireBytesUp   int `json:"wire_bytes_up"`
	Reconnects    int `json:"reconnects"`
	// Restarts counts the times that the game began again from boot.
	Restarts int `json:"restarts"`
	// LostMS is the game time that reconnections went back, in all.
	LostMS int64 `json:"lost_ms"`
	// Checkouts counts the times that the player was asked to pay, and Purchases those that they did.
	Checkouts int `json:"checkouts"`
	Purchases int `json:"purchases"`
}

// player is one session, over any number of connections.
type player struct {
	config  Config
	network *meteredNetwork
	api     *remote
	keys    *keyscript.Player
	// onlyRelay, if set, is the one TURN URL that may be used.
	onlyRelay string

	began    time.Time
	welcomes int
	// socketWasMute says that the last connection's WebSocket opened and brought nothing, as some proxies have it.
	socketWasMute bool
	// moved says that the last connection ended with a Move.
	moved  bool
	result Result
	// Time connected, by the game's clock and by ours.
	gameTime, realTime time.Duration
	// told is the game's clock as the agent last told it, and reached where it must have been by the agent's last message.
	told, reached time.Duration
}

// Play plays for the whole duration, or until the game ends, and reconnects when it must.
// It fails only if it never gets into the game, or ctx ends, and then still has the result so far.
func Play(ctx context.Context, config Config) (Result, error) {
	config.Transport = cmp.Or(config.Transport, Auto)
	p := &player{config: config, network: newMeteredNetwork(config.Network), keys: config.Keys.Start()}
	var err error
	if p.api, err = newAPI(config, p.network); err != nil {
		return Result{}, err
	}
	defer p.api.close()
	if config.User != "" {
		enter := p.api.login
		if config.SignUp {
			enter = p.api.signUp
		}
		if err := enter(ctx, config.User, config.Password); err != nil {
			return Result{}, err
		}
	}

	p.began = time.Now()
	err = p.enter(ctx)
	if p.welcomes == 0 {
		if end := p.result.End; end != nil {
			err = fmt.Errorf("the game did not start: %s", cmp.Or(end.GetDetail(), end.GetReason().String()))
		}
		return Result{}, err
	}
	p.reconnect(ctx)
	p.result.Reconnects = p.welcomes - 1
	p.result.WireBytesDown, p.result.WireBytesUp = int(p.network.down.Load()), int(p.network.up.Load())
	if p.realTime > 0 {
		p.result.Speed = p.gameTime.Seconds() / p.realTime.Seconds()
	}
	return p.result, ctx.Err()
}

// enter plays the first connection. It waits in the queue if it may, for a save that is on its way and for a host,
// and sits out a moment's failure of the server.
func (p *player) enter(ctx context.Context) error {
	var deadline time.Time
	for {
		err := p.playOnce(ctx, ctx)
		if deadline.IsZero() {
			deadline = time.Now().Add(electionTimeout)
		}
		switch {
		case p.welcomes > 0 || p.result.End != nil || p.elapsed() >= p.config.Duration || ctx.Err() != nil:
			return err
		case isQueued(err):
			deadline = time.Time{}
		case api.SavesWaiting.Is(err), api.HostAway.Is(err):
			deadline = time.Time{}
			pause.For(ctx, redialEvery)
		case p.mayPass(err) && time.Now().Before(deadline):
			pause.For(ctx, redialEvery)
		default:
			return err
		}
	}
}

func (p *player) reconnect(ctx context.Context) {
	dialing, cancel := context.WithDeadline(ctx, p.began.Add(p.config.Duration))
	defer cancel()
	p.api.reconnecting = true
	for p.result.End == nil && dialing.Err() == nil {
		// What killed the connection has most likely killed these too, and a request on one would hang.
		if !p.moved {
			p.api.HTTP.CloseIdleConnections()
		}
		p.moved = false
		err := p.playOnce(ctx, dialing)
		if refusal, ok := errors.AsType[*api.Error](err); ok && isFinal(refusal.Status) {
			p.result.End = &playpb.End{Reason: endReasonOf(refusal), Detail: refusal.Message}
		}
		if p.result.End == nil && !p.moved && !isQueued(err) {
			pause.For(dialing, redialEvery)
		}
	}
}

func endReasonOf(refusal *api.Error) playpb.EndReason {
	if api.UnknownInvite.Is(refusal) {
		return playpb.EndReason_END_REASON_REMOVED
	}
	return playpb.EndReason_END_REASON_REFUSED
}

// isQueued calls for asking again at once: the server holds each such request until it has news.
func isQueued(err error) bool {
	refusal, ok := errors.AsType[*api.Error](err)
	return ok && refusal.Position > 0
}

// mayPass reports whether a replica's death could be the cause. For a full fleet, a player waits in the queue or not at all.
func (p *player) mayPass(err error) bool {
	if refusal, ok := errors.AsType[*api.Error](err); ok {
		return refusal.Status >= http.StatusInternalServerError && !api.NoSeat.Is(err) && refusal.Status != http.StatusInsufficientStorage
	}
	if _, noPath := errors.AsType[pathError](err); noPath {
		return false
	}
	return p.api.hadSeat || errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET)
}

func isFinal(status int) bool {
	return status < http.StatusInternalServerError && status != http.StatusTooManyRequests
}

func (p *player) playOnce(ctx, dialing context.Context) error {
	carrier, search, err := p.connect(dialing)
	if err != nil {
		return err
	}
	c := newConnection(p, carrier, search)
	err = c.run(ctx)
	p.socketWasMute = c.conn.Path() == transport.WebSocket && c.conn.LastProgress().IsZero()
	return err
}

func (p *player) elapsed() time.Duration {
	return time.Since(p.began)
}
