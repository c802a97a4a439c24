package main

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/tilecast/tilecast/proto/api"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"

	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/webclient"
)

// transferLimit is how long a package or a save may take over a slow link.
const transferLimit = 15 * time.Minute

// addRoutes puts each part's routes behind their guard. TestEveryRouteAdmitsOnlyItsOwn lists them all.
func (c *controlPlane) addRoutes(context.Context) error {
	page, err := webclient.Handler()
	if err != nil {
		return err
	}
	c.router = httpapi.NewRouter(c.log)
	c.router.Use(c.metrics.Observe, middleware.GetHead)
	c.router.Get("/livez", func(http.ResponseWriter, *http.Request) {})
	c.router.With(c.whenSound, c.replicas.ToLeader).Get("/healthz", httpapi.HandlerFunc(c.log, c.health))

	anybody := c.router.With(c.accounts.Anybody)
	c.accounts.OpenRoutes(anybody)
	c.signaling.PlayerRoutes(anybody)

	public := c.router.With(c.accounts.Public)
	c.catalog.PublicRoutes(public)

	players := c.router.With(c.accounts.Players, allowTransfer)
	c.accounts.PlayerRoutes(players)
	c.saves.PlayerRoutes(players)

	nodes := c.router.With(c.accounts.Nodes, allowTransfer)
	c.signaling.NodeRoutes(nodes)
	c.catalog.NodeRoutes(nodes.With(c.nodes.OnlyAssigned))
	c.saves.NodeRoutes(nodes)
	c.nodes.NodeRoutes(nodes, nodes.With(c.replicas.ToLeader))

	operators := c.router.With(c.accounts.Operators, allowTransfer)
	c.accounts.AdminRoutes(operators)
	c.catalog.AdminRoutes(operators)
	c.addMonitorRoutes(operators)

	c.router.MethodNotAllowed(c.refuseMethod)
	c.router.NotFound(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/api/") {
			httpapi.WriteError(w, api.UnknownRoute.Errorf("there is no such route; see /api/v1/openapi.json"))
			return
		}
		page.ServeHTTP(w, r)
	})
	return nil
}

func (c *controlPlane) refuseMethod(w http.ResponseWriter, r *http.Request) {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		if c.router.Match(chi.NewRouteContext(), method, r.URL.EscapedPath()) {
			allowed = append(allowed, method)
		}
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	httpapi.WriteError(w, api.BadMethod.Errorf("this route does not take %s", r.Method))
}

// allowTransfer lifts the server's timeouts, which are short for callers that no guard has admitted.
func allowTransfer(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		connection, deadline := http.NewResponseController(w), time.Now().Add(transferLimit)
		_ = connection.SetReadDeadline(deadline)
		_ = connection.SetWriteDeadline(deadline)
		next.ServeHTTP(w, r)
	})
}
