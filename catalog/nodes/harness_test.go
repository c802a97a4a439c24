package nodes

import (
	"context"
	"encoding/json"
	"log/slog"
	"maps"
	"net/http"
	"testing"

	"github.com/tilecast/tilecast/catalog"
	"github.com/tilecast/tilecast/catalog/blob"
	"github.com/tilecast/tilecast/catalog/internal/routetest"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/nodeapi"
)

const adminGames = "/api/v1/admin/games"

// site is a replica: a registry beside a catalog that takes any text for a game. It trusts no old index.
type site struct {
	*Registry
	routetest.Client
}

func eachSite(t *testing.T, test func(t *testing.T, s site)) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) { test(t, newSite(t, d)) })
}

func newSite(t testing.TB, d *db.DB) site {
	log := slog.New(slog.DiscardHandler)
	store, err := blob.Open(t.TempDir())
	routetest.Must(t, err)
	games, err := catalog.New(catalog.Config{DB: d, Store: store, Log: log,
		Inspect: func(_ context.Context, p catalog.Package, _ bool) (catalog.Inspection, error) {
			return catalog.Inspection{Title: string(p.Main)}, nil
		}})
	routetest.Must(t, err)
	registry, err := New(Config{DB: d, Log: log})
	routetest.Must(t, err)
	registry.index.trustFor = 0
	router := httpapi.NewRouter(slog.Default())
	games.AdminRoutes(router)
	registry.NodeRoutes(router, router)
	registry.AdminRoutes(router, router)
	return site{registry, routetest.Client{T: t, Handler: router}}
}

type stored struct{ ID, Package string }

func (s site) upload(path, content string) stored {
	s.T.Helper()
	return routetest.As[stored](s.Upload("POST "+adminGames+path, "game.mrp", []byte(content)))
}

func (s site) setRule(game, rule string) routetest.Answer {
	return s.JSON("PUT "+adminGames+"/"+game+"/assignment", rule)
}

func (s site) send(call string, body any) routetest.Answer {
	text, err := json.Marshal(body)
	routetest.Must(s.T, err)
	return s.JSON(call, string(text))
}

// poller keeps a list of games as a node does.
type poller struct {
	nodeapi.Poll
	games map[string]string
}

func newPoller(name string, labels map[string]string) *poller {
	return &poller{nodeapi.Poll{Node: name, Labels: labels}, map[string]string{}}
}

// poll returns the number of parts that came.
func (p *poller) poll(s site) int {
	s.T.Helper()
	changes := routetest.As[nodeapi.Changes](s.send("POST "+nodeapi.PollPath, p.Poll).Is(http.StatusOK))
	for _, part := range changes.Parts {
		maps.DeleteFunc(p.games, func(game, _ string) bool { return nodeapi.PartOf(game) == part.Number })
		maps.Copy(p.games, part.Games)
		p.Have[part.Number] = part.Sum
	}
	return len(changes.Parts)
}
