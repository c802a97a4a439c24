package progress

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/tilecast/tilecast/proto/api"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

const (
	maxResponseBytes = 64 << 20
	requestTimeout   = 15 * time.Second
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
	http          *http.Client
	server, token string
	// halvings counts the times that a proxy has found a request too large.
	halvings atomic.Int32
}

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
		part := &ctlpb.Part{Lease: lease, IsSave: upload.GetIsSave(), Offset: uint32(offset), Data: whole[offset:min(offset+partBytes, len(whole))]}
		if err := c.call(ctx, http.MethodPut, key, "/parts", part, receipt); err != nil {
			return err
		}
	}
	return c.call(ctx, http.MethodPut, key, path, &ctlpb.Progress{Lease: lease, Upload: upload}, receipt)
}

func (c *client) call(ctx context.Context, method string, key Key, path string, send, answer proto.Message) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	body, err := proto.Marshal(send)
	if err != nil {
		return err
	}
	address := c.server + "/api/v1/node/saves/" + url.PathEscape(key.Player) + "/" + url.PathEscape(key.Game) + path
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", "application/protobuf")
	response, err := c.http.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if err := httpapi.ResponseError(response); err != nil {
		return err
	}
	// A proxy's own page, such as one for maintenance, acknowledges nothing.
	if response.Header.Get("Content-Type") != "application/protobuf" {
		return errors.New("the answer is not tilecast's")
	}
	if body, err = io.ReadAll(http.MaxBytesReader(nil, response.Body, maxResponseBytes)); err != nil {
		return err
	}
	return proto.Unmarshal(body, answer)
}
