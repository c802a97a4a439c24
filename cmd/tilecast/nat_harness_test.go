package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tilecast/tilecast/emuagent"
	"github.com/tilecast/tilecast/emuagent/runtimes"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/natbed"
)

// asAgentVariable makes the test binary an agent of the server that it names.
const asAgentVariable = "TILECAST_TEST_AS_AGENT"

func init() {
	if server := os.Getenv(asAgentVariable); server != "" {
		log.Fatal(runAgent(server))
	}
}

func runAgent(server string) error {
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(0)
	}()
	socket, err := net.ListenPacket("udp", ":0")
	if err != nil {
		return err
	}
	fetch := func(ctx context.Context, digest string) ([]byte, error) {
		request, _ := http.NewRequestWithContext(ctx, http.MethodGet, server+"/api/v1/node/packages/"+digest, nil)
		request.Header.Set("Authorization", "Bearer "+fixedNodeToken)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return nil, err
		}
		defer response.Body.Close()
		return io.ReadAll(response.Body)
	}
	games, err := runtimes.New(runtimes.Config{})
	if err != nil {
		return err
	}
	agent, err := emuagent.New(emuagent.Config{
		Server: server, NodeToken: fixedNodeToken, Seats: 8, Socket: socket, Library: games.Library(fetch),
	})
	if err != nil {
		return err
	}
	return agent.Run(context.Background())
}

// selfOn returns a command for this binary on a machine, in the role that the variable gives it.
func selfOn(t *testing.T, machine *natbed.Machine, variable string, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := machine.Command(self, args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), variable), t.Output()
	// The process ends when its input closes.
	if _, err := cmd.StdinPipe(); err != nil {
		t.Fatal(err)
	}
	return cmd
}

// startUntil leaves a command running for the rest of the test, and returns once it has printed the text.
func startUntil(t *testing.T, cmd *exec.Cmd, text string) {
	t.Helper()
	out, err := cmd.StdoutPipe()
	cmd.Stderr = cmd.Stdout
	if err := errors.Join(err, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	printed, ended := make(chan struct{}), make(chan struct{})
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		<-ended
		_ = cmd.Wait()
	})
	go func() {
		defer close(ended)
		signal := sync.OnceFunc(func() { close(printed) })
		for lines := bufio.NewScanner(out); lines.Scan(); {
			if t.Log(lines.Text()); strings.Contains(lines.Text(), text) {
				signal()
			}
		}
	}()
	select {
	case <-printed:
	case <-ended:
		t.Fatalf("%v ended without printing %q", cmd.Args, text)
	}
}

func serveOn(t *testing.T, machine *natbed.Machine, flags ...string) {
	t.Helper()
	args := slices.Concat([]string{"serve", "--listen", "0.0.0.0:8080", "--data", t.TempDir()}, flags)
	startUntil(t, selfOn(t, machine, asCommandVariable+"=1", args...), "Play at")
}

// reportOn runs a command with --json on a machine.
func reportOn[Report any](t *testing.T, machine *natbed.Machine, args ...string) (report Report) {
	t.Helper()
	out, err := selfOn(t, machine, asCommandVariable+"=1", append(args, "--json")...).Output()
	if err == nil {
		err = json.Unmarshal(out, &report)
	}
	if err != nil {
		t.Fatalf("tilecast %v printed %q: %v", args, out, err)
	}
	return report
}

// inBackground runs a command in this process until the test ends, and returns once it has printed the text.
func inBackground(t *testing.T, text string, args ...string) (out *syncBuffer) {
	t.Helper()
	out = &syncBuffer{}
	var running sync.WaitGroup
	running.Go(func() {
		if err := execute(t.Context(), args, console{out: out, err: t.Output()}); err != nil {
			t.Errorf("tilecast %v: %v", args, err)
		}
	})
	t.Cleanup(running.Wait)
	awaitTrue(t, "tilecast has printed "+text, func() bool { return strings.Contains(out.String(), text) || t.Failed() })
	return out
}

const turnSecret = "the secret of control and TURN"

// fleet is control and a TURN server on the Internet, and one agent behind a NAT.
type fleet struct {
	*testServer
	url string
}

// startFleet numbers its ports from the fleet's own number, so that several can share the Internet.
func startFleet(t *testing.T, number int, agent *natbed.Machine, startTURN func(t *testing.T, port int, control string)) fleet {
	t.Helper()
	turnURL := fmt.Sprintf("turn:%s:%d?transport=", natbed.Address, 3500+number)
	control := startControlPlane(t, "--listen", fmt.Sprintf("%s:%d", natbed.Address, 8080+number), "--guests",
		"--turn-url", turnURL+"udp,"+turnURL+"tcp", "--turn-secret", turnSecret)
	f := fleet{control, control.URL}
	startTURN(t, 3500+number, f.url)
	startUntil(t, selfOn(t, agent, asAgentVariable+"="+f.url), "has a relay port")
	node := newCaller(t, f.url, fixedNodeToken)
	awaitTrue(t, "only the agent's outside address is listed", func() bool {
		addresses := callJSON[struct{ Addresses []netip.AddrPort }](node, http.MethodGet, "/api/v1/node/addresses", nil).Addresses
		return !slices.ContainsFunc(addresses, func(a netip.AddrPort) bool { return a.Addr().String() != agent.Outside })
	})
	return f
}

func ownTURN(t *testing.T, port int, control string) {
	t.Helper()
	inBackground(t, "TURN at", "turn", "--listen", fmt.Sprintf("%s:%d", natbed.Address, port),
		"--turn-secret", turnSecret, "--server", strings.TrimPrefix(control, "http://"), "--node-token", fixedNodeToken)
}

func coturn(t *testing.T, port int, _ string) {
	t.Helper()
	dir := t.TempDir()
	server := exec.CommandContext(t.Context(), testenv.Tool(t, "turnserver"), "-n", "--use-auth-secret", "--static-auth-secret", turnSecret,
		"--realm", "tilecast", "--listening-ip", natbed.Address, "--relay-ip", natbed.Address, "--listening-port", fmt.Sprint(port),
		"--no-tls", "--no-dtls", "--no-cli", "--no-tcp-relay", "--no-rfc5780", "--relay-threads", "0",
		"--denied-peer-ip=0.0.0.0-255.255.255.255", "--allowed-peer-ip="+natbed.Address,
		"--db", filepath.Join(dir, "db"), "--pidfile", filepath.Join(dir, "pid"), "--log-file", filepath.Join(dir, "log"))
	startListening(t, server, fmt.Sprintf("%s:%d", natbed.Address, port))
}

// startListening starts a server that ends with the test, and waits until it takes connections.
func startListening(t *testing.T, server *exec.Cmd, address string) {
	t.Helper()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	awaitTrue(t, server.Path+" listens", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
}

// together runs subtests at once, however few cores there are. They spend their time waiting.
func together(t *testing.T, subtests map[string]func(*testing.T)) {
	var all sync.WaitGroup
	for name, subtest := range subtests {
		all.Go(func() { t.Run(name, subtest) })
	}
	all.Wait()
}
