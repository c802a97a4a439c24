package billing

import (
	"context"
	"database/sql"
	"time"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// What the store of saves and the accounts call, mostly inside their own transactions.

// Account returns what a game may know of its player. The first call starts their calendar in that game.
func (s *Service) Account(ctx context.Context, tx *sql.Tx, player, game string) (*ctlpb.Account, error) {
	b := s.books(ctx, tx)
	err := b.exec(`INSERT INTO first_plays (player, game, played_at) VALUES ($1, $2, $3) ON CONFLICT (player, game) DO NOTHING`,
		player, game, b.now.UnixMilli())
	if err != nil {
		return nil, err
	}
	account := ctlpb.Account{BillingOff: s.mode() == api.BillingOff}
	var firstPlayedAt int64
	err = b.row(`SELECT played_at FROM first_plays WHERE player = $1 AND game = $2`, player, game).Scan(&firstPlayedAt)
	if err != nil {
		return nil, err
	}
	account.ElapsedMs = max(0, b.now.UnixMilli()-firstPlayedAt)
	account.Registered, err = b.isRegistered(player, game)
	return &account, err
}

// Charge opens the purchase for a charge, or says what has become of it. The caller has checked the lease.
// A purchase opens only if isSaved, which says that the autosave stands at this charge: then a crash cannot lose it.
func (s *Service) Charge(ctx context.Context, tx *sql.Tx, player, game string, charge *ctlpb.Charge, isSaved bool) (*ctlpb.Verdict, error) {
	b := s.books(ctx, tx)
	registered, err := b.isRegistered(player, game)
	if err != nil {
		return nil, err
	}
	verdict, owned := &ctlpb.Verdict{Registered: registered}, registered && charge.GetRegistration()
	p, err := b.purchase(`player = $1 AND game = $2 AND charge_key = $3`, player, game, charge.GetKey())
	if api.UnknownPurchase.Is(err) {
		switch price := s.price(charge); {
		case price == 0, owned:
			verdict.Settlement = ctlpb.Settlement_SETTLEMENT_PAID
		case price < 0, charge.GetDecline():
			verdict.Settlement = ctlpb.Settlement_SETTLEMENT_DECLINED
		case s.mode() == api.BillingOff:
			verdict.Purchase = unsoldID(kindOf(charge), price)
		case !isSaved:
			return nil, api.UnknownCharge.Errorf("the stored autosave does not stand at this charge; store it first")
		default:
			verdict.Purchase = newID()
			return verdict, b.open(verdict.GetPurchase(), player, game, charge, price)
		}
		return verdict, nil
	}
	if err != nil {
		return nil, err
	}
	err = b.change(p, func(b books, p *purchase) error {
		if p.State == api.PurchasePaid {
			p.heardBy = int64(charge.GetLease())
		}
		if charge.GetDecline() {
			b.decline(p, byPlayer)
		}
		return b.declineIfOwned(p)
	})
	switch {
	case p.State == api.PurchasePaid:
		verdict.Purchase, verdict.Settlement = p.ID, ctlpb.Settlement_SETTLEMENT_PAID
	case registered && p.Kind == registration:
		verdict.Settlement = ctlpb.Settlement_SETTLEMENT_PAID
	case p.State.IsOpen():
		verdict.Purchase = p.ID
	default:
		verdict.Purchase, verdict.Settlement = p.ID, ctlpb.Settlement_SETTLEMENT_DECLINED
	}
	return verdict, err
}

func (s *Service) price(charge *ctlpb.Charge) int64 {
	if charge.GetSmsNumber() == "" && charge.GetMessages() == 0 {
		return charge.GetPriceFen()
	}
	return int64(s.config.Tariff.Price(clip(charge.GetSmsNumber()), 1)) * int64(max(1, charge.GetMessages()))
}

func kindOf(charge *ctlpb.Charge) string {
	if charge.GetRegistration() {
		return registration
	}
	return item
}

func (b books) open(id, player, game string, charge *ctlpb.Charge, price int64) error {
	return b.exec(`INSERT INTO purchases (id, player, game, charge_key, game_title, kind, title, description, price, created_at, state)
		VALUES ($1, $2, $3, $4, (SELECT title FROM games WHERE id = $3), $5, $6, $7, $8, $9, 'pending')`,
		id, player, game, charge.GetKey(), kindOf(charge), clip(charge.GetTitle()), clip(charge.GetText()), price, b.now.UnixMilli())
}

// Deliver notes that the save which tx stores holds the goods of some purchases.
// It passes over any that was never paid or is not theirs, since the save must be stored all the same.
func (s *Service) Deliver(ctx context.Context, tx *sql.Tx, player, game string, purchases []string) error {
	b := s.books(ctx, tx)
	for _, id := range purchases {
		p, err := b.purchase(`id = $1 AND player = $2 AND game = $3`, db.Text(id), player, game)
		if err == nil {
			err = b.change(p, books.deliver)
		}
		if err != nil && !api.UnknownPurchase.Is(err) {
			return err
		}
	}
	return nil
}

// Bought says whether a player has ever paid for something in a game, and when for the last item that was not refunded.
func (s *Service) Bought(ctx context.Context, q db.Querier, player, game string) (anything bool, lastItem time.Time, err error) {
	var paidAt int64
	err = q.QueryRowContext(ctx, `SELECT count(*) > 0, coalesce(max(CASE WHEN kind = 'item' AND state = 'paid' THEN paid_at END), 0)
		FROM purchases WHERE player = $1 AND game = $2 AND paid_at > 0`, player, game).Scan(&anything, &paidAt)
	return anything, timeOf(paidAt), err
}

// Adopt gives an account a guest's open purchases, and their calendar in each game in which it has none.
func (s *Service) Adopt(ctx context.Context, tx *sql.Tx, guest, account string) error {
	b := s.books(ctx, tx)
	err := b.exec(`UPDATE first_plays SET player = $2 WHERE player = $1 AND game NOT IN (SELECT game FROM first_plays WHERE player = $2)`, guest, account)
	if err != nil {
		return err
	}
	return b.exec(`UPDATE purchases SET player = $2 WHERE player = $1`, guest, account)
}

// DeletePlayer closes the books of an account that has been deleted. Its purchases and entries stay, under its id alone.
func (s *Service) DeletePlayer(ctx context.Context, player string) error {
	return s.transact(ctx, func(b books) error {
		unfinished, err := b.purchases(`player = $1 AND NOT delivered`, player)
		for i := 0; err == nil && i < len(unfinished); i++ {
			err = b.change(&unfinished[i], func(b books, p *purchase) error {
				if p.State == api.PurchasePaid {
					return b.refund(p, accountDeleted)
				}
				b.decline(p, accountDeleted)
				return nil
			})
		}
		if err != nil {
			return err
		}
		if err := b.exec(`DELETE FROM first_plays WHERE player = $1`, player); err != nil {
			return err
		}
		return b.forfeitIfDeleted(player)
	})
}
