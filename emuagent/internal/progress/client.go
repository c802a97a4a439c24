// Package progress gets players' saves and snapshots to and from the control plane's store.
package progress

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

const maxResponseBytes = 64 << 20

// Key names one player's progress in one game.
type Key struct {
	Player, Game string
}

// Client speaks to the routes that ctlpb.Progress describes.
type Client struct {
	HTTP      *http.Client
	Server    string
	NodeToken string
}

// SaveSlot stores a snapshot under a lease.
func (c Client) SaveSlot(ctx context.Context, key Key, lease uint64, slot uint32, snapshot *ctlpb.Snapshot) error {
	_, err := c.call(ctx, http.MethodPut, key, slotPath(slot), &ctlpb.Progress{Lease: lease, Snapshot: snapshot})
	return err
}

// LoadSlot returns a slot's snapshot.
func (c Client) LoadSlot(ctx context.Context, key Key, slot uint32) (*ctlpb.Snapshot, error) {
	stored, err := c.call(ctx, http.MethodGet, key, slotPath(slot), nil)
	return stored.GetSnapshot(), err
}

// IsVoid reports whether the store says that the lease no longer holds.
func (c Client) IsVoid(ctx context.Context, key Key, lease uint64) bool {
	_, err := c.call(ctx, http.MethodPost, key, "/check", &ctlpb.Progress{Lease: lease})
	return isVoid(err)
}

func isVoid(err error) bool {
	refusal, ok := errors.AsType[*httpapi.Error](err)
	return ok && refusal.Code == "void_lease"
}

func slotPath(slot uint32) string {
	return fmt.Sprintf("/slots/%d", slot)
}

func (c Client) call(ctx context.Context, method string, key Key, path string, send *ctlpb.Progress) (*ctlpb.Progress, error) {
	body, err := proto.Marshal(send)
	if err != nil {
		return nil, err
	}
	address := c.Server + "/api/v1/node/progress/" + url.PathEscape(key.Player) + "/" + url.PathEscape(key.Game) + path
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.NodeToken)
	request.Header.Set("Content-Type", "application/protobuf")
	response, err := c.HTTP.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if err := httpapi.ResponseError(response); err != nil {
		return nil, err
	}
	if body, err = io.ReadAll(http.MaxBytesReader(nil, response.Body, maxResponseBytes)); err != nil {
		return nil, err
	}
	var received ctlpb.Progress
	return &received, proto.Unmarshal(body, &received)
}
