package node

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/internal/apiclient"
	"github.com/tilecast/tilecast/internal/testenv"
)

func TestGamesListenOnLoopbackWhileTheServerIsThere(t *testing.T) {
	for server, want := range map[string]string{
		"127.0.0.1:8080": "127.0.0.1:0", "http://LocalHost.:8080/": "127.0.0.1:0", "http://0.0.0.0:8080": "127.0.0.1:0", ":8080": "127.0.0.1:0",
		"https://[::1]": "[::1]:0", "http://[::ffff:127.0.0.1]": "127.0.0.1:0", "https://localhost.example": ":0", "192.0.2.7:8080": ":0",
	} {
		client, err := apiclient.New(server, "", nil)
		testenv.Must(t, err)
		if got, err := (Config{Server: client.Server.String()}).gameAddress(1); got.String() != want {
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
			dir, release, err := claimData("")
			if err != nil || dir != want {
				t.Fatalf("got %s (%v), want %s", dir, err, want)
			}
			name, err := storedName(dir)
			if err != nil || slices.Contains(rounds[round], name) {
				t.Errorf("the name %q (%v) after %q", name, err, rounds[round])
			}
			rounds[round], releases = append(rounds[round], name), append(releases, release)
		}
		if _, _, err := claimData("tilecast-node"); !strings.Contains(fmt.Sprint(err), "another tilecast is using tilecast-node") {
			t.Errorf("a folder that was named and is in use gives %v", err)
		}
		for _, release := range releases {
			release()
		}
	}
	if !slices.Equal(rounds[0], rounds[1]) {
		t.Errorf("the names %q became %q", rounds[0], rounds[1])
	}

	testenv.Must(t, os.WriteFile(nameFile, []byte("\ufeff机房-1 \r\n\r\n"), 0o600))
	if name, err := storedName("."); name != "机房-1" {
		t.Errorf("a name as Notepad saves it gives %q (%v)", name, err)
	}
}
