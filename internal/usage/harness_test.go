package usage

import (
	"database/sql"
	"encoding/csv"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/grant"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

var noon = time.Date(2027, 3, 15, 12, 0, 0, 0, time.UTC)

// site is a service with a clock that the test sets.
type site struct {
	*Service
	t      testing.TB
	router httpapi.Router
	time   time.Time
}

func newSite(t testing.TB, d *db.DB) *site {
	log := slog.New(slog.NewTextHandler(t.Output(), nil))
	s := &site{Service: New(Config{DB: d, Log: log}), t: t, router: httpapi.NewRouter(log), time: noon}
	s.now = func() time.Time { return s.time }
	s.AdminRoutes(s.router)
	s.PublicRoutes(s.router)
	return s
}

// eachSite has the players ann and bob, and the guest "guest".
func eachSite(t *testing.T, test func(t *testing.T, s *site)) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, d *db.DB) {
		s := newSite(t, d)
		s.addAccount("ann", "Ann")
		s.addAccount("bob", "Bob")
		s.addAccount("guest", "")
		test(t, s)
	})
}

func (s *site) must(err error) {
	s.t.Helper()
	testenv.Must(s.t, err)
}

func (s *site) exec(query string, args ...any) {
	s.t.Helper()
	s.must(s.db.Write(s.t.Context(), query, args...))
}

func (s *site) addAccount(id, name string) {
	s.exec(`INSERT INTO accounts (id, role, name, password, disabled, throwaway, created_at, seen_at) VALUES ($1, 'player', $2, '', FALSE, FALSE, 1, 1)`, id, name)
}

func (s *site) deleteAccount(id string) {
	s.exec(`DELETE FROM accounts WHERE id = $1`, id)
	s.must(s.DeletePlayer(s.t.Context(), id))
}

func (s *site) logIn(guest, account string) {
	s.must(s.db.Tx(s.t.Context(), func(tx *sql.Tx) error { return s.Adopt(s.t.Context(), tx, guest, account) }))
	s.exec(`DELETE FROM accounts WHERE id = $1`, guest)
}

func (s *site) addGame(id, title string, published bool) {
	s.exec(`INSERT INTO games (id, bundled, published, version, position, title, vendor, description, tags, cover, imported, sort_key, search, tag_keys,
		created_at, updated_at) VALUES ($1, FALSE, $2, 1, 0, $3, '', '', '', '', '', $4, '', '', 1, 1)`, id, published, title, []byte(id))
}

func grantAt(start time.Time, player, game string) *ctlpb.Grant {
	return &ctlpb.Grant{Player: player, Game: game, Lease: grant.NewLease(), IssuedUnixMs: start.UnixMilli()}
}

func played(seconds int, ending string) *ctlpb.Usage {
	return &ctlpb.Usage{PlayedMs: uint64(seconds) * 1000, BytesSent: uint64(seconds) * 100, Path: "direct", Ending: ending}
}

// play reports a whole session that began some time ago.
func (s *site) play(ago time.Duration, player, game string, seconds int) {
	s.Report(grantAt(s.time.Add(-ago), player, game), played(seconds, "quit"))
}

func (s *site) get(path string) *httptest.ResponseRecorder {
	answer := httptest.NewRecorder()
	s.router.ServeHTTP(answer, httptest.NewRequestWithContext(s.t.Context(), http.MethodGet, "/api/v1"+path, nil))
	return answer
}

func getJSON[T any](s *site, path string) (value T) {
	s.t.Helper()
	answer := s.get(path)
	if answer.Code != http.StatusOK {
		s.t.Fatalf("%s: %d %s", path, answer.Code, answer.Body)
	}
	s.must(json.Unmarshal(answer.Body.Bytes(), &value))
	return value
}

func (s *site) usage(query string) api.Usage {
	s.t.Helper()
	return getJSON[api.Usage](s, "/admin/usage?"+query)
}

// wantRows compares some columns of the export, with spaces between cells and "; " between rows.
func (s *site) wantRows(query, columns, want string) {
	s.t.Helper()
	body, marked := strings.CutPrefix(s.get("/admin/usage.csv?"+query).Body.String(), "\uFEFF")
	lines, err := csv.NewReader(strings.NewReader(body)).ReadAll()
	if err != nil || !marked {
		s.t.Fatalf("exported %q: %v", body, err)
	}
	var rows []string
	for _, line := range lines[1:] {
		byName := map[string]string{}
		for i, name := range lines[0] {
			byName[name] = line[i]
		}
		cells := strings.Fields(columns)
		for i, name := range cells {
			cells[i] = byName[name]
		}
		rows = append(rows, strings.Join(cells, " "))
	}
	equal(s.t, columns, strings.Join(rows, "; "), want)
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}
