// Package signaling is the server's side of starting a game: the sessions API, which gives a player a seat and
// a ticket (sessions.go), the control connections that agents dial (agents.go), and the WebSocket relay for a
// player with no data channel (relay.go). Others join a game by an invite (invites.go). Package alloc chooses the seat.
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

	"golang.org/x/time/rate"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/grant"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/ratelimit"
	"github.com/tilecast/tilecast/internal/replica"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/signaling/alloc"
)

// Config sets a server up. An *api.Error from one of its functions goes to the caller as it is.
type Config struct {
	// Identify may set a cookie. Required.
	Identify func(http.ResponseWriter, *http.Request) (alloc.Caller, error)
	// Package returns the digest of the version in which new sessions of a game begin. Required.
	Package func(ctx context.Context, game string) (digest string, err error)
	// Assigned returns which nodes may run a game. Without it, or if it returns nil, all may.
	Assigned func(ctx context.Context, game string) (func(node string, labels map[string]string) bool, error)
	// AdmitNode refuses a name or labels that are not the caller's to claim. Without it, every agent is believed.
	AdmitNode func(ctx context.Context, name string, labels map[string]string) error
	// DB keeps the invites. InviteRoutes and KeepInvites need it.
	DB *db.DB
	// NoteAnswer hears how each request for a seat at a known game came out.
	NoteAnswer func(player, game string, reconnect bool, err error)
	// Region is for players who name none, and whose proxy does not either.
	Region string
	// Replicas joins this server to others. Without it, the server is alone.
	Replicas *replica.Set
	// TURN is the STUN and TURN server that players and agents are told of, if any.
	TURN TURN
	// Log defaults to slog.Default().
	Log *slog.Logger

	// These are as in alloc.Config. Without a GrantKey the server makes one.
	Admit           func(ctx context.Context, player, game string, guest bool, network string) (node string, lease uint64, err error)
	ReportUsage     func(*ctlpb.Grant, *ctlpb.Usage)
	GrantKey        grant.Key
	SeatsPerAddress *int
}

// Server serves an Allocator over HTTP. Only that of the leading replica has agents.
type Server struct {
	*alloc.Allocator
	config Config
	// ticketKey lasts as long as the server. An agent gets its public half with each Welcome.
	ticketKey ed25519.PrivateKey
	relays    relays
	// upgradeWarnings limits the warning of a proxy that lets no WebSocket through.
	upgradeWarnings rate.Sometimes

	invites                                 inviteStore
	inviting, joinsByPlayer, joinsByAddress *ratelimit.Limiter

	// These reach the Allocator of the leading replica.
	releaseSeats   func(context.Context, alloc.ReleaseOrder) (bool, error)
	dismissJoiners func(context.Context, alloc.DismissOrder) (bool, error)
	callAgent      func(context.Context, alloc.RelayOrder) (bool, error)
	isIdle         func(context.Context, struct{}) (bool, error)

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
	_, ticketKey, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	if config.AdmitNode == nil {
		config.AdmitNode = func(context.Context, string, map[string]string) error { return nil }
	}
	if config.GrantKey == nil {
		config.GrantKey = grant.NewKey()
	}
	config.Log = cmp.Or(config.Log, slog.Default())
	config.Replicas = cmp.Or(config.Replicas, replica.Alone())
	s := &Server{config: config, ticketKey: ticketKey, upgradeWarnings: rate.Sometimes{Interval: 10 * time.Minute}}
	s.invites.db = config.DB
	s.inviting = ratelimit.New("new invites", 2*maxInvites, 5*time.Second)
	s.joinsByPlayer = ratelimit.New("tries at joining", 30, time.Second)
	// This allows for a full session behind one address, all of whom follow a move at once.
	s.joinsByAddress = ratelimit.New("tries at joining", 200, 100*time.Millisecond)
	s.closing, s.close = context.WithCancel(context.Background())
	s.Allocator = alloc.New(alloc.Config{
		GrantKey: config.GrantKey, Admit: config.Admit, ReportUsage: config.ReportUsage, SeatsPerAddress: config.SeatsPerAddress,
		ExpectsStragglers: config.Replicas.ExpectsStragglers, Closing: s.closing.Done(), Log: config.Log,
		GameOver: func(player string) { s.invites.noteOver(player, "") },
	})
	s.releaseSeats = replica.OnLeader(config.Replicas, "release", s.ReleaseSeats)
	s.dismissJoiners = replica.OnLeader(config.Replicas, "dismiss", s.DismissJoiners)
	s.callAgent = replica.OnLeader(config.Replicas, "relay", s.CallAgent)
	s.isIdle = replica.OnLeader(config.Replicas, "idle", func(struct{}) bool { return s.Allocator.IsIdle() })
	return s, nil
}

