package usage

import (
	"context"
	"database/sql"
	"errors"
)

// Records name a player by a number. Only its row in usage_players ties that to an account, and none holds a name.

// playerNumber gives an account a number if it has none. One that has been deleted gets a number that leads nowhere.
func (t tables) playerNumber(account string) (number int64, err error) {
	if err := t.row(`SELECT coalesce((SELECT account FROM usage_guests WHERE guest = $1), $1)`, account).Scan(&account); err != nil {
		return 0, err
	}
	err = t.row(`SELECT number FROM usage_players WHERE account = $1`, account).Scan(&number)
	if errors.Is(err, sql.ErrNoRows) {
		err = t.row(`INSERT INTO usage_players (number, account, first_at, load_test)
			VALUES ((SELECT coalesce(max(number), 0) + 1 FROM usage_players), (SELECT id FROM accounts WHERE id = $1), 0,
				EXISTS (SELECT 1 FROM accounts WHERE id = $1 AND throwaway))
			RETURNING number`, account).Scan(&number)
	}
	return number, err
}

// notePlay keeps the time of a player's first session, which is when they count as new.
func (t tables) notePlay(player, startedAt int64) error {
	var first int64
	if err := t.row(`SELECT first_at FROM usage_players WHERE number = $1`, player).Scan(&first); err != nil {
		return err
	}
	if first != 0 && first <= startedAt {
		return nil
	}
	if first != 0 {
		if err := t.outdate(quarterOf(first)); err != nil {
			return err
		}
	}
	return t.exec(`UPDATE usage_players SET first_at = $2 WHERE number = $1`, player, startedAt)
}

// Adopt gives an account the records of the guest who logs in to it, those that are yet to be stored too.
func (s *Service) Adopt(ctx context.Context, tx *sql.Tx, guest, account string) error {
	if guest == account {
		return nil
	}
	t := tables{ctx, tx}
	if err := t.exec(`INSERT INTO usage_guests (guest, account) VALUES ($1, $2) ON CONFLICT (guest) DO NOTHING`, guest, account); err != nil {
		return err
	}
	var from, first int64
	err := t.row(`DELETE FROM usage_players WHERE account = $1 RETURNING number, first_at`, guest).Scan(&from, &first)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	if err != nil {
		return err
	}
	// An account that has never played takes the guest's number.
	var to int64
	err = t.row(`INSERT INTO usage_players (number, account, first_at, load_test) VALUES ($1, $2, $3, FALSE)
		ON CONFLICT (account) DO UPDATE SET account = excluded.account RETURNING number`, from, account, first).Scan(&to)
	if err == nil && first != 0 {
		err = t.notePlay(to, first)
	}
	if err != nil {
		return err
	}
	return t.change(`UPDATE usage_records SET player = $2 WHERE player = $1`, from, to)
}

// DeletePlayer cuts the tie between a deleted account and its records, which still count in the figures.
func (s *Service) DeletePlayer(ctx context.Context, account string) error {
	return s.transact(ctx, func(t tables) error {
		for _, statement := range []string{
			`DELETE FROM usage_guests WHERE guest = $1 OR account = $1`,
			`DELETE FROM usage_players WHERE account = $1 AND NOT EXISTS (SELECT 1 FROM usage_records WHERE player = usage_players.number)`,
			`UPDATE usage_players SET account = NULL WHERE account = $1`,
		} {
			if err := t.exec(statement, account); err != nil {
				return err
			}
		}
		return nil
	})
}
