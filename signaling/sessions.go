package signaling

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"
	"unicode/utf8"

	"github.com/tilecast/tilecast/proto/api"

	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/nodeapi"
	"github.com/tilecast/tilecast/internal/ticket"
	"github.com/tilecast/tilecast/internal/turncred"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

const (
	maxRequestBytes  = 32 << 10
	reserveTimeout   = 20 * time.Second
	reserveTries     = 3
	settleCheckEvery = 50 * time.Millisecond
	readLeaseEvery   = time.Second
	// ticketLife allows for a node whose clock is off. The agent's own wait is much shorter.
	ticketLife = 5 * time.Minute
	// regionHeader is for a proxy that knows where the player is.
	regionHeader = "Tilecast-Region"
)

type sessionRequest struct {
	Game   string `json:"game"`
	Offer  string `json:"offer"`
	Region string `json:"region"`
	Wait   bool   `json:"wait"`
	page
}

// page tells one of a player's pages from the others.
type page struct {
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
	errAgentUnfit     = errors.New("none of the agent's seats is to be had")
	errInterrupted    = api.Unavailable.Errorf("another replica is taking over; try again")
	errUnknownSession = api.UnknownSession.Errorf("the session has ended; ask for a new one")
)

// noteRegion runs on the replica that the player reached, which is likely the nearest to them.
func (s *Server) noteRegion(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get(regionHeader) == "" && s.config.Region != "" {
			r.Header.Set(regionHeader, s.config.Region)
		}
		next.ServeHTTP(w, r)
	})
}

func (s *Server) createSession(w http.ResponseWriter, r *http.Request) error {
	wanted, err := s.readRequest(w, r)
	if err != nil {
		return orInterrupted(r.Context(), err)
	}
	c, answer, err := s.allocate(r.Context(), wanted)
	if err != nil {
		return orInterrupted(r.Context(), err)
	}
	signed, err := ticket.Sign(s.config.TicketKey, &ctlpb.Ticket{
		Agent:       c.agent.id,
		Seat:        c.seat,
		Epoch:       c.epoch,
		Player:      wanted.Player,
		ExpiresUnix: time.Now().Add(ticketLife).Unix(),
	})
	if err != nil {
		return err
	}
	session := "/api/v1/sessions/" + c.session
	response := sessionResponse{Ticket: signed, Answer: answer, Socket: session + "/socket"}
	if answer != "" {
		response.Candidates = session + "/candidates"
		response.ICEServers = s.config.TURN.issue(r.Host, turncred.Player(wanted.Player))
	}
	httpapi.WriteJSON(w, http.StatusCreated, response)
	return nil
}

// orInterrupted names the one cause for a request's end that a caller stays to hear: the end of this replica's term.
func orInterrupted(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return errInterrupted
	}
	return err
}

func (s *Server) readRequest(w http.ResponseWriter, r *http.Request) (wanted request, err error) {
	var body sessionRequest
	if err := httpapi.ReadJSON(w, r, maxRequestBytes, &body); err != nil {
		return request{}, err
	}
	if body.Game == "" {
		return request{}, api.BadRequest.Errorf(`name a game, as in {"game": "demo"}`)
	}
	wanted = request{page: body.page, offer: body.Offer, wait: body.Wait}
	wanted.game, wanted.region = body.Game, cmp.Or(body.Region, r.Header.Get(regionHeader))
	if utf8.RuneCountInString(wanted.region) > nodeapi.MaxWord {
		return request{}, api.BadRequest.Errorf("a region has at most %d characters", nodeapi.MaxWord)
	}
	if wanted.Caller, err = s.config.Identify(w, r); err != nil {
		return request{}, err
	}
	if wanted.digest, err = s.config.Package(r.Context(), body.Game); err == nil && s.config.Assigned != nil {
		wanted.assigned, err = s.config.Assigned(r.Context(), body.Game)
	}
	return wanted, err
}

// allocate returns a seat that its agent has agreed to, and the answer to the offer.
func (s *Server) allocate(ctx context.Context, w request) (claim, string, error) {
	for range reserveTries {
		c, err := s.awaitReservation(ctx, w)
		if err != nil {
			return claim{}, "", err
		}
		answer, err := s.awaitAnswer(ctx, c)
		if errors.Is(err, errAgentUnfit) {
			w.refusedBy = append(w.refusedBy, c.agent.id)
		} else if !errors.Is(err, errSeatLost) {
			return c, answer, err
		}
		w.wasNext = true
	}
	return claim{}, "", errCannotStart
}

// awaitReservation tells a player in line their position at once if it is new to them. Otherwise it waits for news.
func (s *Server) awaitReservation(ctx context.Context, w request) (claim, error) {
	giveUp := time.After(pollTimeout)
	var readLeaseAt time.Time
	for {
		w.leaseIsStale = time.Now().Before(readLeaseAt)
		if !w.leaseIsStale {
			if err := s.readLease(ctx, &w); err != nil {
				return claim{}, err
			}
			readLeaseAt = time.Now().Add(readLeaseEvery)
		}
		w.stragglers = s.config.Replicas.ExpectsStragglers()
		c, err := s.fleet.claim(w)
		place, waiting := errors.AsType[queued](err)
		var look <-chan time.Time
		switch {
		case errors.Is(err, errStaleLease):
			readLeaseAt = time.Time{}
			continue
		case errors.Is(err, errUnsettled):
			look, err = time.After(settleCheckEvery), errInterrupted
		case errors.Is(err, errSeatSoon):
			look, err = time.After(settleCheckEvery), errNoSeat
		case errors.Is(err, errSavesWaiting), errors.Is(err, errSavesFull):
			look = time.After(settleCheckEvery)
		case !waiting:
			return c, err
		case place.isNew:
			return claim{}, place.refusal()
		}
		select {
		case <-look:
		case <-place.news:
		case <-giveUp:
			if !waiting {
				return claim{}, err
			}
			return claim{}, place.refusal()
		case <-ctx.Done():
			s.fleet.hangUp(w.Player, place.request)
			return claim{}, ctx.Err()
		case <-s.closing.Done():
			return claim{}, errNoAgent
		}
	}
}

func (s *Server) readLease(ctx context.Context, w *request) (err error) {
	if s.config.Admit != nil {
		w.lease.node, w.lease.id, err = s.config.Admit(ctx, w.Player, w.game, w.Guest, w.Network)
	}
	return err
}

// awaitAnswer never frees the seat itself: the agent does, when nobody comes.
func (s *Server) awaitAnswer(ctx context.Context, c claim) (string, error) {
	giveUp := time.After(reserveTimeout)
	for {
		select {
		case reserved, current := <-c.reserved:
			if !current {
				return "", errReplaced
			}
			return reserved.GetAnswer(), s.validateReply(c, reserved)
		case <-c.agent.link.Done():
			s.fleet.remove(c.agent)
			return "", errSeatLost
		case <-time.After(time.Second):
			if s.fleet.isSilent(c.agent) {
				return "", errAgentUnfit
			}
		case <-giveUp:
			return "", errNoAgent
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
}

func (s *Server) validateReply(c claim, reserved *ctlpb.Reserved) error {
	if reserved.GetRefusal() == "" {
		return nil
	}
	s.config.Log.Warn("an agent refused a seat", "name", c.agent.name, "seat", c.seat, "cause", reserved.GetRefusal())
	if reserved.GetTryElsewhere() {
		return errAgentUnfit
	}
	return errSeatLost
}
