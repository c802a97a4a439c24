package account

import (
	"bytes"
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/clock"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/api"
)

const (
	adminToken = "the admin token"
	nodeToken  = "the node token"
	password   = "correct horse"
)

// site is a service behind a router, with a clock that stands still until the test moves it.
type site struct {
	*Service
	t       testing.TB
	router  httpapi.Router
	elapsed atomic.Int64

	mu       sync.Mutex
	ended    []Ending
	erased   []string
	eraseErr error
}

// onEachEngine runs a test on a site that is open to guests and sign-ups.
func onEachEngine(t *testing.T, test func(*testing.T, *site)) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) { test(t, newSite(t, d)) })
}

// onSQLite is for tests of what never reaches the database.
func onSQLite(t *testing.T) *site { return newSite(t, dbtest.Open(t, dbtest.SQLiteURL(t))) }

func newSite(t testing.TB, d *db.DB) *site {
	s := &site{t: t, router: httpapi.NewRouter(slog.Default())}
	s.Service = New(Config{
		DB: d, Guests: true, Signup: true, AdminToken: adminToken, NodeTokens: []string{nodeToken},
		Log:       slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn})),
		GameTitle: func(_ context.Context, id string) (string, error) { return "雷电 " + id, nil },
		EndGame: func(_ context.Context, ending Ending) {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.ended = append(s.ended, ending)
		},
		Erase: func(_ context.Context, id string) error {
			s.mu.Lock()
			defer s.mu.Unlock()
			if s.eraseErr == nil {
				s.erased = append(s.erased, id)
			}
			return s.eraseErr
		},
	})
	start := time.Now()
	s.now = func() time.Time { return start.Add(time.Duration(s.elapsed.Load())) }
	s.config.Clock = func() clock.Reading { return clock.At(s.now()) }
	s.passwords.cost = cost{memoryKiB: 8, passes: 1, threads: 1}

	s.OpenRoutes(s.router.With(s.Anybody))
	s.PlayerRoutes(s.router.With(s.Players))
	s.AdminRoutes(s.router.With(s.Operators))
	s.BackEndRoutes(s.router.With(s.BackEnds))
	echo := func(w http.ResponseWriter, r *http.Request) {
		_ = json.NewEncoder(w).Encode(access.From(r.Context()))
	}
	s.router.With(s.Public).Get("/public", echo)
	s.router.With(s.Players).Get("/player", echo)
	s.router.With(s.Nodes).Get("/node", echo)
	s.router.With(s.Anybody).Post("/seat", httpapi.HandlerFunc(s.log, func(w http.ResponseWriter, r *http.Request) error {
		identity, err := s.Identify(w, r)
		if err == nil {
			_ = json.NewEncoder(w).Encode(identity)
		}
		return err
	}))
	return s
}

func (s *site) wait(d time.Duration) { s.elapsed.Add(int64(d)) }

func (s *site) rows(table string) (n int) {
	s.t.Helper()
	testenv.Must(s.t, s.db.QueryRowContext(s.t.Context(), `SELECT count(*) FROM `+table).Scan(&n))
	return n
}

func (s *site) prune() {
	s.t.Helper()
	testenv.Must(s.t, s.Prune(s.t.Context()))
}

// client is a browser or a program.
type client struct {
	site   *site
	origin string
	peer   string
	header http.Header
	jar    *cookiejar.Jar
}

func (s *site) anonymous() *client {
	jar, _ := cookiejar.New(nil)
	return &client{site: s, origin: "http://games.test", peer: "192.0.2.1:4000", header: http.Header{}, jar: jar}
}

func (s *site) bearer(token string) *client {
	return s.anonymous().with("Authorization", "Bearer "+token)
}

func (s *site) admin() *client { return s.bearer(adminToken) }

func (s *site) guest() (*client, string) {
	s.t.Helper()
	c := s.anonymous()
	return c, c.seat().Player
}

func (s *site) signedUp(name string) (*client, string) {
	s.t.Helper()
	c := s.anonymous()
	return c, decode[api.Me](c.post("/api/v1/signup", api.Credentials{Name: name, Password: password}).want(http.StatusCreated)).ID
}

func (s *site) operator(name string) (*client, string) {
	s.t.Helper()
	c, id := s.signedUp(name)
	s.admin().send(http.MethodPatch, "/api/v1/admin/users/"+id, object{"role": "operator"}).want(http.StatusOK)
	return c, id
}

type object = map[string]any

func (c *client) with(header, value string) *client {
	c.header.Add(header, value)
	return c
}

func (c *client) from(peer string) *client {
	c.peer = peer
	return c
}

func (c *client) get(path string) answer            { return c.send(http.MethodGet, path, nil) }
func (c *client) post(path string, body any) answer { return c.send(http.MethodPost, path, body) }
func (c *client) me() api.Me                        { return decode[api.Me](c.get("/api/v1/me").want(http.StatusOK)) }

func (c *client) seat() Identity { return decode[Identity](c.post("/seat", nil).want(http.StatusOK)) }

func (c *client) logIn(name, password string) answer {
	return c.post("/api/v1/login", api.Credentials{Name: name, Password: password})
}

func (c *client) send(method, path string, body any) answer {
	encoded, _ := json.Marshal(body)
	r := httptest.NewRequestWithContext(c.site.t.Context(), method, c.origin+path, bytes.NewReader(encoded))
	r.RemoteAddr, r.Header = c.peer, c.header.Clone()
	r.Header.Set("Content-Type", "application/json")
	for _, cookie := range c.jar.Cookies(r.URL) {
		r.AddCookie(cookie)
	}
	a := answer{ResponseRecorder: httptest.NewRecorder(), t: c.site.t, request: method + " " + path}
	httpapi.PublicURL{}.Serve(c.site.router).ServeHTTP(a, r)
	c.jar.SetCookies(r.URL, (&http.Response{Header: a.Header()}).Cookies())
	return a
}

type answer struct {
	*httptest.ResponseRecorder
	t       testing.TB
	request string
}

func (a answer) want(status int) answer {
	a.t.Helper()
	if a.Code != status {
		a.t.Fatalf("%s: got %d %s, want %d", a.request, a.Code, a.Body, status)
	}
	return a
}

func (a answer) fails(status int, code string) {
	a.t.Helper()
	if got := decode[struct{ Error api.Error }](a.want(status)).Error; got.Code != code {
		a.t.Fatalf("%s: got %+v, want the code %s", a.request, got, code)
	}
}

func decode[T any](a answer) (value T) {
	a.t.Helper()
	if err := json.Unmarshal(a.Body.Bytes(), &value); err != nil {
		a.t.Fatalf("%s: %v in %s", a.request, err, a.Body)
	}
	return value
}
