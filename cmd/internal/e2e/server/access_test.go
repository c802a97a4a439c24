package server

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/go-chi/chi/v5"
	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/cmd/internal/control"
	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/cmd/internal/storage"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/emuagent/runtimes"
	"github.com/tilecast/tilecast/internal/nodeapi"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// audience is who a route is for.
type audience int

const (
	forAnybody audience = iota
	// forBrowsing is anybody where guests may play, and otherwise accounts and the operator's token.
	forBrowsing
	// forAccounts is guests, players and operators who have logged in.
	forAccounts
	// forNewGuests is accounts, and anonymous callers too where they may become guests.
	forNewGuests
	// forSeats is that, and the operator's token.
	forSeats
	forNodes
	forOperators
	// forBackEnds is operators, and tokens for logins.
	forBackEnds
)

// audiences must name every route of the router.
var audiences = map[string]audience{
	"GET /livez":   forAnybody,
	"GET /healthz": forAnybody,
	"GET /metrics": forOperators,

	"GET /api/v1/openapi.json": forAnybody,

	"GET /api/v1/me":                      forAnybody,
	"POST /api/v1/signup":                 forAnybody,
	"POST /api/v1/login":                  forAnybody,
	"POST /api/v1/oidc/begin":             forAnybody,
	"GET /api/v1/oidc/callback":           forAnybody,
	"POST /api/v1/oidc/finish":            forAnybody,
	"POST /api/v1/logout":                 forAnybody,
	"POST /api/v1/setup":                  forAnybody,
	"POST /api/v1/me/password":            forAccounts,
	"POST /api/v1/me/delete":              forAccounts,
	"GET /api/v1/me/preferences":          forAnybody,
	"PUT /api/v1/me/preferences/{key}":    forNewGuests,
	"DELETE /api/v1/me/preferences/{key}": forAccounts,

	"POST /api/v1/sessions": forSeats,
	// The session's id is its secret.
	"GET /api/v1/sessions/socket":                forAnybody,
	"GET /api/v1/sessions/{session}/socket":      forAnybody,
	"POST /api/v1/sessions/{session}/candidates": forAnybody,

	"POST /api/v1/joins":                         forSeats,
	"POST /api/v1/me/session/invites":            forNewGuests,
	"GET /api/v1/me/session/invites":             forAccounts,
	"DELETE /api/v1/me/session/invites":          forAccounts,
	"DELETE /api/v1/me/session/invites/{id}":     forAccounts,
	"DELETE /api/v1/me/session/joiners/{player}": forAccounts,

	"GET /api/v1/brand":               forAnybody,
	"GET /api/v1/brand/logo":          forAnybody,
	"PATCH /api/v1/admin/brand":       forOperators,
	"PUT /api/v1/admin/brand/logo":    forOperators,
	"DELETE /api/v1/admin/brand/logo": forOperators,

	"GET /api/v1/games":            forBrowsing,
	"GET /api/v1/games/{id}":       forBrowsing,
	"GET /api/v1/games/{id}/cover": forBrowsing,
	"GET /api/v1/popular":          forBrowsing,
	"GET /api/v1/tags":             forBrowsing,

	"GET /api/v1/me/saves":                        forAccounts,
	"GET /api/v1/me/saves/{game}":                 forAccounts,
	"DELETE /api/v1/me/saves/{game}":              forAccounts,
	"DELETE /api/v1/me/saves/{game}/slots/{slot}": forAccounts,
	"GET /api/v1/me/saves/{game}/export":          forAccounts,
	"POST /api/v1/me/saves/{game}/import":         forNewGuests,
	"POST /api/v1/me/saves/{game}/decline":        forNewGuests,
	"POST /api/v1/me/saves/{game}/restore":        forNewGuests,

	// Its signature is its guard.
	"POST /api/v1/billing/webhook":           forAnybody,
	"GET /api/v1/me/wallet":                  forAccounts,
	"POST /api/v1/me/wallet/redeem":          forNewGuests,
	"GET /api/v1/me/purchases":               forAccounts,
	"GET /api/v1/me/purchases/{id}":          forAccounts,
	"POST /api/v1/me/purchases/{id}/confirm": forNewGuests,
	"POST /api/v1/me/purchases/{id}/decline": forNewGuests,

	"GET /api/v1/admin/users/{id}/wallet":           forOperators,
	"POST /api/v1/admin/users/{id}/credits":         forOperators,
	"POST /api/v1/admin/users/{id}/debits":          forOperators,
	"GET /api/v1/admin/usage":                       forOperators,
	"GET /api/v1/admin/usage.csv":                   forOperators,
	"GET /api/v1/admin/purchases":                   forOperators,
	"GET /api/v1/admin/purchases.csv":               forOperators,
	"POST /api/v1/admin/purchases/{id}/refund":      forOperators,
	"GET /api/v1/admin/revenue":                     forOperators,
	"GET /api/v1/admin/revenue.csv":                 forOperators,
	"GET /api/v1/admin/ledger.csv":                  forOperators,
	"GET /api/v1/admin/code-batches":                forOperators,
	"POST /api/v1/admin/code-batches":               forOperators,
	"GET /api/v1/admin/code-batches/{id}/codes.csv": forOperators,
	"POST /api/v1/admin/code-batches/{id}/revoke":   forOperators,

	"POST /api/v1/node/saves/{player}/{game}/charge":       forNodes,
	"GET /api/v1/node/addresses":                           forNodes,
	"GET /api/v1/node/link":                                forNodes,
	"GET /api/v1/node/relays/{relay}":                      forNodes,
	"GET /api/v1/node/packages/{digest}":                   forNodes,
	"POST /api/v1/node/saves/{player}/{game}/claim":        forNodes,
	"POST /api/v1/node/saves/{player}/{game}/reinstate":    forNodes,
	"POST /api/v1/node/saves/{player}/{game}/check":        forNodes,
	"PUT /api/v1/node/saves/{player}/{game}":               forNodes,
	"PUT /api/v1/node/saves/{player}/{game}/recording":     forNodes,
	"POST /api/v1/node/journals":                           forNodes,
	"PUT /api/v1/node/saves/{player}/{game}/parts":         forNodes,
	"PUT /api/v1/node/saves/{player}/{game}/kept/{reason}": forNodes,
	"POST /api/v1/node/saves/{player}/{game}/slots/{slot}": forNodes,
	"PUT /api/v1/node/saves/{player}/{game}/slots/{slot}":  forNodes,

	"GET /api/v1/admin/fleet":                   forOperators,
	"GET /api/v1/admin/fleet/{name}":            forOperators,
	"PUT /api/v1/node/status/{name}":            forNodes,
	"GET /api/v1/admin/reports":                 forOperators,
	"GET /api/v1/admin/reports/{name}/packages": forOperators,
	"GET /api/v1/admin/assignments":             forOperators,
	"PUT /api/v1/admin/assignments":             forOperators,
	"GET /api/v1/admin/stranded-games":          forOperators,
	"GET /api/v1/admin/games/{id}/assignment":   forOperators,
	"PUT /api/v1/admin/games/{id}/assignment":   forOperators,
	"GET /api/v1/admin/nodes/{name}/drain":      forOperators,
	"PUT /api/v1/admin/nodes/{name}/drain":      forOperators,
	"DELETE /api/v1/admin/nodes/{name}/drain":   forOperators,

	"PATCH /api/v1/admin/games":                               forOperators,
	"GET /api/v1/admin/game-ids":                              forOperators,
	"GET /api/v1/admin/game-facets":                           forOperators,
	"POST /api/v1/admin/games/{id}/preview":                   forOperators,
	"GET /api/v1/admin/games/{id}/versions/{version}/preview": forOperators,
	"GET /api/v1/admin/games/{id}/players":                    forOperators,
	"POST /api/v1/admin/games/{id}/players/move":              forOperators,

	"GET /api/v1/admin/games":                forOperators,
	"POST /api/v1/admin/games":               forOperators,
	"POST /api/v1/admin/game-files":          forOperators,
	"GET /api/v1/admin/games/{id}":           forOperators,
	"PATCH /api/v1/admin/games/{id}":         forOperators,
	"DELETE /api/v1/admin/games/{id}":        forOperators,
	"GET /api/v1/admin/games/{id}/cover":     forOperators,
	"PUT /api/v1/admin/games/{id}/cover":     forOperators,
	"DELETE /api/v1/admin/games/{id}/cover":  forOperators,
	"GET /api/v1/admin/games/{id}/versions":  forOperators,
	"POST /api/v1/admin/games/{id}/versions": forOperators,
	"POST /api/v1/admin/games/{id}/restore":  forOperators,
	"POST /api/v1/admin/games/{id}/rollback": forOperators,
	"GET /api/v1/admin/users":                forOperators,
	"POST /api/v1/admin/users":               forOperators,
	"GET /api/v1/admin/users/{id}":           forOperators,
	"PATCH /api/v1/admin/users/{id}":         forOperators,
	"DELETE /api/v1/admin/users/{id}":        forOperators,
	"POST /api/v1/admin/users/{id}/password": forOperators,
	"POST /api/v1/admin/logins":              forBackEnds,
	"GET /api/v1/admin/tokens":               forOperators,
	"POST /api/v1/admin/tokens":              forOperators,
	"DELETE /api/v1/admin/tokens/{id}":       forOperators,
	"GET /api/v1/admin/nodes":                forOperators,
	"GET /api/v1/admin/sessions":             forOperators,
	"DELETE /api/v1/admin/sessions/{player}": forOperators,
	"GET /api/v1/admin/activity":             forOperators,
	"GET /api/v1/admin/scaling":              forOperators,
	"GET /api/v1/admin/scaling/wanted":       forOperators,
	"GET /api/v1/admin/scaling/decisions":    forOperators,
	"GET /api/v1/admin/recordings":           forOperators,
	"GET /api/v1/admin/recordings/{id}":      forOperators,
	"GET /api/v1/admin/audit":                forOperators,
}

