package signaling

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/ticket"
	"github.com/tilecast/tilecast/internal/turncred"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/signaling/alloc"
)

const (
	// ticketLife allows for a node whose clock is off. The agent's own wait is much shorter.
	ticketLife = 5 * time.Minute
	// regionHeader is for a proxy that knows where the player is.
	regionHeader = "Tilecast-Region"
)

type sessionInput struct {
	Region string `header:"Tilecast-Region" maxLength:"253" doc:"For a proxy that knows where the player is."`
	Body   api.SessionRequest
}

type candidatesInput struct {
	Session string `path:"session" doc:"The session's secret."`
	Body    api.Candidates
}

// noteRegion gives a request the default region. It runs on the replica that the player reached,
// which is likely the nearest to them.
func (s *Server) noteRegion(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get(regionHeader) == "" && s.config.Region != "" {
			r.Header.Set(regionHeader, s.config.Region)
		}
		next.ServeHTTP(w, r)
	})
}

func (s *Server) createSession(ctx context.Context, in *sessionInput) (api.Session, error) {
	request, err := s.readRequest(ctx, in)
	var seat alloc.Reservation
	if err == nil {
		seat, err = s.allocate(ctx, request)
	}
	if err != nil && ctx.Err() != nil {
		// If the caller is still there to hear this, the request ended with this replica's term as the leader.
		err = alloc.ErrInterrupted
	}
	if err != nil {
		return api.Session{}, err
	}
	s.invites.noteOver(request.Player, request.Game)
	return s.describe(ctx, seat, request.Player)
}

// describe tells a host or a joiner the ways to a seat.
func (s *Server) describe(ctx context.Context, seat alloc.Reservation, player string) (_ api.Session, err error) {
	path := "/api/v1/sessions/" + seat.Session
	session := api.Session{Answer: seat.Answer, Socket: path + "/socket"}
	if seat.Answer != "" {
		_, r := httpapi.Exchange(ctx)
		session.Candidates = path + "/candidates"
		session.ICEServers = s.config.TURN.issue(r.Host, turncred.Player(player))
	}
	session.Ticket, err = ticket.Sign(s.ticketKey, &ctlpb.Ticket{
		Agent: seat.AgentID, Seat: seat.Seat, Epoch: seat.Epoch, Admission: seat.Admission, Player: player,
		ExpiresUnix: time.Now().Add(ticketLife).Unix(),
	})
	return session, err
}

// allocate notes the outcome, unless the request was cut off or is to be made again of a new leader.
func (s *Server) allocate(ctx context.Context, request alloc.Request) (alloc.Reservation, error) {
	seat, err := s.Allocate(ctx, request)
	interrupted := err != nil && (ctx.Err() != nil || errors.Is(err, alloc.ErrInterrupted))
	if s.config.NoteAnswer != nil && !interrupted {
		s.config.NoteAnswer(request.Player, request.Game, request.Reconnect, err)
	}
	return seat, err
}

// readRequest adds who the caller is, and what the catalog says of the game.
func (s *Server) readRequest(ctx context.Context, in *sessionInput) (request alloc.Request, err error) {
	body := in.Body
	request = alloc.Request{Offer: body.Offer, Client: body.Client, Reconnect: body.Reconnect, Wait: body.Wait, Position: body.Position}
	request.Game, request.Region = body.Game, cmp.Or(body.Region, in.Region)
	if request.Caller, err = s.config.Identify(httpapi.Exchange(ctx)); err != nil {
		return request, err
	}
	request.Digest, err = s.config.Package(ctx, body.Game)
	if err == nil && s.config.Assigned != nil {
		request.Assigned, err = s.config.Assigned(ctx, body.Game)
	}
	return request, err
}

func (s *Server) passCandidates(_ context.Context, in *candidatesInput) error {
	return s.PassCandidates(in.Session, in.Body.Candidates)
}

// Release is ReleaseSeats on the leading replica, whichever that is.
func (s *Server) Release(ctx context.Context, order alloc.ReleaseOrder) bool {
	found, err := s.releaseSeats(ctx, order)
	if err != nil {
		s.config.Log.Warn("cannot end a game", "player", order.Player, "game", order.Game, "error", err)
	}
	return found
}

// IsIdle reports whether the leading replica says that no seat is in use. The others know of no seats at all.
func (s *Server) IsIdle(ctx context.Context) bool {
	isIdle, err := s.isIdle(ctx, struct{}{})
	return err == nil && isIdle
}
