package webclient

import (
	"context"
	"encoding/json"
	"html"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/api"
)

const markup = `"></title><script>星</script>`

// installation has the one game demo, and markup in every text.
type installation struct{}

func (installation) Brand(context.Context) (api.Brand, error) {
	return api.Brand{Name: "Site" + markup, Color: "#1565c0", Icon: "/icon.png?v=1"}, nil
}

func (installation) Icon(context.Context) ([]byte, error) { return []byte("an icon"), nil }

func (installation) Game(_ context.Context, id string) (api.Game, error) {
	if id != "demo" {
		return api.Game{}, api.UnknownGame.Errorf("no such game")
	}
	return api.Game{ID: id, Title: "Game" + markup, Description: markup + "\n" + strings.Repeat("长", 300), Cover: "/api/v1/games/demo/cover?v=2"}, nil
}

func (i installation) Cover(ctx context.Context, id string) ([]byte, error) {
	_, err := i.Game(ctx, id)
	return []byte("a cover"), err
}

func getBelowAPath(t *testing.T, target string) *httptest.ResponseRecorder {
	t.Helper()
	handler, err := sharedHandler()
	testenv.Must(t, err)
	response := httptest.NewRecorder()
	httpapi.PublicURL{Origin: "https://example.com", Path: "/games"}.Serve(handler).ServeHTTP(response, httptest.NewRequest(http.MethodGet, target, nil))
	return response
}

func TestAGamesLinkHasAPreview(t *testing.T) {
	page := getBelowAPath(t, "/games/play/demo/?from=chat").Body.String()
	for before, want := range map[string]string{
		`<title>`:                   "Game" + markup + " · Site" + markup,
		`og:title" content="`:       "Game" + markup,
		`og:description" content="`: string([]rune(markup + " " + strings.Repeat("长", 300))[:199]) + "…",
		`og:url" content="`:         "https://example.com/games/play/demo",
		`og:image" content="`:       "https://example.com/games/play/demo/cover?v=2",
	} {
		if got := regexp.MustCompile(before + `([^"<]*)`).FindStringSubmatch(page); got == nil || html.UnescapeString(got[1]) != want {
			t.Errorf("after %s stands %q, want %q", before, got, want)
		}
	}
	if strings.Contains(page, "<script>") {
		t.Errorf("a text became markup: %s", page)
	}
	if got := getBelowAPath(t, "/games/play/demo/cover?v=2").Body.String(); got != "a cover" {
		t.Errorf("the cover is %q", got)
	}
}

func TestEveryLinkIsBelowThePath(t *testing.T) {
	for _, page := range []string{"/games/", "/games/admin", "/games/selftest"} {
		links := regexp.MustCompile(`(?:href|src)="([^"]+)"`).FindAllStringSubmatch(getBelowAPath(t, page).Body.String(), -1)
		if len(links) < 4 {
			t.Fatalf("%s links only %q", page, links)
		}
		for _, link := range links {
			if response := getBelowAPath(t, link[1]); !strings.HasPrefix(link[1], "/games/") || response.Code != http.StatusOK || response.Body.Len() == 0 {
				t.Errorf("GET %s = %d with %d bytes", link[1], response.Code, response.Body.Len())
			}
		}
	}
	var manifest struct {
		Name, Scope string
		Start       string `json:"start_url"`
		Icons       []struct{ Src string }
	}
	testenv.Must(t, json.Unmarshal(getBelowAPath(t, "/games/manifest.json").Body.Bytes(), &manifest))
	if manifest.Name != "Site"+markup || manifest.Scope != "/games/" || manifest.Start != "/games/" || manifest.Icons[0].Src != "/games/icon.png?v=1" {
		t.Errorf("the manifest is %+v", manifest)
	}
}

func TestOnlyThePlayerMayBeFramed(t *testing.T) {
	const named = "https://www.example.com"
	for page, want := range map[string]string{"/": named, "/play/demo": named, "/admin": "'none'", "/admin/": "'none'", "/selftest": "'none'"} {
		if policy := get(t, page).Header().Get("Content-Security-Policy"); !strings.HasSuffix(policy, "frame-ancestors "+want) {
			t.Errorf("the policy of %s is %s", page, policy)
		}
	}
}

func TestParseFrameSites(t *testing.T) {
	got, err := ParseFrameSites([]string{"https://WWW.example.com/", " http://*.example.com:8080"})
	if err != nil || strings.Join(got, " ") != "https://www.example.com http://*.example.com:8080" {
		t.Errorf("got %q, %v", got, err)
	}
	for _, site := range []string{"", "*", "https://*", "example.com", "https://example.com/games", "https://a.*.com", "https://a;script-src", "http://[::1]"} {
		_, err := ParseFrameSites([]string{site})
		testenv.WantError(t, err, "not a site")
	}
}
