// Package ticket signs and checks the tickets that admit a player to a seat.
// Agents hold only the public key, so no agent can make one.
package ticket

import (
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/proto/ctlpb"
)

// prefix is the format's version. It is signed too.
const prefix = "t1."

// The reasons for which Verify refuses a ticket.
var (
	ErrForged  = errors.New("the ticket is not from this server")
	ErrExpired = errors.New("the ticket has expired")
)

// Sign returns the ticket as text.
func Sign(key ed25519.PrivateKey, ticket *ctlpb.Ticket) (string, error) {
	body, err := proto.Marshal(ticket)
	if err != nil {
		return "", err
	}
	signature := ed25519.Sign(key, append([]byte(prefix), body...))
	return prefix + base64.RawURLEncoding.EncodeToString(append(signature, body...)), nil
}

// Verify returns what a ticket says, if it is genuine and has not expired.
func Verify(key ed25519.PublicKey, text string, now time.Time) (*ctlpb.Ticket, error) {
	encoded, versioned := strings.CutPrefix(text, prefix)
	data, err := base64.RawURLEncoding.DecodeString(encoded)
	if !versioned || err != nil || len(data) < ed25519.SignatureSize || len(key) != ed25519.PublicKeySize {
		return nil, ErrForged
	}
	signature, body := data[:ed25519.SignatureSize], data[ed25519.SignatureSize:]
	var ticket ctlpb.Ticket
	if !ed25519.Verify(key, append([]byte(prefix), body...), signature) || proto.Unmarshal(body, &ticket) != nil {
		return nil, ErrForged
	}
	if now.Unix() > ticket.GetExpiresUnix() {
		return nil, ErrExpired
	}
	return &ticket, nil
}
