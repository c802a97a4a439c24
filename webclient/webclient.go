// Package webclient serves the web player. Its TypeScript and CSS are embedded as source and
// bundled when first asked for, so that building tilecast needs nothing but Go.
package webclient

import (
	"context"
	"embed"
	"fmt"
	"html/template"
	"net/http"
	"sync/atomic"

	"github.com/tilecast/tilecast/proto/api"
)

//go:embed src
var source embed.FS

// Config is what the pages say of an installation.
type Config struct {
	Brand Brand
	// Games is nil where a stranger may not learn which games there are.
	Games Games
	// FrameSites are the origins that may show the player in a frame, from ParseFrameSites.
	FrameSites []string
}

// Brand is the operator's.
type Brand interface {
	// Brand returns one that can be shown even beside an error.
	Brand(ctx context.Context) (api.Brand, error)
	Icon(ctx context.Context) ([]byte, error)
}

// Games are the published ones. Any other id gives an error.
type Games interface {
	Game(ctx context.Context, id string) (api.Game, error)
	Cover(ctx context.Context, id string) ([]byte, error)
}

// site serves the pages.
type site struct {
	Config
	mux      *http.ServeMux
	template *template.Template
	// fallback is the path of the script that speaks when a page's own cannot run.
	fallback string
	// files has, by the name of each page, what bundles it once. So a restart does not wait for that.
	files     map[string]func() (*pageFiles, error)
	lastBrand atomic.Pointer[api.Brand]
}

// Handler returns the player: the library at /, a game at /play/ID, the console at /admin, and their assets.
func Handler(c Config) (_ http.Handler, err error) {
	s := &site{Config: c, mux: http.NewServeMux(), files: map[string]func() (*pageFiles, error){}}
	if s.template, err = template.ParseFS(source, "src/index.html"); err != nil {
		return nil, fmt.Errorf("read the player's page: %w", err)
	}
	fallback, err := bundleForAnyBrowser(source, "src/fallback.ts")
	if err != nil {
		return nil, err
	}
	script := newAsset(scriptType, fallback)
	s.fallback = assetsPath + "fallback-" + script.digest + ".js"
	s.mux.Handle("GET "+s.fallback, script)
	s.mux.HandleFunc("GET "+assetsPath+"{file}", s.serveAsset)

	// Each page has a script of its own, so that players download no other's.
	for _, p := range []page{
		{name: "player", script: "src/main.ts", style: "src/style/main.css", forPlayers: true,
			paths: []string{"/{$}", "/play/{game}", "/play/{game}/{$}"}},
		{name: "console", script: "src/console/main.ts", style: "src/console/style/main.css", paths: []string{"/admin", "/admin/{$}"}},
		{name: "selftest", script: "src/selftest/main.ts", style: "src/selftest/selftest.css", paths: []string{"/selftest", "/selftest/{$}"}},
	} {
		s.mountPage(p)
	}
	s.mux.HandleFunc("GET /play/{game}/cover", s.serveCover)
	s.mux.HandleFunc("GET /manifest.json", s.serveManifest)
	s.mux.HandleFunc("GET /icon.png", s.serveIcon)
	return secured(s.mux), nil
}
