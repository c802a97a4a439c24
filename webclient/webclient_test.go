package webclient

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/tilecast/tilecast/internal/testenv"
)

var sharedHandler = sync.OnceValues(func() (http.Handler, error) {
	return Handler(Config{Brand: installation{}, Games: installation{}, FrameSites: []string{"https://www.example.com"}})
})

// get takes headers as name, value, name, value.
func get(t *testing.T, url string, headers ...string) *httptest.ResponseRecorder {
	t.Helper()
	handler, err := sharedHandler()
	testenv.Must(t, err)
	request := httptest.NewRequest(http.MethodGet, url, nil)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, request)
	return response
}

func scriptPaths(t *testing.T) []string {
	t.Helper()
	paths := regexp.MustCompile(`/assets/[^"]+\.js`).FindAllString(get(t, "/").Body.String(), -1)
	if len(paths) == 0 {
		t.Fatal("the page names no script")
	}
	return paths
}

func TestRoutes(t *testing.T) {
	for path, want := range map[string]int{
		"/":                     http.StatusOK,
		"/play/demo":            http.StatusOK,
		"/play/demo/":           http.StatusOK,
		"/play/none/cover":      http.StatusNotFound,
		"/play/":                http.StatusNotFound,
		"/src/main.ts":          http.StatusNotFound,
		"/assets/player-old.js": http.StatusNotFound,
	} {
		if got := get(t, path).Code; got != want {
			t.Errorf("GET %s = %d, want %d", path, got, want)
		}
	}
}

func TestTheFirstViewsScriptsAreUnderTheirBudget(t *testing.T) {
	size := 0
	for _, path := range scriptPaths(t) {
		size += get(t, path, "Accept-Encoding", "gzip").Body.Len()
		if strings.Contains(get(t, path).Body.String(), "me/wallet") {
			t.Errorf("%s holds the wallet, which is to be loaded on demand", path)
		}
	}
	t.Logf("the scripts are %d bytes gzipped", size)
	if size > 68_000 {
		t.Errorf("the scripts are %d bytes gzipped, want at most 68000", size)
	}
}

func TestScriptIsCompressed(t *testing.T) {
	path := scriptPaths(t)[1]
	compressed := get(t, path, "Accept-Encoding", "br, gzip;q=0.8")
	reader, err := gzip.NewReader(compressed.Body)
	testenv.Must(t, err)
	inflated, err := io.ReadAll(reader)
	testenv.Must(t, err)
	for _, accept := range []string{"", "br", "gzip; q=0"} {
		if !bytes.Equal(get(t, path, "Accept-Encoding", accept).Body.Bytes(), inflated) {
			t.Errorf("with Accept-Encoding %q the script is not the plain one", accept)
		}
	}
}

func TestOnlyHashedNamesAreCachedWithoutAsking(t *testing.T) {
	if got := get(t, scriptPaths(t)[0]).Header().Get("Cache-Control"); !strings.Contains(got, "immutable") {
		t.Errorf("the script has Cache-Control %q", got)
	}
	page := get(t, "/").Header()
	if got := page.Get("Cache-Control"); got != "no-cache" {
		t.Errorf("the page has Cache-Control %q", got)
	}
	if got := get(t, "/", "If-None-Match", page.Get("ETag")).Code; got != http.StatusNotModified {
		t.Errorf("an unchanged page = %d, want 304", got)
	}
}

func TestContentPolicy(t *testing.T) {
	policy := get(t, "http://192.168.1.5:8080/").Header().Get("Content-Security-Policy")
	if strings.Contains(policy, "unsafe") || !strings.Contains(policy, "connect-src 'self' ws://192.168.1.5:8080 ") {
		t.Errorf("policy = %s", policy)
	}
	if policy := contentPolicy(&http.Request{Host: "x;script-src'unsafe-inline'"}, nil); strings.Contains(policy, "unsafe") || !strings.HasSuffix(policy, "frame-ancestors 'none'") {
		t.Errorf("a host name changed the policy: %s", policy)
	}
}

func TestBundleNamesAMissingImport(t *testing.T) {
	files := fstest.MapFS{"src/main.ts": {Data: []byte(`import "./gone.ts";`)}}
	_, err := bundle(files, "src/main.ts")
	testenv.WantError(t, err, "src/gone.ts")
}
