package android

import (
	"context"
	"crypto/rand"
)

// Door is where apps connect to the agent.
type Door interface {
	// Port is on this machine's loopback address.
	Port() int
	// Allow admits one connection that shows the token. It calls joined when that comes, and left when
	// it has closed for any reason. revoke voids the token, and drops the connection.
	Allow(token string, joined, left func()) (revoke func())
}

// process is one launch of an app. Its contexts end when their event has come.
type process struct {
	token        string
	joined, left context.Context
	// drop may be called many times.
	drop func()
}

// expect makes a token that works once, so an app that Android restarts cannot bring its data to another player.
func expect(door Door) *process {
	joined, join := context.WithCancel(context.Background())
	left, leave := context.WithCancel(context.Background())
	token := rand.Text()
	revoke := door.Allow(token, join, leave)
	return &process{token, joined, left, func() { revoke(); leave() }}
}
