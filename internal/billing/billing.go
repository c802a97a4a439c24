// Package billing takes the money that games ask for, from a wallet or through the operator's own service, the provider.
//
// A game hears "paid" only after its player confirmed and the ledger has the payment. A purchase and its ledger entries
// change in one transaction, and it is delivered in the transaction of the save that holds its goods. Whatever
// a crash leaves undone, Reconcile finds in the database. See docs/billing.md.
package billing

import (
	"cmp"
	"context"
	"database/sql"
	"log/slog"
	"time"

	"github.com/tilecast/tilecast/internal/billing/tariff"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/ratelimit"
	"github.com/tilecast/tilecast/proto/api"
)

const day = 24 * time.Hour

// Policy is what the operator chooses. The zero value sells nothing.
type Policy struct {
	// Selling turns billing on. Without a Provider, wallets alone pay.
	Selling  bool
	Provider *Provider
	Tariff   tariff.Tariff
	// DailyLimit and MonthlyLimit are what one account may spend, in fen. 0 is no limit.
	DailyLimit, MonthlyLimit int64
	// UTCOffset is the time zone whose days the limits and the reports go by.
	UTCOffset time.Duration
}

// Config sets a service up. Only Policy and Log may be left out.
type Config struct {
	Policy
	DB *db.DB
	// Sells says whether things may be bought in a game.
	Sells func(ctx context.Context, game string) (sells bool, reason string, err error)
	// MayDeliver says whether the autosave stands at a charge, or the lease can still store a save.
	MayDeliver func(ctx context.Context, q db.Querier, player, game, chargeKey string, lease int64) (bool, error)
	Log        *slog.Logger
}

// Service is safe for concurrent use. Replicas may share a database.
type Service struct {
	config Config
	now    func() time.Time
	zone   *time.Location
	// These count wrong redeem codes.
	guessesByAccount, guessesByAddress *ratelimit.Limiter
}

// New returns a service. Call Run beside it.
func New(config Config) *Service {
	config.Log = cmp.Or(config.Log, slog.Default())
	return &Service{
		config: config, now: time.Now, zone: time.FixedZone("", int(config.UTCOffset.Seconds())),
		guessesByAccount: ratelimit.New("wrong codes", 10, time.Minute),
		guessesByAddress: ratelimit.New("wrong codes", 50, 10*time.Second),
	}
}

func (s *Service) mode() api.BillingMode {
	switch {
	case !s.config.Selling:
		return api.BillingOff
	case s.config.Provider == nil:
		return api.BillingWallet
	default:
		return api.BillingProvider
	}
}

// books is the ledger and the purchases, as one transaction sees them.
type books struct {
	ctx context.Context
	tx  *sql.Tx
	now time.Time
}

func (s *Service) books(ctx context.Context, tx *sql.Tx) books { return books{ctx, tx, s.now()} }

func (s *Service) transact(ctx context.Context, work func(books) error) error {
	return s.config.DB.Tx(ctx, func(tx *sql.Tx) error { return work(s.books(ctx, tx)) })
}

func (s *Service) view(ctx context.Context, work func(books) error) error {
	return s.config.DB.View(ctx, func(tx *sql.Tx) error { return work(s.books(ctx, tx)) })
}

func (b books) exec(query string, args ...any) error {
	_, err := b.tx.ExecContext(b.ctx, query, args...)
	return err
}

func (b books) row(query string, args ...any) *sql.Row {
	return b.tx.QueryRowContext(b.ctx, query, args...)
}

// timeOf reads a stored time, in which 0 is none.
func timeOf(milliseconds int64) time.Time {
	if milliseconds == 0 {
		return time.Time{}
	}
	return time.UnixMilli(milliseconds).UTC()
}

// clip makes text from outside fit to store.
func clip(text string) string {
	const most = 500
	runes := []rune(db.Text(text))
	return string(runes[:min(len(runes), most)])
}
