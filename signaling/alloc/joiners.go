package alloc

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/tilecast/tilecast/internal/grant"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// Joiners come into a host's session by an invite. They take no seat, and count against no address.

const (
	hostCheckEvery = 100 * time.Millisecond
	// admissionLife outlasts the agent's answer, and then its wait for the joiner to connect.
	admissionLife = time.Minute
)

var (
	errHostAway    = api.HostAway.Errorf("the host is not in the game at the moment; try again soon")
	errSessionFull = api.SessionFull.Errorf("this game has as many people as it can take")
	errNotPlaying  = api.NotPlaying.Errorf("you are not in a game; start one, and then invite")
)

// JoinRequest asks for a way into a host's session.
type JoinRequest struct {
	Host, Game string
	Joiner     *ctlpb.Joiner
	Offer      string
}

// admission is an Admit that has been sent.
type admission struct {
	id     uint64
	seat   *seat
	host   string
	joiner *ctlpb.Joiner
	// expires is when it is forgotten, unless the agent lists the joiner.
	expires time.Time
	// reserved is nil once the agent has answered.
	reserved          chan *ctlpb.Reserved
	candidateRequests int
}

func (a *admission) stands(now time.Time) bool {
	listed := func(joiner *ctlpb.Joiner) bool { return joiner.GetPlayer() == a.joiner.GetPlayer() }
	return !a.seat.agent.gone && a.seat.status.GetPlayer() == a.host &&
		(now.Before(a.expires) || slices.ContainsFunc(a.seat.status.GetJoiners(), listed))
}

// Admit has the host's agent ready their session for a joiner. It waits a few seconds for a host who is between seats.
// Its errors are for the joiner to see.
func (al *Allocator) Admit(ctx context.Context, r JoinRequest) (Reservation, error) {
	timeout := time.After(pollTimeout)
	for {
		way, err := al.tryAdmit(r)
		if err == nil {
			way.Answer, err = al.awaitAdmission(ctx, way)
		}
		if !errors.Is(err, errHostAway) {
			return way, err
		}
		select {
		case <-time.After(hostCheckEvery):
		case <-timeout:
			return Reservation{}, errHostAway
		case <-al.config.Closing:
			return Reservation{}, errHostAway
		case <-ctx.Done():
			return Reservation{}, ctx.Err()
		}
	}
}

func (al *Allocator) tryAdmit(r JoinRequest) (Reservation, error) {
	al.mu.Lock()
	defer al.mu.Unlock()
	now, s := time.Now(), al.byPlayer[r.Host]
	if s == nil || s.status.GetGame() != r.Game || s.status.GetState() == ctlpb.SeatState_SEAT_STATE_WAITING || s.agent.silent(now) {
		return Reservation{}, errHostAway
	}
	maps.DeleteFunc(al.admissions, func(_ string, old *admission) bool {
		replaced := old.seat == s && old.joiner.GetPlayer() == r.Joiner.GetPlayer() && old.reserved == nil
		return replaced || !old.stands(now)
	})
	// A lease is just such a number: random, and not 0.
	a := &admission{id: grant.NewLease(), seat: s, host: r.Host, joiner: r.Joiner, expires: now.Add(admissionLife)}
	a.reserved = make(chan *ctlpb.Reserved, 1)
	way := Reservation{AgentID: s.agent.id, Seat: s.number, Admission: a.id, Session: rand.Text(), agent: s.agent, reserved: a.reserved}
	al.admissions[way.Session] = a
	command := &ctlpb.Admit{Seat: s.number, Host: r.Host, Game: r.Game, Admission: a.id, Joiner: r.Joiner, Offer: r.Offer}
	s.agent.conn.Send(&ctlpb.Down{Kind: &ctlpb.Down_Admit{Admit: command}})
	return way, nil
}

// awaitAdmission takes any refusal but one for a session that has just ended or moved.
func (al *Allocator) awaitAdmission(ctx context.Context, way Reservation) (answer string, err error) {
	select {
	case reserved := <-way.reserved:
		if reserved.GetFull() {
			return "", errSessionFull
		}
		if reserved.GetRefusal() == "" {
			return reserved.GetAnswer(), nil
		}
	case <-way.agent.conn.Done():
	case <-time.After(pollTimeout):
	case <-ctx.Done():
		return "", ctx.Err()
	}
	return "", errHostAway
}