// PlayerRoutes adds the routes that anybody may call.
func (s *Server) PlayerRoutes(r httpapi.Router) {
	httpapi.Handle(r.With(s.noteRegion, s.config.Replicas.ToLeader), httpapi.Op{
		Route: "POST /api/v1/sessions", ID: "createSession", Summary: "Get a seat, and the ways to it", Status: http.StatusCreated,
		Description: "A player has one seat, so a second request replaces the first. Where guests may play, an anonymous caller becomes one. " +
			"Errors: unknown_game (404), replaced (409), address_full (429), no_seat, saves_waiting and unavailable (503), saves_full (507).",
	}, s.createSession)
	httpapi.Act(r.With(s.config.Replicas.ToLeader), httpapi.Op{
		Route: "POST /api/v1/sessions/{session}/candidates", ID: "sendCandidates", MaxBytes: 4 << 10,
		Summary: "Tell the agent of addresses that were found after the offer",
		Description: "The agent opens its NAT to those that are public. A session may call this 16 times, with up to 4 KiB. " +
			"Errors: unknown_session (404), too_many_candidates (429).",
	}, s.passCandidates)
	httpapi.Raw(r, httpapi.Op{
		Route: "GET /api/v1/sessions/{session}/socket", ID: "openSessionSocket", Status: http.StatusSwitchingProtocols,
		Summary: "Play over a WebSocket", Description: "Each binary message is a Piece of the play protocol. Errors: unknown_session (404).",
	}, s.relayPlayer)
	httpapi.Raw(r, httpapi.Op{
		Route: "GET " + api.EarlySocket, ID: "openEarlySocket", Status: http.StatusSwitchingProtocols,
		Summary:     "Open a WebSocket while asking for a seat",
		Description: "The first message, within 10 seconds, is the session's `socket`. From then on this is that WebSocket.",
	}, s.relayEarlyPlayer)
}

// NodeRoutes adds the routes for agents. The router must already require a node token.
func (s *Server) NodeRoutes(r httpapi.Router) {
	leader := r.With(s.config.Replicas.ToLeader)
	httpapi.Raw(leader, httpapi.Op{
		Route: "GET /api/v1/node/link", ID: "openAgentLink", Status: http.StatusSwitchingProtocols,
		Summary: "Offer an agent's seats, over a WebSocket", Description: "Each binary message is an Up or a Down of the control protocol.",
	}, s.serveAgent)
	httpapi.Handle(leader, httpapi.Op{
		Route: "GET /api/v1/node/addresses", ID: "listAgentAddresses", Summary: "List where the agents listen, for a TURN server that runs apart",
	}, s.listAddresses)
	httpapi.Raw(r, httpapi.Op{
		Route: "GET /api/v1/node/relays/{relay}", ID: "openAgentSocket", Status: http.StatusSwitchingProtocols,
		Summary: "Join the WebSocket on which a player waits", Description: "Errors: unknown_relay (404).",
	}, s.relayAgent)
}

// Close ends every WebSocket, and waits for their handlers.
func (s *Server) Close() {
	s.close()
	s.sockets.Lock()
	defer s.sockets.Unlock()
}
