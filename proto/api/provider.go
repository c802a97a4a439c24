package api

import "time"

// The protocol between tilecast and the operator's billing service. docs/billing.md describes it.

// The types of its messages. The service sends the last one.
const (
	PaymentRequest = "payment.request"
	PaymentCancel  = "payment.cancel"
	PaymentRefund  = "payment.refund"
	PaymentUpdated = "payment.updated"
)

// How a payment can stand at the service.
const (
	PaymentApproved = "approved"
	PaymentDeclined = "declined"
	PaymentPending  = "pending"
	PaymentRefunded = "refunded"
)

// ProviderMessage is the signed body of a request, in either direction.
type ProviderMessage[Data any] struct {
	Type      string    `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Data      Data      `json:"data"`
}

// Payment is what tilecast asks the service about.
type Payment struct {
	Purchase   string `json:"purchase"`
	AmountFen  int64  `json:"amount_fen"`
	Player     string `json:"player"`
	PlayerName string `json:"player_name"`
	Game       string `json:"game"`
	GameTitle  string `json:"game_title"`
	Kind       string `json:"kind"`
	Title      string `json:"title"`
	Text       string `json:"text"`
}

// PaymentStatus is the service's answer to every request, and the data of its own messages.
type PaymentStatus struct {
	Purchase string `json:"purchase"`
	Status   string `json:"status"`
	// AmountFen is what was taken. An approval needs it.
	AmountFen int64 `json:"amount_fen,omitempty"`
	// URL is a page on which the player pays, while it is pending.
	URL string `json:"url,omitempty"`
	// Message tells the player why it was declined.
	Message string `json:"message,omitempty"`
}
