package android

import (
	"context"
	"crypto/rand"

	"github.com/tilecast/tilecast/emuagent/external"
)

// process is one launch of an app. Its contexts end when their event has come.
type process struct {
	token        string
	joined, left context.Context
	// drop may be called many times.
	drop func()
}

// expect makes a token that works once, so an app that Android restarts cannot bring its data to another player.
// Each token is a source of its own, so that a player gets the very copy that was leased.
func (p *Pool) expect() *process {
	joined, join := context.WithCancel(context.Background())
	left, leave := context.WithCancel(context.Background())
	token := rand.Text()
	revoke := p.listener.Allow(external.Pass{Token: token, Game: token, Once: true, Joined: join, Left: leave})
	return &process{token, joined, left, func() {
		revoke()
		p.listener.Forget(token)
		leave()
	}}
}
