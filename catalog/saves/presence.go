package saves

import "context"

// HasProgress reports whether a player has begun any game, and so may have something to lose.
func (s *Store) HasProgress(ctx context.Context, player string) (found bool, err error) {
	err = s.config.DB.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM saves WHERE player = $1)`, player).Scan(&found)
	return found, err
}
