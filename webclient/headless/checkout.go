package headless

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/tilecast/tilecast/internal/pause"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/playpb"
)

const (
	// thinkingTime is how long the player takes to answer a checkout.
	thinkingTime = time.Second
	// paymentTimeout is how long they wait for a provider before they decline.
	paymentTimeout = 20 * time.Second
)

func (c *connection) handleCheckout(ctx context.Context, checkout *playpb.Checkout) {
	c.atCheckout = checkout.GetNumber() != 0
	if !c.atCheckout {
		return
	}
	// The wait at a checkout is no latency.
	c.unanswered = nil
	isReady := checkout.GetPurchase() != "" || checkout.GetUnreachable()
	if !isReady || checkout.GetNumber() == c.answeredCheckout {
		return
	}
	c.answeredCheckout = checkout.GetNumber()
	c.result.Checkouts++
	c.answering.Go(func() {
		select {
		case <-time.After(thinkingTime):
		case <-ctx.Done():
			return
		}
		answer := &playpb.Up{Kind: &playpb.Up_CheckoutDeclined{CheckoutDeclined: &playpb.CheckoutAnswer{Number: checkout.GetNumber()}}}
		if c.config.Buy && checkout.GetPurchase() != "" && c.api.buy(ctx, checkout.GetPurchase()) {
			answer.Kind = &playpb.Up_CheckoutAnswered{CheckoutAnswered: &playpb.CheckoutAnswer{Number: checkout.GetNumber()}}
		}
		select {
		case c.answers <- answer:
		case <-ctx.Done():
		}
	})
}

// buy confirms a purchase, and reports whether it was paid. It visits no payment page.
func (a *remote) buy(ctx context.Context, purchase string) bool {
	ctx, cancel := context.WithTimeout(ctx, paymentTimeout)
	defer cancel()
	var checkout api.Checkout
	path := "/api/v1/me/purchases/" + url.PathEscape(purchase)
	err := a.call(ctx, http.MethodPost, path+"/confirm", nil, &checkout)
	for err == nil && checkout.State == api.PurchaseConfirming {
		pause.For(ctx, redialEvery)
		err = a.call(ctx, http.MethodGet, path, nil, &checkout)
	}
	return err == nil && checkout.State == api.PurchasePaid
}
