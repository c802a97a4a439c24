package catalog

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilecast/tilecast/internal/db/dbtest"
)

func TestAResumedDownloadDoesNotReadTheStoreAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, dbtest.Open(t, dbtest.SQLiteURL(t)), t.TempDir(), new(atomic.Int32))
		kept, deleted := s.addGame("A"+strings.Repeat(" ", 2000)), s.addGame("B"+strings.Repeat(" ", 2000))
		const packages = "/api/v1/node/packages/"
		whole := s.Get(packages + kept.Package).Is(http.StatusOK).Body.String()
		s.Get(packages + deleted.Package).Is(http.StatusOK)

		must(t, s.store.Delete(t.Context(), kept.Package))
		for range 3 {
			time.Sleep(downloadLinger / 2)
			rest := s.Do("GET "+packages+kept.Package, nil, "Range", "bytes=1000-").Is(http.StatusPartialContent).Body.String()
			equal(t, "the rest is right", rest == whole[1000:], true)
			s.Get(packages + deleted.Package).Is(http.StatusOK)
		}
		s.Do("DELETE "+adminGames+"/"+deleted.ID, nil).Is(http.StatusNoContent)
		s.Get(packages+deleted.Package).Fails(http.StatusNotFound, "unknown_package", "")

		time.Sleep(downloadLinger + time.Second)
		s.Get(packages+kept.Package).Fails(http.StatusServiceUnavailable, "store_unavailable", "")
	})
}
