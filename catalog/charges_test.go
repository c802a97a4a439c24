package catalog

import (
	"database/sql"
	"errors"
	"net/http"
	"testing"

	"github.com/tilecast/tilecast/catalog/internal/routetest"
	"github.com/tilecast/tilecast/proto/api"
)

func TestOnlyGamesThatPassTheirTrialAreSold(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		whole, lacking := s.addGame("whole"), s.addGame("lacking")
		wantSold := func(id, why string) {
			t.Helper()
			sells, reason, err := s.Sells(t.Context(), id)
			must(t, err)
			equal(t, "the reason", reason, why)
			equal(t, "sold", sells, why == "")
		}
		wantSold(whole.ID, "")
		wantSold(lacking.ID, "it lacks a pack")
		shown := routetest.As[api.AdminGame](s.JSON("PATCH "+adminGames+"/"+lacking.ID, "{}").Is(http.StatusOK))
		equal(t, "what operators see", shown.Charges.NotSold, "it lacks a pack")
		if _, _, err := s.Sells(t.Context(), "absent"); !errors.Is(err, ErrUnknownGame) {
			t.Errorf("an unknown game gave %v", err)
		}

		// So the migration leaves games that were stored before: with a verdict, and nothing on their charges.
		must(t, s.db.Tx(t.Context(), func(tx *sql.Tx) error {
			_, err := tx.ExecContext(t.Context(), `UPDATE game_versions SET charges = ''`)
			return err
		}))
		wantSold(lacking.ID, "it lacks a pack")
		for range 2 {
			_, err := s.tryNext(t.Context())
			must(t, err)
		}
		equal(t, "trials", s.tried.Load(), 4)
	})
}
