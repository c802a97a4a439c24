package turn

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/tilecast/tilecast/proto/api"

	"github.com/tilecast/tilecast/internal/httpapi"
)

const (
	fetchEvery = time.Second
	fetchLimit = 10 * time.Second
)

// AgentList is Config.Agents for a server that runs apart from the signaling server. All fields are required.
type AgentList struct {
	// Server is the signaling server's base URL.
	Server    string
	NodeToken string
	HTTP      *http.Client
	Log       *slog.Logger

	latest atomic.Pointer[[]netip.AddrPort]
}

// Addresses returns the latest list. While the signaling server is down it stands, so that games go on.
func (l *AgentList) Addresses() []netip.AddrPort {
	if latest := l.latest.Load(); latest != nil {
		return *latest
	}
	return nil
}

// Follow keeps the list up to date until ctx ends, or the server refuses the token.
func (l *AgentList) Follow(ctx context.Context) error {
	for failing := false; ; {
		err := l.fetch(ctx)
		refusal, _ := errors.AsType[*api.Error](err)
		if refusal != nil && (refusal.Status == http.StatusUnauthorized || refusal.Status == http.StatusForbidden) {
			return fmt.Errorf("%s refused the node token: %w", l.Server, err)
		}
		if err != nil && !failing && ctx.Err() == nil {
			l.Log.Warn("cannot learn where the agents are", "error", err)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(fetchEvery):
		}
	}
}

func (l *AgentList) fetch(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, fetchLimit)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, l.Server+"/api/v1/node/addresses", nil)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+l.NodeToken)
	response, err := l.HTTP.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if err := httpapi.ResponseError(response); err != nil {
		return err
	}
	var list struct {
		Addresses []netip.AddrPort `json:"addresses"`
	}
	if err := json.NewDecoder(http.MaxBytesReader(nil, response.Body, 16<<20)).Decode(&list); err != nil {
		return err
	}
	l.latest.Store(&list.Addresses)
	return nil
}
