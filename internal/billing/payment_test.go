package billing

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tilecast/tilecast/internal/billing/example"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

func TestTheProviderAnswersAtOnce(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.useProvider(example.Decline)
		ann := s.sit("ann").askForItem().press("confirm").is("declined provider").hears(declined)
		equal(t, "its words", ann.checkout().Message, "The example service declines everything.")
		for _, mode := range []example.Mode{example.Approve, example.Twice} {
			s.provider.SetMode(mode)
			ann.askForItem().press("confirm").press("confirm").hears(paid).deliver()
		}
		equal(t, "state", call[api.Sale](s, "admin", "POST /admin/purchases/"+ann.purchase+"/refund", nil).State, api.PurchaseRefunded)
		// An approval that comes yet again changes nothing.
		must(t, s.provider.Send(t.Context(), api.PaymentStatus{Purchase: ann.purchase, Status: api.PaymentApproved, AmountFen: price}))
		ann.is("refunded operator")

		s.credit("ann", price)
		equal(t, "who paid when the wallet could", ann.askForItem().press("confirm").checkout().Method, api.BillingWallet)
		equal(t, "payments held", len(s.provider.Held()), 1)
	})
}

func TestThePlayerPaysOnTheProvidersPage(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.policy.DailyLimit = price
		s.useProvider(example.Page)
		ann := s.sit("ann").askForItem().press("confirm").is("awaiting_payment").hears(open)
		other := *ann
		other.askForItem().cannotBuy("daily_limit")
		response, err := http.PostForm(ann.checkout().PaymentURL, url.Values{"pay": {"yes"}}) //nolint:noctx // The test's own server.
		must(t, err)
		must(t, response.Body.Close())
		ann.is("paid").hears(paid)

		// Its message is lost, and the next question finds out.
		s.provider.SetTilecast(s.url + "/nowhere")
		bob := s.sit("bob").askForItem().press("confirm")
		s.provider.Finish(t.Context(), bob.purchase, true)
		s.wait(shortestPause)
		bob.hears(paid).deliver()

		s.wait(day)
		bob.askForItem().press("confirm")
		s.wait(paymentLife + time.Second)
		s.provider.Finish(t.Context(), bob.purchase, true)
		bob.is("declined expired")
	})
}

func TestTheProviderHangs(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.useProvider(example.Hang)
		client := s.policy.Provider.client
		hang := func(st *seat) *seat {
			// The request is given up once the service has it.
			client.Transport = roundTripper(func(r *http.Request) (*http.Response, error) { return abandon(s.provider, r) })
			defer func() { client.Transport = nil }()
			return st.askForItem().press("confirm").is("confirming").hears(open)
		}
		ann, bob := hang(s.sit("ann")), hang(s.sit("bob")).press("decline").hears(declined)
		equal(t, "payments held", len(s.provider.Held()), 2)
		s.wait(shortestPause)
		ann.hears(paid)
		bob.is("refunding late_payment")
		s.wait(0)
		bob.is("refunded late_payment").hears(declined)
	})
}

func TestTheProviderAnswersLate(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.useProvider(example.Late)
		ann := s.sit("ann").askForItem().press("confirm").is("confirming").press("decline")
		s.wait(time.Hour)
		s.provider.Finish(t.Context(), ann.purchase, true)
		equal(t, "refunds due", call[api.Revenue](s, "admin", "GET /admin/revenue", nil).RefundsDueFen, price)
		ann.hears(declined)
		s.wait(0)
		ann.is("refunded late_payment")

		// Two registrations are under way, and both are approved.
		ann.ask(&ctlpb.Charge{Registration: true, PriceFen: 400})
		first := *ann.press("confirm")
		ann.ask(&ctlpb.Charge{Registration: true, PriceFen: 400})
		ann.press("confirm")
		s.provider.Finish(t.Context(), first.purchase, true)
		s.provider.Finish(t.Context(), ann.purchase, true)
		s.wait(0)
		first.is("paid")
		ann.is("refunded late_payment").hears(paid)

		// Goods come after the provider has returned their price.
		s.provider.SetMode(example.Approve)
		bob := s.sit("bob").askForItem().press("confirm").hears(paid)
		s.wait(deliveryLife + time.Second)
		bob.is("refunded undelivered").deliver()
		bob.is("paid").askForItem().cannotBuy("in_debt")
	})
}

func TestOnlyASoundApprovalPays(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		var answer, ids atomic.Value
		answer.Store("")
		ids.Store("")
		s.useService(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			ids.Store(fmt.Sprint(ids.Load(), r.Header.Get("Webhook-Id"), " ", r.Header.Get("Idempotency-Key"), " "))
			_, _ = io.WriteString(w, fmt.Sprint(answer.Load()))
		}))
		ann := s.sit("ann").askForItem().press("confirm")
		for _, bad := range []string{
			`<html>OK`, `{}`, `{"purchase": "ID", "status": "ok"}`, `{"purchase": "ID", "status": "approved"}`,
			`{"purchase": "ID", "status": "approved", "amount_fen": 1}`, `{"purchase": "other", "status": "approved", "amount_fen": 200}`,
			`{"purchase": "ID", "status": "pending", "url": "javascript:alert(1)"}`,
		} {
			answer.Store(strings.ReplaceAll(bad, "ID", ann.purchase))
			s.wait(longestPause)
			ann.is("confirming")
		}
		equal(t, "the keys of eight requests", ids.Load(), any(strings.Repeat(ann.purchase+"_request ", 16)))

		send := func(secret, purchase, status string) error {
			service, err := example.New(secret)
			must(t, err)
			service.SetTilecast(s.url)
			return service.Send(t.Context(), api.PaymentStatus{Purchase: purchase, Status: status, AmountFen: price})
		}
		equal(t, "another secret", fmt.Sprint(send("whsec_b3RoZXI=", ann.purchase, api.PaymentApproved)), "tilecast answered 401 Unauthorized")
		fails(t, s.try("ann", "POST /billing/webhook", api.PaymentStatus{}, nil), api.BadSignature)
		equal(t, "unconfirmed", fmt.Sprint(send(secret, s.sit("bob").askForItem().purchase, api.PaymentApproved)), "tilecast answered 404 Not Found")
		ann.hears(open)
		must(t, send(secret, ann.purchase, api.PaymentApproved))
		must(t, send(secret, ann.purchase, api.PaymentDeclined))
		ann.hears(paid)
		must(t, send(secret, ann.purchase, api.PaymentRefunded))
		ann.is("refunded provider")
	})
}
