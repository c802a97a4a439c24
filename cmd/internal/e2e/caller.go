package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/cookiejar"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/internal/testenv"
)

const (
	AdminToken = "the-admin-token-of-the-tests"
	NodeToken  = "the-node-token-of-the-tests"
	Password   = "correct horse"
)

var TokenFlags = []string{"--admin-token", AdminToken, "--node-token", NodeToken}

// Caller is one person or program that calls the API, and keeps its cookies.
type Caller struct {
	T      testing.TB
	Server string
	Token  string
	Client *http.Client
}

func NewCaller(t testing.TB, server, token string) Caller {
	jar, _ := cookiejar.New(nil)
	transport := &http.Transport{}
	t.Cleanup(transport.CloseIdleConnections)
	return Caller{t, server, token, &http.Client{Jar: jar, Transport: transport}}
}

// FormFile is a body that is sent as the multipart field "file".
type FormFile []byte

func encodeBody(body any) (contentType string, data []byte, err error) {
	switch body := body.(type) {
	case nil:
		return "", nil, nil
	case proto.Message:
		data, err = proto.Marshal(body)
		return "application/protobuf", data, err
	case FormFile:
		var encoded bytes.Buffer
		form := multipart.NewWriter(&encoded)
		part, _ := form.CreateFormFile("file", "game.mrp")
		_, _ = part.Write(body)
		err = form.Close()
		return form.FormDataContentType(), encoded.Bytes(), err
	default:
		data, err = json.Marshal(body)
		return "application/json", data, err
	}
}

type Reply struct {
	Status int
	Body   []byte
}

// ErrorCode is empty unless the reply is an error in the API's shape.
func (r Reply) ErrorCode() string {
	var failure struct{ Error struct{ Code string } }
	_ = json.Unmarshal(r.Body, &failure)
	return failure.Error.Code
}

func (r Reply) String() string { return fmt.Sprintf("%d %.200q", r.Status, r.Body) }

// Try fails only if no whole answer came.
func (c Caller) Try(method, path string, body any) (Reply, error) {
	contentType, data, err := encodeBody(body)
	if err != nil {
		return Reply{}, err
	}
	request, err := http.NewRequestWithContext(c.T.Context(), method, c.Server+path, bytes.NewReader(data))
	if err != nil {
		return Reply{}, err
	}
	request.Header.Set("Content-Type", contentType)
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	response, err := c.Client.Do(request)
	if err != nil {
		return Reply{}, err
	}
	defer response.Body.Close()
	data, err = io.ReadAll(response.Body)
	return Reply{response.StatusCode, data}, err
}

func (c Caller) Send(method, path string, body any) Reply {
	c.T.Helper()
	reply, err := c.Try(method, path, body)
	testenv.Must(c.T, err)
	return reply
}

// Must returns the body of a request that has to succeed.
func (c Caller) Must(method, path string, body any) []byte {
	c.T.Helper()
	reply := c.Send(method, path, body)
	if reply.Status >= http.StatusMultipleChoices {
		c.T.Fatalf("%s %s: %v", method, path, reply)
	}
	return reply.Body
}

func CallJSON[Reply any](c Caller, method, path string, body any) (reply Reply) {
	c.T.Helper()
	if err := json.Unmarshal(c.Must(method, path, body), &reply); err != nil {
		c.T.Fatalf("%s %s: %v", method, path, err)
	}
	return reply
}

// Enter posts a name to signup or login, and returns the account's id.
func (c Caller) Enter(route, name string) string {
	c.T.Helper()
	return CallJSON[struct{ ID string }](c, http.MethodPost, "/api/v1/"+route, map[string]string{"name": name, "password": Password}).ID
}

// Game is a game as operators see it.
type Game struct {
	ID, Title, Package, Verdict string
	Published                   bool
}

// Upload adds a game, as an operator.
func (c Caller) Upload(file []byte) Game {
	c.T.Helper()
	return CallJSON[Game](c, http.MethodPost, "/api/v1/admin/games", FormFile(file))
}

func (c Caller) AllGames() (games []Game) {
	c.T.Helper()
	for page := 1; page > 0; {
		list := CallJSON[struct {
			Games    []Game
			NextPage int `json:"next_page"`
		}](c, http.MethodGet, fmt.Sprint("/api/v1/admin/games?page=", page), nil)
		games, page = append(games, list.Games...), list.NextPage
	}
	return games
}

// AwaitTrials returns once every game has a verdict, and so the server has no more to do in the background.
func (c Caller) AwaitTrials() {
	c.T.Helper()
	testenv.Await(c.T, "every game has been tried", func() bool {
		return !slices.ContainsFunc(c.AllGames(), func(game Game) bool { return game.Verdict == "" })
	})
}
