package account

import (
	"context"
	"database/sql"
	"errors"
	"net/http"
	"time"

	"github.com/tilecast/tilecast/internal/access"
)

const (
	day = 24 * time.Hour

	// renewAfter spares the database a write for each request.
	renewAfter          = time.Hour
	maxLoginsPerAccount = 100
)

// login is an account as one browser holds it.
type login struct {
	user
	secret string
}

// lifetime is how long a login lasts unused. A guest has no other way back to their saves,
// so theirs lasts as long as browsers keep a cookie.
func (u user) lifetime() time.Duration {
	switch {
	case u.throwaway:
		return day
	case u.Role == access.Guest:
		return 400 * day
	case u.Role == access.Operator:
		return 14 * day
	default:
		return 90 * day
	}
}

// cookieName has the prefix that keeps sibling hosts from setting the cookie. Browsers
// refuse that prefix, and Secure, at a plain address such as http://192.168.1.5.
func cookieName(r *http.Request) string {
	if overHTTPS(r) {
		return "__Host-tilecast"
	}
	return "tilecast"
}

func setCookie(w http.ResponseWriter, r *http.Request, secret string, life time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name:     cookieName(r),
		Value:    secret,
		Path:     "/",
		MaxAge:   int(life.Seconds()),
		HttpOnly: true,
		Secure:   overHTTPS(r),
		SameSite: http.SameSiteLaxMode,
	})
}

func clearCookie(w http.ResponseWriter, r *http.Request) { setCookie(w, r, "", -time.Second) }

// findLogin returns the login of the request's cookie, or nil.
func (s *Service) findLogin(w http.ResponseWriter, r *http.Request) (*login, error) {
	cookies := r.CookiesNamed(cookieName(r))
	if len(cookies) == 0 {
		return nil, nil
	}
	found := &login{secret: cookies[0].Value}
	var renewed time.Time
	err := s.db.QueryRowContext(r.Context(), `
		SELECT `+userColumns+`, renewed_at FROM logins JOIN accounts ON id = account_id WHERE digest = $1 AND expires_at > $2`,
		digest(found.secret), s.now().UnixMilli()).Scan(append(found.columns(), millis{&renewed})...)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if s.now().Sub(renewed) >= renewAfter && !found.Disabled {
		if err := s.renew(r.Context(), found); err != nil {
			// The login is still good, and a full disk should not lock the operator out.
			s.log.Warn("cannot renew a login", "error", err)
		} else {
			setCookie(w, r, found.secret, found.lifetime())
		}
	}
	return found, nil
}

func (s *Service) renew(ctx context.Context, l *login) error {
	now := s.now()
	return s.db.Tx(ctx, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `UPDATE accounts SET seen_at = $1 WHERE id = $2`, now.UnixMilli(), l.ID); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `UPDATE logins SET renewed_at = $1, expires_at = $2 WHERE digest = $3`,
			now.UnixMilli(), now.Add(l.lifetime()).UnixMilli(), digest(l.secret))
		return err
	})
}

// beginLogin stores the user that prepare returns, and gives the browser a new cookie in place of its old one.
func (s *Service) beginLogin(w http.ResponseWriter, r *http.Request, prepare func(*sql.Tx) (user, error)) (*login, error) {
	ctx, now := r.Context(), s.now()
	begun := &login{secret: newSecret()}
	err := s.db.Tx(ctx, func(tx *sql.Tx) (err error) {
		if begun.user, err = prepare(tx); err != nil {
			return err
		}
		begun.SeenAt = now
		if err := storeUser(ctx, tx, begun.user); err != nil {
			return err
		}
		if err := endLogin(ctx, tx, proofFrom(ctx).login); err != nil {
			return err
		}
		if err := dropOldestLogins(ctx, tx, begun.user); err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `INSERT INTO logins (digest, account_id, renewed_at, expires_at) VALUES ($1, $2, $3, $4)`,
			digest(begun.secret), begun.ID, now.UnixMilli(), now.Add(begun.lifetime()).UnixMilli())
		return err
	})
	if err != nil {
		return nil, err
	}
	setCookie(w, r, begun.secret, begun.lifetime())
	return begun, nil
}

// dropOldestLogins makes room for one more.
func dropOldestLogins(ctx context.Context, tx *sql.Tx, u user) error {
	if u.Role == access.Guest {
		// A guest has only one. Not looking keeps a crowd of new guests from conflicting on PostgreSQL.
		return nil
	}
	_, err := tx.ExecContext(ctx, `
		DELETE FROM logins WHERE account_id = $1 AND digest NOT IN
			(SELECT digest FROM logins WHERE account_id = $1 ORDER BY renewed_at DESC LIMIT $2)`, u.ID, maxLoginsPerAccount-1)
	return err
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
	if own := proofFrom(ctx).login; own != nil {
		keep = digest(own.secret)
	}
	_, err := tx.ExecContext(ctx, `DELETE FROM logins WHERE account_id = $1 AND digest <> $2`, id, keep)
	return err
}

func (s *Service) beginGuest(w http.ResponseWriter, r *http.Request, throwaway bool) (*login, error) {
	if !throwaway {
		if err := s.guests.take(w, s.network(r), s.now()); err != nil {
			return nil, err
		}
	}
	guest := s.newUser(access.Guest)
	guest.throwaway = throwaway
	return s.beginLogin(w, r, func(*sql.Tx) (user, error) { return guest, nil })
}
