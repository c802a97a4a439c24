package billing

import (
	"context"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/proto/api"
)

// The player's side of a purchase. Only a login reaches it, so no node can spend.

// obstacles has the words for each value of api.Checkout.Unavailable.
var obstacles = map[string]string{
	"billing_off":        "this server sells nothing",
	"not_sold":           "nothing is sold in this game",
	"guest":              "sign up first",
	"daily_limit":        "it would pass the limit for a day",
	"monthly_limit":      "it would pass the limit for a month",
	"insufficient_funds": "the wallet holds too little",
	"in_debt":            "the wallet is below 0",
}

func cannotBuy(obstacle string) error {
	return api.CannotBuy.Errorf("this cannot be bought: %s", obstacles[obstacle])
}

// findOwn returns one of the caller's purchases, and whether its game is sold, if that still matters.
func (s *Service) findOwn(ctx context.Context, id string) (p *purchase, sold bool, err error) {
	err = s.view(ctx, func(b books) (err error) {
		p, err = b.purchase(`id = $1 AND player = $2`, db.Text(id), access.From(ctx).ID)
		return err
	})
	if err == nil && s.config.Selling && p.State == api.PurchasePending {
		sold, _, err = s.config.Sells(ctx, p.Game)
	}
	if api.UnknownGame.Is(err) {
		return p, false, nil
	}
	return p, sold, err
}

func (s *Service) checkout(b books, p *purchase, sold bool) (api.Checkout, error) {
	wallet, err := s.wallet(b, p.Player)
	c := api.Checkout{Purchase: p.Purchase, Wallet: wallet, PaymentURL: p.paymentURL, Message: p.message}
	if err != nil || p.State != api.PurchasePending {
		return c, err
	}
	role, err := b.role(p.Player)
	passes := func(spent, limit int64) bool { return limit > 0 && p.PriceFen > limit-spent }
	switch {
	case wallet.Billing == api.BillingOff:
		c.Unavailable = "billing_off"
	case !sold:
		c.Unavailable = "not_sold"
	case role == access.Guest, role == access.Anonymous:
		c.Unavailable = "guest"
	case passes(wallet.SpentTodayFen, wallet.DailyLimitFen):
		c.Unavailable = "daily_limit"
	case passes(wallet.SpentMonthFen, wallet.MonthlyLimitFen):
		c.Unavailable = "monthly_limit"
	case wallet.Billing == api.BillingWallet && wallet.BalanceFen < p.PriceFen:
		c.Unavailable = "insufficient_funds"
	case wallet.BalanceFen < 0:
		c.Unavailable = "in_debt"
	}
	return c, err
}

func (s *Service) getCheckout(ctx context.Context, in *api.PurchasePath) (c api.Checkout, err error) {
	if p := s.unsold(in.ID, access.From(ctx).ID); p != nil {
		err = s.view(ctx, func(b books) (err error) {
			p.CreatedAt = b.now.UTC()
			c, err = s.checkout(b, p, false)
			return err
		})
		return c, err
	}
	p, sold, err := s.findOwn(ctx, in.ID)
	if err != nil {
		return c, err
	}
	err = s.view(ctx, func(b books) error {
		// It is read again, so that its state and the balance are of one moment.
		p, err := b.purchase(`id = $1`, p.ID)
		if err == nil {
			c, err = s.checkout(b, p, sold)
		}
		return err
	})
	return c, err
}

func (s *Service) confirm(ctx context.Context, in *api.PurchasePath) (api.Checkout, error) {
	if s.unsold(in.ID, access.From(ctx).ID) != nil {
		return api.Checkout{}, cannotBuy("billing_off")
	}
	p, sold, err := s.findOwn(ctx, in.ID)
	if err != nil {
		return api.Checkout{}, err
	}
	if _, err := s.change(ctx, p.ID, func(b books, p *purchase) error { return s.buy(b, p, sold) }); err != nil {
		return api.Checkout{}, err
	}
	s.askIfDue(ctx, p.ID)
	return s.getCheckout(ctx, in)
}

// buy pays from the wallet if that holds enough, and else leaves it to the provider. To repeat it changes nothing.
func (s *Service) buy(b books, p *purchase, sold bool) error {
	if err := b.declineIfOwned(p); err != nil || p.State != api.PurchasePending {
		return err
	}
	c, err := s.checkout(b, p, sold)
	if err != nil {
		return err
	}
	if c.Unavailable != "" {
		return cannotBuy(c.Unavailable)
	}
	p.confirmedAt = b.now.UnixMilli()
	if c.Wallet.BalanceFen >= p.PriceFen {
		p.Method = api.BillingWallet
		return b.pay(p, walletBook)
	}
	p.State, p.Method, p.payment, p.askAt = api.PurchaseConfirming, api.BillingProvider, requested, p.confirmedAt
	return nil
}

func (s *Service) decline(ctx context.Context, in *api.PurchasePath) (api.Checkout, error) {
	_, err := s.change(ctx, in.ID, func(b books, p *purchase) error {
		if p.Player != access.From(ctx).ID {
			return errUnknownPurchase
		}
		b.decline(p, byPlayer)
		return nil
	})
	if err != nil {
		return api.Checkout{}, err
	}
	return s.getCheckout(ctx, in)
}

func (s *Service) listOwn(ctx context.Context, in *api.PageQuery) (api.PurchasePage, error) {
	sales, err := s.listSales(ctx, &salesPage{api.SaleQuery{Player: access.From(ctx).ID}, *in})
	page := api.PurchasePage{Purchases: []api.Purchase{}, Paging: sales.Paging}
	for _, sale := range sales.Purchases {
		page.Purchases = append(page.Purchases, sale.Purchase)
	}
	return page, err
}
