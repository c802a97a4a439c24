package account

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/proto/api"
)

const (
	maxPreferenceBytes  = 16 << 10
	maxPreferences      = 500
	maxPreferencesBytes = 256 << 10
)

var errTooManyPreferences = api.TooManyPreferences.Errorf(
	"an account holds at most %d preferences and %d KiB; delete some first", maxPreferences, maxPreferencesBytes>>10)

// preference has JSON for its value.
type preference struct{ key, value string }

func scanPreference(rows *sql.Rows, p *preference) error { return rows.Scan(&p.key, &p.value) }

func (s *Service) listPreferences(ctx context.Context, _ *struct{}) (api.Preferences, error) {
	all := api.Preferences{Preferences: map[string]json.RawMessage{}}
	own, refusal := credentialsFrom(ctx).account()
	if errors.Is(refusal, errLoginEnded) {
		return all, refusal
	}
	if own == nil {
		return all, nil
	}
	stored, err := db.Collect(ctx, s.db, scanPreference, `SELECT name, value FROM preferences WHERE account_id = $1`, own.ID)
	for _, p := range stored {
		all.Preferences[p.key] = json.RawMessage(p.value)
	}
	return all, err
}

func (s *Service) setPreference(ctx context.Context, in *struct {
	api.PreferencePath
	Body json.RawMessage
}) error {
	given := preference{in.Key, string(in.Body)}
	return s.db.Tx(ctx, func(tx *sql.Tx) error { return storePreference(ctx, tx, access.From(ctx).ID, given) })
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

func (s *Service) deletePreference(ctx context.Context, in *api.PreferencePath) error {
	_, err := s.db.ExecContext(ctx, `DELETE FROM preferences WHERE account_id = $1 AND name = $2`, access.From(ctx).ID, in.Key)
	return err
}
