package billing

import (
	"archive/zip"
	"bytes"
	"database/sql"
	"testing"
	"time"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/apiclient"
	"github.com/tilecast/tilecast/internal/billing/tariff"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

func (s *seat) cannotBuy(why string) {
	s.t.Helper()
	fails(s.t, s.try(s.player, "POST /me/purchases/"+s.purchase+"/confirm", nil, nil), api.CannotBuy)
	s.is("pending " + why).hears(open)
}

func TestOnlyItsPlayerBuysAndOnlyOnce(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.credit("ann", 500)
		s.credit("bob", 500)
		ann := s.sit("ann").askForItem()
		for _, route := range []string{"GET /me/purchases/" + ann.purchase, "POST /me/purchases/" + ann.purchase + "/confirm", "POST /me/purchases/" + ann.purchase + "/decline"} {
			fails(t, s.try("bob", route, nil, nil), api.UnknownPurchase)
		}
		// A node can neither deliver it into being paid, nor change what the player was shown.
		ann.store(ann.next("asking", ann.charge.GetKey(), ann.purchase, "no such purchase"))
		ann.charge.PriceFen = 0
		ann.hears(open).is("pending").press("confirm").press("confirm").press("decline").is("paid")
		equal(t, "delivered too soon", ann.checkout().Delivered, false)
		ann.charge.Decline = true
		ann.hears(paid).deliver()
		s.wait(2 * day)
		equal(t, "delivered", ann.is("paid").checkout().Delivered, true)
		equal(t, "balance", s.balance("ann"), 300)

		ann.askForItem().press("decline").press("confirm").is("declined player").hears(declined)
		own := call[api.PurchasePage](s, "ann", "GET /me/purchases", nil).Purchases
		if len(own) != 1 || own[0].Game != s.game || own[0].PriceFen != price || own[0].Kind != item || own[0].Text != "+1 star" {
			t.Errorf("her purchases are %+v", own)
		}
		equal(t, "his purchases", call[api.PurchasePage](s, "bob", "GET /me/purchases", nil).Total, 0)

		must(t, s.control.Load().Prune(t.Context(), noon.Add(30*day)))
		equal(t, "purchases after pruning", s.number(`SELECT count(*) FROM purchases WHERE state = 'paid'`), s.number(`SELECT count(*) FROM purchases`))
	})
}

func TestAChargeNeedsItsSaveAndALiveLease(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		first := s.sit("ann")
		first.charge = &ctlpb.Charge{Key: "unsaved", PriceFen: price}
		_, err := first.tryPoll()
		fails(t, err, api.UnknownCharge)
		equal(t, "a price below 0", first.ask(&ctlpb.Charge{PriceFen: -200}).GetSettlement(), declined)

		first.askForItem()
		second := s.sit("ann")
		_, err = first.tryPoll()
		fails(t, err, api.VoidLease)
		second.charge = &ctlpb.Charge{Key: second.claimed.GetSnapshot().GetChargeKey(), PriceFen: price}
		equal(t, "the purchase on the second device", second.poll().GetPurchase(), first.purchase)
	})
}

func TestWhatStandsInTheWayOfBuying(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.addAccount("guest", access.Guest)
		s.sit("guest").askForItem().cannotBuy("guest")
		ann := s.sit("ann").askForItem()
		s.credit("ann", price-1)
		ann.cannotBuy("insufficient_funds")
		s.credit("ann", 10*price)
		s.notSold.Store(true)
		ann.cannotBuy("not_sold")
		s.notSold.Store(false)
		s.policy = Policy{}
		s.restart()
		ann.cannotBuy("billing_off")

		// It is 20:00 there.
		s.policy = Policy{Selling: true, DailyLimit: price, MonthlyLimit: 2 * price, UTCOffset: 8 * time.Hour}
		s.restart()
		ann.press("confirm").hears(paid).deliver()
		s.wait(4*time.Hour - time.Millisecond)
		ann.askForItem().cannotBuy("daily_limit")
		s.wait(time.Millisecond)
		ann.press("confirm").hears(paid).deliver()
		s.wait(15 * day)
		ann.askForItem().cannotBuy("monthly_limit")
		s.wait(day)
		ann.press("confirm").is("paid")
	})
}

func TestAServerThatSellsNothingStoresNoPurchase(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.policy = Policy{}
		s.restart()
		ann := s.sit("ann").askForItem()
		ann.cannotBuy("billing_off")
		equal(t, "the price", ann.checkout().PriceFen, price)
		equal(t, "purchases", s.number(`SELECT count(*) FROM purchases`), 0)

		s.policy = Policy{Selling: true}
		s.restart()
		s.credit("ann", price)
		fails(t, s.try("ann", "POST /me/purchases/"+ann.purchase+"/confirm", nil, nil), api.UnknownPurchase)
		ann.purchase = ann.poll().GetPurchase()
		ann.press("confirm").hears(paid)
	})
}

