package server

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/go-chi/chi/v5"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/internal/nodeapi"
	"github.com/tilecast/tilecast/proto/api"
)

func servedDocument(t *testing.T, server string) *openapi3.T {
	t.Helper()
	document, err := openapi3.NewLoader().LoadFromData(e2e.NewCaller(t, server, "").Must(http.MethodGet, "/api/v1/openapi.json", nil))
	if err == nil {
		err = document.Validate(t.Context())
	}
	if err != nil {
		t.Fatalf("the OpenAPI document is not valid: %v", err)
	}
	return document
}

func TestOpenAPIDocumentHasExactlyTheRoutersRoutes(t *testing.T) {
	t.Parallel()
	control := e2e.StartControl(t)
	unserved := map[string]bool{}
	for path, item := range servedDocument(t, control.URL).Paths.Map() {
		for method, operation := range item.Operations() {
			unserved[method+" "+path] = true
			if operation.Responses.Default() == nil {
				t.Errorf("%s %s documents no failure", method, path)
			}
		}
	}
	err := chi.Walk(realRouter(t), func(method, path string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		if !unserved[method+" "+path] {
			t.Errorf("%s %s is not in the document", method, path)
		}
		delete(unserved, method+" "+path)
		return nil
	})
	if err != nil || len(unserved) > 0 {
		t.Errorf("documented, but not in the router: %v (%v)", slices.Sorted(maps.Keys(unserved)), err)
	}
}

func TestAnswersFitTheirSchemas(t *testing.T) {
	t.Parallel()
	server := e2e.StartServe(t, e2e.TokenFlags...)
	document, admin, player := servedDocument(t, server.URL), e2e.NewCaller(t, server.URL, e2e.AdminToken), e2e.NewCaller(t, server.URL, "")
	game := e2e.CallJSON[e2e.Game](admin, http.MethodPost, "/api/v1/admin/games", e2e.FormFile(probe.Package())).ID
	user := player.Enter("signup", "ann")
	player.Must(http.MethodPost, "/api/v1/sessions", map[string]string{"game": game})
	admin.Must(http.MethodPost, "/api/v1/admin/tokens", map[string]string{"name": "rack", "role": "node"})
	// Every path below gets the game's id, so a node goes by that too.
	e2e.NewCaller(t, server.URL, e2e.NodeToken).Must(http.MethodPut, nodeapi.StatusPath+game, api.NodeSummary{
		Agents: []api.AgentProcess{{State: "running"}}, Problems: []api.Problem{{Error: "no device"}}, Labels: map[string]string{},
	})
	admin.Must(http.MethodPut, "/api/v1/admin/games/flash/assignment", map[string]any{"nodes": []string{game}})

	checked := 0
	for pattern, item := range document.Paths.Map() {
		if item.Get == nil || item.Get.Responses.Status(http.StatusOK) == nil || strings.HasPrefix(pattern, "/api/v1/node/") {
			continue
		}
		content := item.Get.Responses.Status(http.StatusOK).Value.Content.Get("application/json")
		// This server has no autoscaler, and so no wanted size.
		if content == nil || pattern == "/api/v1/admin/scaling/wanted" {
			continue
		}
		caller, id := player, game
		if strings.HasPrefix(pattern, "/api/v1/admin/") {
			caller = admin
		}
		if strings.Contains(pattern, "/users/") {
			id = user
		}
		answer := e2e.CallJSON[any](caller, http.MethodGet, pathParameter.ReplaceAllString(pattern, id), nil)
		if err := content.Schema.Value.VisitJSON(answer); err != nil {
			t.Errorf("GET %s: %v", pattern, err)
		}
		checked++
	}
	if checked < 15 {
		t.Errorf("only %d answers were checked", checked)
	}

	for _, wrong := range [][3]string{
		{http.MethodGet, "/api/v1/admin/nothing", "unknown_route"},
		{http.MethodPut, "/api/v1/admin/nodes", "bad_method"},
		{http.MethodDelete, "/api/v1/admin/sessions/nobody", "unknown_session"},
	} {
		reply := admin.Send(wrong[0], wrong[1], nil)
		var answer any
		_ = json.Unmarshal(reply.Body, &answer)
		if err := document.Components.Schemas["Error"].Value.VisitJSON(answer); err != nil || reply.ErrorCode() != wrong[2] {
			t.Errorf("%v: got %v (%v)", wrong, reply, err)
		}
	}
}

func TestMetricsCountSeatsAllocationsAndRequests(t *testing.T) {
	t.Parallel()
	server := e2e.StartServe(t, e2e.TokenFlags...)
	for _, game := range []string{"demo", "nothing"} {
		e2e.NewCaller(t, server.URL, "").Send(http.MethodPost, "/api/v1/sessions", map[string]string{"game": game})
	}
	metrics := string(e2e.NewCaller(t, server.URL, e2e.AdminToken).Must(http.MethodGet, "/metrics", nil))
	for _, want := range []string{
		"tilecast_nodes 1",
		`tilecast_seats{state="waiting"} `,
		`tilecast_allocations_total{outcome="ok"} 1`,
		`tilecast_allocations_total{outcome="unknown_game"} 1`,
		`tilecast_http_requests_total{method="POST",route="/api/v1/sessions",status="404"} 1`,
		"tilecast_turn_allocations 0",
		"go_goroutines ",
	} {
		if !strings.Contains(metrics, "\n"+want) {
			t.Errorf("the metrics lack %s", want)
		}
	}
}
