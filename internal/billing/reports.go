package billing

import (
	"context"
	"database/sql"
	"fmt"
	"math"
	"net/http"
	"time"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/spreadsheet"
	"github.com/tilecast/tilecast/proto/api"
)

// What operators see of the books, and their refunds.

// span returns the first and the last millisecond of some days. It begins after 0, which stands for no time.
func (s *Service) span(days api.Days) (first, last int64) {
	first, last = 1, math.MaxInt64
	// The route has checked the dates, so an error means that none was given.
	if from, err := time.ParseInLocation(time.DateOnly, days.From, s.zone); err == nil {
		first = max(first, from.UnixMilli())
	}
	if to, err := time.ParseInLocation(time.DateOnly, days.To, s.zone); err == nil {
		last = to.Add(day).UnixMilli() - 1
	}
	return first, last
}

// chosen is the condition for the confirmed purchases that a query asks for.
func (s *Service) chosen(query api.SaleQuery) (condition string, args []any) {
	first, last := s.span(query.Days)
	condition, args = `confirmed_at BETWEEN $1 AND $2`, []any{first, last}
	for _, filter := range [][2]string{{"player", query.Player}, {"game", query.Game}} {
		if filter[1] != "" {
			args = append(args, db.Text(filter[1]))
			condition += fmt.Sprintf(" AND %s = $%d", filter[0], len(args))
		}
	}
	return condition, args
}

func (s *Service) sheet(w http.ResponseWriter, name, heading string) spreadsheet.Sheet {
	return spreadsheet.Sheet{To: w, Name: name, Heading: heading, Zone: s.zone, Log: s.config.Log}
}

type salesPage struct {
	api.SaleQuery
	api.PageQuery
}

func (s *Service) listSales(ctx context.Context, in *salesPage) (api.SalePage, error) {
	page := api.SalePage{Purchases: []api.Sale{}}
	condition, args := s.chosen(in.SaleQuery)
	err := s.view(ctx, func(b books) error {
		var total int
		if err := b.row(`SELECT count(*) FROM purchases WHERE `+condition, args...).Scan(&total); err != nil {
			return err
		}
		page.Paging = in.Of(total)
		found, err := b.purchases(fmt.Sprintf(`%s ORDER BY confirmed_at DESC, id DESC LIMIT %d OFFSET %d`, condition, in.Size(), in.Offset()), args...)
		for _, p := range found {
			page.Purchases = append(page.Purchases, p.Sale)
		}
		return err
	})
	return page, err
}

func (s *Service) exportSales(w http.ResponseWriter, r *http.Request, in *api.SaleQuery) error {
	cells := func(rows *sql.Rows) ([]any, error) {
		var p purchase
		err := scanPurchase(rows, &p)
		return []any{
			p.ID, timeOf(p.confirmedAt), p.PaidAt, p.Player, p.PlayerName, p.Game, p.GameTitle,
			p.Kind, p.Title, p.Text, p.PriceFen, p.Method, p.State, p.Reason, p.Delivered,
		}, err
	}
	condition, args := s.chosen(*in)
	const heading = "id,confirmed_at,paid_at,player,player_name,game,game_title,kind,title,text,price_fen,method,state,reason,delivered"
	return s.view(r.Context(), func(b books) error {
		return s.sheet(w, "purchases", heading).Fill(b.ctx, b.tx, cells, selectPurchases+condition+` ORDER BY confirmed_at, id`, args...)
	})
}

func (s *Service) exportLedger(w http.ResponseWriter, r *http.Request, in *api.Days) error {
	cells := func(rows *sql.Rows) ([]any, error) {
		var e entry
		var id string
		var createdAt int64
		err := rows.Scan(&id, &createdAt, &e.kind, &e.player, &e.reference, &e.from, &e.to, &e.amount)
		return []any{id, timeOf(createdAt), e.kind, e.player, e.reference, e.from, e.to, e.amount}, err
	}
	first, last := s.span(*in)
	return s.view(r.Context(), func(b books) error {
		return s.sheet(w, "ledger", "id,time,kind,player,reference,from,to,amount_fen").Fill(b.ctx, b.tx, cells, `
			SELECT id, created_at, kind, player, reference, from_book, to_book, amount FROM ledger
			WHERE created_at BETWEEN $1 AND $2 ORDER BY created_at, id`, first, last)
	})
}

