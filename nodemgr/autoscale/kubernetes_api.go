package autoscale

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"github.com/tilecast/tilecast/internal/textfile"
)

const maxAnswerBytes = 256 << 20

// KubernetesAPI is the way to an API server.
type KubernetesAPI struct {
	// Server is its URL, with no slash at the end.
	Server string
	// TokenFile is read for each request, since a pod's token is replaced as it ages. Empty sends none.
	TokenFile string
	// Transport defaults to http.DefaultTransport.
	Transport http.RoundTripper
}

type object = map[string]any

type kubernetesError struct {
	status  int
	message string
}

func (e *kubernetesError) Error() string {
	return fmt.Sprintf("Kubernetes answered %d: %s", e.status, cmp.Or(e.message, http.StatusText(e.status)))
}

func (a KubernetesAPI) get(ctx context.Context, path, accept string, into any) error {
	return a.call(ctx, http.MethodGet, path, http.Header{"Accept": {accept}}, nil, into)
}

func (a KubernetesAPI) patch(ctx context.Context, path string, change object) error {
	body, err := json.Marshal(change)
	if err != nil {
		return err
	}
	return a.call(ctx, http.MethodPatch, path, http.Header{"Content-Type": {"application/merge-patch+json"}}, body, &struct{}{})
}

func (a KubernetesAPI) call(ctx context.Context, method, path string, header http.Header, body []byte, into any) error {
	request, err := http.NewRequestWithContext(ctx, method, a.Server+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = header
	if a.TokenFile != "" {
		token, err := textfile.ReadLine(a.TokenFile)
		if err != nil {
			return fmt.Errorf("reading the Kubernetes token: %w", err)
		}
		header.Set("Authorization", "Bearer "+token)
	}
	// A redirect would turn a change into a GET, which would seem to succeed.
	client := http.Client{Transport: a.Transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer := json.NewDecoder(io.LimitReader(response.Body, maxAnswerBytes))
	if response.StatusCode != http.StatusOK {
		var status struct{ Message string }
		_ = answer.Decode(&status) // A proxy's refusal is not JSON.
		return &kubernetesError{response.StatusCode, status.Message}
	}
	if err := answer.Decode(into); err != nil {
		return fmt.Errorf("the answer of %s is not that of Kubernetes: %w", a.Server, err)
	}
	return nil
}
