package browser

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	cdpnetwork "github.com/chromedp/cdproto/network"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/internal/testenv"
)

const brandName = "<i>星游</i>"

// companySite has tilecast below /games, and fails the test for any request that a page sends elsewhere.
type companySite struct {
	url string
	// script, if set, answers in place of every page's own script.
	script atomic.Pointer[http.HandlerFunc]
}

func startCompanySite(t *testing.T) (*companySite, *e2e.Process) {
	const listen = "127.0.0.1:8080"
	site, proxy := &companySite{}, httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: listen})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch script := site.script.Load(); {
		case !strings.HasPrefix(r.URL.Path, "/games"):
			t.Errorf("%s asked for %s", r.Referer(), r.URL)
		case script != nil && strings.HasSuffix(r.URL.Path, ".js") && !strings.Contains(r.URL.Path, "fallback"):
			(*script)(w, r)
		default:
			proxy.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	site.url = server.URL + "/games"
	return site, e2e.StartServe(t, append([]string{"--listen", listen, "--public-url", site.url}, e2e.TokenFlags...)...)
}

func TestBrowserBelowAPathWithABrand(t *testing.T) {
	t.Parallel()
	if !testenv.Isolated(t, testenv.LoopbackOnly) {
		return
	}
	site, server := startCompanySite(t)
	p := consolePage{playerPage: openPlayer(t), api: e2e.NewCaller(t, site.url, e2e.AdminToken)}
	p.server = server
	p.api.AwaitTrials()

	p.setUp()
	p.visitEveryView()
	p.setBrand()
	p.meetBrand()

	p.Navigate(site.url + "/selftest")
	p.Click("[name=start]")
	p.WaitFor(`document.querySelector(".verdict") && document.querySelector("[data-hop=websocket][data-state=ok]")`)
	p.Click("h1 a")
	p.awaitText(".recents", "Skylark")
	p.awaitText(".grid", "Skylark")
	p.expect(`[...document.querySelectorAll(".card, .recent")].map((link) => link.pathname).join()`, "/games/play/demo,/games/play/demo")

	p.meetFallbacks(site)
}

// picturesLoaded holds once the page has pictures, and all have loaded.
const picturesLoaded = `document.images.length > 0 && [...document.images].every((image) => image.naturalWidth > 0)`

const linksElsewhere = `[...document.links].filter((link) => link.host === location.host && !link.pathname.startsWith("/games/")).join()`

func (p consolePage) visitEveryView() {
	var views []string
	p.Eval(`[...document.querySelectorAll("header nav a")].map((link) => link.hash.slice(1))`, &views)
	for _, view := range views {
		p.open(view)
		p.WaitFor(`!document.querySelector("main .spinner")`)
		p.expect(linksElsewhere, "")
	}
	p.Navigate(p.server.URL + "/admin/#games/demo")
	p.WaitFor(picturesLoaded)
	p.expect(linksElsewhere, "")
}

func (p consolePage) setBrand() {
	p.open("brand")
	p.Click(".add-link")
	p.submit(".brand-editor", "name", brandName, "color", "#002080", "text", "京ICP备00000000号", "url", "javascript:alert(1)")
	p.sees(".refusal", "the address of link 1")
	p.submit(".brand-editor", "url", "https://icp.example/")
	p.sees("header .brand", brandName)

	// A form that is still open keeps what somebody else has changed since.
	p.api.Must(http.MethodPatch, "/api/v1/admin/brand", map[string]any{"color": "#003090"})
	p.api.Must(http.MethodPatch, "/api/v1/admin/brand", map[string]any{"links": []map[string]string{{"text": "Their terms"}}})
	p.submit(".brand-editor", "text", "京ICP备00000001号")
	p.sees(".refusal", "(Their terms)")
	p.submit(".brand-editor")
	p.sees(".sample", "00000001")

	var logo bytes.Buffer
	testenv.Must(p.t, png.Encode(&logo, image.NewGray(image.Rect(0, 0, 32, 32))))
	p.Eval(fmt.Sprintf(`{
		const chosen = new DataTransfer(), input = document.querySelector(".looks [type=file]");
		chosen.items.add(new File([Uint8Array.from(atob(%q), (c) => c.charCodeAt(0))], "logo.png"));
		input.files = chosen.files;
		input.dispatchEvent(new Event("change"));
	}`, base64.StdEncoding.EncodeToString(logo.Bytes())), nil)
	p.WaitFor(`document.querySelector("header .own-logo")?.naturalWidth === 32`)
}

func (p playerPage) meetBrand() {
	p.Navigate(p.server.URL)
	p.WaitFor(`document.querySelector(".card img") && ` + picturesLoaded)
	p.expect(`document.title + document.querySelector("h1").textContent`, brandName+brandName)
	p.expect(`getComputedStyle(document.querySelector(".who b")).backgroundColor`, "rgb(0, 48, 144)")
	p.expect(`document.querySelector("footer a").text + document.querySelector("footer a").href`, "京ICP备00000001号https://icp.example/")
	p.expect(linksElsewhere, "")
	p.Click(".who")
	p.Click("[name=wallet]")
	p.WaitFor(`document.querySelector(".wallet .balance")`)

	p.play("demo/")
	p.WaitFor(fmt.Sprintf("document.title === %q", "Skylark 云雀 · "+brandName))
	p.quit()
}

func (p playerPage) meetFallbacks(site *companySite) {
	const shown = `[...document.querySelectorAll(".fallback[id]:not([hidden])")].map(({id}) => id).join()`
	p.Navigate(site.url + "/selftest")
	p.expect(shown, "")

	// The test's browser reports every exception that no listener has dealt with.
	p.addScript(`addEventListener("error", (event) => event.preventDefault())`)
	p.Do(devtools(cdpnetwork.SetCacheDisabled, cdpnetwork.SetCacheDisabledParams{CacheDisabled: true}))
	for want, script := range map[string]http.HandlerFunc{
		"not-loaded": http.NotFound,
		"too-old": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/javascript")
			fmt.Fprint(w, "syntax @ from the future")
		},
	} {
		site.script.Store(&script)
		p.Navigate(site.url)
		p.expect(shown, want)
	}
	site.script.Store(nil)
	p.addScript(`delete Element.prototype.replaceChildren`)
	p.Navigate(site.url)
	p.expect(shown, "too-old")
}
