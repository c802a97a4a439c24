// Package example is a billing service for `--billing URL`, to read and to test against. It moves no real money,
// and forgets everything when it stops. A real one stores each payment before it answers. See docs/billing.md.
package example

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"log/slog"
	"net/http"
	"strconv"
	"sync"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/tilecast/tilecast/proto/api"
)

// Mode is how the service treats a new payment.
type Mode string

const (
	Approve Mode = "approve"
	Decline Mode = "decline"
	// Page sends the player to a page with two buttons, and then tells tilecast.
	Page Mode = "page"
	// Hang takes the money, and leaves the first request unanswered.
	Hang Mode = "hang"
	// Twice approves by a message of its own, and again in its answer.
	Twice Mode = "twice"
	// Late stays pending and cannot be cancelled, until Finish approves it.
	Late Mode = "late"
)

// Service is an http.Handler. It takes tilecast's requests at its root.
type Service struct {
	http.Handler
	signer *webhooks.Webhook

	mu       sync.Mutex
	mode     Mode
	tilecast string
	// payments are by purchase, which is what makes every request safe to repeat.
	payments map[string]*payment
}

type payment struct {
	api.Payment
	status string
	mode   Mode
}

// New returns a service that approves everything.
func New(secret string) (*Service, error) {
	signer, err := webhooks.NewWebhook(secret)
	routes := http.NewServeMux()
	s := &Service{Handler: routes, signer: signer, mode: Approve, payments: map[string]*payment{}}
	routes.HandleFunc("POST /{$}", s.answer)
	routes.HandleFunc("/pay/{purchase}", s.servePage)
	return s, err
}

// SetMode holds for the payments that begin after it.
func (s *Service) SetMode(mode Mode) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.mode = mode
}

// SetTilecast gives the address of the server to which the service sends its own messages.
func (s *Service) SetTilecast(url string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tilecast = url
}

// Held is the money that the service has taken and not returned, by purchase.
func (s *Service) Held() map[string]int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	held := map[string]int64{}
	for id, p := range s.payments {
		if p.status == api.PaymentApproved {
			held[id] = p.AmountFen
		}
	}
	return held
}

func (s *Service) answer(w http.ResponseWriter, r *http.Request) {
	var message api.ProviderMessage[api.Payment]
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 32<<10))
	if err != nil || s.signer.Verify(body, r.Header) != nil || json.Unmarshal(body, &message) != nil {
		http.Error(w, "this is no signed request", http.StatusUnauthorized)
		return
	}
	p, isNew := s.apply(message)
	status := p.report()
	switch {
	case p.mode == Page && p.status == api.PaymentPending:
		status.URL = "http://" + r.Host + "/pay/" + p.Purchase
	case p.mode == Hang && isNew:
		<-r.Context().Done()
		return
	case p.mode == Twice && isNew:
		s.tell(r.Context(), status)
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(status)
}

// apply returns the payment as it stands after a request.
func (s *Service) apply(message api.ProviderMessage[api.Payment]) (_ payment, isNew bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p, known := s.payments[message.Data.Purchase]
	if !known {
		// A cancellation may overtake its request, which must then take nothing.
		p = &payment{Payment: message.Data, status: api.PaymentDeclined}
		s.payments[p.Purchase] = p
	}
	switch {
	case message.Type == api.PaymentRequest && !known:
		p.mode = s.mode
		switch p.mode {
		case Approve, Hang, Twice:
			p.status = api.PaymentApproved
		case Page, Late:
			p.status = api.PaymentPending
		case Decline:
		}
	case message.Type == api.PaymentCancel && p.status == api.PaymentPending && p.mode != Late:
		p.status = api.PaymentDeclined
	case message.Type == api.PaymentRefund && p.status == api.PaymentApproved:
		p.status = api.PaymentRefunded
	}
	return *p, !known
}

func (p payment) report() api.PaymentStatus {
	status := api.PaymentStatus{Purchase: p.Purchase, Status: p.status, AmountFen: p.AmountFen}
	if p.mode == Decline {
		status.Message = "The example service declines everything."
	}
	return status
}

// Finish approves or declines a payment if it is pending, and tells tilecast how it stands.
func (s *Service) Finish(ctx context.Context, purchase string, approve bool) {
	s.mu.Lock()
	p, known := s.payments[purchase]
	if !known {
		s.mu.Unlock()
		return
	}
	if p.status == api.PaymentPending {
		p.status = api.PaymentDeclined
		if approve {
			p.status = api.PaymentApproved
		}
	}
	status := p.report()
	s.mu.Unlock()
	s.tell(ctx, status)
}

// tell tries once, since tilecast asks again about whatever it still waits for.
func (s *Service) tell(ctx context.Context, status api.PaymentStatus) {
	if err := s.Send(ctx, status); err != nil {
		slog.Warn("cannot tell tilecast", "purchase", status.Purchase, "error", err)
	}
}

// Send signs a payment.updated and sends it to tilecast.
func (s *Service) Send(ctx context.Context, status api.PaymentStatus) error {
	s.mu.Lock()
	url := s.tilecast + "/api/v1/billing/webhook"
	s.mu.Unlock()
	id, now := rand.Text(), time.Now()
	body, err := json.Marshal(api.ProviderMessage[api.PaymentStatus]{Type: api.PaymentUpdated, Timestamp: now, Data: status})
	if err != nil {
		return err
	}
	signature, err := s.signer.Sign(id, now, body)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set(webhooks.HeaderWebhookID, id)
	request.Header.Set(webhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(webhooks.HeaderWebhookSignature, signature)
	response, err := (&http.Client{Timeout: 10 * time.Second}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusNoContent {
		return fmt.Errorf("tilecast answered %s", response.Status)
	}
	return nil
}

var page = template.Must(template.New("").Parse(`<!doctype html>
<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>Example payment</title>
<h1>{{.GameTitle}}</h1><p>{{.Text}}<p>{{.AmountFen}} fen. No real money moves.
{{if eq .Status "pending"}}<form method="post"><button name="pay" value="yes">Pay</button> <button name="pay" value="no">Cancel</button></form>
{{else}}<p>The payment is {{.Status}}. Go back to your game.{{end}}`))

// servePage stands where WeChat Pay or Alipay would.
func (s *Service) servePage(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodPost {
		r.Body = http.MaxBytesReader(w, r.Body, 1<<10)
		s.Finish(r.Context(), r.PathValue("purchase"), r.PostFormValue("pay") == "yes")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	p, known := s.payments[r.PathValue("purchase")]
	if !known {
		http.NotFound(w, r)
		return
	}
	_ = page.Execute(w, struct {
		api.Payment
		Status string
	}{p.Payment, p.status})
}
