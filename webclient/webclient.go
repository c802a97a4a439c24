// Package webclient serves the web player. Its TypeScript and CSS are embedded as source and
// bundled at start-up, so that building tilecast needs nothing but Go.
package webclient

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"net/http"
	"regexp"

	"github.com/tilecast/tilecast/internal/httpapi"
)

//go:embed src
var source embed.FS

// Handler returns the player: the library at /, a game at /play/ID, the console at /admin, and their assets.
func Handler() (http.Handler, error) {
	manifest, err := source.ReadFile("src/manifest.json")
	if err != nil {
		return nil, err
	}
	icon, err := iconPNG()
	if err != nil {
		return nil, err
	}

	mux := http.NewServeMux()
	if err := mountPage(mux, "player", "src", "/{$}", "/play/{game}", "/play/{game}/{$}"); err != nil {
		return nil, err
	}
	if err := mountPage(mux, "console", "src/console", "/admin", "/admin/{$}"); err != nil {
		return nil, err
	}
	if err := mountSelftest(mux); err != nil {
		return nil, err
	}
	mux.Handle("GET /manifest.json", newAsset("application/manifest+json", manifest))
	mux.Handle("GET /icon.png", newAsset("image/png", icon))
	return secured(mux), nil
}

// mountPage serves a page whose script and style are bundled from a folder, apart from any other's.
func mountPage(mux *http.ServeMux, name, folder string, patterns ...string) error {
	modules, err := bundleModules(source, folder+"/main.ts", name)
	if err != nil {
		return err
	}
	style, err := bundle(source, folder+"/style/main.css")
	if err != nil {
		return err
	}
	// A name that changes with the content can be cached for ever.
	mountHashed := func(file string, content *asset) string {
		path := "/assets/" + file
		content.immutable = true
		mux.Handle("GET "+path, content)
		return path
	}
	sheet := newAsset("text/css; charset=utf-8", style)
	links := pageLinks{Style: mountHashed(name+"-"+sheet.digest+".css", sheet)}
	for _, module := range modules {
		path := mountHashed(module.name, newAsset("text/javascript; charset=utf-8", module.content))
		// The page names all that it needs at first, so that they are fetched side by side.
		if !module.onDemand {
			links.Scripts = append(links.Scripts, path)
		}
	}
	page, err := renderPage(links)
	if err != nil {
		return err
	}
	for _, pattern := range patterns {
		mux.Handle("GET "+pattern, page)
	}
	return nil
}

type pageLinks struct {
	Scripts []string
	Style   string
}

func renderPage(links pageLinks) (http.Handler, error) {
	page, err := template.ParseFS(source, "src/index.html")
	if err != nil {
		return nil, fmt.Errorf("read the player's page: %w", err)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var html bytes.Buffer
		if err := page.Execute(&html, struct {
			pageLinks
			Base string
		}{links, httpapi.BasePath(r.Context())}); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		newAsset("text/html; charset=utf-8", html.Bytes()).ServeHTTP(w, r)
	}), nil
}

func secured(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy(r.Host))
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		next.ServeHTTP(w, r)
	})
}

var plainHost = regexp.MustCompile(`^[A-Za-z0-9.-]+(:[0-9]+)?$`)

func contentPolicy(host string) string {
	connect := "'self'"
	// Early versions of Safari 15 do not count a WebSocket to the page's own host as 'self'.
	if plainHost.MatchString(host) {
		connect += " ws://" + host + " wss://" + host
	}
	return "default-src 'none'; script-src 'self'; style-src 'self'; manifest-src 'self'; " +
		"img-src 'self' blob:; media-src blob: data:; connect-src " + connect + "; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
}
