package progress

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/internal/apiclient"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

const (
	requestTimeout = 15 * time.Second
	// firstPartBytes is well below the 1 MB that nginx takes by default. A proxy that refuses it halves it.
	firstPartBytes = 512 << 10
	mostHalvings   = 6
)

// Key names one player's progress in one game.
type Key struct {
	Player, Game string
}

// client calls the routes that proto/ctlpb/progress.proto describes.
type client struct {
	api *apiclient.Client
	// halvings counts the times that a proxy has found a request too large.
	halvings atomic.Int32
}

// partBytes is how much one request may carry.
func (c *client) partBytes() int { return firstPartBytes >> c.halvings.Load() }

func isTooLargeForProxy(err error) bool {
	refusal, ok := errors.AsType[*api.Error](err)
	return ok && refusal.Status == http.StatusRequestEntityTooLarge && refusal.Code == ""
}

// put sends a Progress, in parts if it is large. The path is empty for a save.
func (c *client) put(ctx context.Context, key Key, path string, progress *ctlpb.Progress) (*ctlpb.Receipt, error) {
	for {
		halvings := c.halvings.Load()
		var receipt ctlpb.Receipt
		err := c.putInParts(ctx, key, path, progress, firstPartBytes>>halvings, &receipt)
		if !isTooLargeForProxy(err) || halvings == mostHalvings {
			return &receipt, err
		}
		c.halvings.CompareAndSwap(halvings, halvings+1)
	}
}

func (c *client) putInParts(ctx context.Context, key Key, path string, progress *ctlpb.Progress, partBytes int, receipt *ctlpb.Receipt) error {
	if proto.Size(progress) <= partBytes {
		return c.call(ctx, http.MethodPut, key, path, progress, receipt)
	}
	whole, err := proto.Marshal(progress)
	if err != nil {
		return err
	}
	lease, upload := progress.GetLease(), &ctlpb.Upload{IsSave: path == "", Digest: ctlpb.Digest(whole)}
	for offset := 0; offset < len(whole); offset += partBytes {
		data := whole[offset:min(offset+partBytes, len(whole))]
		part := &ctlpb.Part{Lease: lease, IsSave: upload.GetIsSave(), Offset: uint32(offset), Data: data}
		if err := c.call(ctx, http.MethodPut, key, "/parts", part, receipt); err != nil {
			return err
		}
	}
	return c.call(ctx, http.MethodPut, key, path, &ctlpb.Progress{Lease: lease, Upload: upload}, receipt)
}

func (c *client) call(ctx context.Context, method string, key Key, path string, send, answer proto.Message) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return c.api.Call(ctx, method, "/api/v1/node/saves/"+url.PathEscape(key.Player)+"/"+url.PathEscape(key.Game)+path, send, answer)
}
