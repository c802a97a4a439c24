package nodemgr

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/tilecast/tilecast/internal/apiclient"
	"github.com/tilecast/tilecast/internal/nodeapi"
	"github.com/tilecast/tilecast/proto/api"
)

const callTimeout = 30 * time.Second

// client calls the control plane in a node's name.
type client struct {
	*apiclient.Client
	name   string
	labels map[string]string
}

func newClient(config Config) (*client, error) {
	server, err := apiclient.New(config.Server, config.NodeToken, config.HTTP)
	return &client{server, config.Name, config.Labels}, err
}

func (c *client) putStatus(ctx context.Context, report api.NodeReport) (games api.NodeGames, err error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	err = c.Call(ctx, http.MethodPut, nodeapi.StatusPath+url.PathEscape(c.name), report, &games)
	// A proxy's empty answer must not take every game from the node.
	if err == nil && games.ETag == "" {
		err = errors.New("the answer is not tilecast's: it has no etag")
	}
	return games, err
}
