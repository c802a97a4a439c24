package progress

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// distantStore takes a tenth of a second for each save, and never answers for ann.
type distantStore struct{}

func (distantStore) RoundTrip(r *http.Request) (*http.Response, error) {
	delay := 100 * time.Millisecond
	if strings.Contains(r.URL.Path, "/ann/") {
		delay = time.Hour
	}
	select {
	case <-time.After(delay):
		return httptest.NewRecorder().Result(), nil
	case <-r.Context().Done():
		return nil, r.Context().Err()
	}
}

func TestALargeNodeKeepsUpThoughOneUploadHangs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		k, err := NewKeeper(Client{HTTP: &http.Client{Transport: distantStore{}}}, dir, slog.New(slog.DiscardHandler))
		if err != nil {
			t.Fatal(err)
		}
		ctx, stop := context.WithCancel(t.Context())
		var running sync.WaitGroup
		defer running.Wait()
		defer stop()
		running.Go(func() { k.Run(ctx) })

		k.Put(ann, save(1, "level 9"))
		synctest.Wait()
		for seat := range 400 {
			k.Put(Key{fmt.Sprint(seat), "snake"}, save(1, "level 1"))
		}
		time.Sleep(10 * time.Second)
		if unsent := k.visits(); len(unsent) != 1 {
			t.Errorf("%d saves are unsent, want only hers", len(unsent))
		}
		time.Sleep(uploadLimit)
		wantFiles(t, dir, 1)
	})
}
