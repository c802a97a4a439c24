package emuagent_test

import (
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/go-chi/chi/v5"
	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// memoryStore serves the progress routes where a database cannot: in virtual time.
// The tests of cmd/tilecast join the agent to the real store.
type memoryStore struct {
	mu     sync.Mutex
	stored map[string]*ctlpb.Progress
	down   bool
}

func (s *memoryStore) routes(r chi.Router) {
	s.stored = map[string]*ctlpb.Progress{}
	r.HandleFunc("/api/v1/node/progress/*", func(w http.ResponseWriter, r *http.Request) {
		var sent ctlpb.Progress
		if body, err := io.ReadAll(r.Body); err != nil || proto.Unmarshal(body, &sent) != nil {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		answer, failure := s.serve(r.Method, chi.URLParam(r, "*"), &sent)
		if failure != nil {
			httpapi.WriteError(w, failure)
			return
		}
		body, _ := proto.Marshal(answer)
		_, _ = w.Write(body)
	})
}

func (s *memoryStore) serve(method, path string, sent *ctlpb.Progress) (*ctlpb.Progress, *httpapi.Error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	path, checks := strings.CutSuffix(strings.TrimSuffix(path, "/claim"), "/check")
	old := s.stored[path]
	switch {
	case s.down:
		return nil, httpapi.Errorf(http.StatusServiceUnavailable, "unavailable", "the store is down")
	case (checks || method == http.MethodPut) && sent.GetLease() < old.GetLease():
		return nil, httpapi.Errorf(http.StatusConflict, "void_lease", "the lease is void")
	case checks:
		return nil, nil
	case method == http.MethodPost:
		s.stored[path] = &ctlpb.Progress{Lease: old.GetLease() + 1, Files: old.GetFiles(), Snapshot: old.GetSnapshot()}
	case method == http.MethodGet && old == nil:
		return nil, httpapi.Errorf(http.StatusNotFound, "empty_slot", "the slot is empty")
	case method == http.MethodPut:
		s.stored[path] = sent
		return nil, nil
	}
	return s.stored[path], nil
}

func (s *memoryStore) get(path string) *ctlpb.Progress {
	s.mu.Lock()
	defer s.mu.Unlock()
	return proto.CloneOf(s.stored[path])
}

func (s *memoryStore) put(path string, progress *ctlpb.Progress) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stored[path] = progress
}

func (s *memoryStore) setDown(down bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.down = down
}
