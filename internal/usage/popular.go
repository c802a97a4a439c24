package usage

import (
	"context"
	"sync"
	"time"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/proto/api"
)

const (
	popularSpan = 30 * day
	rankEvery   = time.Minute
)

// ranking is kept for a while, since every player may ask for it.
type ranking struct {
	mu     sync.Mutex
	games  []api.GameUsage
	madeAt time.Time
}

func (s *Service) listPopular(ctx context.Context, _ *struct{}) (api.PopularGames, error) {
	popular := api.PopularGames{Games: []string{}}
	ranked, err := s.rank(ctx)
	if err != nil {
		return popular, err
	}
	ids, err := db.Column[string](ctx, s.db, `SELECT id FROM games WHERE published`)
	published := make(map[string]bool, len(ids))
	for _, id := range ids {
		published[id] = true
	}
	for _, game := range ranked {
		if published[game.Game] && game.Sessions > 0 {
			popular.Games = append(popular.Games, game.Game)
		}
	}
	return popular, err
}

func (s *Service) rank(ctx context.Context) ([]api.GameUsage, error) {
	r := &s.ranking
	r.mu.Lock()
	defer r.mu.Unlock()
	now := s.now()
	if len(r.games) > 0 && now.Sub(r.madeAt).Abs() < rankEvery {
		return r.games, nil
	}
	err := s.view(ctx, func(t tables) error {
		games, err := t.games()
		if err != nil {
			return err
		}
		err = t.eachSummary(quarterOf(now.Add(-popularSpan).UnixMilli()), quarterOf(now.UnixMilli())+1, func(_ quarter, sum *summary) {
			for _, g := range sum.games {
				games[g.game].Add(g.plays())
			}
		})
		if err == nil {
			r.games, r.madeAt = mostPlayed(games), now
		}
		return err
	})
	return r.games, err
}
