// Package apiclient is the one Go client of the API, for nodes, agents, TURN servers, commands and tests.
package apiclient

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"

	"github.com/coder/websocket"
	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/internal/terminal"
	"github.com/tilecast/tilecast/proto/api"
)

const (
	maxAnswerBytes  = 128 << 20
	maxFailureBytes = 64 << 10

	jsonType     = "application/json"
	protobufType = "application/protobuf"
)

// ErrTokenRefused is wrapped by the error for a token that the server does not take for the route.
// A proxy's own 401 or 403 says nothing of the token, and may pass.
var ErrTokenRefused = errors.New("the server refused the token")

// Client calls one server. An answer that is not a success comes back as an *api.Error, which has no code if it is a proxy's.
type Client struct {
	Server *url.URL
	// HTTP follows no redirect, which would turn a change into a GET that seems to succeed.
	HTTP  *http.Client
	token string
}

// ParseServer reads a server's address, with or without http:// and a last slash.
func ParseServer(server string) (*url.URL, error) {
	address := server
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	parsed, err := url.Parse(strings.TrimRight(address, "/"))
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, fmt.Errorf("%q is not a server's address like http://127.0.0.1:8080", server)
	}
	return parsed, nil
}

// New takes an address as ParseServer does. The token may be empty, and base nil.
func New(server, token string, base *http.Client) (*Client, error) {
	parsed, err := ParseServer(server)
	if err != nil {
		return nil, err
	}
	client := *cmp.Or(base, http.DefaultClient)
	client.CheckRedirect = func(to *http.Request, _ []*http.Request) error {
		return fmt.Errorf("the server redirects to %s://%s, so name that as the server", to.URL.Scheme, to.URL.Host)
	}
	return &Client{Server: parsed, HTTP: &client, token: strings.TrimSpace(token)}, nil
}

// File is a body that goes as the multipart field "file".
type File struct {
	Name string
	Data []byte
}

// Files is a body that repeats the multipart field "files". Their names are paths.
type Files []File

// Get is Call for a request with no body.
func Get[Answer any](ctx context.Context, c *Client, path string) (answer Answer, err error) {
	err = c.Call(ctx, http.MethodGet, path, nil, &answer)
	return answer, err
}

// Call sends a body, which is nil, a File or Files, a protobuf message or a value for JSON. It decodes what comes
// back into answer, a protobuf message or a pointer, unless that is nil or the server sends no content.
func (c *Client) Call(ctx context.Context, method, path string, body, answer any) error {
	mediaType, data, err := encode(body)
	if err != nil {
		return err
	}
	header := http.Header{}
	if mediaType != "" {
		header.Set("Content-Type", mediaType)
	}
	response, err := c.Send(ctx, method, path, header, data)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	data, err = io.ReadAll(http.MaxBytesReader(nil, response.Body, maxAnswerBytes))
	// A protobuf answer acknowledges a save, which a proxy's empty one must not seem to do.
	_, isProtobuf := answer.(proto.Message)
	isEmpty := response.StatusCode == http.StatusNoContent || response.StatusCode == http.StatusAccepted && len(data) == 0
	if err != nil || answer == nil || isEmpty && !isProtobuf {
		return err
	}
	if err := decode(response.Header.Get("Content-Type"), data, answer); err != nil {
		return fmt.Errorf("the answer is not tilecast's: %w", err)
	}
	return nil
}

func encode(body any) (mediaType string, data []byte, err error) {
	switch body := body.(type) {
	case nil:
		return "", nil, nil
	case proto.Message:
		data, err = proto.Marshal(body)
		return protobufType, data, err
	case File:
		mediaType, data = encodeForm("file", terminal.Printable, body)
		return mediaType, data, nil
	case Files:
		mediaType, data = encodeForm("files", url.PathEscape, body...)
		return mediaType, data, nil
	default:
		data, err = json.Marshal(body)
		return jsonType, data, err
	}
}

func encodeForm(field string, escape func(name string) string, files ...File) (mediaType string, data []byte) {
	var encoded bytes.Buffer
	form := multipart.NewWriter(&encoded)
	// Writes to a buffer cannot fail.
	for _, file := range files {
		part, _ := form.CreateFormFile(field, escape(file.Name))
		_, _ = part.Write(file.Data)
	}
	_ = form.Close()
	return form.FormDataContentType(), encoded.Bytes()
}

func decode(mediaType string, data []byte, answer any) error {
	message, isProtobuf := answer.(proto.Message)
	switch {
	case !isProtobuf:
		return json.Unmarshal(data, answer)
	case mediaType != protobufType:
		// Much decodes as protobuf, such as a proxy's empty page.
		return fmt.Errorf("it is of the type %q", mediaType)
	}
	return proto.Unmarshal(data, message)
}

// Send returns a response that is a success, for the caller to read and close.
func (c *Client) Send(ctx context.Context, method, path string, header http.Header, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.Server.String()+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = c.authorized(header)
	response, err := c.HTTP.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode >= http.StatusBadRequest {
		defer response.Body.Close()
		return nil, c.refusal(response)
	}
	return response, nil
}

// Dial opens a WebSocket.
func (c *Client) Dial(ctx context.Context, path string) (*websocket.Conn, error) {
	options := &websocket.DialOptions{HTTPClient: c.HTTP, HTTPHeader: c.authorized(nil)}
	socket, response, err := websocket.Dial(ctx, c.Server.String()+path, options) //nolint:bodyclose // Dial closes the body itself.
	if err != nil && response != nil && response.StatusCode >= http.StatusBadRequest {
		return nil, c.refusal(response)
	}
	return socket, err
}

func (c *Client) authorized(header http.Header) http.Header {
	if header == nil {
		header = http.Header{}
	}
	if c.token != "" {
		header.Set("Authorization", "Bearer "+c.token)
	}
	return header
}

func (c *Client) refusal(response *http.Response) error {
	var failure api.Failure
	if json.NewDecoder(io.LimitReader(response.Body, maxFailureBytes)).Decode(&failure) != nil || failure.Error == nil {
		failure.Error = &api.Error{Message: "the server answered " + response.Status}
	}
	failure.Error.Status = response.StatusCode
	if c.token != "" && (api.BadToken.Is(failure.Error) || api.Forbidden.Is(failure.Error)) {
		return fmt.Errorf("%w: %w", ErrTokenRefused, failure.Error)
	}
	return failure.Error
}
