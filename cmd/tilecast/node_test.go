package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// wantLastLine wants the last line to name the cause, and no other to read like an error of the command.
func wantLastLine(t *testing.T, p *process, cause string) {
	t.Helper()
	err := p.Wait()
	_, last, _ := strings.Cut("\n"+p.Log.String(), "\ntilecast: ")
	if err == nil || strings.Count(last, "\n") != 1 || !strings.Contains(last, cause) {
		t.Errorf("it ended with %v and %q, want one line with %q", err, last, cause)
	}
}

func TestARefusedOrRevokedTokenEndsTheNode(t *testing.T) {
	t.Parallel()
	control := startControlProcess(t)
	admin := shellOn(t, control)
	for token, cause := range map[string]string{"made-up": "the token is wrong or was revoked", fixedAdminToken: "needs a node token"} {
		wantLastLine(t, launchNode(t, control.URL, "a", "--node-token", token), cause)
	}

	token := adminJSON[struct{ ID, Secret string }](admin, "tokens", "create", "rack", "--role", "node")
	node := startNode(t, control.URL, "a", "--node-token", " "+token.Secret+"\r\n")
	sitDown(t, control.URL, "demo")
	admin.wants([]string{"tokens", "revoke", token.ID}, token.ID)
	wantLastLine(t, node, "the server refused the node token")
	awaitTrue(t, "the node is unlisted", func() bool { return control.Probe("/healthz") == http.StatusServiceUnavailable })
}

func TestBadNodeFlagsNameTheirCauseAndMakeNothing(t *testing.T) {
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
		_, err := tilecast(t, slices.Concat([]string{"node", "--server", "127.0.0.1:0", "--node-token", "t", "--data", data}, flags)...)
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q failed with %v, want %q", flags, err, cause)
		}
	}
	if _, err := os.Stat(data); err == nil {
		t.Error("the data folder was made")
	}
}

func TestGamesListenOnLoopbackWhileTheServerIsThere(t *testing.T) {
	for server, want := range map[string]string{
		"127.0.0.1:8080": "127.0.0.1:0", "http://LocalHost.:8080/": "127.0.0.1:0", "http://0.0.0.0:8080": "127.0.0.1:0", ":8080": "127.0.0.1:0",
		"https://[::1]": "[::1]:0", "http://[::ffff:127.0.0.1]": "127.0.0.1:0", "https://localhost.example": ":0", "192.0.2.7:8080": ":0",
	} {
		all, _, err := parse(t.Context(), []string{"node", "--server", server}, console{})
		if err != nil {
			t.Fatal(err)
		}
		if got, err := all.Node.gameAddress(1); got.String() != want {
			t.Errorf("for %s the games listen at %v (%v), want %s", server, got, err, want)
		}
	}
}

func TestNodesSideBySideGetFoldersAndLastingNamesOfTheirOwn(t *testing.T) {
	t.Chdir(t.TempDir())
	var rounds [2][]string
	for round := range rounds {
		var releases []func()
		for _, want := range []string{"tilecast-node", "tilecast-node-2", "tilecast-node-3"} {
			dir, release, err := claimNodeData("")
			if err != nil || dir != want {
				t.Fatalf("got %s (%v), want %s", dir, err, want)
			}
			name, err := keptNodeName(dir)
			if err != nil || slices.Contains(rounds[round], name) {
				t.Errorf("the name %q (%v) after %q", name, err, rounds[round])
			}
			rounds[round], releases = append(rounds[round], name), append(releases, release)
		}
		if _, _, err := claimNodeData("tilecast-node"); !strings.Contains(fmt.Sprint(err), "another tilecast is using tilecast-node") {
			t.Errorf("a folder that was named and is in use gives %v", err)
		}
		for _, release := range releases {
			release()
		}
	}
	if !slices.Equal(rounds[0], rounds[1]) {
		t.Errorf("the names %q became %q", rounds[0], rounds[1])
	}

	if name, err := keptNodeName(filepath.Dir(fileWith(t, nodeNameFile, "\ufeff机房-1 \r\n\r\n"))); name != "机房-1" {
		t.Errorf("a name as Notepad saves it gives %q (%v)", name, err)
	}
}
