package account

import (
	"context"
	"database/sql"
	"errors"
	"net/http"
	"time"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/db"
)

const (
	day = 24 * time.Hour

	// renewAfter spares the database a write for each request.
	renewAfter          = time.Hour
	maxLoginsPerAccount = 100
	endGamesTimeout     = 30 * time.Second
)

// login is an account as one browser holds it.
type login struct {
	user
	// loginID stays when the browser gets a new secret for the same account, so that its live game goes on.
	loginID string
	secret  string
}

func (l *login) identity(network string) Identity {
	return Identity{Player: l.ID, Name: l.Name, Login: l.loginID, Network: network, Guest: l.Role == access.Guest}
}

func (l *login) ending() Ending { return Ending{Player: l.ID, Login: l.loginID} }

// scanEnding reads the account_id and login_id of a login.
func scanEnding(rows *sql.Rows, e *Ending) error { return rows.Scan(&e.Player, &e.Login) }

// endGames goes on even if the caller has hung up, since the logins are gone.
func (s *Service) endGames(ctx context.Context, endings ...Ending) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), endGamesTimeout)
	defer cancel()
	for _, ending := range endings {
		s.config.EndGame(ctx, ending)
	}
}

// lifetime is how long a login lasts unused. A guest has no other way back to their saves,
// so theirs lasts as long as browsers keep a cookie.
func (u user) lifetime() time.Duration {
	switch {
	case u.throwaway:
		return day
	case u.Role == access.Guest:
		return cookieLife
	case u.Role == access.Operator:
		return 14 * day
	default:
		return 90 * day
	}
}

// expiry is when a login that is used now ends. A player's counts from the latest that it can be, so that
// a wrong clock does not cut them off. An operator's counts from the machine's time, so that it is never prolonged.
func (s *Service) expiry(u user) time.Time {
	if u.Role == access.Operator {
		return s.now().Add(u.lifetime())
	}
	return s.config.Clock().Latest.Add(u.lifetime())
}

// findLogin returns the login that a request shows, or nil, and prolongs it.
func (s *Service) findLogin(w http.ResponseWriter, r *http.Request) (*login, error) {
	found, renewed, err := s.loginBySecret(r.Context(), shownSecret(r))
	if found == nil || found.Disabled || s.now().Sub(renewed).Abs() < renewAfter {
		return found, err
	}
	if err := s.renew(r.Context(), found); err != nil {
		// The login is still good, and a full disk should not lock the operator out.
		s.log.Warn("cannot renew a login", "error", err)
	} else if !isBrowser(r) && !pageKeepsSecret(r) {
		// A program loads no page, so RenewCookie never meets it.
		giveSecret(w, r, found.secret)
	}
	return found, nil
}

// loginBySecret returns nil if there is none.
func (s *Service) loginBySecret(ctx context.Context, secret string) (_ *login, renewed time.Time, err error) {
	if secret == "" {
		return nil, renewed, nil
	}
	found := &login{secret: secret}
	err = s.db.QueryRowContext(ctx, `
		SELECT `+userColumns+`, login_id, renewed_at FROM logins JOIN accounts ON id = account_id
		WHERE digest = $1 AND expires_at > $2 AND (role <> 'operator' OR expires_at > $3)`,
		digest(secret), s.config.Clock().Earliest.UnixMilli(), s.now().UnixMilli(),
	).Scan(append(found.columns(), &found.loginID, millis{&renewed})...)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, renewed, nil
	}
	if err != nil {
		return nil, renewed, err
	}
	found.endLapsedRole(s.now())
	return found, renewed, nil
}

func (s *Service) renew(ctx context.Context, l *login) error {
	now := s.now()
	return s.db.Tx(ctx, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `UPDATE accounts SET seen_at = $1 WHERE id = $2`, now.UnixMilli(), l.ID); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `UPDATE logins SET renewed_at = $1, expires_at = $2 WHERE digest = $3`,
			now.UnixMilli(), s.expiry(l.user).UnixMilli(), digest(l.secret))
		return err
	})
}

// beginLogin stores the user that prepare returns, and gives the browser a new cookie in place of its old one.
func (s *Service) beginLogin(w http.ResponseWriter, r *http.Request, prepare func(*sql.Tx) (user, error)) (*login, error) {
	ctx, now := r.Context(), s.now()
	old, begun := credentialsFrom(ctx).login, &login{secret: newSecret()}
	var ended []Ending
	err := s.db.Tx(ctx, func(tx *sql.Tx) (err error) {
		if begun.user, err = prepare(tx); err != nil {
			return err
		}
		begun.SeenAt, begun.loginID = now, newID()
		if old != nil && old.ID == begun.ID {
			begun.loginID = old.loginID
		}
		if err := storeUser(ctx, tx, begun.user); err != nil {
			return err
		}
		if err := endLogin(ctx, tx, old); err != nil {
			return err
		}
		if ended, err = dropOldestLogins(ctx, tx, begun.user); err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `INSERT INTO logins (digest, login_id, account_id, renewed_at, expires_at) VALUES ($1, $2, $3, $4, $5)`,
			digest(begun.secret), begun.loginID, begun.ID, now.UnixMilli(), s.expiry(begun.user).UnixMilli())
		return err
	})
	if err != nil {
		return nil, err
	}
	if old != nil && old.ID != begun.ID {
		ended = append(ended, old.ending())
	}
	s.endGames(ctx, ended...)
	giveSecret(w, r, begun.secret)
	return begun, nil
}

// dropOldestLogins makes room for one more.
func dropOldestLogins(ctx context.Context, tx *sql.Tx, u user) ([]Ending, error) {
	if u.Role == access.Guest {
		// A guest has only one. Not looking keeps a crowd of new guests from conflicting on PostgreSQL.
		return nil, nil
	}
	return db.Collect(ctx, tx, scanEnding, `
		DELETE FROM logins WHERE account_id = $1 AND digest NOT IN
			(SELECT digest FROM logins WHERE account_id = $1 ORDER BY renewed_at DESC LIMIT $2)
		RETURNING account_id, login_id`, u.ID, maxLoginsPerAccount-1)
}

// endLogin does nothing for nil.
func endLogin(ctx context.Context, tx *sql.Tx, l *login) error {
	if l == nil {
		return nil
	}
	_, err := tx.ExecContext(ctx, `DELETE FROM logins WHERE digest = $1`, digest(l.secret))
	return err
}

// endOtherLogins ends every login of an account but the one that made the request.
func endOtherLogins(ctx context.Context, tx *sql.Tx, id string) error {
	var keep string
	if own := credentialsFrom(ctx).login; own != nil {
		keep = digest(own.secret)
	}
	_, err := tx.ExecContext(ctx, `DELETE FROM logins WHERE account_id = $1 AND digest <> $2`, id, keep)
	return err
}

// endOtherGames follows endOtherLogins.
func (s *Service) endOtherGames(ctx context.Context, id string) {
	ending := Ending{Player: id}
	if own := credentialsFrom(ctx).login; own != nil && own.ID == id {
		ending.OtherThanLogin = own.loginID
	}
	s.endGames(ctx, ending)
}
