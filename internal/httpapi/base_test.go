package httpapi

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/tilecast/tilecast/internal/testenv"
)

func TestParsePublicURL(t *testing.T) {
	for given, want := range map[string]PublicURL{
		"":                                {},
		"HTTPS://Example.com:443/":        {"https://example.com", ""},
		"http://[::1]:8080/Games/v1.2//":  {"http://[::1]:8080", "/Games/v1.2"},
		"https://example.com:80/api/play": {"https://example.com:80", "/api/play"},
	} {
		if got, err := ParsePublicURL(given); got != want || err != nil {
			t.Errorf("%q gives %v, %v", given, got, err)
		}
	}
	for given, cause := range map[string]string{
		"example.com/games":          "not an address",
		"ftp://example.com":          "not an address",
		"https://a:secret@b.example": "a:xxxxx@",
		"https://example.com/?":      "no user, query",
		"https://游戏.example":         "xn--",
		"https://example.com:99999":  "not a host",
		"https://example.com/a;b":    "only letters",
		"https://example.com/a/../b": "only letters",
		"https://example.com//a":     "only letters",
		"https://example.com/api":    "own routes",
		"https://example.com/livez":  "own routes",
	} {
		_, err := ParsePublicURL(given)
		testenv.WantError(t, err, cause)
	}
}

func TestRoutesAreServedWithAndWithoutThePath(t *testing.T) {
	echo := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "%s %s %q", BaseURL(r.Context()), r.URL.EscapedPath(), UsedPath(r.Context()))
	})
	games := PublicURL{"https://example.com", "/games"}
	for _, test := range []struct {
		public       PublicURL
		target, want string
	}{
		{PublicURL{}, "http://lan:8080/games/a", `http://lan:8080 /games/a ""`},
		{PublicURL{}, "https://lan/", `https://lan / ""`},
		{games, "/games/", `https://example.com/games / "/games"`},
		{games, "/games/games/a%2Fb", `https://example.com/games /games/a%2Fb "/games"`},
		{games, "/gamesmanship", `https://example.com/games /gamesmanship ""`},
		{games, "/healthz", `https://example.com/games /healthz ""`},
		{games, "/games?region=a", "/games/?region=a"},
	} {
		answer := httptest.NewRecorder()
		test.public.Serve(echo).ServeHTTP(answer, httptest.NewRequest(http.MethodPost, test.target, nil))
		if got := answer.Header().Get("Location") + answer.Body.String(); got != test.want {
			t.Errorf("%s at %q: %s, want %s", test.target, test.public, got, test.want)
		}
	}
}
