package account

import (
	"context"
	"database/sql"
	"net/http"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/proto/api"
)

const setupCodeLife = day

var errBadSetupCode = api.BadSetupCode.Errorf(
	"this link is used or out of date; while there is no operator, the server prints a new one at each start")

// NewSetupCode returns a code with which one person can become the operator within a day,
// or "" if no setup is needed. It is stored, so that it works on every replica.
func (s *Service) NewSetupCode(ctx context.Context) (code string, err error) {
	err = s.db.Tx(ctx, func(tx *sql.Tx) error {
		code = ""
		if needed, err := s.needsSetup(ctx, tx); err != nil || !needed {
			return err
		}
		code = newSecret()
		_, err := tx.ExecContext(ctx, `INSERT INTO setup_codes (digest, expires_at) VALUES ($1, $2)`,
			digest(code), s.now().Add(setupCodeLife).UnixMilli())
		return err
	})
	return code, err
}

// needsSetup reports whether the first operator is yet to choose a name and a password.
func (s *Service) needsSetup(ctx context.Context, q db.Querier) (bool, error) {
	if s.config.Provider.namesOperators() || !s.config.Passwords.allow(access.Operator) {
		return false, nil
	}
	operated, err := hasOperator(ctx, q)
	return !operated, err
}

func (s *Service) setUp(ctx context.Context, in *struct{ Body api.Setup }) (api.Me, error) {
	w, r := httpapi.Exchange(ctx)
	// This first check keeps anonymous callers from the hasher. The second settles a race.
	if err := s.checkSetupCode(ctx, s.db, in.Body.Code); err != nil {
		return api.Me{}, err
	}
	operator, err := s.namedUser(ctx, access.Operator, in.Body.Credentials)
	if err != nil {
		return api.Me{}, err
	}
	begun, err := s.beginLogin(w, r, func(tx *sql.Tx) (user, error) {
		if err := s.checkSetupCode(ctx, tx, in.Body.Code); err != nil {
			return user{}, err
		}
		return s.inPlaceOfGuest(ctx, tx, operator)
	})
	if err != nil {
		return api.Me{}, err
	}
	s.record(r, begun.caller(), http.StatusCreated, new(access.Notes))
	return s.me(ctx, credentials{login: begun})
}

func (s *Service) checkSetupCode(ctx context.Context, q db.Querier, code string) error {
	var valid bool
	err := q.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM setup_codes WHERE digest = $1 AND expires_at > $2)`,
		digest(code), s.now().UnixMilli()).Scan(&valid)
	if err == nil && !valid {
		return errBadSetupCode
	}
	return err
}
