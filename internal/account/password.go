package account

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"runtime"
	"strings"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/proto/api"
)

const (
	minPasswordLength = 8
	maxPasswordLength = 256

	maxHashers     = 4
	maxHashWaiters = 128
	saltBytes      = 16
	keyBytes       = 32

	costFormat = "m=%d,t=%d,p=%d"
)

var errBusy = api.Busy.Errorf("too many people are logging in; try again in a moment")

// Passwords says whom a password logs in. The zero value is everybody.
type Passwords string

const (
	PasswordsForOperators Passwords = "operators"
	PasswordsOff          Passwords = "off"
)

func (p Passwords) allow(role access.Role) bool {
	return p != PasswordsOff && (p != PasswordsForOperators || role == access.Operator)
}

func (p Passwords) check(role access.Role) error {
	if p.allow(role) {
		return nil
	}
	return api.PasswordsOff.Errorf("this server has turned passwords off for %ss; they log in through the company", role)
}

// cost is what one Argon2id hash takes. It is stored with each hash, so it can be raised.
type cost struct {
	memoryKiB, passes uint32
	threads           uint8
}

// hasher hashes a few passwords at a time, so that many logins do not take the memory and the cores that games need.
type hasher struct {
	cost              cost
	admitted, running chan struct{}
}

func newHasher() *hasher {
	workers := min(max(runtime.GOMAXPROCS(0)/2, 1), maxHashers)
	return &hasher{
		cost:     cost{memoryKiB: 19 << 10, passes: 2, threads: 1},
		admitted: make(chan struct{}, workers+maxHashWaiters),
		running:  make(chan struct{}, workers),
	}
}

// inTurn runs work when a worker is free, and refuses at once when the queue is full.
func (h *hasher) inTurn(ctx context.Context, work func() error) error {
	select {
	case h.admitted <- struct{}{}:
		defer func() { <-h.admitted }()
	default:
		return errBusy
	}
	select {
	case h.running <- struct{}{}:
		defer func() { <-h.running }()
		return work()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// hash checks a new password, and returns it as it is stored.
func (h *hasher) hash(ctx context.Context, password string) (stored string, err error) {
	if length := utf8.RuneCountInString(password); length < minPasswordLength || length > maxPasswordLength {
		return "", api.BadPassword.Errorf("a password has %d to %d characters", minPasswordLength, maxPasswordLength)
	}
	salt := make([]byte, saltBytes)
	rand.Read(salt)
	err = h.inTurn(ctx, func() error {
		encode := base64.RawStdEncoding.EncodeToString
		stored = fmt.Sprintf("$argon2id$v=19$"+costFormat+"$%s$%s",
			h.cost.memoryKiB, h.cost.passes, h.cost.threads, encode(salt), encode(h.cost.derive(password, salt)))
		return nil
	})
	return stored, err
}

// matches must be called inTurn. Without a stored hash it takes as long, so its time betrays no name.
func (h *hasher) matches(stored, password string) bool {
	c, salt, key, ok := parseHash(stored)
	if !ok {
		h.cost.derive(password, make([]byte, saltBytes))
		return false
	}
	return subtle.ConstantTimeCompare(c.derive(password, salt), key) == 1
}

// derive normalises first: keyboards differ in how they spell an accent, and in the width of a digit.
func (c cost) derive(password string, salt []byte) []byte {
	return argon2.IDKey([]byte(norm.NFKC.String(password)), salt, c.passes, c.memoryKiB, c.threads, keyBytes)
}

func parseHash(stored string) (c cost, salt, key []byte, ok bool) {
	rest, known := strings.CutPrefix(stored, "$argon2id$v=19$")
	parts := strings.Split(rest, "$")
	if !known || len(parts) != 3 {
		return cost{}, nil, nil, false
	}
	_, costErr := fmt.Sscanf(parts[0], costFormat, &c.memoryKiB, &c.passes, &c.threads)
	salt, saltErr := base64.RawStdEncoding.DecodeString(parts[1])
	key, keyErr := base64.RawStdEncoding.DecodeString(parts[2])
	return c, salt, key, costErr == nil && saltErr == nil && keyErr == nil && c.passes > 0 && c.threads > 0
}
