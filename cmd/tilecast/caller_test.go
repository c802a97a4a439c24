package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/cookiejar"
	"testing"

	"google.golang.org/protobuf/proto"
)

const (
	fixedAdminToken = "the-admin-token-of-the-tests"
	fixedNodeToken  = "the-node-token-of-the-tests"
	goodPassword    = "correct horse"
)

var fixedTokenFlags = []string{"--admin-token", fixedAdminToken, "--node-token", fixedNodeToken}

// apiCaller is one person or program that calls the API, and keeps its cookies.
type apiCaller struct {
	t      testing.TB
	server string
	token  string
	client *http.Client
}

func newCaller(t testing.TB, server, token string) apiCaller {
	jar, _ := cookiejar.New(nil)
	transport := &http.Transport{}
	t.Cleanup(transport.CloseIdleConnections)
	return apiCaller{t, server, token, &http.Client{Jar: jar, Transport: transport}}
}

// formFile is a body that is sent as the multipart field "file".
type formFile []byte

func encodeBody(body any) (contentType string, data []byte, err error) {
	switch body := body.(type) {
	case nil:
		return "", nil, nil
	case proto.Message:
		data, err = proto.Marshal(body)
		return "application/protobuf", data, err
	case formFile:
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

type apiReply struct {
	status int
	body   []byte
}

// errorCode is empty unless the reply is an error in the API's shape.
func (r apiReply) errorCode() string {
	var failure struct{ Error struct{ Code string } }
	_ = json.Unmarshal(r.body, &failure)
	return failure.Error.Code
}

func (r apiReply) String() string { return fmt.Sprintf("%d %.200q", r.status, r.body) }

// try fails only if no whole answer came.
func (c apiCaller) try(method, path string, body any) (apiReply, error) {
	contentType, data, err := encodeBody(body)
	if err != nil {
		return apiReply{}, err
	}
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.server+path, bytes.NewReader(data))
	if err != nil {
		return apiReply{}, err
	}
	request.Header.Set("Content-Type", contentType)
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	response, err := c.client.Do(request)
	if err != nil {
		return apiReply{}, err
	}
	defer response.Body.Close()
	data, err = io.ReadAll(response.Body)
	return apiReply{response.StatusCode, data}, err
}

func (c apiCaller) send(method, path string, body any) apiReply {
	c.t.Helper()
	reply, err := c.try(method, path, body)
	if err != nil {
		c.t.Fatal(err)
	}
	return reply
}

// must returns the body of a request that has to succeed.
func (c apiCaller) must(method, path string, body any) []byte {
	c.t.Helper()
	reply := c.send(method, path, body)
	if reply.status >= http.StatusMultipleChoices {
		c.t.Fatalf("%s %s: %v", method, path, reply)
	}
	return reply.body
}

func callJSON[Reply any](c apiCaller, method, path string, body any) (reply Reply) {
	c.t.Helper()
	if err := json.Unmarshal(c.must(method, path, body), &reply); err != nil {
		c.t.Fatalf("%s %s: %v", method, path, err)
	}
	return reply
}

// enter posts a name to signup or login, and returns the account's id.
func (c apiCaller) enter(door, name string) string {
	c.t.Helper()
	return callJSON[struct{ ID string }](c, http.MethodPost, "/api/v1/"+door, map[string]string{"name": name, "password": goodPassword}).ID
}

// storedGame is a game as operators see it.
type storedGame struct {
	ID, Title, Package string
	Published          bool
}

func (c apiCaller) allGames() (games []storedGame) {
	c.t.Helper()
	for page := 1; page > 0; {
		list := callJSON[struct {
			Games    []storedGame
			NextPage int `json:"next_page"`
		}](c, http.MethodGet, fmt.Sprint("/api/v1/admin/games?page=", page), nil)
		games, page = append(games, list.Games...), list.NextPage
	}
	return games
}
