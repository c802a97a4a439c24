// Package httpapi serves the REST API. A route is registered once, with the types of proto/api,
// and that gives it its validation, its errors and its entry in the OpenAPI document.
package httpapi

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"
	"github.com/go-chi/chi/v5"

	"github.com/tilecast/tilecast/proto/api"
)

const (
	defaultMaxBytes = 32 << 10
	jsonBodyTimeout = time.Minute
)

// Router is a chi router, with the document that describes its routes.
type Router struct {
	chi.Router
	document *huma.OpenAPI
	// ids holds each Op's ID, by its Route.
	ids map[string]string
	log *slog.Logger
}

// NewRouter returns one with no routes. Errors that callers are not told of go to the log.
func NewRouter(log *slog.Logger) Router {
	return Router{chi.NewRouter(), newDocument(), map[string]string{}, log}
}

// With returns a router whose routes pass through more middleware, such as a guard.
func (r Router) With(middleware ...func(http.Handler) http.Handler) Router {
	r.Router = r.Router.With(middleware...)
	return r
}

// OperationID returns the ID of the Op that a request has been routed to.
func (r Router) OperationID(request *http.Request) string {
	return r.ids[request.Method+" "+chi.RouteContext(request.Context()).RoutePattern()]
}

// Op describes a route.
type Op struct {
	// Route is a method and a path, such as "GET /api/v1/games/{id}".
	Route string
	// ID names it for generated clients.
	ID, Summary, Description string
	// Status is that of a success. The default is 200, or 204 for an answer with no body.
	Status int
	// OtherStatus is that of a second kind of success, which the handler chooses.
	OtherStatus int
	// MaxBytes bounds a JSON body. The default is 32 KiB.
	MaxBytes int64
	// Consumes is the media type of a body that the handler reads itself, such as FileForm.
	// Produces is that of a Raw answer.
	Consumes, Produces string
}

// FileForm is a body with a file in the field "file".
const FileForm = "multipart/form-data"

// Handle adds a route that answers with JSON. In has fields tagged path, query or header, and may have a JSON Body.
func Handle[In, Out any](r Router, op Op, handler func(context.Context, *In) (Out, error)) {
	type output struct {
		Status int
		Body   Out
	}
	op.Status = cmp.Or(op.Status, http.StatusOK)
	register(r, op, func(ctx context.Context, in *In) (*output, error) {
		body, err := handler(ctx, in)
		return &output{exchangeOf(ctx).status, body}, err
	})
}

// Act is Handle for a route whose answer has no body.
func Act[In any](r Router, op Op, handler func(context.Context, *In) error) {
	op.Status = cmp.Or(op.Status, http.StatusNoContent)
	register(r, op, func(ctx context.Context, in *In) (*struct{}, error) { return &struct{}{}, handler(ctx, in) })
}

// Raw adds a route that writes its own answer, such as a file or a WebSocket, or returns an error before it has.
func Raw[In any](r Router, op Op, handler func(http.ResponseWriter, *http.Request, *In) error) {
	op.Status = cmp.Or(op.Status, http.StatusOK)
	register(r, op, func(ctx context.Context, in *In) (*huma.StreamResponse, error) {
		return &huma.StreamResponse{Body: func(huma.Context) {
			w, request := Exchange(ctx)
			if err := handler(w, request, in); err != nil {
				WriteError(w, publicError(r.log, request, err))
			}
		}}, nil
	})
}

func register[In, Out any](r Router, op Op, handler func(context.Context, *In) (*Out, error)) {
	r.ids[op.Route] = op.ID
	operation := op.operation()
	operation.Middlewares = huma.Middlewares{func(ctx huma.Context, next func(huma.Context)) {
		request, w := humachi.Unwrap(ctx)
		setJSONHeaders(w)
		if err := checkHeaders(ctx.Operation(), request); err != nil {
			WriteError(w, err)
			return
		}
		next(huma.WithValue(ctx, exchangeKey{}, &exchange{w, request, op.Status}))
	}}
	config := huma.Config{OpenAPI: r.document, Formats: map[string]huma.Format{"application/json": jsonFormat}}
	r.document.OnAddOperation = []huma.AddOpFunc{op.describe}
	huma.Register(humachi.New(r.Router, config), operation, func(ctx context.Context, in *In) (*Out, error) {
		out, err := handler(ctx, in)
		if err != nil {
			w, request := Exchange(ctx)
			public := publicError(r.log, request, err)
			setRetryAfter(w, public)
			return nil, failure{public}
		}
		return out, nil
	})
}

// checkHeaders refuses a JSON body for its type or its length, before any of it is read.
func checkHeaders(op *huma.Operation, r *http.Request) *api.Error {
	body := op.RequestBody
	mediaType, _, _ := strings.Cut(r.Header.Get("Content-Type"), ";")
	switch {
	case body == nil, body.Content["application/json"] == nil, !body.Required && r.ContentLength == 0:
		return nil
	case !strings.EqualFold(strings.TrimSpace(mediaType), "application/json"):
		// No form on another site can send that type.
		return api.WrongMediaType.Errorf("send Content-Type: application/json")
	case r.ContentLength > op.MaxBodyBytes:
		return api.TooLarge.Errorf("the body is over the limit of %d bytes", op.MaxBodyBytes)
	}
	return nil
}

// jsonFormat differs from huma's in two ways. It escapes markup, and it refuses text in another encoding,
// which encoding/json would silently turn into other characters.
var jsonFormat = huma.Format{
	Marshal: func(w io.Writer, value any) error { return json.NewEncoder(w).Encode(value) },
	Unmarshal: func(data []byte, into any) error {
		if !utf8.Valid(data) {
			return errors.New("the JSON is not UTF-8; send it in that encoding")
		}
		return json.Unmarshal(data, into)
	},
}

// exchange is the request that a handler serves.
type exchange struct {
	w      http.ResponseWriter
	r      *http.Request
	status int
}

type exchangeKey struct{}

func exchangeOf(ctx context.Context) *exchange {
	e, _ := ctx.Value(exchangeKey{}).(*exchange)
	return e
}

// Exchange gives a handler its request and response, for what its types do not cover: cookies, the peer, an upload.
func Exchange(ctx context.Context) (http.ResponseWriter, *http.Request) {
	e := exchangeOf(ctx)
	return e.w, e.r
}

// SetStatus has a handler's success answered with its Op's OtherStatus.
func SetStatus(ctx context.Context, status int) { exchangeOf(ctx).status = status }
