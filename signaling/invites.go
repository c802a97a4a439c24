package signaling

import (
	"context"
	"net/http"
	"net/url"
	"time"

	qr "github.com/piglig/go-qr"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/pause"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/signaling/alloc"
)

const (
	checkInvitesEvery = 3 * time.Second
	renewInvitesEvery = time.Minute
	// dismissTimeout is how long a host waits to hear that people have gone.
	dismissTimeout    = 3 * time.Second
	checkDismissEvery = 20 * time.Millisecond
)

const stillThereDoc = "After host_away the change is stored, and they are sent away once the game's node can be reached."

var errStillThere = api.HostAway.Errorf("the change is stored, but your game cannot be reached; they are sent away as soon as it can")

// InviteRoutes adds the routes by which hosts invite and others join. Both routers must lead to the leading replica,
// and that of hosts must require an account.
func (s *Server) InviteRoutes(anybody, hosts httpapi.Router) {
	httpapi.Handle(anybody, httpapi.Op{
		Route: "POST /api/v1/joins", ID: "joinSession", Summary: "Get the ways into a game by an invite", Status: http.StatusCreated,
		Description: "It takes no seat, and a game of the caller's own goes on. Where guests may play, an anonymous caller becomes one. " +
			"While the host is between seats, the server holds the request for 5 seconds, and then says host_away: ask again. " +
			"Errors: unknown_invite and unknown_game (404), session_full (409), rate_limited (429), host_away and unavailable (503).",
	}, s.join)
	httpapi.Handle(hosts, httpapi.Op{
		Route: "POST /api/v1/me/session/invites", ID: "createInvite", Summary: "Invite others into your live game", Status: http.StatusCreated,
		Description: "Errors: not_playing and too_many_invites (409).",
	}, s.createInvite)
	httpapi.Handle(hosts, httpapi.Op{
		Route: "GET /api/v1/me/session/invites", ID: "listInvites", Summary: "List your invites, and who has joined",
	}, s.listInvites)
	httpapi.Act(hosts, httpapi.Op{
		Route: "DELETE /api/v1/me/session/invites", ID: "endInvites", Summary: "End all your invites, and send everybody away",
		Description: "Errors: host_away (503). " + stillThereDoc,
	}, func(ctx context.Context, _ *struct{}) error { return s.endInvite(ctx, &inviteInput{}) })
	httpapi.Act(hosts, httpapi.Op{
		Route: "DELETE /api/v1/me/session/invites/{id}", ID: "endInvite", Summary: "End an invite, and send away those whom it let in",
		Description: "Errors: unknown_invite (404), host_away (503). " + stillThereDoc,
	}, s.endInvite)
	httpapi.Act(hosts, httpapi.Op{
		Route: "DELETE /api/v1/me/session/joiners/{player}", ID: "removeJoiner", Summary: "Send somebody out of your game",
		Description: "From then on, the invites that you have now let in only the others who are there. " +
			"Errors: unknown_joiner (404), not_playing (409), unavailable and host_away (503). " + stillThereDoc,
	}, s.removeJoiner)
}

type inviteInput struct {
	ID string `path:"id" doc:"The invite's id."`
}

type joinerInput struct {
	Player string `path:"player" doc:"Their user id."`
}

func (s *Server) createInvite(ctx context.Context, in *struct{ Body api.InviteRequest }) (made api.NewInvite, err error) {
	host := access.From(ctx).ID
	if err := s.inviting.Take(host, time.Now()); err != nil {
		return made, err
	}
	party, err := s.PartyOf(host)
	if err != nil {
		return made, err
	}
	if made.Invite, made.Code, err = s.invites.add(ctx, host, party.Game, in.Body.Role); err != nil {
		return made, err
	}
	// A fragment reaches no proxy's log.
	made.URL = httpapi.BaseURL(ctx) + "/play/" + url.PathEscape(party.Game) + "#join=" + made.Code
	code, err := qr.EncodeText(made.URL, qr.Medium)
	if err != nil {
		return made, err
	}
	const pixelsPerModule, quietModules = 8, 4
	made.QRCode, err = code.ToPNGBytes(qr.NewQrCodeImgConfig(pixelsPerModule, quietModules))
	return made, err
}

func (s *Server) listInvites(ctx context.Context, _ *struct{}) (api.Invites, error) {
	host, list := access.From(ctx).ID, api.Invites{Invites: []api.Invite{}, Joiners: []api.Joiner{}}
	invites, err := s.invites.live(ctx, `host = $2`, host)
	for _, invite := range invites {
		list.Invites = append(list.Invites, invite.Invite)
	}
	// A host between seats has invites, and nobody with them.
	party, _ := s.PartyOf(host)
	for _, joiner := range party.Joiners {
		list.Joiners = append(list.Joiners, api.Joiner{Player: joiner.GetPlayer(), Name: joiner.GetName(), Invite: joiner.GetInvite()})
	}
	return list, err
}

func (s *Server) endInvite(ctx context.Context, in *inviteInput) error {
	host := access.From(ctx).ID
	if err := s.invites.end(ctx, host, in.ID); err != nil {
		return err
	}
	return s.seeOff(ctx, alloc.DismissOrder{Host: host, Invite: in.ID})
}

