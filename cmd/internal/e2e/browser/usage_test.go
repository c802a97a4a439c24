package browser

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/grant"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/usage"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// storePast gives each of the last 20 days four new players, who play the game for half an hour.
// Two of them play demo a day later, and one a week later. One start a day fails.
func storePast(t *testing.T, database, game string) {
	d := dbtest.Open(t, database)
	records := usage.New(usage.Config{DB: d, Log: slog.Default()})
	report := func(daysAgo int, player, game string, figures *ctlpb.Usage) {
		if daysAgo > 0 {
			start := time.Now().Add(-time.Duration(daysAgo) * 24 * time.Hour)
			records.Report(&ctlpb.Grant{Player: player, Game: game, Lease: grant.NewLease(), IssuedUnixMs: start.UnixMilli()}, figures)
		}
	}
	halfHour := &ctlpb.Usage{PlayedMs: 1800_000, Path: "direct", Ending: "quit"}
	for ago := 1; ago <= 20; ago++ {
		for i, back := range []int{1, 1, 7, 100} {
			player := fmt.Sprint("p", ago, "-", i)
			testenv.Must(t, d.Write(t.Context(), `INSERT INTO accounts (id, role, name, password, disabled, throwaway, created_at, seen_at)
				VALUES ($1, 'guest', '', '', FALSE, FALSE, $2, $2)`, player, time.Now().UnixMilli()))
			report(ago, player, game, halfHour)
			report(ago-back, player, "demo", halfHour)
		}
		report(ago, "p1-0", game, &ctlpb.Usage{Ending: "not_connected"})
	}
	// A view stores what has been reported.
	router := httpapi.NewRouter(slog.Default())
	records.AdminRoutes(router)
	router.ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/api/v1/admin/usage", nil))
}

func TestAnOperatorReadsYesterdaysUsage(t *testing.T) {
	t.Parallel()
	if !testenv.Isolated(t, testenv.LoopbackOnly) {
		return
	}
	database := dbtest.SQLiteURL(t)
	p := consolePage{playerPage: openPlayer(t)}
	p.server = e2e.StartServe(t, append([]string{"--db", database}, e2e.TokenFlags...)...)
	p.api = e2e.NewCaller(t, p.server.URL, e2e.AdminToken)
	game := p.api.Upload(probe.Package()).ID
	p.api.Must(http.MethodPatch, "/api/v1/admin/games/"+game, map[string]string{"title": "z <b>雷电"})
	storePast(t, database, game)
	// It is about noon there, so no day ends during the test.
	zone := fmt.Sprintf("Etc/GMT%+d", time.Now().UTC().Hour()-12)
	p.Do(devtools(emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: zone}))

	p.setUp()
	p.open("usage")
	p.sees(".yesterday", "Most played: z <b>雷电 · 2 h")
	p.expect(`[...document.querySelectorAll(".yesterday dt + dd")].map((figure) => figure.textContent).join(" ")`, "7 4 3.5 50% 25% 1")
	p.sees(".ranking li", "z <b>雷电40 h")
	p.sees(".ranking li", "Got a seat, but never connected20")
	p.expect(`document.querySelectorAll(".chart .bars[d]").length`, 6.0)

	p.Eval(`{const from = document.querySelector("[name=from]"); from.stepUp(28); from.dispatchEvent(new Event("change"))}`, nil)
	p.sees(".ranking li", "z <b>雷电2 h")
	p.expect(`fetch(document.querySelector(".export").href).then((file) => file.text()).then((text) => text.trim().split("\n").length)`, 9.0)
	p.Eval(`{const to = document.querySelector("[name=to]"); to.stepDown(5); to.dispatchEvent(new Event("change"))}`, nil)
	p.sees(".feed", "is after the last")
	p.expect(`document.querySelector(".ranking").offsetHeight`, 0.0)

	const firstCard = `document.querySelector(".grid .card").getAttribute("href")`
	p.Navigate(p.server.URL)
	p.WaitFor(firstCard + ` === "/play/demo"`)
	p.Click(".order")
	p.expect(firstCard, "/play/"+game)
}
