package billing

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/text/width"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/proto/api"
)

// race returns how many of eight calls at once succeed.
func race(try func(i int) error) int64 {
	var racing sync.WaitGroup
	var won atomic.Int64
	for i := range 8 {
		racing.Go(func() {
			if try(i) == nil {
				won.Add(1)
			}
		})
	}
	racing.Wait()
	return won.Load()
}

func TestAReferenceCountsOnce(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		post := func(path string, fen int64, reference string) error {
			return s.try("admin", "POST /admin/users/"+path, api.Credit{AmountFen: fen, Reference: reference}, nil)
		}
		equal(t, "credits that were acknowledged", race(func(int) error { return post("ann/credits", 500, "order 1") }), 8)
		fails(t, post("ann/credits", 600, "order 1"), api.Conflict)
		fails(t, post("ann/credits", -1, "order 2"), api.BadRequest)
		fails(t, post("ann/credits", 1, ""), api.BadRequest)
		fails(t, post("nobody/credits", 1, "order 2"), api.NotFound)
		s.addAccount("guest", access.Guest)
		fails(t, post("guest/credits", 1, "order 2"), api.Guest)
		equal(t, "debits that the wallet covered", race(func(i int) error { return post("ann/debits", 200, fmt.Sprint(i)) }), 2)
		equal(t, "balance", s.balance("ann"), 100)
	})
}

func TestPurchasesSideBySideCannotOverdraw(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.credit("ann", 3*price)
		ann := s.sit("ann")
		var purchases []string
		for range 8 {
			purchases = append(purchases, ann.askForItem().purchase)
		}
		equal(t, "bought", race(func(i int) error { return s.try("ann", "POST /me/purchases/"+purchases[i]+"/confirm", nil, nil) }), 3)
		equal(t, "balance", s.balance("ann"), 0)
	})
}

func TestRedeemCodes(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		redeem := func(who, code string) error {
			return s.try(who, "POST /me/wallet/redeem", api.Redemption{Code: code}, nil)
		}
		batch := call[api.CodeBatch](s, "admin", "POST /admin/code-batches", api.NewCodeBatch{Count: 10_000, AmountFen: 500, Label: "=1+1"})
		codes := s.table("/admin/code-batches/" + batch.ID + "/codes.csv")
		equal(t, "codes", len(codes), 10_000)
		equal(t, "a line", strings.Join(codes[0][1:], "|"), "500|'=1+1||")

		equal(t, "uses of one code", race(func(i int) error { return redeem([]string{"ann", "bob"}[i%2], codes[0][0]) }), 1)
		fails(t, redeem("ann", codes[0][0]), api.CodeUsed)
		must(t, redeem("ann", width.Widen.String(" "+strings.ToLower(codes[1][0]))))
		equal(t, "both balances", s.balance("ann")+s.balance("bob"), 1000)
		s.addAccount("guest", access.Guest)
		fails(t, redeem("guest", codes[2][0]), api.Guest)

		for range 10 {
			fails(t, redeem("bob", "AAAA-AAAA-AAAA-AAAA"), api.UnknownCode)
		}
		fails(t, redeem("bob", codes[2][0]), api.RateLimited)
		s.wait(time.Minute)
		must(t, redeem("bob", codes[2][0]))

		call[api.CodeBatch](s, "admin", "POST /admin/code-batches/"+batch.ID+"/revoke", nil)
		fails(t, redeem("ann", codes[3][0]), api.UnknownCode)
		batch.Redeemed, batch.Revoked = 3, true
		equal(t, "the batch", call[api.CodeBatchPage](s, "admin", "GET /admin/code-batches", nil).Batches[0], batch)
		fails(t, s.try("admin", "GET /admin/code-batches/none/codes.csv", nil, nil), api.NotFound)
	})
}

func TestReportsGoByTheOperatorsDays(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.policy.UTCOffset = 8 * time.Hour
		s.restart()
		s.credit("ann", 1000)
		ann := s.sit("ann")
		for range 2 {
			ann.askForItem().press("confirm").hears(paid).deliver()
		}
		s.wait(4 * time.Hour)
		for range 2 {
			equal(t, "state", call[api.Sale](s, "admin", "POST /admin/purchases/"+ann.purchase+"/refund", nil).State, api.PurchaseRefunded)
		}
		equal(t, "balance", s.balance("ann"), 1000-price)
		fails(t, s.try("admin", "POST /admin/purchases/"+ann.askForItem().purchase+"/refund", nil, nil), api.Conflict)

		equal(t, "revenue", strings.ReplaceAll(fmt.Sprint(s.table("/admin/revenue.csv")), s.game, "ID"),
			"[[2100-03-16 ID '=shop 0 0 200 -200] [2100-03-15 ID '=shop 2 400 0 400]]")
		equal(t, "net of the first day", call[api.Revenue](s, "admin", "GET /admin/revenue?to=2100-03-15", nil).NetFen, 400)
		equal(t, "entries of the second day", len(s.table("/admin/ledger.csv?from=2100-03-16")), 1)
		for query, want := range map[string]int{"player=ann&game=" + s.game: 2, "player=bob": 0, "game=other": 0, "from=2100-03-16": 0} {
			equal(t, query, len(call[api.SalePage](s, "admin", "GET /admin/purchases?"+query, nil).Purchases), want)
		}
		equal(t, "a purchase", strings.ReplaceAll(strings.Join(s.table("/admin/purchases.csv")[0][2:], "|"), s.game, "ID"),
			"2100-03-15T20:00:00+08:00|ann|'@ann|ID|'=shop|item||'+1 star|200|wallet|paid||true")
		fails(t, s.try("admin", "GET /admin/revenue?from=yesterday", nil, nil), api.BadRequest)
	})
}
