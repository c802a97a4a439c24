package testenv

import (
	"bytes"
	"flag"
	"io"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

// LANAddress is this machine's address inside Isolated. Unlike loopback, browsers
// treat it as an insecure origin and offer ICE candidates to reach it.
const LANAddress = "192.168.77.1"

// isolatedVariable is set in a process that runs inside a namespace.
const isolatedVariable = "TILECAST_TEST_ISOLATED"

// Network is the script that furnishes a new namespace. Its links need "addrgenmode none": a link-local
// address comes a second or two late, and Chromium drops its open requests when the addresses change.
type Network string

const (
	// LoopbackOnly is a network of 127.0.0.1 and ::1 alone.
	LoopbackOnly Network = "ip link set lo up"

	// Both ends of the pair stay inside, so the default route leads nowhere.
	lan = LoopbackOnly + `
		ip link add v0 type veth peer name v1
		ip addr add ` + LANAddress + `/24 dev v0
		ip link set v0 addrgenmode none
		ip link set v1 addrgenmode none
		ip link set v0 up
		ip link set v1 up
		ip route add default dev v0`
)

// Isolated runs the calling test again, alone, in a private network namespace that has
// loopback and LANAddress, or else the given network. It reports true in there. Outside it
// takes on the inner run's output and result, and reports false. Call it first:
//
//	if !testenv.Isolated(t) {
//		return
//	}
//
// Subtests of an isolated test share its namespace. What it mounts is its own too.
func Isolated(t *testing.T, network ...Network) bool {
	t.Helper()
	if os.Getenv(isolatedVariable) != "" {
		return true
	}
	if runtime.GOOS != "linux" {
		Missing(t, "Linux network namespaces")
	}
	setup := lan
	if len(network) > 0 {
		setup = network[0]
	}
	// A trial tells a machine that forbids namespaces from a test that fails.
	if output, err := inNamespace(t, setup, "true").CombinedOutput(); err != nil {
		t.Logf("%v: %s", err, output)
		Missing(t, "network namespaces")
	}

	var output bytes.Buffer
	inner := inNamespace(t, setup, commandToRepeat(t)...)
	inner.Stdout = io.MultiWriter(&output, t.Output())
	inner.Stderr = inner.Stdout
	err := inner.Run()
	ended := func(verdict string) bool { return strings.Contains(output.String(), "--- "+verdict+": "+t.Name()+" (") }
	switch {
	case err != nil:
		t.Fatalf("in its network namespace: %v", err)
	case ended("SKIP"):
		t.Skip("skipped in its network namespace")
	case !ended("PASS"):
		t.Fatal("the test did not run in its network namespace")
	}
	return false
}

func inNamespace(t *testing.T, network Network, command ...string) *exec.Cmd {
	t.Helper()
	args := []string{"--net", "--mount"}
	if os.Geteuid() != 0 {
		args = append(args, "--map-root-user")
	}
	// Only root has the sbin folders on its PATH.
	ip := Tool(t, "ip", "/usr/sbin/ip", "/sbin/ip")
	script := `ip() { command "$0" "$@"; }` + "\n" + string(network) + "\n" + `exec "$@"`
	args = slices.Concat(args, []string{"sh", "-ec", script, ip}, command)
	cmd := exec.CommandContext(t.Context(), Tool(t, "unshare"), args...)
	cmd.Env = append(os.Environ(), isolatedVariable+"=1")
	// A process that the test left behind must not hold the output open for ever.
	cmd.WaitDelay = 30 * time.Second
	return cmd
}

// commandToRepeat is the command line that runs t alone, with the flags that bear on one test.
func commandToRepeat(t *testing.T) []string {
	t.Helper()
	self, err := os.Executable()
	Must(t, err)
	command := []string{self, "-test.v", "-test.run=" + patternFor(t.Name(), flag.Lookup("test.run").Value.String())}
	if deadline, ok := t.Deadline(); ok {
		// The inner run times out first, since its stacks are the ones worth reading.
		command = append(command, "-test.timeout="+(time.Until(deadline)*19/20).String())
	}
	flag.Visit(func(f *flag.Flag) {
		if !strings.HasPrefix(f.Name, "test.") || slices.Contains([]string{"test.short", "test.skip", "test.gocoverdir"}, f.Name) {
			command = append(command, "-"+f.Name+"="+f.Value.String())
		}
	})
	return command
}

// patternFor matches the named test exactly, and those of its subtests that -run chose.
func patternFor(name, chosen string) string {
	var levels []string
	for level := range strings.SplitSeq(name, "/") {
		levels = append(levels, "^"+regexp.QuoteMeta(level)+"$")
	}
	// With alternatives, the levels of the pattern cannot be told apart by slashes alone.
	if deeper := strings.Split(chosen, "/"); len(deeper) > len(levels) && !strings.Contains(chosen, "|") {
		levels = append(levels, deeper[len(levels):]...)
	}
	return strings.Join(levels, "/")
}
