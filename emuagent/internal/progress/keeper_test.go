package progress

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

var ann = Key{"ann", "snake"}

// store takes the saves that refuse lets by.
type store struct {
	refuse func(sent *ctlpb.Progress) *httpapi.Error
	stored *ctlpb.Progress
}

func (s *store) RoundTrip(r *http.Request) (*http.Response, error) {
	sent, w := new(ctlpb.Progress), httptest.NewRecorder()
	body, err := io.ReadAll(r.Body)
	if err == nil {
		err = proto.Unmarshal(body, sent)
	}
	if r.Method == http.MethodPut {
		if refusal := s.refuse(sent); refusal != nil {
			httpapi.WriteError(w, refusal)
		} else {
			s.stored = sent
		}
	}
	return w.Result(), err
}

func (s *store) keeper(t *testing.T, dir string) *Keeper {
	k, err := NewKeeper(Client{HTTP: &http.Client{Transport: s}}, dir, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	return k
}

func save(lease uint64, content string) *ctlpb.Progress {
	return &ctlpb.Progress{Lease: lease, Sequence: 1, Files: map[string][]byte{"save": []byte(content)}}
}

func wantFiles(t *testing.T, dir string, want int) {
	t.Helper()
	if files, err := os.ReadDir(dir); err != nil || len(files) != want {
		t.Errorf("the disk holds %v, %v; want %d files", files, err, want)
	}
}

func TestFilesAreStoredWhenThePlaceIsTooLarge(t *testing.T) {
	// A proxy's refusal has no code.
	for _, code := range []string{"too_large", ""} {
		s := &store{refuse: func(sent *ctlpb.Progress) *httpapi.Error {
			if proto.Size(sent) > 100 {
				return &httpapi.Error{Status: http.StatusRequestEntityTooLarge, Code: code}
			}
			return nil
		}}
		large := save(1, "level 9")
		large.Snapshot = &ctlpb.Snapshot{Data: make([]byte, 100)}
		if err := s.keeper(t, "").PutAndFlush(t.Context(), ann, large); err != nil || !proto.Equal(s.stored, save(1, "level 9")) {
			t.Errorf("after a refusal with the code %q, the store has %v, %v", code, s.stored, err)
		}
	}
}

func TestOnlyTheStoresOwnRefusalGivesASaveUp(t *testing.T) {
	for refusal, kept := range map[httpapi.Error]int{
		{Status: http.StatusConflict, Code: "void_lease"}:             0,
		{Status: http.StatusRequestEntityTooLarge, Code: "too_large"}: 0,
		{Status: http.StatusRequestEntityTooLarge}:                    1,
		{Status: http.StatusNotFound, Code: "unknown_route"}:          1,
		{Status: http.StatusUnauthorized, Code: "bad_token"}:          1,
		{Status: http.StatusInternalServerError, Code: "internal"}:    1,
	} {
		s, dir := &store{refuse: func(*ctlpb.Progress) *httpapi.Error { return &refusal }}, t.TempDir()
		k := s.keeper(t, dir)
		k.Put(ann, save(1, "level 9"))
		// A new lease would void a save that is kept.
		if _, err := k.Claim(t.Context(), ann); (err != nil) != (kept > 0) {
			t.Errorf("after %d %q, a claim gave %v", refusal.Status, refusal.Code, err)
		}
		wantFiles(t, dir, kept)
	}
}

func TestAStaleSeatDoesNotDisplaceANewerSave(t *testing.T) {
	const stale, current = 7, 3
	s, dir := &store{refuse: func(*ctlpb.Progress) *httpapi.Error { return &httpapi.Error{Status: http.StatusBadGateway} }}, t.TempDir()
	k := s.keeper(t, dir)
	for _, progress := range []*ctlpb.Progress{save(current, "level 8"), save(current, "level 9"), save(stale, "level 1")} {
		if k.PutAndFlush(t.Context(), ann, progress) == nil {
			t.Fatal("a store that is down took a save")
		}
	}

	s.refuse = func(sent *ctlpb.Progress) *httpapi.Error {
		if sent.GetLease() != current {
			return &httpapi.Error{Status: http.StatusConflict, Code: "void_lease"}
		}
		return nil
	}
	if _, err := s.keeper(t, dir).Claim(t.Context(), ann); err != nil || !proto.Equal(s.stored, save(current, "level 9")) {
		t.Errorf("after a restart, the store has %v, %v", s.stored, err)
	}
	wantFiles(t, dir, 0)
}
