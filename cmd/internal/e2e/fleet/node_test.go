package fleet

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/internal/testenv"
)

// wantLastLine wants the last line to name the cause, and no other to read like an error of the command.
func wantLastLine(t *testing.T, p *e2e.Process, cause string) {
	t.Helper()
	err := p.Wait()
	_, last, _ := strings.Cut("\n"+p.Log.String(), "\ntilecast: ")
	if err == nil || strings.Count(last, "\n") != 1 || !strings.Contains(last, cause) {
		t.Errorf("it ended with %v and %q, want one line with %q", err, last, cause)
	}
}

func TestARefusedOrRevokedTokenEndsTheNode(t *testing.T) {
	t.Parallel()
	control := e2e.StartControl(t)
	admin := e2e.ShellOn(t, control)
	for token, cause := range map[string]string{"made-up": "the token is wrong or was revoked", e2e.AdminToken: "needs a node token"} {
		wantLastLine(t, e2e.LaunchNode(t, control.URL, "a", "--node-token", token), cause)
	}

	token := e2e.AdminJSON[struct{ ID, Secret string }](admin, "tokens", "create", "rack", "--role", "node")
	node := e2e.StartNode(t, control.URL, "a", "--node-token", " "+token.Secret+"\r\n")
	startPlayer(t, control.URL, "demo")
	admin.Wants([]string{"tokens", "revoke", token.ID}, token.ID)
	wantLastLine(t, node, "the server refused the token")
	testenv.Await(t, "the node is unlisted", func() bool { return control.Probe("/healthz") == http.StatusServiceUnavailable })
}

func TestBadNodeFlagsNameTheirCauseAndMakeNothing(t *testing.T) {
	t.Parallel()
	data := filepath.Join(t.TempDir(), "data")
	for cause, flags := range map[string][]string{
		"give --node-token":          {"--node-token", " "},
		"a line break":               {"--node-token", "id\nsecret"},
		"not a server's address":     {"--server", "ftp://127.0.0.1"},
		"not a node's name":          {"--name", "rack 1"},
		"not a label like region=eu": {"--label", "eu"},
		"both eu and us":             {"--label", "region=eu", "--region", "us"},
		"--seats must be":            {"--seats", "10001"},
		"--drain-limit must be":      {"--drain-limit", "0s"},
		"--poll-every must be":       {"--poll-every", "1h"},
		"not a host and port":        {"--game-listen", "40000"},
		"add --game-listen":          {"--public-address", "127.0.0.2"},
		"--system":                   {"--system", data},
	} {
		_, err := e2e.Run(t, slices.Concat([]string{"node", "--server", "127.0.0.1:0", "--node-token", "t", "--data", data}, flags)...)
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q failed with %v, want %q", flags, err, cause)
		}
	}
	if _, err := os.Stat(data); err == nil {
		t.Error("the data folder was made")
	}
}
