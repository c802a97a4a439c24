package account

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"regexp"

	"github.com/tilecast/tilecast/proto/api"

	"github.com/go-chi/chi/v5"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/httpapi"
)

const (
	maxPreferenceBytes  = 16 << 10
	maxPreferences      = 500
	maxPreferencesBytes = 256 << 10
)

var (
	preferenceKeyPattern = regexp.MustCompile(`^[A-Za-z0-9._:-]{1,128}$`)

	errTooManyPreferences = api.TooManyPreferences.Errorf(
		"an account holds at most %d preferences and %d KiB; delete some first", maxPreferences, maxPreferencesBytes>>10)
)

func preferenceKey(r *http.Request) (string, error) {
	// chi leaves a parameter escaped when the caller escaped more than it had to, as browsers do a colon.
	key, err := url.PathUnescape(chi.URLParam(r, "key"))
	if err != nil || !preferenceKeyPattern.MatchString(key) {
		return "", api.BadRequest.Errorf("a key is 1 to 128 letters, digits and the signs . _ : -")
	}
	return key, nil
}

// preference has JSON for its value.
type preference struct{ key, value string }

func scanPreference(rows *sql.Rows, p *preference) error { return rows.Scan(&p.key, &p.value) }

func (s *Service) listPreferences(w http.ResponseWriter, r *http.Request) (err error) {
	var stored []preference
	switch own, refusal := proofFrom(r.Context()).account(); {
	case errors.Is(refusal, errLoginEnded):
		return refusal
	case refusal == nil:
		if stored, err = db.Collect(r.Context(), s.db, scanPreference, `SELECT name, value FROM preferences WHERE account_id = $1`, own.ID); err != nil {
			return err
		}
	}
	values := map[string]json.RawMessage{}
	for _, p := range stored {
		values[p.key] = json.RawMessage(p.value)
	}
	httpapi.WriteJSON(w, http.StatusOK, map[string]any{"preferences": values})
	return nil
}

func (s *Service) setPreference(w http.ResponseWriter, r *http.Request) error {
	ctx, id := r.Context(), access.From(r.Context()).ID
	key, err := preferenceKey(r)
	if err != nil {
		return err
	}
	var raw json.RawMessage
	if err := httpapi.ReadJSON(w, r, maxPreferenceBytes, &raw); err != nil {
		return err
	}
	if err := s.db.Tx(ctx, func(tx *sql.Tx) error { return storePreference(ctx, tx, id, preference{key, db.Text(string(raw))}) }); err != nil {
		return err
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}

func storePreference(ctx context.Context, tx *sql.Tx, account string, p preference) error {
	var others, size int
	err := tx.QueryRowContext(ctx, `SELECT count(*), CAST(coalesce(sum(size), 0) AS BIGINT) FROM preferences WHERE account_id = $1 AND name <> $2`,
		account, p.key).Scan(&others, &size)
	if err != nil {
		return err
	}
	if others >= maxPreferences || size+len(p.value) > maxPreferencesBytes {
		return errTooManyPreferences
	}
	_, err = tx.ExecContext(ctx, `
		INSERT INTO preferences (account_id, name, value, size) VALUES ($1, $2, $3, $4)
		ON CONFLICT (account_id, name) DO UPDATE SET value = $3, size = $4`, account, p.key, p.value, len(p.value))
	return err
}

func (s *Service) deletePreference(w http.ResponseWriter, r *http.Request) error {
	key, err := preferenceKey(r)
	if err != nil {
		return err
	}
	if _, err := s.db.ExecContext(r.Context(), `DELETE FROM preferences WHERE account_id = $1 AND name = $2`, access.From(r.Context()).ID, key); err != nil {
		return err
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}
