package network

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/natbed"
)

// reportOn runs a command with --json on a machine.
func reportOn[Report any](t *testing.T, machine *natbed.Machine, args ...string) (report Report) {
	t.Helper()
	out, err := e2e.CommandOn(t, machine, append(args, "--json")...).Output()
	if err == nil {
		err = json.Unmarshal(out, &report)
	}
	if err != nil {
		t.Fatalf("tilecast %v printed %q: %v", args, out, err)
	}
	return report
}

func coturn(t *testing.T, port int, _ string) {
	t.Helper()
	dir := t.TempDir()
	server := exec.CommandContext(t.Context(), testenv.Tool(t, "turnserver"), "-n", "--use-auth-secret", "--static-auth-secret", e2e.TurnSecret,
		"--realm", "tilecast", "--listening-ip", natbed.Address, "--relay-ip", natbed.Address, "--listening-port", fmt.Sprint(port),
		"--no-tls", "--no-dtls", "--no-cli", "--no-tcp-relay", "--no-rfc5780", "--relay-threads", "0",
		"--denied-peer-ip=0.0.0.0-255.255.255.255", "--allowed-peer-ip="+natbed.Address,
		"--db", filepath.Join(dir, "db"), "--pidfile", filepath.Join(dir, "pid"), "--log-file", filepath.Join(dir, "log"))
	e2e.StartListening(t, server, fmt.Sprintf("%s:%d", natbed.Address, port))
}

// together runs subtests at once, however few cores there are. They spend their time waiting.
func together(t *testing.T, subtests map[string]func(*testing.T)) {
	var all sync.WaitGroup
	for name, subtest := range subtests {
		all.Go(func() { t.Run(name, subtest) })
	}
	all.Wait()
}
