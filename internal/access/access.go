// Package access carries who is calling, from the middleware that finds out to the routes that need to know.
package access

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"

	"github.com/tilecast/tilecast/proto/api"
)

// Role is what a caller may do. Its values appear in the API and the database.
type Role = api.Role

const (
	Anonymous Role = ""
	Guest     Role = "guest"
	Player    Role = "player"
	Operator  Role = "operator"
	Node      Role = "node"
	// Logins is a company's back end, which may only make login links for players.
	Logins Role = "logins"
)

// Caller is whoever sent a request. Behind a player's routes it is always an account:
// a guest, a player or an operator.
type Caller struct {
	Role Role
	// ID is the id of the account, or of the token when Token is set.
	ID string
	// Name is the account's name or the token's label. A guest has none.
	Name string
	// Token is set for a program that sent a bearer token, and so has no account and no saves.
	Token bool
	// Network is the caller's address as limits count it.
	Network string
}

type callerKey struct{}

// With returns a context in which From gives the caller.
func With(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// From returns the caller, who is Anonymous unless With said otherwise.
func From(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	return caller
}

// Notes is the detail of one request's entry in the audit log.
type Notes struct {
	mu      sync.Mutex
	values  map[string]string
	routine atomic.Bool
}

type notesKey struct{}

// WithNotes returns a context in which Note adds to the returned Notes.
func WithNotes(ctx context.Context) (context.Context, *Notes) {
	notes := &Notes{values: map[string]string{}}
	return context.WithValue(ctx, notesKey{}, notes), notes
}

// Note adds pairs of a key and a value to the request's audit entry, if it has one:
//
//	access.Note(ctx, "game", id, "title", title)
func Note(ctx context.Context, pairs ...any) {
	notes, ok := ctx.Value(notesKey{}).(*Notes)
	if !ok {
		return
	}
	notes.mu.Lock()
	defer notes.mu.Unlock()
	for i := 0; i+1 < len(pairs); i += 2 {
		notes.values[fmt.Sprint(pairs[i])] = fmt.Sprint(pairs[i+1])
	}
}

// MarkRoutine has the request's entry listed apart and kept less long: it comes so often that it would bury what operators did.
func MarkRoutine(ctx context.Context) {
	if notes, ok := ctx.Value(notesKey{}).(*Notes); ok {
		notes.routine.Store(true)
	}
}

// IsRoutine reports whether MarkRoutine was called.
func (n *Notes) IsRoutine() bool { return n.routine.Load() }

// Values returns what has been noted.
func (n *Notes) Values() map[string]string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return maps.Clone(n.values)
}
