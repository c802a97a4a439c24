package external

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/tilecast/tilecast/proto/emupb"
)

const (
	helloTimeout = 10 * time.Second
	// maxAnonymous bounds the connections that have shown no token yet, and maxWaiting those that have, for each game.
	maxAnonymous = 256
	maxWaiting   = 10_000
)

// Pass admits the programs that show its token.
type Pass struct {
	Token string
	// Game names the Source that gets them.
	Game string
	// Once voids the token at its first use. Then an app cannot come back before its data is cleared.
	Once bool
	// Joined, if set, is called when a program begins to wait for a player.
	Joined func()
	// Left, if set, is called once for each that joined, when its connection has closed for any reason.
	// Neither function may block.
	Left func()
}

// ListenerConfig sets a Listener up. Each zero value means the default.
type ListenerConfig struct {
	// PingEvery is how often a waiting program is pinged, and how long it has to answer. The default is 5 seconds.
	PingEvery time.Duration
	Log       *slog.Logger
}

// Listener accepts programs that connect, and keeps them until a player comes. Each plays one game for one player.
type Listener struct {
	config ListenerConfig
	socket net.Listener
	// ctx ends at Close.
	ctx     context.Context
	cancel  context.CancelFunc
	workers sync.WaitGroup

	mu sync.Mutex
	// passes are by their token's digest, so that the time of a lookup tells nothing of a token.
	passes map[[sha256.Size]byte]*admission
	queues map[string]*queue
}

// admission is a pass in force. Its context ends when it is revoked.
type admission struct {
	Pass
	ctx context.Context
}

// NewListener serves on the socket until Close. It admits nobody until Allow is called.
func NewListener(socket net.Listener, config ListenerConfig) *Listener {
	config.PingEvery = cmp.Or(config.PingEvery, 5*time.Second)
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	l := &Listener{config: config, socket: socket, passes: map[[sha256.Size]byte]*admission{}, queues: map[string]*queue{}}
	l.ctx, l.cancel = context.WithCancel(context.Background())
	l.workers.Go(l.accept)
	return l
}

// Close drops every program, even one that is playing.
func (l *Listener) Close() error {
	l.cancel()
	err := l.socket.Close()
	l.workers.Wait()
	return err
}

// Allow puts a pass in force. Revoking it also drops its programs, and so ends their games.
// A pass with an empty token admits nobody.
func (l *Listener) Allow(pass Pass) (revoke func()) {
	ctx, cancel := context.WithCancel(l.ctx)
	key, admitted := sha256.Sum256([]byte(pass.Token)), &admission{pass, ctx}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.passes[key] = admitted
	return func() {
		cancel()
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.passes[key] == admitted {
			delete(l.passes, key)
		}
	}
}

// Source gives the programs of a game, the longest waiting first.
func (l *Listener) Source(game string) Source { return l.queue(game) }

// Waiting is how many programs of a game are ready for a player.
func (l *Listener) Waiting(game string) int { return int(l.queue(game).waiting.Load()) }

// Forget frees what is kept for a game whose passes are all revoked. Its Source gives no more programs.
func (l *Listener) Forget(game string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.queues, game)
}

func (l *Listener) queue(game string) *queue {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.queues[game] == nil {
		l.queues[game] = &queue{offers: make(chan *offer), met: make(chan struct{}), closed: l.ctx.Done()}
	}
	return l.queues[game]
}

func (l *Listener) accept() {
	anonymous := make(chan struct{}, maxAnonymous)
	for l.ctx.Err() == nil {
		anonymous <- struct{}{}
		conn, err := l.socket.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			<-anonymous
			l.config.Log.Warn("accepting an emulator", "error", err)
			time.Sleep(100 * time.Millisecond)
			continue
		}
		l.workers.Go(func() {
			p := newProgram(conn)
			pass, err := l.admit(p)
			<-anonymous
			if err != nil {
				l.config.Log.Warn("turned an emulator away", "from", conn.RemoteAddr(), "error", err)
				p.allow(time.Second)
				p.sendStop(err.Error())
				p.close()
				return
			}
			l.queue(pass.Game).keep(p, pass, l.config.PingEvery)
		})
	}
}

func (l *Listener) admit(p *program) (*admission, error) {
	ctx, cancel := context.WithTimeout(l.ctx, helloTimeout)
	defer cancel()
	if err := p.greet(ctx); err != nil {
		return nil, err
	}
	return l.redeem(p.hello)
}

func (l *Listener) redeem(hello *emupb.Hello) (*admission, error) {
	key := sha256.Sum256([]byte(hello.GetToken()))
	l.mu.Lock()
	defer l.mu.Unlock()
	pass := l.passes[key]
	if pass == nil || hello.GetToken() == "" {
		return nil, errors.New("the token is not known")
	}
	if queue := l.queues[pass.Game]; queue != nil && queue.waiting.Load() >= maxWaiting {
		return nil, errors.New("too many programs are waiting")
	}
	if pass.Once {
		delete(l.passes, key)
	}
	return pass, nil
}
