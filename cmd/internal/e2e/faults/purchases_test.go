package faults

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/shop"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/keyscript"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/tile"
	"github.com/tilecast/tilecast/webclient/headless"
)

// The test of crashes in internal/billing reaches every step, with simulated agents. This one has the real programs and game.
func TestGoodsEqualPaymentsWhicheverProcessDies(t *testing.T) {
	t.Parallel()
	const credit = 20 * shop.ItemFen
	database, outage := dbtest.OwnPostgres(t)
	control := e2e.StartControl(t, "--db", database, "--billing", "wallet", "--games", e2e.GameFolder(t, shop.Package()))
	node := e2e.StartNode(t, control.URL, "node")
	game, admin, ann := e2e.AddedGame(t, control.URL), e2e.NewCaller(t, control.URL, e2e.AdminToken), e2e.NewCaller(t, control.URL, "")
	admin.Must(http.MethodPost, "/api/v1/admin/users/"+ann.Enter("signup", "ann")+"/credits", api.Credit{AmountFen: credit, Reference: "test"})
	// A request may meet a connection from before the database died.
	get := func(path string, into any) {
		testenv.Await(t, path+" answers", func() bool {
			reply, err := ann.Try(http.MethodGet, path, nil)
			return err == nil && reply.Status == http.StatusOK && json.Unmarshal(reply.Body, into) == nil
		})
	}
	count := func() (paid, delivered int) {
		var page api.PurchasePage
		get("/api/v1/me/purchases", &page)
		for _, p := range page.Purchases {
			// One is refunded if the player gave up on it while the server was away.
			if p.State != api.PurchasePaid {
				continue
			}
			paid++
			if p.Delivered {
				delivered++
			}
		}
		return paid, delivered
	}

	// A device plays until it is put down, which takes the game from the last one.
	player := headless.Config{Server: control.URL, Game: game, User: "ann", Password: e2e.Password, Duration: 2 * time.Minute}
	pickUp := func(config headless.Config) (putDown func()) {
		var playing sync.WaitGroup
		ctx, cancel := context.WithCancel(t.Context())
		playing.Go(func() {
			// It fails at once while the server has no node or database.
			for ; ctx.Err() == nil; time.Sleep(200 * time.Millisecond) {
				if result, _ := headless.Play(ctx, config); result.Frames > 0 {
					return
				}
			}
		})
		t.Cleanup(playing.Wait)
		return func() { cancel(); playing.Wait() }
	}
	var lines strings.Builder
	for ms := 0; ms < 120_000; ms += 1000 {
		fmt.Fprintf(&lines, "%[1]d down %[3]d\n%[2]d up %[3]d\n", ms, ms+100, 2+ms/1000%2*2) // By the plugin, and by SMS.
	}
	buyer := player
	buyer.Keys, _ = keyscript.Parse(lines.String())
	buyer.Buy = true

	putDown := func() {}
	for _, kill := range []func(){node.Restart, control.Restart, func() { outage(func() {}) }} {
		before, _ := count()
		putDownLast := putDown
		putDown = pickUp(buyer)
		testenv.Await(t, "another item is paid for", func() bool { paid, _ := count(); return paid > before })
		kill()
		putDownLast()
		testenv.Await(t, "the server is back", func() bool { return control.Probe("/healthz") == http.StatusOK })
	}
	putDown()

	putDown = pickUp(player)
	testenv.Await(t, "all is delivered", func() bool { paid, delivered := count(); return paid == delivered })
	putDown()
	e2e.PlayUntil(t, player, func(picture tile.Picture) bool {
		state := shop.ReadPicture(picture)
		paid, _ := count()
		var wallet api.Wallet
		get("/api/v1/me/wallet", &wallet)
		if state.Valid && (state.Items != paid || wallet.BalanceFen != int64(credit-paid*shop.ItemFen)) {
			t.Errorf("she paid for %d items, has %d fen left, and her game shows %+v", paid, wallet.BalanceFen, state)
		}
		return state.Valid
	})
}
