package e2e

import (
	"fmt"
	"net/http"
	"net/netip"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/natbed"
)

// CommandOn returns tilecast on a machine.
func CommandOn(t *testing.T, machine *natbed.Machine, args ...string) *exec.Cmd {
	t.Helper()
	cmd := machine.Command(os.Getenv(ProgramVariable), args...)
	cmd.Stderr = t.Output()
	endWithParent(cmd)
	return cmd
}

// launchOn is Launch on a machine.
func launchOn(t *testing.T, machine *natbed.Machine, args ...string) *Process {
	t.Helper()
	return launchWith(t, func(args ...string) *exec.Cmd { return CommandOn(t, machine, args...) }, args)
}

// ServeOn runs serve on port 8080 of a machine.
func ServeOn(t *testing.T, machine *natbed.Machine, flags ...string) {
	t.Helper()
	launchOn(t, machine, slices.Concat([]string{"serve", "--listen", "0.0.0.0:8080", "--data", t.TempDir()}, flags)...).AwaitReady()
}

const TurnSecret = "the secret of control and TURN"

// fleet is control and a TURN server on the Internet, and one agent behind a NAT.
type fleet struct {
	URL string
}

// StartNATFleet numbers its ports from the fleet's own number, so that several can share the Internet.
func StartNATFleet(t *testing.T, number int, agent *natbed.Machine, startTURN func(t *testing.T, port int, control string)) fleet {
	t.Helper()
	turnURL := fmt.Sprintf("turn:%s:%d?transport=", natbed.Address, 3500+number)
	control := StartControl(t, "--listen", fmt.Sprintf("%s:%d", natbed.Address, 8080+number), "--guests",
		"--turn-url", turnURL+"udp,"+turnURL+"tcp", "--turn-secret", TurnSecret)
	f := fleet{control.URL}
	startTURN(t, 3500+number, f.URL)
	launchOn(t, agent, "node", "--server", f.URL, "--node-token", NodeToken, "--data", t.TempDir(), "--seats", "8").
		AwaitLog(regexp.MustCompile("has a relay port"))
	node := NewCaller(t, f.URL, NodeToken)
	testenv.Await(t, "only the agent's outside address is listed", func() bool {
		addresses := CallJSON[struct{ Addresses []netip.AddrPort }](node, http.MethodGet, "/api/v1/node/addresses", nil).Addresses
		return !slices.ContainsFunc(addresses, func(a netip.AddrPort) bool { return a.Addr().String() != agent.Outside })
	})
	return f
}

func OwnTURN(t *testing.T, port int, control string) {
	t.Helper()
	Launch(t, "turn", "--listen", fmt.Sprintf("%s:%d", natbed.Address, port),
		"--turn-secret", TurnSecret, "--server", strings.TrimPrefix(control, "http://"), "--node-token", NodeToken).
		AwaitLog(regexp.MustCompile("TURN at"))
}

const (
	AllUDP = "meta l4proto udp"
	// AllButHTTP spares the ports of serve and of every fleet.
	AllButHTTP = `iifname "lan" tcp dport != 8080-8089`
)
