package httpapi

import (
	"encoding/json"
	"errors"
	"log/slog"
	"math"
	"net/http"
	"reflect"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/tilecast/tilecast/proto/api"
)

// huma takes these settings for the whole process.
func init() {
	huma.NewError = requestError
	huma.DefaultArrayNullable = false
}

// failure is an api.Failure that huma can answer with.
type failure struct {
	Cause *api.Error `json:"error"`
}

func (f failure) Error() string  { return f.Cause.Message }
func (f failure) GetStatus() int { return f.Cause.Status }

func (failure) Schema(schemas huma.Registry) *huma.Schema {
	return schemas.Schema(reflect.TypeFor[api.Failure](), true, "")
}

// inWords spares a reader of the raw JSON its escapes for < and >.
var inWords = strings.NewReplacer("<=", "of at most", ">=", "of at least")

// requestError is for a request that huma turns down. It names each field that is wrong.
func requestError(status int, message string, problems ...error) huma.StatusError {
	const most = 5
	var named []string
	for _, problem := range problems[:min(len(problems), most)] {
		if detail, ok := errors.AsType[*huma.ErrorDetail](problem); ok {
			// Its value is left out, since that may be a password.
			named = append(named, detail.Location+": "+inWords.Replace(detail.Message))
		}
	}
	if len(named) > 0 {
		message = strings.Join(named, "; ")
	}
	if status == http.StatusRequestEntityTooLarge {
		return failure{api.TooLarge.Errorf("%s", message)}
	}
	return failure{api.BadRequest.Errorf("%.500s", message)}
}

// publicError returns what the caller may be told of an error, and logs the rest.
func publicError(log *slog.Logger, r *http.Request, err error) *api.Error {
	if public, ok := errors.AsType[*api.Error](err); ok {
		return public
	}
	if r.Context().Err() == nil {
		// A path may hold a secret, such as a session's id.
		log.Error("request failed", "method", r.Method, "route", r.Pattern, "error", err)
	}
	return api.Internal.Errorf("the server failed; its log has the cause")
}

// HandlerFunc is for middleware: it answers with the function's error, if that returns one before it has written anything.
func HandlerFunc(log *slog.Logger, handler func(http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := handler(w, r); err != nil {
			WriteError(w, publicError(log, r, err))
		}
	}
}

// WriteError answers with the error.
func WriteError(w http.ResponseWriter, err *api.Error) {
	setJSONHeaders(w)
	setRetryAfter(w, err)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(err.Status)
	// This fails only when the caller has gone.
	_ = json.NewEncoder(w).Encode(api.Failure{Error: err})
}

func setJSONHeaders(w http.ResponseWriter) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
}

func setRetryAfter(w http.ResponseWriter, err *api.Error) {
	if err.RetryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(err.RetryAfter.Seconds()))))
	}
}
