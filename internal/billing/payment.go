package billing

import (
	"context"
	"time"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/proto/api"
)

// payment is how a purchase stands at the provider. It is empty for one that never went there.
type payment string

const (
	requested  payment = "requested"
	taken      payment = "taken"
	cancelling payment = "cancelling"
	cancelled  payment = "cancelled"
	returning  payment = "returning"
	returned   payment = "returned"
)

// questions has what the provider is asked until a payment moves on.
var questions = map[payment]string{requested: api.PaymentRequest, cancelling: api.PaymentCancel, returning: api.PaymentRefund}

const (
	// paymentLife is how long a confirmed purchase waits for the provider, or for the player on its page.
	paymentLife = day
	// The pause between two questions grows with the age of the purchase.
	shortestPause = 5 * time.Second
	longestPause  = 10 * time.Minute
)

// askIfDue asks the provider what a purchase is waiting for. After a failure, Reconcile asks again.
func (s *Service) askIfDue(ctx context.Context, id string) {
	if err := s.ask(ctx, id); err != nil && ctx.Err() == nil {
		s.config.Log.Warn("cannot settle a purchase with the billing service yet", "purchase", id, "error", err)
	}
}

func (s *Service) ask(ctx context.Context, id string) error {
	var isDue bool
	// The next time is stored first, so that replicas do not all ask at once.
	p, err := s.change(ctx, id, func(b books, p *purchase) error {
		isDue = p.askAt > 0 && p.askAt <= b.now.UnixMilli()
		if !isDue {
			return nil
		}
		age := b.now.Sub(timeOf(p.confirmedAt))
		if age > paymentLife {
			b.decline(p, expired)
		}
		p.askAt = b.now.Add(min(max(age/4, shortestPause), longestPause)).UnixMilli()
		return nil
	})
	if err != nil || !isDue {
		return err
	}
	if s.config.Provider == nil {
		return errNoProvider
	}
	status, err := s.config.Provider.ask(ctx, questions[p.payment], api.Payment{
		Purchase: p.ID, AmountFen: p.PriceFen, Player: p.Player, PlayerName: p.PlayerName,
		Game: p.Game, GameTitle: p.GameTitle, Kind: p.Kind, Title: p.Title, Text: p.Text,
	})
	if err != nil {
		return err
	}
	return s.hear(ctx, status)
}

var errNoProvider = api.NotFound.Errorf("this server has no --billing URL")

func (s *Service) receiveUpdate(ctx context.Context, _ *struct{}) error {
	if s.config.Provider == nil {
		return errNoProvider
	}
	status, err := s.config.Provider.receive(httpapi.Exchange(ctx))
	if err != nil {
		return err
	}
	return s.hear(ctx, status)
}

// hear takes the provider's word. The same word may come twice, and words may come out of order.
func (s *Service) hear(ctx context.Context, status api.PaymentStatus) error {
	_, err := s.change(ctx, status.Purchase, func(b books, p *purchase) error {
		if p.payment == "" {
			return errUnknownPurchase
		}
		switch status.Status {
		case api.PaymentApproved:
			return b.hearApproved(p, status.AmountFen)
		case api.PaymentPending:
			return p.hearPending(status.URL)
		case api.PaymentDeclined:
			b.hearDeclined(p, status.Message)
			return nil
		case api.PaymentRefunded:
			b.hearDeclined(p, status.Message)
			return b.hearRefunded(p)
		default:
			return api.BadRequest.Errorf("the status %.100q is not approved, declined, pending or refunded", status.Status)
		}
	})
	return err
}

func (p *purchase) hearPending(page string) error {
	switch {
	case page == "", p.payment != requested:
	case !isWebAddress(page):
		return api.BadRequest.Errorf("the url of a payment page must be http or https")
	default:
		p.State, p.paymentURL = api.PurchaseAwaitingPayment, db.Text(page)
	}
	return nil
}

func (b books) hearApproved(p *purchase, amount int64) error {
	if amount != p.PriceFen {
		return api.BadRequest.Errorf("the approval is for %d fen, but the price is %d", amount, p.PriceFen)
	}
	if err := b.declineIfOwned(p); err != nil {
		return err
	}
	switch p.payment {
	case requested:
		p.payment, p.askAt = taken, 0
		return b.pay(p, providerBook)
	case cancelling, cancelled:
		// The game may have heard "cancelled", so the money goes back.
		p.State, p.Reason, p.payment, p.askAt = api.PurchaseRefunding, latePayment, returning, b.now.UnixMilli()
		return b.post(p.entry("late_payment", providerBook, refundsDueBook))
	default:
		return nil
	}
}

func (b books) hearDeclined(p *purchase, message string) {
	if p.payment == requested {
		b.decline(p, byProvider)
		p.message = clip(message)
	}
	if p.payment == cancelling {
		p.payment, p.askAt = cancelled, 0
	}
}

// hearRefunded also takes a refund that the provider made by itself.
func (b books) hearRefunded(p *purchase) error {
	if p.payment == taken {
		if err := b.refund(p, byProvider); err != nil {
			return err
		}
	}
	wasDue := p.payment == returning
	// From here on, an approval that was overtaken changes nothing.
	p.payment, p.askAt = returned, 0
	if p.State == api.PurchaseRefunding {
		p.State = api.PurchaseRefunded
	}
	if !wasDue {
		return nil
	}
	return b.post(p.entry("payout", refundsDueBook, providerBook))
}
