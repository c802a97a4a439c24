package saves

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-chi/chi/v5"
	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/catalog"
	"github.com/tilecast/tilecast/catalog/blob"
	"github.com/tilecast/tilecast/catalog/internal/routetest"
	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

const mySaves = "/api/v1/me/saves"

// site has two games, each of which saves in a folder named after it. Its client is the player "ann".
type site struct {
	*Store
	routetest.Client
	router        chi.Router
	snake, tetris string
	// seconds is the clock, which moves one on whenever it is read.
	seconds *atomic.Int64
}

func eachSite(t *testing.T, test func(t *testing.T, s site)) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) { test(t, newSite(t, d)) })
}

func newSite(t testing.TB, d *db.DB) site {
	log := slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelError}))
	packages, err := blob.Open(t.TempDir())
	must(t, err)
	games, err := catalog.New(catalog.Config{DB: d, Store: packages, Log: log,
		Inspect: func(_ context.Context, p catalog.Package, _ bool) (catalog.Inspection, error) {
			return catalog.Inspection{Title: string(p.Main), Verdict: "plays", SaveNames: []string{string(p.Main) + "/"}}, nil
		}})
	must(t, err)
	s := site{router: chi.NewRouter(), seconds: new(atomic.Int64)}
	s.Store, err = New(Config{DB: d, Catalog: games, Log: log})
	must(t, err)
	s.now = func() time.Time { return time.Unix(s.seconds.Add(1), 0) }
	games.AdminRoutes(s.router)
	s.NodeRoutes(s.router)
	s.PlayerRoutes(s.router)
	s.T = t
	s = s.as("ann")
	add := func(title string) string {
		return routetest.As[catalog.Game](s.Upload("POST /api/v1/admin/games", "a.mrp", []byte(title)).Is(http.StatusCreated)).ID
	}
	s.snake, s.tetris = add("snake"), add("tetris")
	return s
}

func (s site) as(player string) site {
	s.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.router.ServeHTTP(w, r.WithContext(access.With(r.Context(), access.Caller{Role: access.Player, ID: player})))
	})
	return s
}

var must = routetest.Must

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

// seat is a node's side of one visit.
type seat struct {
	routetest.Client
	path     string
	stored   *ctlpb.Progress
	sequence uint64
}

func (s site) sit(player, game string) *seat {
	s.T.Helper()
	seat := &seat{Client: s.Client, path: "/api/v1/node/progress/" + player + "/" + game}
	seat.stored = seat.progressIn(s.Do("POST "+seat.path+"/claim", nil))
	return seat
}

func (s *seat) progressIn(answer routetest.Answer) *ctlpb.Progress {
	s.T.Helper()
	var progress ctlpb.Progress
	must(s.T, proto.Unmarshal(answer.Is(http.StatusOK).Body.Bytes(), &progress))
	return &progress
}

// send takes files as "name=content name=content", and no snapshot for "".
func (s *seat) send(path string, sequence uint64, files, snapshot string) routetest.Answer {
	progress := &ctlpb.Progress{Lease: s.stored.GetLease(), Sequence: sequence, Files: map[string][]byte{}}
	for file := range strings.FieldsSeq(files) {
		name, content, _ := strings.Cut(file, "=")
		progress.Files[name] = []byte(content)
	}
	if snapshot != "" {
		progress.Snapshot = &ctlpb.Snapshot{Package: blob.Digest(nil), Data: []byte(snapshot)}
	}
	body, err := proto.Marshal(progress)
	must(s.T, err)
	return s.Do("PUT "+s.path+path, body)
}

func (s *seat) try(files, place string) routetest.Answer {
	s.sequence++
	return s.send("", s.sequence, files, place)
}

func (s *seat) save(files, place string) *seat {
	s.T.Helper()
	s.try(files, place).Is(http.StatusNoContent)
	return s
}

// found is what the claim gave, as "name=content name=content @place".
func (s *seat) found() string {
	if place := s.stored.GetSnapshot(); place != nil {
		return spell(s.stored.GetFiles()) + " @" + string(place.GetData())
	}
	return spell(s.stored.GetFiles())
}

func spell(files map[string][]byte) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		parts = append(parts, fmt.Sprintf("%s=%s", name, files[name]))
	}
	return strings.Join(parts, " ")
}

func (s site) details(game string) details {
	s.T.Helper()
	return routetest.As[details](s.Get(mySaves + "/" + game).Is(http.StatusOK))
}

func (s site) rows(table string) (n int) {
	must(s.T, s.config.DB.QueryRowContext(s.T.Context(), "SELECT count(*) FROM "+table).Scan(&n))
	return n
}
