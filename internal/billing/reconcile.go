package billing

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/proto/api"
)

const (
	reconcileEvery = 5 * time.Second
	// deliveryLife is how long a paid item waits for a save that could still come.
	deliveryLife = day
	// unconfirmedLife is how long a purchase is kept that nobody confirmed. If its game asks again later, a new one opens.
	unconfirmedLife = 7 * day
	// One round asks the provider at most questionsPerRound, so that a provider which hangs holds refunds up for little time.
	questionsAtOnce   = 16
	questionsPerRound = 128
)

// Run reconciles until ctx ends.
func (s *Service) Run(ctx context.Context) {
	for ctx.Err() == nil {
		if err := s.Reconcile(ctx); err != nil && ctx.Err() == nil {
			s.config.Log.Warn("cannot reconcile purchases", "error", err)
		}
		select {
		case <-time.After(reconcileEvery):
		case <-ctx.Done():
		}
	}
}

// Reconcile refunds the items that will not arrive, and asks the provider what is due. Replicas may call it at the same time.
func (s *Service) Reconcile(ctx context.Context) error {
	return errors.Join(s.refundUndelivered(ctx), s.askAllDue(ctx))
}

func (s *Service) refundUndelivered(ctx context.Context) error {
	// The first look holds up no writer.
	var lost []string
	err := s.view(ctx, func(b books) error {
		waiting, err := b.purchases(`state = 'paid' AND NOT delivered`)
		for i := 0; err == nil && i < len(waiting); i++ {
			var isLost bool
			isLost, err = s.isLost(b, &waiting[i])
			if isLost {
				lost = append(lost, waiting[i].ID)
			}
		}
		return err
	})
	for i := 0; err == nil && i < len(lost); i++ {
		_, err = s.change(ctx, lost[i], func(b books, p *purchase) error {
			if isLost, err := s.isLost(b, p); !isLost {
				return err
			}
			return b.refund(p, undelivered)
		})
	}
	return err
}

// isLost says that a purchase was paid, and that its goods are no longer expected.
func (s *Service) isLost(b books, p *purchase) (bool, error) {
	if p.State != api.PurchasePaid || p.Delivered {
		return false, nil
	}
	if b.now.Sub(p.PaidAt) > deliveryLife {
		return true, nil
	}
	mayDeliver, err := s.config.MayDeliver(b.ctx, b.tx, p.Player, p.Game, p.chargeKey, p.heardBy)
	return err == nil && !mayDeliver, err
}

func (s *Service) askAllDue(ctx context.Context) error {
	due, err := db.Collect(ctx, s.config.DB, func(rows *sql.Rows, id *string) error { return rows.Scan(id) },
		`SELECT id FROM purchases WHERE ask_at > 0 AND ask_at <= $1 ORDER BY ask_at LIMIT $2`, s.now().UnixMilli(), questionsPerRound)
	var asking errgroup.Group
	asking.SetLimit(questionsAtOnce)
	for _, id := range due {
		asking.Go(func() error { s.askIfDue(ctx, id); return nil })
	}
	return errors.Join(err, asking.Wait())
}

// Prune deletes old purchases that nobody confirmed, and for which no money moved.
func (s *Service) Prune(ctx context.Context, now time.Time) error {
	return s.transact(ctx, func(b books) error {
		return b.exec(`DELETE FROM purchases WHERE confirmed_at = 0 AND created_at < $1`, now.Add(-unconfirmedLife).UnixMilli())
	})
}
