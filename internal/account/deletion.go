package account

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/tilecast/tilecast/internal/db"
)

const (
	// eraseAgainAfter is long enough for a deleted player's game to end and send its last save.
	eraseAgainAfter = 15 * time.Minute
	auditLife       = 400 * day
	routineLife     = 30 * day
	pruneBatch      = 500
)

// delete removes an account. It leaves a mark for Prune, so that not even a crash strands the saves.
func (s *Service) delete(ctx context.Context, id string) error {
	err := s.db.Tx(ctx, func(tx *sql.Tx) error {
		u, err := userByID(ctx, tx, id)
		if err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, `DELETE FROM accounts WHERE id = $1`, id); err != nil {
			return err
		}
		if err := s.markDeleted(ctx, tx, id); err != nil {
			return err
		}
		return keepAnOperator(ctx, tx, u)
	})
	if err != nil {
		return err
	}
	s.endGames(ctx, Ending{Player: id})
	if err := errors.Join(s.config.Erase(ctx, id), s.forgetNames(ctx, `account = $1`, id)); err != nil {
		s.log.Warn("cannot erase a deleted account's saves or name yet", "account", id, "error", err)
	}
	return nil
}

func (s *Service) markDeleted(ctx context.Context, tx *sql.Tx, id string) error {
	_, err := tx.ExecContext(ctx, `INSERT INTO deleted_accounts (id, deleted_at) VALUES ($1, $2)`, id, s.now().UnixMilli())
	return err
}

// Prune removes expired logins, links, roles and setup codes, old audit entries, guests who have no login left to
// come back with, and what deleted accounts left behind. Replicas may call it at the same time.
func (s *Service) Prune(ctx context.Context) error {
	now := s.config.Clock().Earliest
	expired, err := db.Collect(ctx, s.db, scanEnding, `DELETE FROM logins WHERE expires_at <= $1 RETURNING account_id, login_id`, now.UnixMilli())
	if err != nil {
		return err
	}
	for _, ending := range expired {
		s.config.EndGame(ctx, ending)
	}
	for statement, before := range map[string]time.Time{
		`DELETE FROM setup_codes WHERE expires_at <= $1`:               now,
		`DELETE FROM login_links WHERE expires_at <= $1`:               now.Add(-linkMemory),
		`DELETE FROM node_names WHERE used_at <= $1`:                   now.Add(-nodeNameLife),
		`DELETE FROM audit WHERE routine = FALSE AND created_at <= $1`: now.Add(-auditLife),
		`DELETE FROM audit WHERE routine = TRUE AND created_at <= $1`:  now.Add(-routineLife),
	} {
		if _, err := s.db.ExecContext(ctx, statement, before.UnixMilli()); err != nil {
			return err
		}
	}
	const endLapsedRoles = `UPDATE accounts SET role = 'player', role_until = 0 WHERE role = 'operator' AND role_until BETWEEN 1 AND $1`
	return errors.Join(s.db.Write(ctx, endLapsedRoles, s.now().UnixMilli()), s.deleteLostGuests(ctx, now), s.eraseDeleted(ctx),
		s.forgetNames(ctx, `NOT EXISTS (SELECT 1 FROM accounts WHERE id = audit.account)`))
}

func scanID(rows *sql.Rows, id *string) error { return rows.Scan(id) }

// deleteLostGuests works in batches, so that saves do not wait long for the database.
func (s *Service) deleteLostGuests(ctx context.Context, now time.Time) error {
	for {
		var lost []string
		err := s.db.Tx(ctx, func(tx *sql.Tx) (err error) {
			lost, err = db.Collect(ctx, tx, scanID, `
				DELETE FROM accounts WHERE id IN (
					SELECT id FROM accounts WHERE role = 'guest' AND seen_at <= $1
					AND NOT EXISTS (SELECT 1 FROM logins WHERE account_id = accounts.id) LIMIT $2)
				RETURNING id`, now.Add(-day).UnixMilli(), pruneBatch)
			for _, id := range lost {
				if err := s.markDeleted(ctx, tx, id); err != nil {
					return err
				}
			}
			return err
		})
		if err != nil || len(lost) < pruneBatch {
			return err
		}
	}
}

func (s *Service) eraseDeleted(ctx context.Context) error {
	due, err := db.Collect(ctx, s.db, scanID, `SELECT id FROM deleted_accounts WHERE deleted_at <= $1`, s.now().Add(-eraseAgainAfter).UnixMilli())
	if err != nil {
		return err
	}
	for _, id := range due {
		if err := s.config.Erase(ctx, id); err != nil {
			return fmt.Errorf("erasing account %s: %w", id, err)
		}
		if _, err := s.db.ExecContext(ctx, `DELETE FROM deleted_accounts WHERE id = $1`, id); err != nil {
			return err
		}
	}
	return nil
}
