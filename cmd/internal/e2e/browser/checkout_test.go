package browser

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/shop"
	"github.com/tilecast/tilecast/internal/billing/example"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/browser"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/playpb"
)

const (
	buyButton     = ".checkout [name=buy]"
	declineButton = ".checkout [name=decline]"
)

// shopPage is a phone, and a server that has the shop game.
type shopPage struct {
	consolePage
	game string
}

func openShop(t *testing.T, flags ...string) shopPage {
	p := shopPage{consolePage: consolePage{playerPage: openPlayer(t, browser.Phone())}}
	p.server = e2e.StartServe(t, append(flags, e2e.TokenFlags...)...)
	p.api = e2e.NewCaller(t, p.server.URL, e2e.AdminToken)
	p.game = e2e.CallJSON[api.AdminGame](p.api, http.MethodPost, "/api/v1/admin/games", e2e.FormFile(shop.Package())).ID
	p.api.Must(http.MethodPatch, "/api/v1/admin/games/"+p.game, map[string]bool{"published": true})
	return p
}

// awaitShop waits for the game to go on, with what it has been given.
func (p shopPage) awaitShop(registered bool, items int) {
	p.t.Helper()
	p.WaitFor(`!document.querySelector(".checkout")`)
	testenv.Eventually(p.t, func() error {
		if s := shop.Read(p.viewer().canvas()); !s.Valid || s.Registered != registered || s.Items != items {
			return fmt.Errorf("the shop stayed at %+v", s)
		}
		return nil
	})
}

func (p shopPage) buy(key playpb.Key) {
	p.t.Helper()
	p.tapKey(key)
	p.Tap(buyButton)
}

// becomeAnother begins the game anew, with a new account.
func (p shopPage) becomeAnother(name string) (id string) {
	p.t.Helper()
	p.Navigate(p.server.URL)
	p.Eval(fmt.Sprintf(`fetch("/api/v1/signup", {method: "POST", headers: {"Content-Type": "application/json"},
		body: JSON.stringify({name: %q, password: %q})}).then((answer) => answer.json()).then((me) => me.id)`, name, e2e.Password), &id)
	p.play(p.game)
	p.awaitShop(false, 0)
	return id
}

func (p shopPage) awaitRevenue(netFen int64) {
	p.t.Helper()
	testenv.Eventually(p.t, func() error {
		if revenue := e2e.CallJSON[api.Revenue](p.api, http.MethodGet, "/api/v1/admin/revenue", nil); revenue.NetFen != netFen {
			return fmt.Errorf("the revenue is %+v, want %d", revenue, netFen)
		}
		return nil
	})
}

// download reads the CSV behind a link, without its heading.
func (p shopPage) download(link string) [][]string {
	p.t.Helper()
	var text string
	p.Center(link)
	p.Eval(fmt.Sprintf(`fetch(document.querySelector(%q).href).then((answer) => answer.text())`, link), &text)
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil || len(rows) < 2 {
		p.t.Fatalf("%s gave %q: %v", link, text, err)
	}
	return rows[1:]
}

func TestBrowserBuysFromAWallet(t *testing.T) {
	t.Parallel()
	if !testenv.Isolated(t, testenv.LoopbackOnly) {
		return
	}
	p := openShop(t, "--billing", "wallet")
	batch := e2e.CallJSON[api.CodeBatch](p.api, http.MethodPost, "/api/v1/admin/code-batches", api.NewCodeBatch{Count: 1, AmountFen: 1000})
	code := strings.FieldsFunc(strings.Fields(string(p.api.Must(http.MethodGet, "/api/v1/admin/code-batches/"+batch.ID+"/codes.csv", nil)))[1],
		func(r rune) bool { return r == ',' })[0]

	// A guest signs up and redeems a code, all at one checkout.
	p.play(p.game)
	p.awaitShop(false, 0)
	p.tapKey(shop.KeyRegister)
	p.awaitText(".checkout blockquote", shop.RegistrationText)
	p.Tap(".checkout [name=signup]")
	p.fill("name", playerName, "password", e2e.Password)
	p.Tap(".checkout [name=redeem]")
	p.fill("code", "no such code")
	p.awaitText(".redeem .outcome", "no such code")
	p.fill("code", code)
	p.awaitText(".checkout .balance", "¥10.00")
	p.awaitText(".checkout .price", "¥4.00")
	p.Tap(buyButton)
	p.awaitShop(true, 0)
	p.useSlot("save", "Saved.")

	p.tapKey(shop.KeyItem)
	p.mash()
	p.awaitRevenue(shop.RegistrationFen)
	p.reload()
	p.Tap(buyButton)
	p.awaitShop(true, 1)
	p.buy(shop.KeyItemBySMS)
	p.awaitShop(true, 2)
	p.fromMenu("slots")
	p.Click(`.slots [name=load][value="2"]`)
	p.awaitText(".confirm", "before an item that you paid for")

	p.Navigate(p.server.URL)
	p.Click(".who:has(b)")
	p.Click("[name=wallet]")
	p.awaitText(".wallet .balance", "¥2.00")
	p.WaitFor(`document.querySelectorAll(".purchases [data-state=paid]").length === 3`)

	id := p.becomeAnother("second")
	p.api.Must(http.MethodPost, "/api/v1/admin/users/"+id+"/credits", api.Credit{AmountFen: 600, Reference: "a gift"})
	p.buy(shop.KeyRegisterBySMS)
	p.awaitShop(true, 0)
	p.quit()
	keys := e2e.FileWith(t, "keys", "0 down 2\n50 up 2\n")
	e2e.WithEverMoreTime(func(seconds string) bool {
		return e2e.RunJSON[e2e.PlayReport](t, "play", "--server", p.server.URL, "--game", p.game, "--keys", keys, "--seconds", seconds,
			"--transport", "websocket", "--user", "second", "--password", e2e.Password, "--purchases", "accept").Purchases > 0
	})
	p.awaitRevenue(1400)
	p.keepBooks()
}

