package nodemgr

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/tilecast/tilecast/proto/api"

	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/nodeapi"
)

const (
	callLimit       = 30 * time.Second
	maxChangesBytes = 64 << 20
)

// ErrTokenRefused is wrapped by what Run returns when the server does not accept the node token.
var ErrTokenRefused = errors.New("the server refused the node token")

// client calls the control plane.
type client struct {
	http          http.Client
	server, token string
	// identity is the query that names this node.
	identity string
}

func newClient(config Config) *client {
	c := &client{http: *config.HTTP, server: config.Server, token: config.NodeToken, identity: nodeapi.Identity(config.Name, config.Labels).Encode()}
	// A redirect would turn a poll into a GET, whose failure would hide the cause.
	c.http.CheckRedirect = func(to *http.Request, _ []*http.Request) error {
		return fmt.Errorf("the server redirects to %s://%s, so name that as the server", to.URL.Scheme, to.URL.Host)
	}
	return c
}

// send returns only a response that is a success.
func (c *client) send(ctx context.Context, method, path string, header http.Header, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.server+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = header
	request.Header.Set("Authorization", "Bearer "+c.token)
	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	refusal, refused := errors.AsType[*api.Error](httpapi.ResponseError(response))
	if !refused {
		return response, nil
	}
	_ = response.Body.Close()
	// These go by code, not by status: a proxy's 403 says nothing of the token, and may pass.
	if refusal.Code == "bad_token" || refusal.Code == "forbidden" {
		return nil, fmt.Errorf("%w: %w", ErrTokenRefused, refusal)
	}
	return nil, refusal
}

// call leaves the answer unread if it is nil.
func (c *client) call(ctx context.Context, method, path string, question, answer any) error {
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	body, err := json.Marshal(question)
	if err != nil {
		return err
	}
	response, err := c.send(ctx, method, path, http.Header{"Content-Type": {"application/json"}}, body)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if answer == nil {
		return nil
	}
	if body, err = io.ReadAll(io.LimitReader(response.Body, maxChangesBytes)); err != nil {
		return err
	}
	if err := json.Unmarshal(body, answer); err != nil {
		return fmt.Errorf("the answer is not tilecast's: %w", err)
	}
	return nil
}

func (c *client) poll(ctx context.Context, poll nodeapi.Poll) (changes nodeapi.Changes, err error) {
	if err := c.call(ctx, http.MethodPost, nodeapi.PollPath, poll, &changes); err != nil {
		return changes, err
	}
	if changes.Parts == nil {
		return changes, errors.New("the answer is not tilecast's: it lists no parts")
	}
	for _, part := range changes.Parts {
		if part.Number < 0 || part.Number >= nodeapi.Parts {
			return changes, fmt.Errorf("the answer is not tilecast's: there is no part %d", part.Number)
		}
	}
	return changes, nil
}

func (c *client) report(ctx context.Context, node string, report nodeapi.Report) error {
	return c.call(ctx, http.MethodPut, nodeapi.ReportPath+url.PathEscape(node), report, nil)
}
