package httpapi

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/api"
)

type pet struct {
	Name string `json:"name" maxLength:"5"`
	Legs int    `json:"legs,omitempty"`
}

type petPath struct {
	ID string `path:"id"`
}

func petRoutes() Router {
	r := NewRouter(slog.New(slog.DiscardHandler))
	Handle(r, Op{Route: "POST /pets", ID: "add", Status: http.StatusCreated, MaxBytes: 100}, func(ctx context.Context, in *struct{ Body pet }) (pet, error) {
		switch in.Body.Name {
		case "old":
			SetStatus(ctx, http.StatusOK)
		case "bug":
			return pet{}, errors.New("a secret path")
		case "often":
			refusal := api.RateLimited.Errorf("wait")
			refusal.RetryAfter = 1500 * time.Millisecond
			return pet{}, refusal
		}
		return in.Body, nil
	})
	Handle(r, Op{Route: "GET /pets", ID: "list"}, func(_ context.Context, in *struct{ api.PageQuery }) (api.Paging, error) { return in.Of(150), nil })
	Act(r, Op{Route: "DELETE /pets/{id}", ID: "remove"}, func(context.Context, *petPath) error { return nil })
	Raw(r, Op{Route: "PUT /pets/{id}", ID: "echo", Consumes: "image/png", Produces: "image/png"}, func(w http.ResponseWriter, r *http.Request, in *petPath) error {
		if in.ID != "a/b" {
			return api.NotFound.Errorf("no such pet")
		}
		_, err := io.Copy(w, r.Body)
		return err
	})
	return r
}

func TestRoutesAnswerInOneShape(t *testing.T) {
	const json = "application/json; charset=utf-8"
	router := petRoutes()
	for _, c := range []struct {
		route, mediaType, body string
		status                 int
		want                   string
	}{
		{"POST /pets", json, `{"name":"rex","legs":4}`, 201, `{"name":"rex","legs":4}`},
		{"POST /pets", json, `{"name":"old"}`, 200, `{"name":"old"}`},
		{"POST /pets", json, `{"name":"rex","leg":4}`, 400, `{"error":{"code":"bad_request","message":"body.leg: unexpected property"}}`},
		{"POST /pets", json, `{"name":"a password"}`, 400, `"body.name: expected length of at most 5"`},
		{"POST /pets", json, "{\"name\":\"Zo\xeb\"}", 400, "not UTF-8"},
		{"POST /pets", json, `{"name":"rex"} {}`, 400, "after top-level value"},
		{"POST /pets", json, `{"name":`, 400, `"bad_request"`},
		{"POST /pets", json, strings.Repeat(" ", 101), 413, "over the limit of 100 bytes"},
		{"POST /pets", "text/plain", `{"name":"rex"}`, 415, `application/json`},
		{"POST /pets", json, `{"name":"bug"}`, 500, `{"error":{"code":"internal","message":"the server failed; its log has the cause"}}`},
		{"POST /pets", json, `{"name":"often"}`, 429, "Retry-After: 2"},
		{"GET /pets", "", "", 200, `{"total":150,"next_page":2}`},
		{"GET /pets?page=0", "", "", 400, `query.page`},
		{"DELETE /pets/1", "", "", 204, "Cache-Control: no-store"},
		{"PUT /pets/a%2Fb", "image/png", "pixels", 200, "\r\npixels"},
		{"PUT /pets/2", "image/png", "pixels", 404, `"not_found"`},
	} {
		method, path, _ := strings.Cut(c.route, " ")
		request, answer := httptest.NewRequest(method, path, strings.NewReader(c.body)), httptest.NewRecorder()
		request.Header.Set("Content-Type", c.mediaType)
		router.ServeHTTP(answer, request)
		var got strings.Builder
		_ = answer.Header().Write(&got)
		got.Write(answer.Body.Bytes())
		if answer.Code != c.status || !strings.Contains(got.String(), c.want) {
			t.Errorf("%s %s: got %d %s, want %d with %s", c.route, c.body, answer.Code, &got, c.status, c.want)
		}
	}
}

func TestTheDocumentFollowsTheRoutes(t *testing.T) {
	document, err := petRoutes().Document()
	testenv.Must(t, err)
	for want, count := range map[string]int{`"operationId"`: 4, `schemas/Failure"`: 4, `"image/png"`: 2, `"required":["name"]`: 1} {
		if got := strings.Count(string(document), want); got != count {
			t.Errorf("%s stands %d times, want %d, in %s", want, got, count, document)
		}
	}
}