func TestARegistrationIsBoughtOnceAndOutlastsTheSaves(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.policy.Tariff, _ = tariff.Parse("1066=150")
		s.restart()
		s.credit("ann", 1000)
		ann := s.sit("ann")
		if free := ann.ask(&ctlpb.Charge{Registration: true}); free.GetSettlement() != paid || free.GetRegistered() {
			t.Errorf("a free registration: %v", free)
		}
		ann.ask(&ctlpb.Charge{Registration: true, PriceFen: 400})
		other := *ann
		ann.ask(&ctlpb.Charge{Registration: true, SmsNumber: "10668001", Messages: 2})
		ann.press("confirm").hears(paid)
		other.press("confirm").is("declined owned").hears(paid)
		ann.deleteSaves()
		s.wait(2 * day)

		again := s.sit("ann")
		account, before := again.claimed.GetAccount(), ann.claimed.GetAccount()
		if !account.GetRegistered() || account.GetElapsedMs() != 2*day.Milliseconds() {
			t.Errorf("her account was %v, and is %v", before, account)
		}
		equal(t, "asked again", again.ask(&ctlpb.Charge{Registration: true, PriceFen: 400}).GetSettlement(), paid)
		equal(t, "balance", s.balance("ann"), 700)
		if his := s.sit("bob").claimed.GetAccount(); his.GetRegistered() {
			t.Errorf("his account is %v", his)
		}
		call[api.Sale](s, "admin", "POST /admin/purchases/"+ann.purchase+"/refund", nil)
		equal(t, "registered after a refund", s.sit("ann").claimed.GetAccount().GetRegistered(), false)
	})
}

func TestMoneyComesBackOnceNoSaveCanDeliver(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.credit("ann", price)
		ann := s.sit("ann").askForItem().press("confirm")
		s.wait(time.Hour)
		ann.is("paid").deleteSaves()
		s.wait(0)
		ann.is("refunded undelivered")

		// A session that heard "paid" may still hand in the goods.
		ann = s.sit("ann").askForItem().press("confirm").hears(paid)
		ann.deleteSaves()
		s.wait(day)
		ann.is("paid")
		s.wait(time.Second)
		ann.is("refunded undelivered")

		next := s.sit("ann")
		next.charge = ann.charge
		next.hears(declined).askForItem().press("confirm").hears(paid).deliver()
		ann.deliver()
		ann.deliver()
		ann.is("paid")
		equal(t, "balance after goods that came late", s.balance("ann"), -price)
		equal(t, "debts", call[api.Revenue](s, "admin", "GET /admin/revenue", nil).DebtsFen, price)

		// An operator's refund is meant.
		s.credit("bob", price)
		bob := s.sit("bob").askForItem().press("confirm").hears(paid)
		call[api.Sale](s, "admin", "POST /admin/purchases/"+bob.purchase+"/refund", nil)
		bob.deliver()
		bob.is("refunded operator")
	})
}

func TestSavesFromBeforeAnItemAreMarked(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.credit("ann", price)
		ann := s.sit("ann")
		must(t, ann.send("PUT", "/slots/1", ann.next("early", ""), &ctlpb.Receipt{}))
		ann.askForItem()
		equal(t, "marked before she paid", call[api.Saves](s, "ann", "GET /me/saves/"+s.game, nil).Slots[0].BeforePurchase, false)
		ann.press("confirm").hears(paid).deliver()
		must(t, ann.send("PUT", "/slots/2", ann.next("goods", ""), &ctlpb.Receipt{}))
		s.exec(`UPDATE save_snapshots SET saved_at = $1 WHERE slot = 2`, noon.UnixMilli()+1)
		s.exec(`UPDATE save_versions SET saved_at = $1 WHERE number = (SELECT max(number) FROM save_versions)`, noon.UnixMilli()+1)
		d := call[api.Saves](s, "ann", "GET /me/saves/"+s.game, nil)
		got := [4]bool{d.Slots[0].BeforePurchase, d.Slots[1].BeforePurchase, d.Versions[1].BeforePurchase, d.Versions[0].BeforePurchase}
		equal(t, "the older and newer slot and version", got, [4]bool{true, false, true, false})
	})
}

func TestSavesThatLackAnItemAreMarkedThoughStoredAfterItsPayment(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.credit("ann", price)
		cutOff := s.sit("ann")
		ann := s.sit("ann").askForItem().press("confirm").hears(paid)
		s.exec(`UPDATE purchases SET paid_at = 1`)
		s.exec(`UPDATE save_versions SET saved_at = 2`)
		s.exec(`UPDATE save_leases SET granted_at = granted_at - 1000`)
		ann.deliver()
		s.sit("ann")
		cutOff.store(cutOff.next("no goods", ""))
		ann.store(ann.next("goods, and more", ""))
		d := call[api.Saves](s, "ann", "GET /me/saves/"+s.game, nil)
		equal(t, "the versions before and of the delivery", [2]bool{d.Versions[1].BeforePurchase, d.Versions[0].BeforePurchase}, [2]bool{true, false})
		equal(t, "the late saves of an earlier session and the buyer's", [2]bool{d.Kept[1].BeforePurchase, d.Kept[0].BeforePurchase}, [2]bool{true, false})
	})
}

