package apiclient

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

func TestOnlyTheServersOwnWordRefusesATokenOrAcknowledges(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/revoked":
			httpapi.WriteError(w, api.BadToken.Errorf("revoked"))
		case "/proxy":
			w.WriteHeader(http.StatusUnauthorized)
		case "/moved":
			http.Redirect(w, r, "https://elsewhere.example/", http.StatusFound)
		case "/echo":
			fmt.Fprintf(w, "%q", r.Header.Get("Authorization"))
		}
	}))
	defer server.Close()
	c, err := New(strings.TrimPrefix(server.URL, "http://")+"/", " secret\n", nil)
	testenv.Must(t, err)
	if got, err := Get[string](t.Context(), c, "/echo"); got != "Bearer secret" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	for path, want := range map[string]string{"/revoked": "revoked", "/proxy": "401", "/moved": "https://elsewhere.example", "/blank": "not tilecast's"} {
		err := c.Call(t.Context(), http.MethodPut, path, &ctlpb.Progress{}, &ctlpb.Receipt{})
		_, dialErr := c.Dial(t.Context(), path)
		refused := path == "/revoked"
		if !strings.Contains(fmt.Sprint(err), want) || errors.Is(err, ErrTokenRefused) != refused || errors.Is(dialErr, ErrTokenRefused) != refused {
			t.Errorf("%s gave %v, and for a WebSocket %v", path, err, dialErr)
		}
	}
	if _, err := New("ftp://host", "", nil); err == nil {
		t.Error("an address that is not HTTP was taken")
	}
}