func (al *Allocator) answerAdmission(from *agent, reserved *ctlpb.Reserved) {
	for _, a := range al.admissions {
		if a.id == reserved.GetAdmission() && a.seat.agent == from && a.reserved != nil {
			a.reserved <- reserved
			a.reserved = nil
		}
	}
}

// DismissOrder picks the joiners to send away: those who match each field that is set. It needs a host or a player.
type DismissOrder struct {
	Host   string `json:"host"`
	Player string `json:"player"`
	Invite string `json:"invite"`
	// LoggedOut tells them that their login has ended, and not that they were removed.
	LoggedOut bool `json:"logged_out"`
	// These are as in ReleaseOrder.
	Login          string `json:"login"`
	OtherThanLogin string `json:"other_than_login"`
}

func (o DismissOrder) matches(host string, joiner *ctlpb.Joiner) bool {
	return (o.Host != "" || o.Player != "") &&
		(o.Host == "" || o.Host == host) &&
		(o.Player == "" || o.Player == joiner.GetPlayer()) &&
		(o.Invite == "" || o.Invite == joiner.GetInvite()) &&
		(o.Login == "" || o.Login == joiner.GetLogin()) &&
		(o.OtherThanLogin == "" || o.OtherThanLogin != joiner.GetLogin())
}

// DismissJoiners has agents send joiners away, those who have only a ticket too, and reports whether there were any.
func (al *Allocator) DismissJoiners(order DismissOrder) (found bool) {
	al.mu.Lock()
	defer al.mu.Unlock()
	type target struct {
		seat                  *seat
		player, invite, login string
	}
	targets := map[target]bool{}
	for _, s := range al.byPlayer {
		for _, joiner := range s.status.GetJoiners() {
			if order.matches(s.status.GetPlayer(), joiner) {
				targets[target{s, joiner.GetPlayer(), joiner.GetInvite(), joiner.GetLogin()}] = true
			}
		}
	}
	for session, a := range al.admissions {
		if a.stands(time.Now()) && order.matches(a.host, a.joiner) {
			targets[target{a.seat, a.joiner.GetPlayer(), a.joiner.GetInvite(), a.joiner.GetLogin()}] = true
			delete(al.admissions, session)
			if a.reserved != nil {
				a.reserved <- &ctlpb.Reserved{Refusal: "dismissed"}
			}
		}
	}
	for t := range targets {
		command := &ctlpb.Dismiss{Seat: t.seat.number, Host: t.seat.status.GetPlayer(), Player: t.player, Invite: t.invite}
		if order.LoggedOut {
			command.Login = t.login
		}
		t.seat.agent.conn.Send(&ctlpb.Down{Kind: &ctlpb.Down_Dismiss{Dismiss: command}})
	}
	return len(targets) > 0
}

// AreGone reports whether a host's game is known to have none of the joiners that an order picks.
func (al *Allocator) AreGone(order DismissOrder) bool {
	party, err := al.PartyOf(order.Host)
	return !api.Unavailable.Is(err) && !slices.ContainsFunc(party.Joiners, func(j *ctlpb.Joiner) bool { return order.matches(order.Host, j) })
}

// Party is a host's game, and who has joined it.
type Party struct {
	Game    string
	Joiners []*ctlpb.Joiner
}

// Parties has one for each player with a seat.
func (al *Allocator) Parties() map[string]Party {
	al.mu.Lock()
	defer al.mu.Unlock()
	parties := make(map[string]Party, len(al.byPlayer))
	for host, s := range al.byPlayer {
		parties[host] = Party{s.status.GetGame(), s.status.GetJoiners()}
	}
	return parties
}

// PartyOf fails, in words for the host, unless they have a seat.
func (al *Allocator) PartyOf(host string) (Party, error) {
	stragglers := al.config.ExpectsStragglers()
	al.mu.Lock()
	defer al.mu.Unlock()
	if s := al.byPlayer[host]; s != nil {
		return Party{s.status.GetGame(), s.status.GetJoiners()}, nil
	}
	now := time.Now()
	if away, _ := al.absences.of(host, now); stragglers || away.disconnected || now.Before(away.unsettledUntil) {
		return Party{}, api.Unavailable.Errorf("your game cannot be reached at the moment; try again soon")
	}
	return Party{}, errNotPlaying
}
