package server

import (
	"encoding/json"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/internal/testenv"
)

func servedDocument(t *testing.T, server string) *openapi3.T {
	t.Helper()
	document, err := openapi3.NewLoader().LoadFromData(e2e.NewCaller(t, server, "").Must(http.MethodGet, "/api/v1/openapi.json", nil))
	if err == nil {
		err = document.Validate(t.Context(), openapi3.AllowExtraSiblingFields("patternDescription"))
	}
	if err != nil {
		t.Fatalf("the OpenAPI document is not valid: %v", err)
	}
	return document
}

// checkFitsDocument wants a route in the document, and its answer as described there: the pages' types come from that.
// The server itself validates requests by the same schemas.
func checkFitsDocument(t *testing.T, document *openapi3.T, route string, reply e2e.Reply) {
	t.Helper()
	method, pattern, _ := strings.Cut(route, " ")
	item := document.Paths.Value(strings.Replace(pattern, "*", "{name}", 1))
	if item == nil || item.GetOperation(method) == nil {
		t.Errorf("%s is not in the document", route)
		return
	}
	responses := item.GetOperation(method).Responses
	response := responses.Status(reply.Status)
	if response == nil && reply.Status >= http.StatusBadRequest {
		response = responses.Default()
	}
	if response == nil {
		t.Errorf("%s answered %v, which the document does not list", route, reply)
		return
	}
	content := response.Value.Content.Get("application/json")
	// A request that is no WebSocket handshake is refused by that protocol, in plain text.
	if content == nil || reply.Status == http.StatusUpgradeRequired {
		return
	}
	var answer any
	err := json.Unmarshal(reply.Body, &answer)
	if err == nil {
		err = content.Schema.Value.VisitJSON(answer)
	}
	if err != nil {
		t.Errorf("%s answered %v: %.300v", route, reply, err)
	}
}

func TestTheConsoleNamesEveryAuditedAction(t *testing.T) {
	t.Parallel()
	words, err := os.ReadFile(e2e.InRepository("webclient/src/console/words/en.ts"))
	testenv.Must(t, err)
	_, actions, _ := strings.Cut(string(words), "\n  audit: {")
	for path, item := range servedDocument(t, e2e.StartControl(t).URL).Paths.Map() {
		for method, operation := range item.Operations() {
			isAudited := strings.HasPrefix(path, "/api/v1/admin/") && method != http.MethodGet
			if isAudited && !strings.Contains(actions, " "+operation.OperationID+": ") {
				t.Errorf("the audit log would show %s as a raw request", operation.OperationID)
			}
		}
	}
}

func TestALiveSessionFitsTheDocument(t *testing.T) {
	t.Parallel()
	server := e2e.StartServe(t, e2e.TokenFlags...).URL
	document, admin := servedDocument(t, server), e2e.NewCaller(t, server, e2e.AdminToken)
	seat := e2e.NewCaller(t, server, "").Send(http.MethodPost, "/api/v1/sessions", map[string]string{"game": "flash"})
	checkFitsDocument(t, document, "POST /api/v1/sessions", seat)
	for _, list := range []string{"sessions", "nodes", "fleet", "activity"} {
		checkFitsDocument(t, document, "GET /api/v1/admin/"+list, admin.Send(http.MethodGet, "/api/v1/admin/"+list, nil))
	}
}
