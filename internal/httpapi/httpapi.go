// Package httpapi gives every route the same JSON, errors and limits.
package httpapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"mime"
	"net/http"
	"strings"
)

// Error is a failure that the caller may be told about. Any other error is logged and hidden.
type Error struct {
	Status  int    `json:"-"`
	Code    string `json:"code"`
	Message string `json:"message"`
	// Position is the caller's place in a waiting line, from 1.
	Position int `json:"position,omitzero"`
}

func (e *Error) Error() string { return e.Message }

// Errorf makes an Error. The code is for programs, and never changes. The message is for people.
func Errorf(status int, code, format string, args ...any) *Error {
	return &Error{Status: status, Code: code, Message: fmt.Sprintf(format, args...)}
}

// BadRequest makes the Error for a request that is malformed.
func BadRequest(format string, args ...any) *Error {
	return Errorf(http.StatusBadRequest, "bad_request", format, args...)
}

type errorBody struct {
	Error *Error `json:"error"`
}

// Handle turns a function that returns an error, before it has written anything, into a handler.
func Handle(log *slog.Logger, handler func(http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		err := handler(w, r)
		if err == nil {
			return
		}
		public, ok := errors.AsType[*Error](err)
		if !ok {
			if r.Context().Err() == nil {
				// A path may hold a secret, such as a session's id.
				log.Error("request failed", "method", r.Method, "route", r.Pattern, "error", err)
			}
			public = Errorf(http.StatusInternalServerError, "internal", "the server failed; its log has the cause")
		}
		WriteError(w, public)
	}
}

// WriteError answers with the error.
func WriteError(w http.ResponseWriter, err *Error) {
	WriteJSON(w, err.Status, errorBody{err})
}

// WriteJSON answers with the value.
func WriteJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	// This fails only when the caller has gone.
	_ = json.NewEncoder(w).Encode(value)
}

// ReadBody returns a request's body, and refuses one of over limit bytes.
func ReadBody(w http.ResponseWriter, r *http.Request, limit int64) ([]byte, error) {
	tooLarge := Errorf(http.StatusRequestEntityTooLarge, "too_large", "the body is over the limit of %d bytes", limit)
	if r.ContentLength > limit {
		return nil, tooLarge
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, tooLarge
	}
	if err != nil {
		return nil, BadRequest("the body was cut short")
	}
	return body, nil
}

// ReadJSON decodes a request's body. It insists on the media type, which no form on another site can send.
// It refuses an unknown field, so that a misspelt change is not silently without effect.
func ReadJSON(w http.ResponseWriter, r *http.Request, limit int64, into any) error {
	if mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType != "application/json" {
		return Errorf(http.StatusUnsupportedMediaType, "bad_request", "send Content-Type: application/json")
	}
	body, err := ReadBody(w, r, limit)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return BadRequest("the body is not the expected JSON: %v", err)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return BadRequest("the body has more than one JSON value")
	}
	return nil
}

// BearerToken returns the token of the Authorization header, or "".
func BearerToken(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// ResponseError is for clients: it returns nil for a success, and otherwise the server's Error.
func ResponseError(response *http.Response) error {
	if response.StatusCode < http.StatusMultipleChoices {
		return nil
	}
	var body errorBody
	if json.NewDecoder(io.LimitReader(response.Body, 64<<10)).Decode(&body) != nil || body.Error == nil {
		return Errorf(response.StatusCode, "", "the server answered %s", response.Status)
	}
	body.Error.Status = response.StatusCode
	return body.Error
}
