package saves

import (
	"context"
	"database/sql"

	"github.com/tilecast/tilecast/internal/db"
)

// HasProgress reports whether a player has begun any game, and so may have something to lose.
func (s *Store) HasProgress(ctx context.Context, player string) (found bool, err error) {
	err = s.config.DB.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM saves WHERE player = $1)`, player).Scan(&found)
	return found, err
}

// Adopt gives a guest's progress to an account, inside the transaction that logs them in or signs them up.
// Where both have some in a game, the account's stays current and the guest's is offered.
// It goes past the account's quota rather than lose anything.
func (s *Store) Adopt(ctx context.Context, tx *sql.Tx, guest, account string) error {
	if guest == account {
		_, err := tx.ExecContext(ctx, `UPDATE saves SET guest = FALSE, network = '' WHERE player = $1`, account)
		return err
	}
	games, err := db.Collect(ctx, tx, scanKey, `SELECT player, game FROM saves WHERE player = $1`, guest)
	for i := 0; err == nil && i < len(games); i++ {
		from := s.record(ctx, tx, games[i])
		to := from
		to.player = account
		err = from.mergeInto(to)
	}
	return err
}

// isBegun reports whether the record has current progress, or a session that is about to store some.
func (r record) isBegun() (bool, error) {
	empty, err := r.isEmpty(current)
	if err != nil || !empty {
		return !empty, err
	}
	open, err := findOpenLease(r.ctx, r.tx, r.key)
	return open.node != "", err
}

// mergeInto moves all of a guest's record to another player's, and deletes it.
func (r record) mergeInto(to record) error {
	if err := to.create(); err != nil {
		return err
	}
	contested, err := to.isBegun()
	if err != nil {
		return err
	}
	if contested {
		var offer set
		if offer, err = r.keepAll(fromGuest); err == nil {
			err = r.revokeLease(offer)
		}
	} else if err = r.foldJournal(wholeJournal); err == nil {
		const ours = ` FROM saves WHERE player = $3 AND game = $2)`
		err = to.exec(`UPDATE saves SET lease = (SELECT lease`+ours+`, played_at = (SELECT played_at`+ours+isKey, r.player)
	}
	if err != nil {
		return err
	}

	// The guest's numbers go on from the account's.
	var offset int64
	if err := to.row(`SELECT numbered FROM saves` + isKey).Scan(&offset); err != nil {
		return err
	}
	const shiftKept = `kept = CASE WHEN kept = 0 THEN 0 ELSE kept + $4 END`
	for _, statement := range []string{
		`UPDATE save_versions SET player = $3, number = number + $4, ` + shiftKept + isKey,
		`UPDATE save_snapshots SET player = $3, ` + shiftKept + isKey,
		`UPDATE save_leases SET player = $3, ` + shiftKept + isKey,
		`UPDATE save_kept SET player = $3, number = number + $4` + isKey,
		`UPDATE saves SET numbered = $4 + (SELECT numbered FROM saves` + isKey + `) WHERE player = $3 AND game = $2`,
	} {
		if err := r.exec(statement, to.player, offset); err != nil {
			return err
		}
	}
	if err := r.moveRecordings(to); err != nil {
		return err
	}
	err = r.exec(`UPDATE save_contents SET player = $3`+isKey+`
		AND digest NOT IN (SELECT digest FROM save_contents WHERE player = $3 AND game = $2)`, to.player)
	if err != nil {
		return err
	}
	if err := r.exec(`DELETE FROM saves` + isKey); err != nil {
		return err
	}
	if err := to.trimKept(); err != nil {
		return err
	}
	return to.settle()
}
