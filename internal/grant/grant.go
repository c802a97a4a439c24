// Package grant signs and checks grants: the control plane's word that it gave a player's game to an agent.
// A node token opens the node routes, and only a grant opens a player's saves.
package grant

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"math"
	mathrand "math/rand/v2"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// ErrForged is what Verify returns for anything that the key did not sign.
var ErrForged = errors.New("the grant is not from this server")

// Key is known to the control plane alone.
type Key []byte

// NewKey returns a random key.
func NewKey() Key { return Key(rand.Text()) }

// LoadKey returns the database's key, which the first caller makes. It is stored since games outlive a replica.
func LoadKey(ctx context.Context, q db.Querier) (key Key, err error) {
	if _, err := q.ExecContext(ctx, `INSERT INTO grant_key (id, secret) VALUES (1, $1) ON CONFLICT (id) DO NOTHING`, []byte(NewKey())); err != nil {
		return nil, err
	}
	err = q.QueryRowContext(ctx, `SELECT secret FROM grant_key`).Scan((*[]byte)(&key))
	return key, err
}

// NewLease returns a number for Grant.lease. Nobody can guess it, so it is all that a node shows to use its lease.
func NewLease() uint64 { return 1 + mathrand.Uint64N(math.MaxInt64) }

// Sign returns the grant behind its signature.
func (k Key) Sign(grant *ctlpb.Grant) []byte {
	// This fails only for text that is not UTF-8, and an empty grant admits nobody.
	body, _ := proto.Marshal(grant)
	return append(k.signature(body), body...)
}

// Verify returns what a signed grant says. Its age is for the caller to check.
func (k Key) Verify(signed []byte) (*ctlpb.Grant, error) {
	if len(signed) <= sha256.Size {
		return nil, ErrForged
	}
	signature, body := signed[:sha256.Size], signed[sha256.Size:]
	var grant ctlpb.Grant
	if !hmac.Equal(signature, k.signature(body)) || proto.Unmarshal(body, &grant) != nil {
		return nil, ErrForged
	}
	return &grant, nil
}

func (k Key) signature(body []byte) []byte {
	mac := hmac.New(sha256.New, k)
	mac.Write(body)
	return mac.Sum(nil)
}
