// Package account knows who may do what. It keeps accounts, logins, tokens, preferences and the
// audit log, and guards every route of the API.
package account

import (
	"cmp"
	"context"
	"database/sql"
	"log/slog"
	"net/netip"
	"sync"
	"time"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/clock"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/ratelimit"
)

// Config sets a Service up.
type Config struct {
	// DB is required.
	DB *db.DB
	// Guests lets people play without an account.
	Guests bool
	// Signup lets anybody make an account.
	Signup bool
	WaysIn
	// TrustedProxies are the peers whose X-Forwarded-For is believed.
	TrustedProxies []netip.Prefix
	// AdminToken and NodeTokens work without being stored. An empty one is ignored.
	AdminToken string
	NodeTokens []string

	// PasswordHelp tells players what to do about a forgotten password.
	PasswordHelp string
	// Clock is what expiry goes by. Without it, the machine's clock is believed.
	Clock func() clock.Reading

	// EndGame ends a player's live game, if there is one that the ending names.
	EndGame func(ctx context.Context, ending Ending)
	// Adopt gives an account what other packages hold for a guest, in the transaction of a login.
	// At a sign-up the two ids are the same.
	Adopt func(ctx context.Context, tx *sql.Tx, guest, account string) error
	// CheckGame returns why a login link cannot open a game.
	CheckGame func(ctx context.Context, game string) error
	// HasProgress reports whether a guest has something to lose.
	HasProgress func(ctx context.Context, id string) (bool, error)
	// Erase deletes what other packages hold for a deleted account. It is called at once, and again
	// later until it succeeds, which also removes what a game saved as it ended.
	Erase func(ctx context.Context, id string) error

	// GameTitle names a game for the audit log.
	GameTitle func(ctx context.Context, id string) (string, error)

	// Log defaults to slog.Default().
	Log *slog.Logger
}

// WaysIn are how people prove who they are, beside login links, which always work.
type WaysIn struct {
	Passwords Passwords
	// LoginURL is the company's own login page, if any.
	LoginURL string
	Provider Provider
}

// Ending names a live game that must end: the player's, if it matches each other field that is set.
type Ending struct {
	Player string
	// Login picks a game that this login started, and OtherThanLogin one that it did not.
	Login, OtherThanLogin string
	// Disabled says that the operator shut the account out. Otherwise the game's login has ended.
	Disabled bool
}

// Service is safe for concurrent use. Replicas share all its state but the rate limits.
type Service struct {
	config    Config
	db        *db.DB
	log       *slog.Logger
	passwords *hasher
	provider  *providerClient
	fixed     map[fixedToken]access.Caller
	nodes     admittedNodes
	// routes names the actions in the audit log.
	routes httpapi.Router

	failuresByAddress, failuresByName, checks, signups, guests *ratelimit.Limiter

	proxyWarning sync.Once

	// Tests replace these.
	now                func() time.Time
	tokenCheckInterval time.Duration
}

// New returns a service. Call Prune now and then to clear away what has expired.
func New(config Config) *Service {
	if config.EndGame == nil {
		config.EndGame = func(context.Context, Ending) {}
	}
	if config.Adopt == nil {
		config.Adopt = func(context.Context, *sql.Tx, string, string) error { return nil }
	}
	if config.HasProgress == nil {
		config.HasProgress = func(context.Context, string) (bool, error) { return false, nil }
	}
	if config.CheckGame == nil {
		config.CheckGame = func(context.Context, string) error { return nil }
	}
	if config.Clock == nil {
		config.Clock = func() clock.Reading { return clock.At(time.Now()) }
	}
	if config.Erase == nil {
		config.Erase = func(context.Context, string) error { return nil }
	}
	return &Service{
		config:    config,
		db:        config.DB,
		log:       cmp.Or(config.Log, slog.Default()),
		passwords: newHasher(),
		provider:  &providerClient{Provider: config.Provider},
		fixed:     fixedTokens(config),

		// A name is allowed more failures than an address, so that one address cannot lock its owner out.
		failuresByAddress: ratelimit.New("wrong passwords", 20, 10*time.Second),
		failuresByName:    ratelimit.New("wrong passwords", 50, 5*time.Second),
		// A school or a mobile network shows many people at one address.
		checks:  ratelimit.New("logins", 300, time.Second),
		signups: ratelimit.New("sign-ups", 100, 30*time.Second),
		guests:  ratelimit.New("new guests", 300, 2*time.Second),

		now:                time.Now,
		tokenCheckInterval: 10 * time.Second,
	}
}
