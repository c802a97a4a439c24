package billing

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"net/http"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/proto/api"
)

// Redeem codes.

const (
	// codeAlphabet lacks I, O, 0 and 1, which are misread. With codeLength it gives 80 bits.
	codeAlphabet = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"
	codeLength   = 16
)

func newCode() string {
	code := make([]byte, codeLength)
	_, _ = rand.Read(code)
	for i, random := range code {
		code[i] = codeAlphabet[int(random)%len(codeAlphabet)]
	}
	return string(code)
}

func printedCode(code string) string {
	return code[:4] + "-" + code[4:8] + "-" + code[8:12] + "-" + code[12:]
}

// storedCode takes a code as it was typed, even in the wide letters of a Chinese keyboard.
func storedCode(typed string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToUpper(r)
		}
		return -1
	}, width.Fold.String(typed))
}

func (s *Service) redeem(ctx context.Context, in *struct{ Body api.Redemption }) (done api.Redeemed, err error) {
	caller := access.From(ctx)
	if !s.config.Selling {
		return done, api.CannotBuy.Errorf("%s", obstacles["billing_off"])
	}
	if err := cmp.Or(s.guessesByAccount.Check(caller.ID, s.now()), s.guessesByAddress.Check(caller.Network, s.now())); err != nil {
		return done, err
	}
	err = s.transact(ctx, func(b books) (err error) {
		done.AmountFen, err = b.redeem(caller.ID, storedCode(in.Body.Code))
		if err == nil {
			done.Wallet, err = s.wallet(b, caller.ID)
		}
		return err
	})
	if api.UnknownCode.Is(err) {
		s.guessesByAccount.Count(caller.ID, s.now())
		s.guessesByAddress.Count(caller.Network, s.now())
	}
	return done, err
}

func (b books) redeem(player, code string) (amount int64, err error) {
	if err := b.mayHoldMoney(player); err != nil {
		return 0, err
	}
	var usedBy string
	var revoked bool
	err = b.row(`SELECT amount, revoked, player FROM redeem_codes JOIN code_batches ON id = batch WHERE code = $1`, code).Scan(&amount, &revoked, &usedBy)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return 0, api.UnknownCode.Errorf("there is no such code")
	case err != nil:
		return 0, err
	case usedBy == player:
		return 0, api.CodeUsed.Errorf("you have already redeemed this code")
	case usedBy != "":
		return 0, api.CodeUsed.Errorf("this code has been used")
	case revoked:
		return 0, api.UnknownCode.Errorf("this code has been revoked")
	}
	if err := b.exec(`UPDATE redeem_codes SET player = $2, redeemed_at = $3 WHERE code = $1`, code, player, b.now.UnixMilli()); err != nil {
		return 0, err
	}
	return amount, b.post(entry{"redeem", player, printedCode(code), codesBook, walletBook, amount})
}

func (b books) batches(rest string, args ...any) ([]api.CodeBatch, error) {
	scan := func(rows *sql.Rows, batch *api.CodeBatch) error {
		var createdAt int64
		err := rows.Scan(&batch.ID, &batch.Label, &batch.AmountFen, &batch.Revoked, &createdAt, &batch.Count, &batch.Redeemed)
		batch.CreatedAt = timeOf(createdAt)
		return err
	}
	return db.Collect(b.ctx, b.tx, scan, `SELECT id, label, amount, revoked, created_at, (SELECT count(*) FROM redeem_codes WHERE batch = id),
		(SELECT count(*) FROM redeem_codes WHERE batch = id AND player <> '') FROM code_batches `+rest, args...)
}

func (b books) batch(id string) (api.CodeBatch, error) {
	found, err := b.batches(`WHERE id = $1`, db.Text(id))
	if len(found) == 0 {
		return api.CodeBatch{}, cmp.Or[error](err, api.NotFound.Errorf("there is no such batch of codes"))
	}
	return found[0], nil
}

func (s *Service) createBatch(ctx context.Context, in *struct{ Body api.NewCodeBatch }) (batch api.CodeBatch, err error) {
	id := newID()
	access.Note(ctx, "batch", id, "count", in.Body.Count, "amount_fen", in.Body.AmountFen)
	// One statement keeps the transaction short, and saves wait for it. The codes and the id are our own letters and digits.
	rows := make([]string, in.Body.Count)
	for i := range rows {
		rows[i] = "('" + newCode() + "', '" + id + "')"
	}
	err = s.transact(ctx, func(b books) error {
		err := b.exec(`INSERT INTO code_batches (id, label, amount, revoked, created_at) VALUES ($1, $2, $3, FALSE, $4)`,
			id, db.Text(in.Body.Label), in.Body.AmountFen, b.now.UnixMilli())
		if err != nil {
			return err
		}
		if err := b.exec(`INSERT INTO redeem_codes (code, batch) VALUES ` + strings.Join(rows, ",")); err != nil {
			return err
		}
		batch, err = b.batch(id)
		return err
	})
	return batch, err
}

func (s *Service) listBatches(ctx context.Context, in *api.PageQuery) (page api.CodeBatchPage, err error) {
	err = s.view(ctx, func(b books) (err error) {
		var total int
		if err := b.row(`SELECT count(*) FROM code_batches`).Scan(&total); err != nil {
			return err
		}
		page.Paging = in.Of(total)
		page.Batches, err = b.batches(`ORDER BY id DESC LIMIT $1 OFFSET $2`, in.Size(), in.Offset())
		return err
	})
	return page, err
}

type batchPath struct {
	ID string `path:"id"`
}

func (s *Service) revokeBatch(ctx context.Context, in *batchPath) (batch api.CodeBatch, err error) {
	err = s.transact(ctx, func(b books) (err error) {
		if err := b.exec(`UPDATE code_batches SET revoked = TRUE WHERE id = $1`, db.Text(in.ID)); err != nil {
			return err
		}
		batch, err = b.batch(in.ID)
		return err
	})
	return batch, err
}

func (s *Service) exportCodes(w http.ResponseWriter, r *http.Request, in *batchPath) error {
	return s.view(r.Context(), func(b books) error {
		batch, err := b.batch(in.ID)
		if err != nil {
			return err
		}
		cells := func(rows *sql.Rows) ([]any, error) {
			var code, player string
			var redeemedAt int64
			if err := rows.Scan(&code, &player, &redeemedAt); err != nil {
				return nil, err
			}
			return []any{printedCode(code), batch.AmountFen, batch.Label, player, timeOf(redeemedAt)}, nil
		}
		return s.sheet(w, "codes", "code,amount_fen,label,redeemed_by,redeemed_at").
			Fill(b.ctx, b.tx, cells, `SELECT code, player, redeemed_at FROM redeem_codes WHERE batch = $1 ORDER BY code`, batch.ID)
	})
}
