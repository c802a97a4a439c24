package assignments

import (
	"context"
	"log/slog"
	"testing"

	"github.com/tilecast/tilecast/catalog"
	"github.com/tilecast/tilecast/catalog/blob"
	"github.com/tilecast/tilecast/catalog/internal/routetest"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/testenv"
)

const adminGames = "/api/v1/admin/games"

// site is a replica: the assignments beside a catalog that takes any text for a game.
type site struct {
	*Service
	routetest.Client
}

func eachSite(t *testing.T, test func(t *testing.T, s site)) {
	dbtest.Each(t, func(t *testing.T, d *db.DB) { test(t, newSite(t, d)) })
}

func newSite(t testing.TB, d *db.DB) site {
	log := slog.New(slog.DiscardHandler)
	store, err := blob.Open(t.TempDir())
	testenv.Must(t, err)
	games, err := catalog.New(catalog.Config{DB: d, Store: store, Log: log,
		Inspect: func(_ context.Context, p catalog.Package, _ bool) (catalog.Inspection, error) {
			return catalog.Inspection{Title: string(p.Main)}, nil
		}})
	testenv.Must(t, err)
	service := New(d, log)
	router := httpapi.NewRouter(slog.Default())
	games.AdminRoutes(router)
	service.AdminRoutes(router)
	return site{service, routetest.Client{T: t, Handler: router}}
}

type stored struct{ ID, Package string }

func (s site) upload(path, content string) stored {
	s.T.Helper()
	return routetest.As[stored](s.Upload("POST "+adminGames+path, "game.mrp", []byte(content)))
}

func (s site) setRule(game, rule string) routetest.Answer {
	return s.JSON("PUT "+adminGames+"/"+game+"/assignment", rule)
}

// poller keeps a list of games as a node does.
type poller struct {
	name, etag    string
	labels, games map[string]string
}

func newPoller(name string, labels map[string]string) *poller {
	return &poller{name: name, labels: labels}
}

// poll reports whether a new list came.
func (p *poller) poll(s site) bool {
	s.T.Helper()
	etag, games, err := s.Games(s.T.Context(), p.name, p.labels, p.etag)
	testenv.Must(s.T, err)
	if etag == p.etag && games == nil {
		return false
	}
	p.etag, p.games = etag, map[string]string{}
	for _, game := range games {
		p.games[game.Game] = game.Package
	}
	return true
}
