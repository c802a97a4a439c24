package httpapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net/http"
	"strings"

	"github.com/tilecast/tilecast/proto/api"
)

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
	tooLarge := api.TooLarge.Errorf("the body is over the limit of %d bytes", limit)
	if r.ContentLength > limit {
		return nil, tooLarge
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, tooLarge
	}
	if err != nil {
		return nil, api.BadRequest.Errorf("the body was cut short")
	}
	return body, nil
}

// ReadJSON decodes a request's body. It insists on the media type, which no form on another site can send.
// It refuses an unknown field, so that a misspelt change is not silently without effect.
func ReadJSON(w http.ResponseWriter, r *http.Request, limit int64, into any) error {
	if mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType != "application/json" {
		return api.WrongMediaType.Errorf("send Content-Type: application/json")
	}
	body, err := ReadBody(w, r, limit)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return api.BadRequest.Errorf("the body is not the expected JSON: %v", err)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return api.BadRequest.Errorf("the body has more than one JSON value")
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
	var body api.Failure
	if json.NewDecoder(io.LimitReader(response.Body, 64<<10)).Decode(&body) != nil || body.Error == nil {
		return &api.Error{Status: response.StatusCode, Message: "the server answered " + response.Status}
	}
	body.Error.Status = response.StatusCode
	return body.Error
}
