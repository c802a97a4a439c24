package signaling

import (
	"context"
	"crypto/subtle"
	"errors"
	"net/http"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/ticket"
	"github.com/tilecast/tilecast/internal/turncred"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

const (
	maxRequestBytes = 32 << 10
	reserveLimit    = 20 * time.Second
	reserveTries    = 3
	// ticketLife allows for a node whose clock is off. The agent's own wait is much shorter.
	ticketLife = 5 * time.Minute
)

type sessionRequest struct {
	Game  string `json:"game"`
	Offer string `json:"offer"`
	caller
}

// caller tells one of a player's pages from the others.
type caller struct {
	Client string `json:"client"`
	// Reconnect marks a request that the page made unaided, which must not throw another page off.
	Reconnect bool `json:"reconnect"`
}

type sessionResponse struct {
	Ticket string `json:"ticket"`
	Answer string `json:"answer,omitempty"`
	Socket string `json:"socket"`
	// These come with an answer.
	Candidates string            `json:"candidates,omitempty"`
	ICEServers []turncred.Server `json:"ice_servers,omitempty"`
}

var (
	errSeatLost       = errors.New("the seat was not to be had")
	errUnknownSession = httpapi.Errorf(http.StatusNotFound, "unknown_session", "the session has ended; ask for a new one")
	errReplaced       = httpapi.Errorf(http.StatusConflict, "replaced", "a newer request of the same player took the seat")
)

func (s *Server) createSession(w http.ResponseWriter, r *http.Request) error {
	var request sessionRequest
	if err := httpapi.ReadJSON(w, r, maxRequestBytes, &request); err != nil {
		return err
	}
	if request.Game == "" {
		return httpapi.BadRequest(`name a game, as in {"game": "demo"}`)
	}
	visitor, err := s.config.Identify(w, r)
	if err != nil {
		return err
	}
	digest, err := s.config.Package(r.Context(), request.Game)
	if err != nil {
		return err
	}
	for range reserveTries {
		reserve := &ctlpb.Reserve{Player: visitor.Player, Game: request.Game, Package: digest, Offer: request.Offer}
		response, err := s.reserve(r.Context(), visitor, request.caller, reserve)
		if err == nil {
			if response.Answer != "" {
				response.ICEServers = s.config.TURN.issue(r.Host, turncred.Player(visitor.Player))
			}
			httpapi.WriteJSON(w, http.StatusCreated, response)
		}
		if !errors.Is(err, errSeatLost) {
			return err
		}
	}
	return errNoAgent
}

func (s *Server) reserve(ctx context.Context, visitor Visitor, from caller, request *ctlpb.Reserve) (sessionResponse, error) {
	c, err := s.fleet.claim(visitor, from, request, s.config.SeatsPerAddress)
	if err != nil {
		return sessionResponse{}, err
	}
	answer, err := s.awaitAnswer(ctx, c)
	if err != nil {
		return sessionResponse{}, err
	}
	signed, err := ticket.Sign(s.config.TicketKey, &ctlpb.Ticket{
		Agent:       c.agent.id,
		Seat:        c.seat,
		Epoch:       c.epoch,
		Player:      visitor.Player,
		ExpiresUnix: time.Now().Add(ticketLife).Unix(),
	})
	session := "/api/v1/sessions/" + c.session
	response := sessionResponse{Ticket: signed, Answer: answer, Socket: session + "/socket"}
	if answer != "" {
		response.Candidates = session + "/candidates"
	}
	return response, err
}

func (s *seat) hasSession(r *http.Request) bool {
	return s.session != "" && subtle.ConstantTimeCompare([]byte(s.session), []byte(chi.URLParam(r, "session"))) == 1
}

// awaitAnswer never frees the seat itself: the agent does, when nobody comes.
func (s *Server) awaitAnswer(ctx context.Context, c claim) (string, error) {
	select {
	case reserved, current := <-c.reserved:
		if !current {
			return "", errReplaced
		}
		if refusal := reserved.GetRefusal(); refusal != "" {
			s.config.Log.Warn("an agent refused a seat", "name", c.agent.name, "seat", c.seat, "cause", refusal)
			return "", errSeatLost
		}
		return reserved.GetAnswer(), nil
	case <-c.agent.conn.Done():
		s.fleet.remove(c.agent)
		return "", errSeatLost
	case <-time.After(reserveLimit):
		return "", errNoAgent
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
