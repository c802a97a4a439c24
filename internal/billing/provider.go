package billing

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/proto/api"
)

const (
	providerTimeout = 10 * time.Second
	maxMessageBytes = 32 << 10
	// shortestSecret is 24 bytes in Base64, the least that Standard Webhooks allows.
	shortestSecret = 32
)

// Provider is the operator's own billing service.
type Provider struct {
	url    string
	signer *webhooks.Webhook
	client *http.Client
}

// NewProvider takes the service's address, and the secret that signs requests in both directions.
func NewProvider(address, secret string) (*Provider, error) {
	if !isWebAddress(address) {
		return nil, errors.New("--billing must be off, wallet, or the http or https URL of your billing service")
	}
	signer, err := webhooks.NewWebhook(secret)
	if err != nil || len(strings.TrimPrefix(secret, "whsec_")) < shortestSecret {
		return nil, errors.New("--billing URL needs --billing-secret: whsec_ and at least 24 random bytes in Base64, " +
			`such as from: echo "whsec_$(openssl rand -base64 32)"`)
	}
	// A redirect would take a signed request somewhere that the operator did not name.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Provider{address, signer, &http.Client{Timeout: providerTimeout, CheckRedirect: stay}}, nil
}

func isWebAddress(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && (parsed.Scheme == "https" || parsed.Scheme == "http") && parsed.Host != ""
}

// ask sends one request. Its id is the same each time that the same thing is asked.
func (p *Provider) ask(ctx context.Context, kind string, payment api.Payment) (status api.PaymentStatus, err error) {
	id, now := payment.Purchase+"_"+strings.TrimPrefix(kind, "payment."), time.Now()
	body, err := json.Marshal(api.ProviderMessage[api.Payment]{Type: kind, Timestamp: now.UTC(), Data: payment})
	if err != nil {
		return status, err
	}
	signature, err := p.signer.Sign(id, now, body)
	if err != nil {
		return status, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.url, bytes.NewReader(body))
	if err != nil {
		return status, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Idempotency-Key", id)
	request.Header.Set(webhooks.HeaderWebhookID, id)
	request.Header.Set(webhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(webhooks.HeaderWebhookSignature, signature)
	response, err := p.client.Do(request)
	if err != nil {
		return status, err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return status, fmt.Errorf("it answered %s", response.Status)
	}
	if err := json.NewDecoder(io.LimitReader(response.Body, maxMessageBytes)).Decode(&status); err != nil {
		return status, fmt.Errorf("its answer is not the JSON of a status: %w", err)
	}
	if status.Purchase != payment.Purchase {
		return status, fmt.Errorf("its answer is about the purchase %.100q", status.Purchase)
	}
	return status, nil
}

// receive reads a message that the service sent of its own accord.
func (p *Provider) receive(w http.ResponseWriter, r *http.Request) (api.PaymentStatus, error) {
	var message api.ProviderMessage[api.PaymentStatus]
	body, err := httpapi.ReadBody(w, r, maxMessageBytes)
	if err != nil {
		return message.Data, err
	}
	if err := p.signer.Verify(body, r.Header); err != nil {
		return message.Data, api.BadSignature.Errorf("%v", err)
	}
	if err := json.Unmarshal(body, &message); err != nil {
		return message.Data, api.BadRequest.Errorf("the body is not the JSON of a message: %v", err)
	}
	if message.Type != api.PaymentUpdated {
		return message.Data, api.BadRequest.Errorf("the type must be %s", api.PaymentUpdated)
	}
	return message.Data, nil
}
