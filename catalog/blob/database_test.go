package blob

import (
	"errors"
	"testing"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/testenv"
)

func TestDatabase(t *testing.T) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		store, other := InDatabase(d), InDatabase(d)
		var digests []string
		for _, data := range [][]byte{nil, []byte("line\r\nends\n\x00"), noise(1, 3<<20)} {
			testenv.Must(t, store.backend.put(t.Context(), Digest(data), []byte("damage")))
			digests = append(digests, put(t, store, data))
			wantContent(t, other, data)
		}
		for range 2 {
			testenv.Must(t, store.Delete(t.Context(), digests[0]))
		}
		if _, err := other.Get(t.Context(), digests[0]); !errors.Is(err, ErrNotFound) {
			t.Errorf("what was deleted gives %v", err)
		}
		wantList(t, other, digests[1:]...)
	})
}
