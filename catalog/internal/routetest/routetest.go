// Package routetest calls routes in tests.
package routetest

import (
	"bytes"
	"encoding/json"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/proto/api"
)

// Client sends requests straight to a handler.
type Client struct {
	T       testing.TB
	Handler http.Handler
}

// Answer is a response.
type Answer struct {
	*httptest.ResponseRecorder
	t    testing.TB
	call string
}

// Do takes a method and a path, such as "GET /a", a body, and pairs of a header's name and value.
func (c Client) Do(call string, body []byte, headers ...string) Answer {
	method, path, _ := strings.Cut(call, " ")
	request := httptest.NewRequestWithContext(c.T.Context(), method, path, bytes.NewReader(body))
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	answer := Answer{httptest.NewRecorder(), c.T, call}
	c.Handler.ServeHTTP(answer.ResponseRecorder, request)
	return answer
}

// Get asks for a path.
func (c Client) Get(path string) Answer { return c.Do("GET "+path, nil) }

// JSON sends text as JSON.
func (c Client) JSON(call, text string) Answer {
	return c.Do(call, []byte(text), "Content-Type", "application/json")
}

// Upload sends a file in the multipart field "file".
func (c Client) Upload(call, name string, data []byte) Answer {
	body, contentType := Form(name, data)
	return c.Do(call, body, "Content-Type", contentType)
}

// Form makes the body that Upload sends.
func Form(name string, data []byte) (body []byte, contentType string) {
	var buffer bytes.Buffer
	// A buffer takes every write.
	form := multipart.NewWriter(&buffer)
	file, _ := form.CreateFormFile("file", name)
	_, _ = file.Write(data)
	_ = form.Close()
	return buffer.Bytes(), form.FormDataContentType()
}

// Is ends the test unless the answer has the status.
func (a Answer) Is(status int) Answer {
	a.t.Helper()
	if a.Code != status {
		a.t.Fatalf("%s: got %d %.300s, want %d", a.call, a.Code, a.Body, status)
	}
	return a
}

// Fails checks for an error of the given status and code, whose message holds the cause.
func (a Answer) Fails(status int, code, cause string) {
	a.t.Helper()
	got := As[struct{ Error api.Error }](a.Is(status)).Error
	if got.Code != code || !strings.Contains(got.Message, cause) {
		a.t.Errorf("%s: got %s %q, want %s %q", a.call, got.Code, got.Message, code, cause)
	}
}

// As decodes an answer's JSON.
func As[T any](a Answer) (value T) {
	a.t.Helper()
	if err := json.Unmarshal(a.Body.Bytes(), &value); err != nil {
		a.t.Fatalf("%s: %v in %.300q", a.call, err, a.Body)
	}
	return value
}
