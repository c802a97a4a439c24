package signaling

import (
	"context"

	"github.com/tilecast/tilecast/proto/ctlpb"
)

// ReleaseOrder picks the games to end: those that match each field that is set. It needs a player or a game.
type ReleaseOrder struct {
	Player string `json:"player"`
	Game   string `json:"game"`
	// Login picks the seat that this login asked for, and OtherThanLogin any that it did not.
	Login          string              `json:"login"`
	OtherThanLogin string              `json:"other_than_login"`
	Reason         ctlpb.ReleaseReason `json:"reason"`
}

// Release asks for games to be stored and ended, and reports whether there were any. It does not wait for them.
func (s *Server) Release(ctx context.Context, order ReleaseOrder) bool {
	found, err := s.releaseSeat(ctx, order)
	if err != nil {
		s.config.Log.Warn("cannot end a game", "player", order.Player, "game", order.Game, "error", err)
	}
	return found
}

func (f *fleet) release(order ReleaseOrder) (found bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	seats := f.byPlayer
	if order.Player != "" || order.Game == "" {
		seats = map[string]*seat{order.Player: f.byPlayer[order.Player]}
	}
	for _, s := range seats {
		if s != nil && order.matches(s) {
			s.release(order.Reason)
			found = true
		}
	}
	return found
}

func (o ReleaseOrder) matches(s *seat) bool {
	login := s.grant.GetLogin()
	return (o.Game == "" || o.Game == s.status.GetGame()) &&
		(o.Login == "" || o.Login == login) &&
		(o.OtherThanLogin == "" || o.OtherThanLogin != login)
}
