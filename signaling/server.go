// Package signaling gives players seats. It takes the links that agents dial, passes WebRTC offers
// and answers between the two, signs tickets, and relays the WebSocket of a player with no data channel.
//
// Of several replicas, the leader keeps the seats, in memory: a new one learns them from the agents.
package signaling

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/tilecast/tilecast/internal/grant"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/replica"
)

// Caller is who made a request.
type Caller struct {
	// Player is a stable id. A player has at most one seat.
	Player string
	// Network is their address as limits count it, on seats and on what they store. Empty means no limit.
	Network string
	// Login names the login that they came with.
	Login string
	Guest bool
}

// Config sets a server up. An *api.Error from one of its functions goes to the caller as it is.
type Config struct {
	// Identify may set a cookie. Required.
	Identify func(http.ResponseWriter, *http.Request) (Caller, error)
	// Package returns the digest of the version in which new visits to a game begin. Required.
	Package func(ctx context.Context, game string) (digest string, err error)
	// Assigned returns which nodes may run a game. Without it, or if it returns nil, all may.
	Assigned func(ctx context.Context, game string) (func(node string, labels map[string]string) bool, error)
	// Admit may refuse a player. It returns their lease on a game if its session has not stored its
	// last save, and the node that took it. Without it, the store is taken to have everybody's newest progress.
	Admit func(ctx context.Context, player, game string, guest bool, network string) (node string, lease uint64, err error)
	// AdmitNode refuses a name or labels that are not the caller's to claim. Without it, every agent is believed.
	AdmitNode func(ctx context.Context, name string, labels map[string]string) error
	// WaitForNode is how long a player waits for a missing node that may hold their newest save. The default is 30 seconds.
	WaitForNode time.Duration
	// GrantKey signs the grants with which agents claim saves. Without it the server makes one.
	GrantKey grant.Key
	// Region is for players who name none, and whose proxy does not either.
	Region string
	// Replicas joins this server to others. Without it, the server is alone.
	Replicas *replica.Set
	// TicketKey signs tickets. Without it the server makes one, which lasts as long as it does.
	TicketKey ed25519.PrivateKey
	// SeatsPerAddress bounds an address's seats and positions in the queue together, and is 0 for no limit.
	// Without it, an address gets at most nine seats in ten, and a public one 16.
	SeatsPerAddress *int
	// TURN is the STUN and TURN server that players and agents are told of, if any.
	TURN TURN
	// Log defaults to slog.Default().
	Log *slog.Logger
}

// Server is the allocator and the signaling server.
type Server struct {
	config Config
	fleet  *fleet
	relays relays

	// These reach the fleet of the leading replica, since only that has agents.
	releaseSeat func(context.Context, ReleaseOrder) (bool, error)
	callAgent   func(context.Context, relayOrder) (bool, error)

	// closing ends the WebSockets, which an http.Server's Shutdown does not.
	closing context.Context
	close   context.CancelFunc
	sockets sync.RWMutex
}

// New returns a server with no agents yet.
func New(config Config) (*Server, error) {
	if config.Identify == nil || config.Package == nil {
		return nil, errors.New("a signaling server needs Identify and Package")
	}
	if config.TicketKey == nil {
		var err error
		if _, config.TicketKey, err = ed25519.GenerateKey(nil); err != nil {
			return nil, err
		}
	}
	if config.AdmitNode == nil {
		config.AdmitNode = func(context.Context, string, map[string]string) error { return nil }
	}
	if config.GrantKey == nil {
		config.GrantKey = grant.NewKey()
	}
	config.Log = cmp.Or(config.Log, slog.Default())
	config.Replicas = cmp.Or(config.Replicas, replica.Alone())
	s := &Server{config: config, fleet: newFleet(config.SeatsPerAddress)}
	s.fleet.grantKey, s.fleet.waitForNode = config.GrantKey, cmp.Or(config.WaitForNode, defaultWaitForNode)
	s.releaseSeat = replica.OnLeader(config.Replicas, "release", s.fleet.release)
	s.callAgent = replica.OnLeader(config.Replicas, "relay", s.fleet.callAgent)
	s.closing, s.close = context.WithCancel(context.Background())
	return s, nil
}

// PlayerRoutes adds the routes that anybody may call.
func (s *Server) PlayerRoutes(r httpapi.Router) {
	r.With(s.noteRegion, s.config.Replicas.ToLeader).Post("/api/v1/sessions", httpapi.HandlerFunc(s.config.Log, s.createSession))
	r.With(s.config.Replicas.ToLeader).Post("/api/v1/sessions/{session}/candidates", httpapi.HandlerFunc(s.config.Log, s.passCandidates))
	r.Get("/api/v1/sessions/{session}/socket", httpapi.HandlerFunc(s.config.Log, s.relayPlayer))
}

// NodeRoutes adds the routes for agents. The router must already require a node token.
func (s *Server) NodeRoutes(r httpapi.Router) {
	leader := r.With(s.config.Replicas.ToLeader)
	leader.Get("/api/v1/node/link", s.serveAgent)
	leader.Get("/api/v1/node/addresses", s.listAddresses)
	r.Get("/api/v1/node/relays/{relay}", httpapi.HandlerFunc(s.config.Log, s.relayAgent))
}

// Close ends every WebSocket, and waits for their handlers.
func (s *Server) Close() {
	s.close()
	s.sockets.Lock()
	defer s.sockets.Unlock()
}