func (s *Service) getRevenue(ctx context.Context, in *api.Days) (api.Revenue, error) {
	revenue := api.Revenue{Billing: s.mode()}
	scan := func(rows *sql.Rows, row *api.RevenueRow) error {
		var days int64
		err := rows.Scan(&days, &row.Game, &row.GameTitle, &row.Purchases, &row.PaidFen, &row.NetFen)
		row.Day, row.RefundedFen = time.UnixMilli(days*day.Milliseconds()).UTC().Format(time.DateOnly), row.PaidFen-row.NetFen
		return err
	}
	first, last := s.span(*in)
	err := s.view(ctx, func(b books) (err error) {
		revenue.Rows, err = db.Collect(ctx, b.tx, scan, `
			SELECT (l.created_at + $3) / $4, p.game, coalesce((SELECT title FROM games WHERE id = p.game), max(p.game_title)),
				count(CASE WHEN l.kind = 'payment' THEN 1 END),
				CAST(coalesce(sum(CASE WHEN to_book = 'sales' THEN amount END), 0) AS BIGINT), `+sumOf(salesBook)+`
			FROM ledger l JOIN purchases p ON p.id = l.reference WHERE l.created_at BETWEEN $1 AND $2 AND 'sales' IN (from_book, to_book)
			GROUP BY 1, p.game ORDER BY 1 DESC, 6 DESC, p.game`, first, last, s.config.UTCOffset.Milliseconds(), day.Milliseconds())
		if err != nil {
			return err
		}
		return b.row(`SELECT CAST(coalesce(sum(CASE WHEN balance > 0 THEN balance END), 0) AS BIGINT),
			CAST(coalesce(sum(CASE WHEN balance < 0 THEN -balance END), 0) AS BIGINT), CAST(coalesce(sum(due), 0) AS BIGINT)
			FROM (SELECT `+sumOf(walletBook)+` AS balance, `+sumOf(refundsDueBook)+` AS due FROM ledger GROUP BY player) players`).
			Scan(&revenue.WalletsFen, &revenue.DebtsFen, &revenue.RefundsDueFen)
	})
	for _, row := range revenue.Rows {
		revenue.Purchases += row.Purchases
		revenue.PaidFen += row.PaidFen
		revenue.RefundedFen += row.RefundedFen
		revenue.NetFen += row.NetFen
	}
	return revenue, err
}

func (s *Service) exportRevenue(w http.ResponseWriter, r *http.Request, in *api.Days) error {
	revenue, err := s.getRevenue(r.Context(), in)
	if err != nil {
		return err
	}
	s.sheet(w, "revenue", "day,game,game_title,purchases,paid_fen,refunded_fen,net_fen").Write(func(line func(...any)) error {
		for _, row := range revenue.Rows {
			line(row.Day, row.Game, row.GameTitle, row.Purchases, row.PaidFen, row.RefundedFen, row.NetFen)
		}
		return nil
	})
	return nil
}

func (s *Service) refundSale(ctx context.Context, in *api.PurchasePath) (sale api.Sale, err error) {
	p, err := s.change(ctx, in.ID, func(b books, p *purchase) error {
		access.Note(ctx, "player", p.Player, "game", p.Game, "amount_fen", p.PriceFen)
		switch p.State {
		case api.PurchasePaid:
			return b.refund(p, byOperator)
		case api.PurchaseRefunding, api.PurchaseRefunded:
			return nil
		default:
			return api.Conflict.Errorf("the purchase is %s, so there is nothing to refund", p.State)
		}
	})
	if err != nil {
		return sale, err
	}
	s.askIfDue(ctx, p.ID)
	err = s.view(ctx, func(b books) error {
		p, err := b.purchase(`id = $1`, p.ID)
		if err == nil {
			sale = p.Sale
		}
		return err
	})
	return sale, err
}
