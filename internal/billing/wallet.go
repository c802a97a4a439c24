package billing

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/proto/api"
)

var errNoAccount = api.NotFound.Errorf("there is no such account")

// wallet counts as spent what the provider may yet approve, so that purchases side by side cannot pass a limit.
func (s *Service) wallet(b books, player string) (w api.Wallet, err error) {
	w = api.Wallet{Billing: s.mode(), DailyLimitFen: s.config.DailyLimit, MonthlyLimitFen: s.config.MonthlyLimit}
	year, month, today := b.now.In(s.zone).Date()
	startOf := func(day int) int64 { return time.Date(year, month, day, 0, 0, 0, 0, s.zone).UnixMilli() }
	err = b.row(`SELECT CAST(coalesce(sum(CASE WHEN confirmed_at >= $2 THEN price END), 0) AS BIGINT), CAST(coalesce(sum(price), 0) AS BIGINT)
		FROM purchases WHERE player = $1 AND confirmed_at >= $3 AND state IN ('paid', 'confirming', 'awaiting_payment')`,
		player, startOf(today), startOf(1)).Scan(&w.SpentTodayFen, &w.SpentMonthFen)
	if err == nil {
		w.BalanceFen, err = b.balance(player)
	}
	return w, err
}

type accountPath struct {
	ID string `path:"id"`
}

func (s *Service) getOwnWallet(ctx context.Context, _ *struct{}) (api.Wallet, error) {
	return s.getWallet(ctx, &accountPath{access.From(ctx).ID})
}

func (s *Service) getWallet(ctx context.Context, in *accountPath) (w api.Wallet, err error) {
	player := db.Text(in.ID)
	err = s.view(ctx, func(b books) error {
		role, err := b.role(player)
		if err != nil {
			return err
		}
		if role == access.Anonymous {
			return errNoAccount
		}
		w, err = s.wallet(b, player)
		return err
	})
	return w, err
}

// mayHoldMoney refuses a guest, who would lose it with their cookie.
func (b books) mayHoldMoney(player string) error {
	switch role, err := b.role(player); {
	case err != nil:
		return err
	case role == access.Anonymous:
		return errNoAccount
	case role == access.Guest:
		return api.Guest.Errorf("a guest has no wallet, and must sign up first")
	}
	return nil
}

type creditRequest struct {
	ID   string `path:"id"`
	Body api.Credit
}

func (s *Service) credit(ctx context.Context, in *creditRequest) (api.Wallet, error) {
	return s.postOnce(ctx, entry{"credit", db.Text(in.ID), db.Text(in.Body.Reference), operatorBook, walletBook, in.Body.AmountFen})
}

func (s *Service) debit(ctx context.Context, in *creditRequest) (api.Wallet, error) {
	return s.postOnce(ctx, entry{"debit", db.Text(in.ID), db.Text(in.Body.Reference), walletBook, operatorBook, in.Body.AmountFen})
}

// postOnce makes an operator's entry, unless its reference has been used.
func (s *Service) postOnce(ctx context.Context, e entry) (w api.Wallet, err error) {
	access.Note(ctx, "amount_fen", e.amount, "reference", e.reference)
	err = s.transact(ctx, func(b books) error {
		if err := b.mayHoldMoney(e.player); err != nil {
			return err
		}
		var posted int64
		err := b.row(`SELECT amount FROM ledger WHERE player = $1 AND kind = $2 AND reference = $3`, e.player, e.kind, e.reference).Scan(&posted)
		if errors.Is(err, sql.ErrNoRows) {
			posted, err = e.amount, b.postCovered(e)
		}
		if err != nil {
			return err
		}
		if posted != e.amount {
			return api.Conflict.Errorf("that reference was used for a %s of %d fen", e.kind, posted)
		}
		w, err = s.wallet(b, e.player)
		return err
	})
	return w, err
}

// postCovered refuses to take more from a wallet than it holds.
func (b books) postCovered(e entry) error {
	balance, err := b.balance(e.player)
	if err != nil {
		return err
	}
	if e.from == walletBook && balance < e.amount {
		return api.Conflict.Errorf("the wallet holds only %d fen", balance)
	}
	return b.post(e)
}
