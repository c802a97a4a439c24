package main

import (
	"context"
	"encoding/hex"
	"errors"
	"net/http"
	"path/filepath"
	"time"

	"github.com/tilecast/tilecast/catalog/saves"
	"github.com/tilecast/tilecast/internal/account"
	"github.com/tilecast/tilecast/internal/clock"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/disk"
	"github.com/tilecast/tilecast/internal/grant"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/signaling"
	"github.com/tilecast/tilecast/signaling/alloc"
)

const (
	choresEvery = 20 * time.Minute
	// shortToken is the length below which a fixed token could be guessed.
	shortToken = 16
)

func (c *controlPlane) startClock(ctx context.Context) (err error) {
	c.clock, err = clock.Open(ctx, c.db, c.log)
	return err
}

func (c *controlPlane) startSaves(ctx context.Context) (err error) {
	if c.grantKey, err = grant.LoadKey(ctx, c.db); err != nil {
		return err
	}
	config := saves.Config{DB: c.db, Catalog: c.catalog, GrantKey: c.grantKey, EndGame: c.endVisit, GuestBytes: int64(c.GuestStorage) << 20, Log: c.log}
	config.LatestTime = func() time.Time { return c.clock.Read().Latest }
	if path, isFile := db.SQLitePath(c.database()); isFile {
		config.DiskIsLow = func() bool { return disk.IsLow(filepath.Dir(path)) }
	}
	c.saves, err = saves.New(config)
	return err
}

func (c *controlPlane) startAccounts(context.Context) error {
	for flag, token := range map[string]string{"--admin-token": c.AdminToken, "--node-token": c.NodeToken} {
		if token != "" && len(token) < shortToken {
			c.log.Warn("a token is short enough to be guessed", "flag", flag)
		}
	}
	c.accounts = account.New(account.Config{
		DB:             c.db,
		Guests:         c.guests,
		Signup:         c.Signup == "open",
		TrustedProxies: c.trustedProxies(),
		AdminToken:     c.AdminToken,
		NodeTokens:     []string{c.NodeToken, c.ownNodeToken()},
		PasswordHelp:   c.PasswordHelp,
		Clock:          c.clock.Read,
		EndGame:        c.endLoginsGame,
		HasProgress:    c.saves.HasProgress,
		Adopt:          c.saves.Adopt,
		Erase:          c.saves.DeletePlayer,
		Log:            c.log,
	})
	return nil
}

func (c *controlPlane) startSignaling(context.Context) (err error) {
	c.signaling, err = signaling.New(signaling.Config{
		Identify: func(w http.ResponseWriter, r *http.Request) (alloc.Caller, error) {
			who, err := c.accounts.Identify(w, r)
			return alloc.Caller{Player: who.Player, Network: who.Network, Login: who.Login, Guest: who.Guest}, err
		},
		Package:         c.catalog.Package,
		AdmitNode:       c.accounts.AdmitNode,
		GrantKey:        c.grantKey,
		Admit:           c.saves.Admit,
		Assigned:        c.nodes.Assigned,
		SeatsPerAddress: c.seatsPerAddress(),
		TURN:            c.offeredTURN,
		Region:          c.Region,
		Replicas:        c.replicas,
		Log:             c.log,
	})
	if err == nil {
		c.onStop(c.signaling.Close)
	}
	return err
}

func (c *controlPlane) endLoginsGame(ctx context.Context, ending account.Ending) {
	reason := ctlpb.ReleaseReason_RELEASE_REASON_LOGGED_OUT
	if ending.Disabled {
		reason = ctlpb.ReleaseReason_RELEASE_REASON_OPERATOR
	}
	c.signaling.Release(ctx, alloc.ReleaseOrder{Player: ending.Player, Login: ending.Login, OtherThanLogin: ending.OtherThanLogin, Reason: reason})
}

func (c *controlPlane) endRemovedGame(ctx context.Context, game string) {
	c.signaling.Release(ctx, alloc.ReleaseOrder{Game: game, Reason: ctlpb.ReleaseReason_RELEASE_REASON_GAME_REMOVED})
}

// endVisit frees a player's seat if they are in that game.
func (c *controlPlane) endVisit(ctx context.Context, player, game string) {
	c.signaling.Release(ctx, alloc.ReleaseOrder{Player: player, Game: game, Reason: ctlpb.ReleaseReason_RELEASE_REASON_SAVES_CHANGED})
}

// ownNodeToken admits the agent in this process, on whichever replica leads.
func (c *controlPlane) ownNodeToken() string {
	return hex.EncodeToString(c.replicas.Derive("node token"))
}

// doChores clears away what has expired, until ctx ends.
func (c *controlPlane) doChores(ctx context.Context) {
	for ctx.Err() == nil {
		if err := c.clearExpired(ctx); err != nil && ctx.Err() == nil {
			c.log.Warn("cannot clear away what has expired", "error", err)
		}
		select {
		case <-time.After(choresEvery):
		case <-ctx.Done():
		}
	}
}

func (c *controlPlane) clearExpired(ctx context.Context) error {
	now := c.clock.Read().Earliest
	return errors.Join(c.clock.Store(ctx), c.saves.Prune(ctx, now), c.accounts.Prune(ctx), c.catalog.Prune(ctx, now))
}