func (a audience) admits(who string, guests bool) bool {
	hasAccount := who == "guest" || who == "player" || who == "operator"
	switch a {
	case forBrowsing:
		return hasAccount || who == "token" || guests
	case forAccounts:
		return hasAccount
	case forNewGuests:
		return hasAccount || (who == "anonymous" && guests)
	case forSeats:
		return hasAccount || (who == "anonymous" && guests) || who == "token"
	case forNodes:
		return who == "node"
	case forOperators:
		return who == "operator" || who == "token"
	case forBackEnds:
		return who == "operator" || who == "token" || who == "back end"
	default:
		return true
	}
}

func TestEveryRouteAdmitsOnlyItsOwn(t *testing.T) {
	t.Parallel()
	for _, guests := range []bool{true, false} {
		t.Run(fmt.Sprint("guests=", guests), func(t *testing.T) {
			t.Parallel()
			control := e2e.StartControl(t, fmt.Sprint("--guests=", guests))
			w := newRouteWalk(t, control, guests)
			for _, route := range routesOf(t, realRouter(t)) {
				for who := range w.callers {
					w.call(route, who)
				}
			}
			w.checkOwnerIsUnharmed()
		})
	}
}

// routesOf holds the table against the router. Logging out comes last, since it ends the walk.
func routesOf(t *testing.T, router chi.Routes) []string {
	var routes []string
	err := chi.Walk(router, func(method, path string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		if _, listed := audiences[method+" "+path]; listed {
			routes = append(routes, method+" "+path)
		} else {
			t.Errorf("say in audiences who %s %s is for", method, path)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	for route := range audiences {
		if !slices.Contains(routes, route) {
			t.Errorf("the router has no %s", route)
		}
	}
	const logout = "POST /api/v1/logout"
	return append(slices.DeleteFunc(slices.Sorted(slices.Values(routes)), func(route string) bool { return route == logout }), logout)
}

// routeWalk sends everybody after what one player, the owner, has stored in one game.
type routeWalk struct {
	t        *testing.T
	control  *e2e.Process
	guests   bool
	document *openapi3.T
	callers  map[string]e2e.Caller

	owner    e2e.Caller
	ownerID  string
	game     e2e.Game
	lease    *e2e.Lease
	progress *ctlpb.Progress
}

const (
	ownersFile       = "the-owners-file.sav"
	ownersPreference = "the owner's preference"
	ownersSnapshot   = "the owner's snapshot"
)

func newRouteWalk(t *testing.T, control *e2e.Process, guests bool) *routeWalk {
	url := control.URL
	w := &routeWalk{t: t, control: control, guests: guests, document: servedDocument(t, url), owner: e2e.NewCaller(t, url, ""), callers: map[string]e2e.Caller{
		"anonymous": {}, "player": e2e.NewCaller(t, url, ""), "operator": e2e.NewCaller(t, url, ""),
		"node": e2e.NewCaller(t, url, e2e.NodeToken), "token": e2e.NewCaller(t, url, e2e.AdminToken),
	}}
	admin, node := w.callers["token"], w.callers["node"]
	w.callers["player"].Enter("signup", "another player")
	admin.Must(http.MethodPatch, "/api/v1/admin/users/"+w.callers["operator"].Enter("signup", "operator"), map[string]string{"role": "operator"})
	backEnd := e2e.CallJSON[api.Token](admin, http.MethodPost, "/api/v1/admin/tokens", api.NewToken{Name: "site", Role: "logins"})
	w.callers["back end"] = e2e.NewCaller(t, url, backEnd.Secret)
	if guests {
		w.callers["guest"] = e2e.NewCaller(t, url, "")
		w.callers["guest"].Must(http.MethodPut, "/api/v1/me/preferences/hello", true)
	}

	w.game = e2e.CallJSON[e2e.Game](admin, http.MethodPost, "/api/v1/admin/games", e2e.FormFile(probe.Package()))
	w.ownerID = w.owner.Enter("signup", "owner")
	w.owner.Must(http.MethodPut, "/api/v1/me/preferences/secret", ownersPreference)
	w.lease = e2e.ClaimSaves(t, url, control.Database, w.ownerID, w.game.ID)
	w.progress = w.lease.Next(map[string][]byte{ownersFile: []byte("level 9")}, &ctlpb.Snapshot{Package: w.game.Package, Data: []byte(ownersSnapshot)})
	node.Must(http.MethodPut, w.lease.Path, w.progress)
	node.Must(http.MethodPut, w.lease.Path+"/slots/1", w.progress)

	// A node and an assignment give the operators' lists something to show. Paths get the game's id, so the node goes by that too.
	node.Must(http.MethodPut, nodeapi.StatusPath+w.game.ID, api.NodeSummary{
		Agents: []api.AgentProcess{{State: "running"}}, Problems: []api.Problem{{Error: "no device"}}, Labels: map[string]string{},
	})
	admin.Must(http.MethodPut, "/api/v1/admin/games/flash/assignment", map[string]any{"nodes": []string{w.game.ID}})
	return w
}

var pathParameter = regexp.MustCompile(`\{[^}]*\}|\*`)

// aim fills a route's parameters with what belongs to the owner.
func (w *routeWalk) aim(pattern string) string {
	return pathParameter.ReplaceAllStringFunc(pattern, func(parameter string) string {
		switch {
		case parameter == "{player}", strings.Contains(pattern, "/users/"):
			return w.ownerID
		case parameter == "{digest}":
			return w.game.Package
		case parameter == "{slot}":
			return "1"
		case parameter == "{key}":
			return "secret"
		default:
			return w.game.ID
		}
	})
}

func (w *routeWalk) call(route, who string) {
	method, pattern, _ := strings.Cut(route, " ")
	audience, caller, path := audiences[route], w.callers[who], w.aim(pattern)
	admitted := audience.admits(who, w.guests)
	if who == "anonymous" || who == "token" {
		// The last route may have given them a guest's cookie.
		caller = e2e.NewCaller(w.t, w.owner.Server, caller.Token)
	}
	// A node token opens no saves without a grant, so those routes stay aimed at the owner.
	if admitted && audience >= forNodes && method != http.MethodGet && !strings.Contains(pattern, "/node/saves/") {
		// They may change what is the owner's, so they must not be asked to.
		path = pathParameter.ReplaceAllString(pattern, "nothing")
	}
	var body any
	switch {
	case route == "POST /api/v1/joins":
		body = map[string]string{"code": "nothing"}
	case audience == forSeats:
		body = map[string]string{"game": "nothing"}
	case route == "POST /api/v1/me/password" && !admitted:
		// These two validate the body before they look for an account.
		body = map[string]string{"password": "old", "new_password": "new"}
	case route == "POST /api/v1/me/delete" && !admitted:
		body = map[string]string{}
	}

	reply := caller.Send(method, path, body)
	checkFitsDocument(w.t, w.document, route, reply)
	refused := slices.Contains([]string{"login_required", "forbidden", "bad_token"}, reply.ErrorCode())
	if refused == admitted || reply.Status == http.StatusInternalServerError || reply.ErrorCode() == "unknown_route" {
		w.t.Errorf("%s as %s: got %v, but admitted should be %v", route, who, reply, admitted)
	}
	if who != "node" || strings.Contains(pattern, "/node/saves/") {
		w.checkHides(route+" as "+who, reply, ownersFile, ownersPreference)
	}
	if method == http.MethodGet && who == "player" {
		reply := w.owner.Send(method, path, nil)
		checkFitsDocument(w.t, w.document, route, reply)
		w.checkHides(route+" as the owner", reply)
	}
}

// checkHides looks for the texts, and for the game's code and a snapshot, which only nodes may have.
func (w *routeWalk) checkHides(request string, reply e2e.Reply, texts ...string) {
	secrets := map[string][]byte{"the game's file": probe.Package()[:96], "a snapshot": []byte(ownersSnapshot)}
	for _, text := range texts {
		secrets[text] = []byte(text)
	}
	shown := withZipContents(w.t, reply.Body)
	for name, secret := range secrets {
		if bytes.Contains(shown, secret) || bytes.Contains(shown, []byte(base64.RawStdEncoding.EncodeToString(secret[:len(secret)/3*3]))) {
			w.t.Errorf("%s gives away %s", request, name)
		}
	}
}

// withZipContents appends to a zip what it holds.
func withZipContents(t *testing.T, data []byte) []byte {
	archive, notZip := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	for i := 0; notZip == nil && i < len(archive.File); i++ {
		content, err := fs.ReadFile(archive, archive.File[i].Name)
		if err != nil {
			t.Fatal(err)
		}
		data = slices.Concat(data, content)
	}
	return data
}

// checkOwnerIsUnharmed also shows that the secrets were there to be found.
func (w *routeWalk) checkOwnerIsUnharmed() {
	node := w.callers["node"]
	// A lease that anybody else had taken would make this fail.
	slot := node.Must(http.MethodPost, w.lease.Path+"/slots/1", w.progress)
	stored := e2e.ClaimSaves(w.t, node.Server, w.control.Database, w.ownerID, w.game.ID).Stored
	if !proto.Equal(stored.GetSnapshot(), w.progress.GetSnapshot()) || !maps.Equal(stored.GetFiles(), w.progress.GetFiles()) {
		w.t.Errorf("the owner's progress became %v", stored)
	}
	for want, got := range map[string][]byte{
		ownersSnapshot:               slot,
		string(probe.Package()[:96]): node.Must(http.MethodGet, "/api/v1/node/packages/"+w.game.Package, nil),
		ownersPreference:             w.owner.Must(http.MethodGet, "/api/v1/me/preferences", nil),
		"level 9":                    withZipContents(w.t, w.owner.Must(http.MethodGet, "/api/v1/me/saves/"+w.game.ID+"/export", nil)),
	} {
		if !bytes.Contains(got, []byte(want)) {
			w.t.Errorf("%.30q is missing from %.100q", want, got)
		}
	}
}

// realRouter is that of a server that no test uses otherwise.
func realRouter(t *testing.T) chi.Routes {
	t.Helper()
	games, err := runtimes.New(runtimes.Config{})
	if err != nil {
		t.Fatal(err)
	}
	server, err := control.Start(t.Context(), control.Config{
		Listen: "127.0.0.1:0", Storage: storage.Config{Data: t.TempDir()}, Runtimes: games, Log: slog.New(slog.DiscardHandler),
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Stop)
	return server.Router
}
