package billing

import (
	"context"
	"database/sql"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/proto/api"
)

const (
	registration = "registration"
	item         = "item"
)

// Why a purchase was declined or refunded.
const (
	byPlayer       = "player"
	byProvider     = "provider"
	byOperator     = "operator"
	expired        = "expired"
	alreadyOwned   = "owned"
	undelivered    = "undelivered"
	latePayment    = "late_payment"
	accountDeleted = "account_deleted"
)

var errUnknownPurchase = api.UnknownPurchase.Errorf("there is no such purchase")

// purchase is a row of its table. Its times are Unix milliseconds, or 0.
type purchase struct {
	api.Sale
	chargeKey           string
	confirmedAt, paidAt int64
	// heardBy is the last lease that was told "paid".
	heardBy int64
	// The rest is for one that goes through the provider.
	payment             payment
	askAt               int64
	paymentURL, message string
}

const selectPurchases = `SELECT id, player, coalesce((SELECT name FROM accounts WHERE accounts.id = purchases.player), ''), game, charge_key,
	game_title, kind, title, description, price, created_at, state, reason, method, confirmed_at, paid_at, delivered, heard_by,
	payment, ask_at, payment_url, message FROM purchases WHERE `

func scanPurchase(rows *sql.Rows, p *purchase) error {
	var createdAt int64
	err := rows.Scan(&p.ID, &p.Player, &p.PlayerName, &p.Game, &p.chargeKey,
		&p.GameTitle, &p.Kind, &p.Title, &p.Text, &p.PriceFen, &createdAt, &p.State, &p.Reason, &p.Method, &p.confirmedAt, &p.paidAt,
		&p.Delivered, &p.heardBy, &p.payment, &p.askAt, &p.paymentURL, &p.message)
	p.CreatedAt, p.PaidAt = timeOf(createdAt), timeOf(p.paidAt)
	return err
}

func (b books) purchases(condition string, args ...any) ([]purchase, error) {
	return db.Collect(b.ctx, b.tx, scanPurchase, selectPurchases+condition, args...)
}

func (b books) purchase(condition string, args ...any) (*purchase, error) {
	found, err := b.purchases(condition, args...)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, errUnknownPurchase
	}
	return &found[0], nil
}

// change is how a purchase changes: work edits it and posts its entries, and it is then stored.
func (b books) change(p *purchase, work func(books, *purchase) error) error {
	before := *p
	if err := work(b, p); err != nil || *p == before {
		return err
	}
	p.PaidAt = timeOf(p.paidAt)
	if p.confirmedAt == 0 && p.State == api.PurchaseDeclined {
		// Most end so. To name more columns would have SQLite write their indexes again.
		return b.exec(`UPDATE purchases SET state = $2, reason = $3 WHERE id = $1`, p.ID, p.State, p.Reason)
	}
	return b.exec(`UPDATE purchases SET state = $2, reason = $3, method = $4, confirmed_at = $5, paid_at = $6, delivered = $7, heard_by = $8,
		payment = $9, ask_at = $10, payment_url = $11, message = $12 WHERE id = $1`,
		p.ID, p.State, p.Reason, p.Method, p.confirmedAt, p.paidAt, p.Delivered, p.heardBy, p.payment, p.askAt, p.paymentURL, p.message)
}

// change does the same in a transaction of its own, and returns the purchase as it was committed.
func (s *Service) change(ctx context.Context, id string, work func(books, *purchase) error) (p *purchase, err error) {
	err = s.transact(ctx, func(b books) (err error) {
		p, err = b.purchase(`id = $1`, db.Text(id))
		if err != nil {
			return err
		}
		return b.change(p, work)
	})
	return p, err
}

func (p *purchase) entry(kind string, from, to book) entry {
	return entry{kind, p.Player, p.ID, from, to, p.PriceFen}
}

func (b books) isRegistered(player, game string) (owned bool, err error) {
	err = b.row(`SELECT EXISTS (SELECT 1 FROM purchases WHERE player = $1 AND game = $2 AND kind = 'registration' AND state = 'paid')`,
		player, game).Scan(&owned)
	return owned, err
}

// declineIfOwned keeps a registration from being bought twice.
func (b books) declineIfOwned(p *purchase) error {
	if p.Kind != registration || !p.State.IsOpen() {
		return nil
	}
	owned, err := b.isRegistered(p.Player, p.Game)
	if owned {
		b.decline(p, alreadyOwned)
	}
	return err
}

// pay takes the money. A registration needs no save: the ledger itself holds it.
func (b books) pay(p *purchase, from book) error {
	p.State, p.paidAt, p.Delivered, p.paymentURL = api.PurchasePaid, b.now.UnixMilli(), p.Kind == registration, ""
	return b.post(p.entry("payment", from, salesBook))
}

// decline does nothing to a purchase that is no longer open.
func (b books) decline(p *purchase, reason string) {
	if !p.State.IsOpen() {
		return
	}
	p.State, p.Reason, p.paymentURL = api.PurchaseDeclined, reason, ""
	if p.payment == requested {
		p.payment, p.askAt = cancelling, b.now.UnixMilli()
	}
}

// refund returns the price of a paid purchase the way that it came.
func (b books) refund(p *purchase, reason string) error {
	p.Reason = reason
	if p.Method == api.BillingProvider {
		p.State, p.payment, p.askAt = api.PurchaseRefunding, returning, b.now.UnixMilli()
		return b.post(p.entry("refund", salesBook, refundsDueBook))
	}
	p.State = api.PurchaseRefunded
	if err := b.post(p.entry("refund", salesBook, walletBook)); err != nil {
		return err
	}
	return b.forfeitIfDeleted(p.Player)
}

// deliver notes that a save holds the goods. If their price was returned for want of that save, it is taken again.
// The player agreed to it, and the provider's refund cannot be undone, so it comes from the wallet, even below 0.
func (b books) deliver(p *purchase) error {
	if p.heardBy == 0 {
		return nil
	}
	p.Delivered = true
	if p.Reason != undelivered {
		return nil
	}
	p.State, p.Reason, p.Method = api.PurchasePaid, "", api.BillingWallet
	return b.post(p.entry("late_delivery", walletBook, salesBook))
}
