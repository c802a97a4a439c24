package catalog

import (
	"net/http"
	"testing"
)

func TestAVersionWithAVerdictAndNoScanIsTriedOnceMore(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		s.Upload("POST "+adminGames, "a.mrp", []byte("game old")).Is(http.StatusCreated)
		tryNext := func() bool {
			found, err := s.tryNext(t.Context())
			must(t, err)
			return found
		}
		equal(t, "work after an upload", tryNext(), false)

		_, err := s.db.ExecContext(t.Context(), `DELETE FROM game_scans`)
		must(t, err)
		equal(t, "work with no scan", tryNext(), true)
		equal(t, "work after that", tryNext(), false)
		equal(t, "trials", s.tried.Load(), 2)
	})
}
