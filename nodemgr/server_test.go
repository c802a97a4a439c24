package nodemgr

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/tilecast/tilecast/internal/gamepack"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/nodeapi"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/api"
)

// fakeServer is the control plane's side of the protocol, with faults on demand. It is its own
// transport too, so that a test with no child processes can run in virtual time.
type fakeServer struct {
	http.ServeMux

	mu       sync.Mutex
	games    map[string]string
	packages map[string][]byte
	report   api.NodeReport
	// ranges holds the Range header of each download.
	ranges []string
	// download, if set, answers in place of the server.
	download func(w http.ResponseWriter, r *http.Request, data []byte)
}

func newFakeServer() *fakeServer {
	s := &fakeServer{games: map[string]string{}, packages: map[string][]byte{}}
	s.HandleFunc("PUT "+nodeapi.StatusPath+"{name}", func(w http.ResponseWriter, r *http.Request) {
		var report api.NodeReport
		if json.NewDecoder(r.Body).Decode(&report) == nil {
			s.change(func() { s.report = report })
			_ = json.NewEncoder(w).Encode(s.list())
		}
	})
	s.HandleFunc("GET "+nodeapi.PackagePath+"{digest}", func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		data, download := s.packages[r.PathValue("digest")], s.download
		s.ranges = append(s.ranges, r.Header.Get("Range"))
		s.mu.Unlock()
		if download == nil {
			download = serveRange
		}
		download(w, r, data)
	})
	return s
}

func serveRange(w http.ResponseWriter, r *http.Request, data []byte) {
	if data == nil {
		httpapi.WriteError(w, api.StoreUnavailable.Errorf("the store failed"))
		return
	}
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
}

func (s *fakeServer) RoundTrip(r *http.Request) (*http.Response, error) {
	response := httptest.NewRecorder()
	s.ServeHTTP(response, r)
	return response.Result(), r.Context().Err()
}

func (s *fakeServer) change(edit func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit()
}

func (s *fakeServer) list() api.NodeGames {
	s.mu.Lock()
	defer s.mu.Unlock()
	return api.NodeGames{ETag: fmt.Sprint(s.games), Games: maps.Clone(s.games)}
}

func clientOf(t *testing.T, server string, via http.RoundTripper) *client {
	c, err := newClient(Config{Server: server, HTTP: &http.Client{Transport: via}})
	testenv.Must(t, err)
	return c
}

// publish makes a package with that main file the game's current version.
func (s *fakeServer) publish(game, main string) (digest string) {
	return s.publishBytes(game, gamepack.Package{Main: []byte(main)}.Encode())
}

func (s *fakeServer) publishBytes(game string, data []byte) (digest string) {
	digest = fmt.Sprintf("%x", sha256.Sum256(data))
	s.change(func() { s.games[game], s.packages[digest] = digest, data })
	return digest
}
