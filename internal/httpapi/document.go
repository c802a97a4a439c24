package httpapi

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"

	"github.com/tilecast/tilecast/proto/api"
)

func newDocument() *huma.OpenAPI {
	return &huma.OpenAPI{
		Info: &huma.Info{
			Title: "tilecast", Version: "1", License: &huma.License{Name: "Apache-2.0"},
			Description: "Routes below /api/v1/admin, and /metrics, need an operator's token or login. Those below /api/v1/node need a node's token. " +
				"A path in an answer is below the server's address, as these routes are. Lists come 100 a page. Every answer that is not a success is a Failure.",
		},
		Components: &huma.Components{SecuritySchemes: map[string]*huma.SecurityScheme{
			"token": {Type: "http", Scheme: "bearer"},
			"login": {Type: "apiKey", In: "cookie", Name: "tilecast", Description: "Over HTTPS its name is __Host-tilecast, or __Secure-tilecast below a path."},
		}},
		Security: []map[string][]string{{}, {"token": {}}, {"login": {}}},
	}
}

func (op Op) operation() huma.Operation {
	method, path, _ := strings.Cut(op.Route, " ")
	operation := huma.Operation{
		Method: method, Path: path, OperationID: op.ID, Summary: op.Summary, Description: op.Description, Tags: []string{tagOf(path)},
		DefaultStatus: op.Status, MaxBodyBytes: cmp.Or(op.MaxBytes, defaultMaxBytes), Responses: map[string]*huma.Response{},
		// A phone's link can stall for longer than huma's five seconds.
		BodyReadTimeout: jsonBodyTimeout,
	}
	if op.Produces != "" {
		operation.Responses[strconv.Itoa(op.Status)] = &huma.Response{Description: http.StatusText(op.Status), Content: bytesOf(op.Produces)}
	}
	return operation
}

// tagOf groups routes by the start of their paths.
func tagOf(path string) string {
	rest, versioned := strings.CutPrefix(path, "/api/v1/")
	parts := strings.Split(rest, "/")
	switch {
	case !versioned:
		return "server"
	case parts[0] == "admin":
		return "admin " + parts[1]
	}
	return parts[0]
}

func bytesOf(mediaType string) map[string]*huma.MediaType {
	schema := &huma.Schema{Type: "string", Format: "binary"}
	if mediaType == FileForm {
		schema = &huma.Schema{Type: "object", Required: []string{"file"}, Properties: map[string]*huma.Schema{"file": schema}}
	}
	return map[string]*huma.MediaType{mediaType: {Schema: schema}}
}

// describe completes the entry of a route that has been registered: with the API's one shape of error,
// and with a body that its handler reads. huma would itself read a body that it knew of before.
func (op Op) describe(document *huma.OpenAPI, entry *huma.Operation) {
	schema := document.Components.Schemas.Schema(reflect.TypeFor[api.Failure](), true, "")
	entry.Responses["default"] = &huma.Response{
		Description: "A failure", Content: map[string]*huma.MediaType{"application/json": {Schema: schema}},
	}
	if op.OtherStatus != 0 {
		content := entry.Responses[strconv.Itoa(op.Status)].Content
		entry.Responses[strconv.Itoa(op.OtherStatus)] = &huma.Response{Description: http.StatusText(op.OtherStatus), Content: content}
	}
	if op.Consumes != "" {
		entry.RequestBody = &huma.RequestBody{Required: true, Content: bytesOf(op.Consumes)}
	}
}

// Document returns the OpenAPI document of the routes that have been added.
func (r Router) Document() ([]byte, error) { return json.Marshal(r.document) }

// ServeDocument adds the route that gives the document.
func (r Router) ServeDocument() {
	op := Op{Route: "GET /api/v1/openapi.json", ID: "getOpenAPI", Summary: "Get this document"}
	document := sync.OnceValues(r.Document)
	Handle(r, op, func(context.Context, *struct{}) (json.RawMessage, error) { return document() })
}
