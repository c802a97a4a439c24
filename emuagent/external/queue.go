package external

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"sync/atomic"
	"time"

	"github.com/tilecast/tilecast/proto/emupb"
)

// queue is the programs that wait for one game's players. Each waits as a sender on offers.
type queue struct {
	offers  chan *offer
	waiting atomic.Int32
	// met is closed once hello is set.
	hello  atomic.Pointer[emupb.Hello]
	met    chan struct{}
	closed <-chan struct{}
}

// offer is answered with the program, or with nil if that has just gone.
type offer struct{ program chan *program }

var errNobodyWaits = errors.New("no copy of this game's emulator is ready; try again soon")

func (l *queue) introduce(ctx context.Context, _ *slog.Logger) (*emupb.Hello, error) {
	select {
	case <-l.met:
	case <-ctx.Done():
	case <-l.closed:
	}
	if hello := l.hello.Load(); hello != nil {
		return hello, nil
	}
	return nil, errNobodyWaits
}

func (l *queue) take(ctx context.Context, _ *slog.Logger) (*program, error) {
	for {
		select {
		case o := <-l.offers:
			if p := <-o.program; p != nil {
				return p, nil
			}
		case <-ctx.Done():
			return nil, errNobodyWaits
		case <-l.closed:
			return nil, errNobodyWaits
		}
	}
}

// keep has a program wait until it is taken or gone, and then stays until it is closed.
func (l *queue) keep(p *program, pass *admission, pingEvery time.Duration) {
	done := make(chan struct{})
	p.onClose = func() { close(done) }
	if l.hello.Swap(p.hello) == nil {
		close(l.met)
	}
	l.waiting.Add(1)
	if pass.Joined != nil {
		pass.Joined()
	}
	if taken := l.wait(p, pass.ctx.Done(), pingEvery); taken {
		select {
		case <-done:
		case <-pass.ctx.Done():
		}
	}
	p.close()
	if pass.Left != nil {
		pass.Left()
	}
}

// wait reports whether a seat has taken the program.
func (l *queue) wait(p *program, revoked <-chan struct{}, pingEvery time.Duration) bool {
	taken := &offer{program: make(chan *program)}
	for pinged := false; ; {
		p.allow(pingEvery)
		heard := make(chan error, 1)
		go func() { heard <- p.decoder.reader.Wait() }()
		select {
		case l.offers <- taken:
			l.waiting.Add(-1)
			p.allow(-1)
			if err := <-heard; err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
				p = nil
			}
			taken.program <- p
			return p != nil
		case err := <-heard:
			if quiet := errors.Is(err, os.ErrDeadlineExceeded); !pinged || !quiet {
				pinged = quiet
				if answers(p, quiet, pingEvery) {
					continue
				}
			}
		case <-revoked:
		}
		l.waiting.Add(-1)
		return false
	}
}

// answers pings a waiting program that is quiet, or else reads its pong. It reports whether all is well.
func answers(p *program, quiet bool, limit time.Duration) bool {
	p.allow(limit)
	if quiet {
		p.queue(&emupb.FromAgent{Kind: &emupb.FromAgent_Ping{}})
		p.flush()
		return p.writeErr == nil
	}
	_, err := p.decoder.next()
	return err == nil
}
