package browser

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/evanw/esbuild/pkg/api"
)

const modulePage = `<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<link rel="icon" href="data:,"><body><script src="/module.js"></script>`

// OpenModule bundles a TypeScript file and opens it in a blank page on loopback. The
// file's exports become globals, for Eval. The page can fetch what is in ./testdata/.
func OpenModule(t testing.TB, entry string, options ...Option) *Page {
	t.Helper()
	script := bundle(t, entry)
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, modulePage) })
	mux.HandleFunc("GET /module.js", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		_, _ = w.Write(script)
	})
	mux.Handle("GET /testdata/", http.FileServer(http.Dir(".")))
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)

	page := Open(t, options...)
	page.Navigate(server.URL)
	return page
}

func bundle(t testing.TB, entry string) []byte {
	t.Helper()
	result := api.Build(api.BuildOptions{
		EntryPoints: []string{entry},
		Bundle:      true,
		Format:      api.FormatIIFE,
		Target:      api.ES2020,
		GlobalName:  "moduleExports",
		Footer:      map[string]string{"js": "Object.assign(globalThis, moduleExports);"},
	})
	if len(result.Errors) > 0 {
		t.Fatalf("bundle %s:\n%s", entry, strings.Join(api.FormatMessages(result.Errors, api.FormatMessagesOptions{}), ""))
	}
	return result.OutputFiles[0].Contents
}
