package control

import (
	"compress/gzip"
	"context"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"

	"github.com/tilecast/tilecast/catalog"
	"github.com/tilecast/tilecast/catalog/assignments"
	"github.com/tilecast/tilecast/catalog/brand"
	"github.com/tilecast/tilecast/catalog/saves"
	"github.com/tilecast/tilecast/internal/account"
	"github.com/tilecast/tilecast/internal/billing"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/replica"
	"github.com/tilecast/tilecast/internal/telemetry"
	"github.com/tilecast/tilecast/internal/usage"
	"github.com/tilecast/tilecast/nodemgr/autoscale"
	"github.com/tilecast/tilecast/nodemgr/fleet"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/signaling"
)

// transferTimeout is how long a package or a save may take over a slow link.
const transferTimeout = 15 * time.Minute

// parts are what has routes.
type parts struct {
	accounts    *account.Service
	catalog     *catalog.Catalog
	brand       *brand.Store
	saves       *saves.Store
	billing     *billing.Service
	usage       *usage.Service
	assignments *assignments.Service
	signaling   *signaling.Server
	fleet       *fleet.Fleet
	// scaler is nil when autoscaling is off.
	scaler   *autoscale.Scaler
	replicas *replica.Set
	metrics  *telemetry.Metrics
	health   *health
	pages    http.Handler
}

// router puts each part's routes behind their guard. TestEveryRouteAdmitsOnlyItsOwn lists them all.
func (p parts) router(log *slog.Logger) httpapi.Router {
	router := httpapi.NewRouter(log)
	// A request counts at the replica that the caller reached, and not again at the one that it is forwarded to.
	router.Use(middleware.Maybe(p.metrics.Observe, func(r *http.Request) bool { return !replica.IsForwarded(r) }), middleware.GetHead)
	router.ServeDocument()

	anybody := router.With(p.accounts.Anybody)
	p.accounts.OpenRoutes(anybody)
	p.brand.OpenRoutes(anybody)
	p.signaling.PlayerRoutes(anybody)
	p.billing.ProviderRoutes(anybody)

	// This is for long answers that hold no secret, whose length would tell of it.
	compress := middleware.Compress(gzip.DefaultCompression, "application/json")
	public := router.With(p.accounts.Public, compress)
	p.catalog.PublicRoutes(public)
	p.usage.PublicRoutes(public)

	players := router.With(p.accounts.Players, allowTransfer)
	p.accounts.PlayerRoutes(players)
	p.saves.PlayerRoutes(players)
	p.billing.PlayerRoutes(players)
	// The guards come second, or both replicas would make a guest.
	p.signaling.InviteRoutes(router.With(p.replicas.ToLeader, p.accounts.Anybody), router.With(p.replicas.ToLeader, p.accounts.Players))

	nodes := router.With(p.accounts.Nodes, allowTransfer)
	p.signaling.NodeRoutes(nodes)
	p.catalog.NodeRoutes(nodes.With(p.assignments.OnlyAssigned(p.accounts.AdmitNode)))
	p.saves.NodeRoutes(nodes)
	p.fleet.NodeRoutes(nodes.With(p.replicas.ToLeader))

	operators := router.With(p.accounts.Operators, allowTransfer)
	p.accounts.AdminRoutes(operators)
	p.accounts.BackEndRoutes(router.With(p.accounts.BackEnds))
	p.catalog.AdminRoutes(operators)
	p.brand.AdminRoutes(operators)
	p.saves.RecordingRoutes(operators)
	p.assignments.AdminRoutes(operators)
	p.saves.AdminRoutes(operators, saves.Players{Name: p.accounts.Name, EndSession: (&gameEnder{p.signaling}).playerMoved})
	p.billing.AdminRoutes(operators.With(compress))
	p.usage.AdminRoutes(operators)
	// The guard comes second, or both replicas would write to the audit log.
	leader := router.With(p.replicas.ToLeader, p.accounts.Operators)
	p.fleet.AdminRoutes(leader.With(compress))
	p.assignments.FleetRoutes(leader, p.fleet.Nodes)
	p.scaler.AdminRoutes(leader)

	p.serverRoutes(router, operators)

	router.MethodNotAllowed(func(w http.ResponseWriter, r *http.Request) { refuseMethod(router, w, r) })
	router.NotFound(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/api/") {
			httpapi.WriteError(w, api.UnknownRoute.Errorf("there is no such route; see /api/v1/openapi.json"))
			return
		}
		p.accounts.RenewCookie(p.pages).ServeHTTP(w, r)
	})
	return router
}

// serverRoutes tell of the server itself.
func (p parts) serverRoutes(anybody, operators httpapi.Router) {
	httpapi.Act(anybody, httpapi.Op{
		Route: "GET /livez", ID: "getLiveness", Summary: "See that the process answers", Status: http.StatusOK,
	}, func(context.Context, *struct{}) error { return nil })

	httpapi.Act(anybody.With(p.health.require, p.replicas.ToLeader), httpapi.Op{
		Route: "GET /healthz", ID: "getHealth", Summary: "See whether games can be played", Status: http.StatusOK,
		Description: "Fails with 503 while the server starts, the database takes no writes, or no node is ready.",
	}, func(context.Context, *struct{}) error {
		if !p.signaling.Ready() {
			return api.Unavailable.Errorf("no node is ready to run games")
		}
		return nil
	})

	httpapi.Raw(operators, httpapi.Op{
		Route: "GET /metrics", ID: "getMetrics", Summary: "Get the metrics, for Prometheus", Produces: "text/plain",
	}, func(w http.ResponseWriter, r *http.Request, _ *struct{}) error {
		p.metrics.Handler().ServeHTTP(w, r)
		return nil
	})
}

func refuseMethod(router httpapi.Router, w http.ResponseWriter, r *http.Request) {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		if router.Match(chi.NewRouteContext(), method, r.URL.EscapedPath()) {
			allowed = append(allowed, method)
		}
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	httpapi.WriteError(w, api.BadMethod.Errorf("this route does not take %s", r.Method))
}

// allowTransfer lifts the server's timeouts, which are short for callers that no guard has admitted.
func allowTransfer(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		connection, deadline := http.NewResponseController(w), time.Now().Add(transferTimeout)
		_ = connection.SetReadDeadline(deadline)
		_ = connection.SetWriteDeadline(deadline)
		next.ServeHTTP(w, r)
	})
}