func TestABuyersExportImportsOnlyForThem(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		export := func() apiclient.File {
			return apiclient.File{Name: "saves.zip", Data: s.download("ann", "/me/saves/"+s.game+"/export")}
		}
		importSaves := "POST /me/saves/" + s.game + "/import"
		s.credit("ann", price)
		ann := s.sit("ann").askForItem()
		must(t, s.try("bob", importSaves, export(), nil))

		ann.press("confirm").hears(paid).deliver()
		bought := export()
		fails(t, s.try("bob", importSaves, bought, nil), api.OtherBuyer)
		archive, err := zip.NewReader(bytes.NewReader(bought.Data), int64(len(bought.Data)))
		must(t, err)
		if len(archive.File) != 1 || archive.File[0].Name == "shop/save" {
			t.Error("the export has files that could be zipped again")
		}
		ann.deleteSaves()
		must(t, s.try("ann", importSaves, bought, nil))
		stored := s.sit("ann").claimed
		equal(t, "her file", string(stored.Read(stored.GetFiles())["shop/save"]), "goods")

		// A refund leaves the goods in the saves.
		call[api.Sale](s, "admin", "POST /admin/purchases/"+ann.purchase+"/refund", nil)
		fails(t, s.try("bob", importSaves, export(), nil), api.OtherBuyer)
	})
}

func TestAGuestTakesTheirCalendarAndCheckoutToTheirAccount(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.addAccount("guest", access.Guest)
		s.credit("ann", price)
		guest, c := s.sit("guest").askForItem(), s.control.Load()
		must(t, s.db.Tx(t.Context(), func(tx *sql.Tx) error {
			must(t, c.saves.Adopt(t.Context(), tx, "guest", "ann"))
			return c.Adopt(t.Context(), tx, "guest", "ann")
		}))
		call[api.Checkout](s, "ann", "POST /me/purchases/"+guest.purchase+"/confirm", nil)
		guest.hears(paid).deliver()
		s.wait(day)
		equal(t, "elapsed", s.sit("ann").claimed.GetAccount().GetElapsedMs(), day.Milliseconds())
		equal(t, "delivered", s.number(`SELECT count(*) FROM purchases WHERE delivered AND player = 'ann'`), 1)
	})
}

func TestProgressFromBeforeBillingKeepsItsCalendar(t *testing.T) {
	t.Parallel()
	dbtest.EachURL(t, func(t *testing.T, url string) {
		d, err := db.Connect(t.Context(), url)
		must(t, err)
		defer d.Close()
		must(t, d.MigrateTo(t.Context(), 14))
		s := &site{t: t, db: d}
		s.exec(`INSERT INTO games VALUES ('old', FALSE, TRUE, 1, 0, '', '', '', '', '', '', '', '', '', 1, 1, 0, FALSE)`)
		s.exec(`INSERT INTO saves (player, game, lease, played_at) VALUES ('ann', 'old', 0, 5)`)
		must(t, d.Migrate(t.Context()))
		must(t, d.Tx(t.Context(), func(tx *sql.Tx) error {
			account, err := New(Config{DB: d}).Account(t.Context(), tx, "ann", "old")
			equal(t, "counted from the old save", account.GetElapsedMs() > day.Milliseconds(), true)
			return err
		}))
	})
}

func TestTheBooksOutliveAccountsAndGames(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.credit("ann", 1000)
		ann := s.sit("ann").askForItem().press("confirm").hears(paid)
		ann.deliver()
		delivered := ann.purchase
		ann.askForItem().press("confirm")
		s.exec(`DELETE FROM accounts WHERE id = 'ann'`)
		for range 2 {
			must(t, s.control.Load().DeletePlayer(t.Context(), "ann"))
		}
		forfeited := `SELECT ` + sumOf(forfeitedBook) + ` FROM ledger`
		equal(t, "forfeited", s.number(forfeited), 1000-price)
		equal(t, "the name", call[api.Sale](s, "admin", "POST /admin/purchases/"+delivered+"/refund", nil).PlayerName, "")
		equal(t, "forfeited after a refund", s.number(forfeited), 1000)

		s.credit("bob", price)
		bob := s.sit("bob").askForItem().press("confirm").hears(paid)
		s.exec(`DELETE FROM games`)
		s.wait(0)
		bob.is("refunded undelivered")
		revenue := call[api.Revenue](s, "admin", "GET /admin/revenue", nil)
		equal(t, "revenue", revenue.Rows[0], api.RevenueRow{
			Day: "2100-03-15", Game: s.game, GameTitle: "=shop", RevenueSum: api.RevenueSum{Purchases: 3, PaidFen: 3 * price, RefundedFen: 3 * price},
		})
		equal(t, "wallets", revenue.WalletsFen, price)
	})
}
