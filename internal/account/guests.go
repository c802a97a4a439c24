package account

import (
	"context"
	"database/sql"
	"errors"
	"net/http"

	"github.com/tilecast/tilecast/proto/api"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/db"
)

var errGuestHasProgress = api.GuestHasProgress.Errorf(
	"a guest who logs out could never reach their progress again; sign up or log in to keep it, or delete it with POST /api/v1/me/delete")

func (s *Service) beginGuest(w http.ResponseWriter, r *http.Request, throwaway bool) (*login, error) {
	if !throwaway {
		if err := s.guests.Take(s.network(r), s.now()); err != nil {
			return nil, err
		}
	}
	guest := s.newUser(access.Guest)
	guest.throwaway = throwaway
	return s.beginLogin(w, r, func(*sql.Tx) (user, error) { return guest, nil })
}

// callingUser reads the caller's account again, since another tab may have signed a guest up or
// deleted them since the cookie was read. It is the zero user if there is none.
func callingUser(ctx context.Context, tx *sql.Tx) (user, error) {
	own := credentialsFrom(ctx).login
	if own == nil {
		return user{}, nil
	}
	u, err := userByID(ctx, tx, own.ID)
	if errors.Is(err, errNoUser) {
		return user{}, nil
	}
	return u, err
}

// inPlaceOfGuest gives a new user the id of the guest who is calling, if any, and so their saves.
func (s *Service) inPlaceOfGuest(ctx context.Context, tx *sql.Tx, u user) (user, error) {
	switch guest, err := callingUser(ctx, tx); {
	case err != nil:
		return user{}, err
	case guest.Disabled:
		return user{}, errDisabled
	case guest.Role != access.Guest:
		return u, nil
	default:
		u.ID, u.CreatedAt = guest.ID, guest.CreatedAt
		return u, s.config.Adopt(ctx, tx, guest.ID, u.ID)
	}
}

// adoptGuest gives an account the progress and preferences of the guest who is calling, if any, and
// deletes the guest. What a disabled guest has stays shut out with them.
func (s *Service) adoptGuest(ctx context.Context, tx *sql.Tx, account user) error {
	guest, err := callingUser(ctx, tx)
	if err != nil || guest.Role != access.Guest || guest.Disabled {
		return err
	}
	// A provider's user has no row before their first login.
	if err := storeUser(ctx, tx, account); err != nil {
		return err
	}
	if err := s.config.Adopt(ctx, tx, guest.ID, account.ID); err != nil {
		return err
	}
	if err := adoptPreferences(ctx, tx, guest.ID, account.ID); err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, `DELETE FROM accounts WHERE id = $1`, guest.ID); err != nil {
		return err
	}
	return s.markDeleted(ctx, tx, guest.ID)
}

// adoptPreferences copies those that the account lacks, as far as it has room.
func adoptPreferences(ctx context.Context, tx *sql.Tx, guest, account string) error {
	offered, err := db.Collect(ctx, tx, scanPreference, `
		SELECT name, value FROM preferences
		WHERE account_id = $1 AND name NOT IN (SELECT name FROM preferences WHERE account_id = $2) ORDER BY size, name`, guest, account)
	for _, p := range offered {
		if err = storePreference(ctx, tx, account, p); err != nil {
			break
		}
	}
	if errors.Is(err, errTooManyPreferences) {
		return nil
	}
	return err
}

// checkLogout refuses to end a guest's only way to their progress. A disabled guest has no other way out.
func (s *Service) checkLogout(ctx context.Context, own *login) error {
	if own.Role != access.Guest || own.throwaway || own.Disabled {
		return nil
	}
	found, err := s.config.HasProgress(ctx, own.ID)
	if err == nil && found {
		return errGuestHasProgress
	}
	return err
}
