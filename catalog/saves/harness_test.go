package saves

import (
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/catalog"
	"github.com/tilecast/tilecast/catalog/blob"
	"github.com/tilecast/tilecast/catalog/internal/routetest"
	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/billing"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/grant"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

const mySaves = "/api/v1/me/saves"

// site has two games, each of which saves in a folder named after it. Its client is the player "ann".
type site struct {
	*Store
	routetest.Client
	router        httpapi.Router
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
	games, err := catalog.New(catalog.Config{DB: d, Store: packages, Log: log, Inspect: testInspect, Parts: testParts})
	must(t, err)
	s := site{router: httpapi.NewRouter(slog.Default()), seconds: new(atomic.Int64)}
	s.Store, err = New(Config{DB: d, Catalog: games, Ledger: billing.New(billing.Config{DB: d}), GrantKey: grant.NewKey(), Log: log})
	must(t, err)
	s.now = func() time.Time { return time.Unix(s.seconds.Add(1), 0) }
	games.AdminRoutes(s.router)
	s.NodeRoutes(s.router)
	s.RecordingRoutes(s.router)
	s.PlayerRoutes(s.router)
	s.T = t
	s = s.as("ann")
	s.snake, s.tetris = s.addGame("snake"), s.addGame("tetris")
	return s
}

func (s site) as(player string) site {
	s.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.router.ServeHTTP(w, r.WithContext(access.With(r.Context(), access.Caller{Role: access.Player, ID: player})))
	})
	return s
}

var must = testenv.Must

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

// seat is a node's side of one session.
type seat struct {
	routetest.Client
	path     string
	stored   *ctlpb.Progress
	sequence uint64
}

func (s site) sit(player, game string) *seat {
	s.T.Helper()
	return s.sitWith(s.grant(player, game))
}

func (s site) grant(player, game string) *ctlpb.Grant {
	return &ctlpb.Grant{Node: "a node", Player: player, Game: game, Lease: grant.NewLease(), IssuedUnixMs: s.now().UnixMilli()}
}

func (s site) sitWith(granted *ctlpb.Grant) *seat {
	s.T.Helper()
	seat := s.emptySeat(granted.GetPlayer(), granted.GetGame())
	seat.stored = seat.progressIn(seat.call("POST", "/claim", &ctlpb.Claim{Grant: s.config.GrantKey.Sign(granted)}))
	return seat
}

// emptySeat has no lease.
func (s site) emptySeat(player, game string) *seat {
	return &seat{Client: s.Client, path: "/api/v1/node/saves/" + player + "/" + game}
}

func (s *seat) call(method, path string, message proto.Message) routetest.Answer {
	body, err := proto.Marshal(message)
	must(s.T, err)
	return s.Do(method+" "+s.path+path, body)
}

func (s *seat) progressIn(answer routetest.Answer) *ctlpb.Progress {
	s.T.Helper()
	var progress ctlpb.Progress
	must(s.T, proto.Unmarshal(answer.Is(http.StatusOK).Body.Bytes(), &progress))
	return &progress
}

// next makes the next save. It takes files as "name=content name=content", and no snapshot for "".
func (s *seat) next(files, snapshot string) *ctlpb.Progress {
	s.sequence++
	progress, contents := &ctlpb.Progress{Lease: s.stored.GetLease(), Sequence: s.sequence}, map[string][]byte{}
	for file := range strings.FieldsSeq(files) {
		name, content, _ := strings.Cut(file, "=")
		contents[name] = []byte(content)
	}
	progress.Files = progress.AddContents(contents)
	if snapshot != "" {
		progress.Snapshot = &ctlpb.Snapshot{Package: blob.Digest(nil), Data: []byte(snapshot), WithoutSaves: true, Files: progress.GetFiles()}
	}
	return progress
}

func (s *seat) try(files, autosave string) routetest.Answer {
	return s.call("PUT", "", s.next(files, autosave))
}

func (s *seat) save(files, autosave string) *seat {
	s.T.Helper()
	s.try(files, autosave).Is(http.StatusOK)
	return s
}

func (s *seat) saveSlot(slot int, files, snapshot string) routetest.Answer {
	return s.call("PUT", fmt.Sprint("/slots/", slot), s.next(files, snapshot))
}

// slot spells a slot out as found does, and gives "" for an empty one.
func (s *seat) slot(slot int) string {
	s.T.Helper()
	answer := s.call("POST", fmt.Sprint("/slots/", slot), s.next("", ""))
	if answer.Code == http.StatusNotFound {
		return ""
	}
	stored := s.progressIn(answer)
	return spell(stored.Read(stored.GetSnapshot().GetFiles())) + " @" + string(stored.GetSnapshot().GetData())
}

// found is what the claim gave, as "name=content name=content @autosave".
func (s *seat) found() string {
	files := spell(s.stored.Read(s.stored.GetFiles()))
	if autosave := s.stored.GetSnapshot(); autosave != nil {
		return files + " @" + string(autosave.GetData())
	}
	return files
}

func stateIn(t testing.TB, answer routetest.Answer) ctlpb.LeaseState {
	t.Helper()
	var receipt ctlpb.Receipt
	must(t, proto.Unmarshal(answer.Is(http.StatusOK).Body.Bytes(), &receipt))
	return receipt.GetState()
}

func spell(files map[string][]byte) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		parts = append(parts, fmt.Sprintf("%s=%s", name, files[name]))
	}
	return strings.Join(parts, " ")
}

func (s site) details(game string) api.Saves {
	s.T.Helper()
	return routetest.As[api.Saves](s.Get(mySaves + "/" + game).Is(http.StatusOK))
}

func (s site) rows(table string) (n int) {
	must(s.T, s.config.DB.QueryRowContext(s.T.Context(), "SELECT count(*) FROM "+table).Scan(&n))
	return n
}

// kept lists the reasons of a game's kept versions, newest first, with "?" after each that is offered.
func (s site) kept(game string) string {
	s.T.Helper()
	var reasons []string
	for _, line := range s.details(game).Kept {
		reasons = append(reasons, line.Reason+map[bool]string{true: "?"}[line.Offered])
	}
	return strings.Join(reasons, " ")
}

// choose posts a version to "restore" or "decline".
func (s site) choose(action, game string, version int64) routetest.Answer {
	return s.JSON("POST "+mySaves+"/"+game+"/"+action, fmt.Sprintf(`{"version": %d}`, version))
}

// undo brings the newest kept version back.
func (s site) undo(game string) {
	s.T.Helper()
	s.choose("restore", game, s.details(game).Kept[0].Version).Is(http.StatusOK)
}