// mash plays on at a checkout, as a player who has not seen it does.
func (p shopPage) mash() {
	p.t.Helper()
	p.Center(buyButton)
	// They may have paused. The next tap or button guards Buy again, and none that follows closely reaches it.
	p.Eval(fmt.Sprintf(`new Promise(async (done) => {
		const buy = document.querySelector(%q);
		document.querySelector(".checkout").dispatchEvent(new PointerEvent("pointerdown", {bubbles: true}));
		buy.click();
		await new Promise((wait) => setInterval(() => buy.ariaDisabled === "false" && wait(), 20));
		dispatchEvent(new CustomEvent("pad", {detail: {down: ["Pad13"], fresh: ["Pad13"]}}));
		buy.click();
		done();
	})`, buyButton), nil)
	p.Center(buyButton)
	for _, key := range []string{"Enter", "ArrowUp", "5"} {
		p.press(key)
	}
	p.expect(`document.activeElement.name === "buy"`, false)
	p.expect(`document.querySelector("`+buyButton+`") !== null`, true)
}

// keepBooks refunds, credits and makes codes in the console.
func (p shopPage) keepBooks() {
	p.setUp()
	p.open("billing")
	p.sees(".revenue", "¥14.00")
	p.Click(".purchases .refund")
	p.submit(".ask")
	p.sees(".totals", "¥12.00")
	if rows := p.download(`[href*="purchases.csv"]`); len(rows) != 5 {
		p.t.Errorf("the purchases are %q", rows)
	}
	p.Click(".billing .create")
	p.submit(".ask", "count", "3", "amount", "2.555", "label", "<b>fair")
	p.sees(".refusal", "Give an amount")
	p.submit(".ask", "amount", "2.5")
	p.sees(".batches tr:first-child", "<b>fair")
	if rows := p.download(".batches .export"); len(rows) != 3 {
		p.t.Errorf("the codes are %q", rows)
	}
	p.Click(".language")
	p.open("users")
	p.Click(`.users [aria-label="钱包: second"]`)
	p.sees(".ask", "¥2.00")
	p.submit(".ask", "amount", "10")
	p.sees(".news", "当前余额为 ¥12.00")
}

func TestBrowserBuysThroughAProvider(t *testing.T) {
	t.Parallel()
	if !testenv.Isolated(t, testenv.LoopbackOnly) {
		return
	}
	const secret = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSwMfKQ9r8GKYqr"
	provider, err := example.New(secret)
	if err != nil {
		t.Fatal(err)
	}
	service := httptest.NewServer(provider)
	t.Cleanup(service.Close)
	p := openShop(t, "--billing", service.URL, "--billing-secret", secret)
	provider.SetTilecast(p.server.URL)

	p.becomeAnother("first")
	p.buy(shop.KeyRegister)
	p.awaitShop(true, 0)

	provider.SetMode(example.Decline)
	p.buy(shop.KeyItem)
	p.awaitToast("declines everything")
	p.awaitShop(true, 0)

	provider.SetMode(example.Twice)
	p.buy(shop.KeyItemBySMS)
	p.awaitShop(true, 1)

	// The payment page takes the game's place, as in WeChat.
	provider.SetMode(example.Page)
	p.buy(shop.KeyItem)
	p.Center(".checkout a[target=_blank]")
	p.Eval(`document.querySelector(".checkout a").target = "_self"`, nil)
	p.Tap(".checkout a")
	p.Click("[name=pay][value=yes]")
	p.awaitText("body", "Go back to your game")
	p.play(p.game)
	p.awaitShop(true, 2)

	provider.SetMode(example.Late)
	p.buy(shop.KeyItem)
	p.awaitText(".checkout", "Waiting for the payment service")
	p.Tap(declineButton)
	p.awaitShop(true, 2)
	sales := e2e.CallJSON[api.SalePage](p.api, http.MethodGet, "/api/v1/admin/purchases", nil)
	provider.Finish(t.Context(), sales.Purchases[0].ID, true)

	p.becomeAnother("second")
	provider.SetMode(example.Hang)
	p.buy(shop.KeyRegisterBySMS)
	p.awaitText(".checkout", "Waiting for the payment service")
	p.awaitShop(true, 0)

	const paid = 2*shop.RegistrationFen + 2*shop.ItemFen
	p.awaitRevenue(paid)
	testenv.Eventually(t, func() error {
		var held int64
		for _, fen := range provider.Held() {
			held += fen
		}
		if held != paid {
			return fmt.Errorf("the provider holds %d fen, want %d", held, paid)
		}
		return nil
	})
}

// refuseAGameThatInsists runs with billing off.
func refuseAGameThatInsists(player playerPage) {
	p := shopPage{consolePage: consolePage{playerPage: player}}
	p.Tap(p.pick("Shop"))
	p.awaitShop(false, 0)
	p.tapKey(shop.KeyInsist)
	p.awaitText(".checkout", shop.ItemText)
	p.awaitText(".checkout", "This server sells nothing")
	p.expect(`document.querySelector(".checkout .primary")`, nil)
	p.Tap(declineButton)
	p.Tap(".checkout [name=refuse]")
	p.awaitToast("was refused")
	p.awaitShop(false, 0)
	p.Tap("[name=ask-again]")
	p.Tap(".checkout [name=quit]")
	p.WaitFor(`document.querySelector(".card")`)
}
