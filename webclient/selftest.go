package webclient

import "net/http"

// mountSelftest adds the page that tries a phone's connection, sound and touch. It has
// a script of its own, so that players never download it.
func mountSelftest(mux *http.ServeMux) error {
	script, err := bundle(source, "src/selftest/main.ts")
	if err != nil {
		return err
	}
	style, err := bundle(source, "src/selftest/selftest.css")
	if err != nil {
		return err
	}
	const scriptPath = "/selftest/page.js"
	links := pageLinks{Scripts: []string{scriptPath}, Style: "/selftest/page.css"}
	page, err := renderPage(links)
	if err != nil {
		return err
	}
	mux.Handle("GET /selftest", page)
	mux.Handle("GET "+scriptPath, newAsset("text/javascript; charset=utf-8", script))
	mux.Handle("GET "+links.Style, newAsset("text/css; charset=utf-8", style))
	return nil
}
