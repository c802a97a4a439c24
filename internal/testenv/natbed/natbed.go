// Package natbed builds a small Internet from network namespaces, with real NATs made by nftables.
//
//	host 10.N.0.2 -- 10.N.0.1 [router] 198.51.100.N -- bridge 198.51.100.1, where the test runs
//
// Each namespace has no name and lives as long as one process, so none can outlive its test.
package natbed

import (
	"bufio"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tilecast/tilecast/internal/testenv"
)

// Address is the test's own on the Internet.
const Address = "198.51.100.1"

// Browsers gather no candidates without a default route. This one leads nowhere.
const internet = testenv.LoopbackOnly + `
	ip link add name internet address 02:00:00:00:00:01 type bridge
	ip addr add ` + Address + `/24 dev internet
	ip link set internet addrgenmode none
	ip link set internet up
	ip route add default dev internet`

// Enter is testenv.Isolated, with the Internet.
func Enter(t *testing.T) bool {
	t.Helper()
	tool(t, "nft")
	tool(t, "nsenter")
	return testenv.Isolated(t, internet)
}

// tool looks in the sbin folders too, which only root has on its PATH.
func tool(t *testing.T, name string) string {
	t.Helper()
	return testenv.Tool(t, name, "/usr/sbin/"+name, "/sbin/"+name)
}

// NAT is a router's rule for packets on their way out.
type NAT string

const (
	// Masquerade keeps a socket's port for every destination, as home routers do.
	Masquerade NAT = "masquerade"
	// Symmetric picks a new port for each destination, as many mobile carriers do.
	Symmetric NAT = "masquerade random"
)

// Machine is one network namespace.
type Machine struct {
	t   *testing.T
	pid string
	// Address is its own, and Outside is the one that the Internet sees.
	Address, Outside string
	// Router is nil for a machine that is on the Internet itself.
	Router *Machine
}

var machines atomic.Int32

// Open adds a machine to the Internet.
func Open(t *testing.T) *Machine {
	t.Helper()
	m, number := newMachine(t), 10+machines.Add(1)
	m.Address = fmt.Sprint("198.51.100.", number)
	m.Outside = m.Address
	link := fmt.Sprint("site", number)
	run(t, exec.Command(tool(t, "ip"), "-batch", "-"),
		"link add name "+link+" type veth peer name wan netns "+m.pid,
		"link set dev "+link+" addrgenmode none", "link set dev "+link+" master internet up")
	m.ip("link set lo up", "addr add "+m.Address+"/24 dev wan", "link set wan up")
	return m
}

// Behind adds a machine behind a router of its own, which lets nothing in unasked.
func Behind(t *testing.T, nat NAT) *Machine {
	t.Helper()
	router, m := Open(t), newMachine(t)
	network := "10." + router.Address[strings.LastIndex(router.Address, ".")+1:] + ".0."
	m.Address, m.Outside, m.Router = network+"2", router.Address, router
	router.ip("link add name lan type veth peer name eth0 netns "+m.pid, "addr add "+network+"1/24 dev lan", "link set lan up")
	m.ip("link set lo up", "addr add "+m.Address+"/24 dev eth0", "link set eth0 up", "route add default via "+network+"1")
	run(t, router.Command("tee", "/proc/sys/net/ipv4/ip_forward"), "1")
	router.Rules("nat hook postrouting priority 100", `oifname "wan" `+string(nat))
	router.Rules("filter hook input priority 0", `iifname "wan" ct state new drop`)
	router.Rules("filter hook forward priority 0", "ct status dnat accept", `iifname "wan" ct state new drop`)
	return m
}

// Block makes the machine's router drop the packets that match, such as "meta l4proto udp".
func (m *Machine) Block(matches ...string) *Machine {
	m.t.Helper()
	for _, match := range matches {
		m.Router.Rules("filter hook forward priority -1", match+" drop")
	}
	return m
}

// Forward makes the machine's router send an outside port to one of the machine's.
func (m *Machine) Forward(protocol string, outside, inside int) {
	m.t.Helper()
	m.Router.Rules("nat hook prerouting priority -100", fmt.Sprintf(`iifname "wan" %s dport %d dnat to %s:%d`, protocol, outside, m.Address, inside))
}

var tables atomic.Int32

// Rules adds an nftables chain.
func (m *Machine) Rules(hook string, rules ...string) {
	m.t.Helper()
	table := fmt.Sprintf("table ip t%d { chain c { type %s; %s; }; }", tables.Add(1), hook, strings.Join(rules, "; "))
	run(m.t, m.Command(tool(m.t, "nft"), "-f", "-"), table)
}

// Command runs a program on the machine.
func (m *Machine) Command(program string, args ...string) *exec.Cmd {
	m.t.Helper()
	return exec.Command(tool(m.t, "nsenter"), slices.Concat([]string{"--target", m.pid, "--net", "--", program}, args)...)
}

func (m *Machine) ip(commands ...string) {
	m.t.Helper()
	run(m.t, m.Command(tool(m.t, "ip"), "-batch", "-"), commands...)
}

// newMachine starts a process that holds a namespace until its input closes.
func newMachine(t *testing.T) *Machine {
	t.Helper()
	holder := exec.Command(tool(t, "unshare"), "--net", "sh", "-c", "echo ready; exec cat")
	in, inErr := holder.StdinPipe()
	out, outErr := holder.StdoutPipe()
	testenv.Must(t, errors.Join(inErr, outErr, holder.Start()))
	t.Cleanup(func() { _, _ = in.Close(), holder.Wait() })
	if !bufio.NewScanner(out).Scan() {
		t.Fatal("no namespace was made")
	}
	return &Machine{t: t, pid: strconv.Itoa(holder.Process.Pid)}
}

func run(t *testing.T, cmd *exec.Cmd, input ...string) {
	t.Helper()
	cmd.Stdin = strings.NewReader(strings.Join(input, "\n") + "\n")
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v with %q: %v: %s", cmd.Args, input, err, output)
	}
}