func (s *Server) removeJoiner(ctx context.Context, in *joinerInput) error {
	host := access.From(ctx).ID
	party, err := s.PartyOf(host)
	if err != nil {
		return err
	}
	if err := s.invites.keepOut(ctx, host, in.Player, party.Joiners); err != nil {
		return err
	}
	return s.seeOff(ctx, alloc.DismissOrder{Host: host, Player: in.Player})
}

// seeOff dismisses some of a host's joiners, and succeeds only once their agent has said that they are gone.
func (s *Server) seeOff(ctx context.Context, order alloc.DismissOrder) error {
	ctx, cancel := context.WithTimeout(ctx, dismissTimeout)
	defer cancel()
	s.DismissJoiners(order)
	for !s.AreGone(order) {
		if !pause.For(ctx, checkDismissEvery) {
			return errStillThere
		}
	}
	return nil
}

func (s *Server) join(ctx context.Context, in *struct{ Body api.JoinRequest }) (api.Session, error) {
	caller, err := s.config.Identify(httpapi.Exchange(ctx))
	var way alloc.Reservation
	if err == nil {
		way, err = s.admit(ctx, caller, in.Body)
	}
	if err != nil && ctx.Err() != nil {
		err = alloc.ErrInterrupted
	}
	if err != nil {
		return api.Session{}, err
	}
	return s.describe(ctx, way, caller.Player)
}

func (s *Server) admit(ctx context.Context, caller alloc.Caller, request api.JoinRequest) (way alloc.Reservation, err error) {
	if caller.Network != "" {
		if err := s.joinsByPlayer.Take(caller.Player, time.Now()); err != nil {
			return way, err
		}
		if err := s.joinsByAddress.Take(caller.Network, time.Now()); err != nil {
			return way, err
		}
	}
	invite, err := s.invites.admitting(ctx, request.Code, caller.Player)
	if err != nil {
		return way, err
	}
	// An invite opens no game that is hidden from the caller.
	if _, err := s.config.Package(ctx, invite.Game); err != nil {
		return way, err
	}
	joiner := &ctlpb.Joiner{Player: caller.Player, Name: caller.Name, Login: caller.Login, Invite: invite.ID, Plays: invite.Role == api.InvitePlayer}
	way, err = s.Admit(ctx, alloc.JoinRequest{Host: invite.host, Game: invite.Game, Joiner: joiner, Offer: request.Offer})
	// The invite may have ended during the wait, when there was nobody yet to dismiss.
	if _, err := s.invites.admitting(ctx, request.Code, caller.Player); err != nil {
		return way, err
	}
	return way, err
}

// Dismiss is DismissJoiners on the leading replica, whichever that is.
func (s *Server) Dismiss(ctx context.Context, order alloc.DismissOrder) {
	if _, err := s.dismissJoiners(ctx, order); err != nil {
		s.config.Log.Warn("cannot send a joiner away", "player", order.Player, "error", err)
	}
}

// KeepInvites looks after the invites until ctx ends. It is for the leading replica.
func (s *Server) KeepInvites(ctx context.Context) {
	var renewedAt time.Time
	for pause.For(ctx, checkInvitesEvery) {
		err := s.dismissUninvited(ctx)
		if time.Since(renewedAt) < renewInvitesEvery {
			continue
		}
		renewedAt = time.Now()
		if err == nil {
			err = s.renewInvites(ctx)
		}
		if err != nil && ctx.Err() == nil {
			s.config.Log.Warn("cannot look after the invites", "error", err)
		}
	}
}

// dismissUninvited makes up for a Dismiss that was lost, as when the agent was cut off just then.
func (s *Server) dismissUninvited(ctx context.Context) error {
	// The joiners are read first: each one's invite is older than they.
	var joiners []alloc.DismissOrder
	for host, party := range s.Parties() {
		for _, joiner := range party.Joiners {
			joiners = append(joiners, alloc.DismissOrder{Host: host, Player: joiner.GetPlayer(), Invite: joiner.GetInvite()})
		}
	}
	if len(joiners) == 0 {
		return s.invites.settle(ctx)
	}
	invites, err := s.invites.live(ctx, `TRUE`)
	if err != nil {
		return err
	}
	byID := map[string]invite{}
	for _, invite := range invites {
		byID[invite.ID] = invite
	}
	for _, joiner := range joiners {
		if invite := byID[joiner.Invite]; invite.host != joiner.Host || !invite.admits(joiner.Player) {
			s.DismissJoiners(joiner)
		}
	}
	return nil
}

// renewInvites keeps those whose host has a seat in their game.
func (s *Server) renewInvites(ctx context.Context) error {
	invites, err := s.invites.live(ctx, `TRUE`)
	if err != nil {
		return err
	}
	parties := s.Parties()
	var ids []string
	for _, invite := range invites {
		if parties[invite.host].Game == invite.Game {
			ids = append(ids, invite.ID)
		}
	}
	return s.invites.renew(ctx, ids)
}
