package turn

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/tilecast/tilecast/internal/apiclient"
	"github.com/tilecast/tilecast/internal/pause"
)

const (
	fetchEvery   = time.Second
	fetchTimeout = 10 * time.Second
)

// agentList is control's list of the agents' addresses. While control is down the last one stands, so that games go on.
type agentList struct {
	latest atomic.Pointer[[]netip.AddrPort]
}

func (l *agentList) addresses() []netip.AddrPort {
	if latest := l.latest.Load(); latest != nil {
		return *latest
	}
	return nil
}

// follow keeps the list up to date until ctx ends, or control refuses the token.
func (l *agentList) follow(ctx context.Context, control *apiclient.Client, log *slog.Logger) error {
	for failing := false; ; {
		err := l.fetch(ctx, control)
		if errors.Is(err, apiclient.ErrTokenRefused) {
			return fmt.Errorf("%w; give one with the role node as --node-token or TILECAST_NODE_TOKEN", err)
		}
		if err != nil && !failing && ctx.Err() == nil {
			log.Warn("cannot learn where the agents are", "error", err)
		}
		failing = err != nil
		if !pause.For(ctx, fetchEvery) {
			return nil
		}
	}
}

func (l *agentList) fetch(ctx context.Context, control *apiclient.Client) error {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	list, err := apiclient.Get[struct{ Addresses []netip.AddrPort }](ctx, control, "/api/v1/node/addresses")
	if err == nil {
		l.latest.Store(&list.Addresses)
	}
	return err
}
