package e2e

import (
	"cmp"
	"context"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/tilecast/tilecast/internal/testenv"
)

// Process is tilecast in a process of its own. The end of the test kills it.
type Process struct {
	// URL is a server's address, or that of a node's probes.
	URL string
	// Data is a server's data folder, and Database its --db.
	Data, Database string
	// Log is what its latest life has written, on either stream.
	Log *syncBuffer

	t          testing.TB
	Args       []string
	newCommand func(args ...string) *exec.Cmd
	command    *exec.Cmd
	exited     chan struct{}
	exit       error
	killed     bool
}

// Launch starts any command, and does not wait for it.
func Launch(t testing.TB, args ...string) *Process {
	t.Helper()
	return launchWith(t, func(args ...string) *exec.Cmd { return Command(context.Background(), args...) }, args)
}

func launchWith(t testing.TB, newCommand func(args ...string) *exec.Cmd, args []string) *Process {
	t.Helper()
	p := &Process{t: t, Args: args, newCommand: newCommand}
	p.Start()
	t.Cleanup(p.Kill)
	return p
}

func (p *Process) Start() {
	p.t.Helper()
	p.Log, p.exited, p.command = &syncBuffer{}, make(chan struct{}), p.newCommand(p.Args...)
	// Agents share this pipe, so Wait also waits for them.
	p.command.Stderr = io.MultiWriter(p.Log, p.t.Output())
	p.command.Stdout = p.command.Stderr
	testenv.Must(p.t, p.command.Start())
	go func() {
		defer close(p.exited)
		p.exit = p.command.Wait()
	}()
}

// StartServe runs serve on a free port with a new data folder, unless the flags say otherwise. It must stop cleanly.
func StartServe(t testing.TB, flags ...string) *Process {
	t.Helper()
	p := startServer(t, "serve", flags)
	t.Cleanup(func() {
		if !p.killed {
			p.Stop()
		}
	})
	return p
}

// StartControl runs control on a free port with a new data folder, guests and the fixed tokens,
// unless the flags say otherwise.
func StartControl(t testing.TB, flags ...string) *Process {
	t.Helper()
	return startServer(t, "control", slices.Concat([]string{"--guests"}, TokenFlags, flags))
}

func startServer(t testing.TB, command string, flags []string) *Process {
	t.Helper()
	p := Launch(t, slices.Concat([]string{command, "--listen", "127.0.0.1:0", "--data", t.TempDir()}, flags)...)
	p.AwaitReady()
	p.Data = p.flag("--data")
	p.Database = cmp.Or(p.flag("--db"), filepath.Join(p.Data, "tilecast.db"))
	p.Args = append(p.Args, "--listen", strings.SplitN(p.URL, "://", 2)[1])
	return p
}

// flag returns the value that counts, which is the last.
func (p *Process) flag(name string) (value string) {
	for i, arg := range p.Args[:len(p.Args)-1] {
		if arg == name {
			value = p.Args[i+1]
		}
	}
	return value
}

// LaunchNode runs a node with four seats and quick polls, unless the flags say otherwise.
func LaunchNode(t testing.TB, server, name string, flags ...string) *Process {
	t.Helper()
	return Launch(t, slices.Concat([]string{
		"node", "--server", server, "--node-token", NodeToken, "--name", name, "--data", t.TempDir(),
		"--seats", "4", "--poll-every", "300ms", "--health-listen", "127.0.0.1:0",
	}, flags)...)
}

// StartNode is LaunchNode, and returns once the node takes players.
func StartNode(t testing.TB, server, name string, flags ...string) *Process {
	t.Helper()
	p := LaunchNode(t, server, name, flags...)
	p.AwaitReady()
	return p
}

var (
	AnnouncedProbes = regexp.MustCompile(`Probes at (\S+)\n`)
	announcedAgent  = regexp.MustCompile(`msg=listening agent=(\d+)`)
)

func (p *Process) AwaitReady() {
	p.t.Helper()
	if p.Args[0] != "node" {
		p.URL = p.AwaitLog(AnnouncedURL)[1]
		return
	}
	p.URL = p.AwaitLog(AnnouncedProbes)[1]
	p.await("the node is ready", func() bool { return p.Probe("/readyz") == http.StatusOK })
}

func (p *Process) AwaitLog(pattern *regexp.Regexp) (match []string) {
	p.t.Helper()
	p.await("the process writes "+pattern.String(), func() bool {
		match = pattern.FindStringSubmatch(p.Log.String())
		return match != nil
	})
	return match
}

func (p *Process) await(what string, done func() bool) {
	p.t.Helper()
	testenv.Await(p.t, what, func() bool {
		exited := p.Exited()
		if done() {
			return true
		}
		if exited {
			p.t.Fatalf("%s ended (%v) before %s", p.Args[0], p.exit, what)
		}
		return false
	})
}

// Probe returns the status of a path below URL, or 0 if there is no answer.
func (p *Process) Probe(path string) int {
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Get(p.URL + path)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

// Restart kills the process if need be, and returns once it is ready again. A server keeps its port.
func (p *Process) Restart() {
	p.t.Helper()
	p.Kill()
	p.Start()
	p.AwaitReady()
}

// AgentPIDs lists the agents that a node has started, oldest first, by its log at the level info.
func (p *Process) AgentPIDs() (pids []int) {
	for _, match := range announcedAgent.FindAllStringSubmatch(p.Log.String(), -1) {
		pid, _ := strconv.Atoi(match[1])
		pids = append(pids, pid)
	}
	return pids
}

// Kill ends the process and its newest agent at once, as a power cut does.
func (p *Process) Kill() {
	if p.Exited() {
		return
	}
	if pids := p.AgentPIDs(); len(pids) > 0 {
		SignalPID(pids[len(pids)-1], os.Kill)
	}
	p.killed = true
	p.Signal(os.Kill)
	<-p.exited
}

// Signal reaches the process, and none of its agents.
func (p *Process) Signal(signal os.Signal) { _ = p.command.Process.Signal(signal) }

func SignalPID(pid int, signal os.Signal) {
	if found, err := os.FindProcess(pid); err == nil {
		_, _ = found.Signal(signal), found.Release()
	}
}

// Exited reports whether the process and all its agents have ended.
func (p *Process) Exited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Wait returns how the process ended.
func (p *Process) Wait() error {
	p.t.Helper()
	testenv.Await(p.t, p.Args[0]+" ends", p.Exited)
	return p.exit
}

var AnnouncedURL = regexp.MustCompile(`Play at (\S+)\n`)

// Stop sends SIGTERM, and wants the process to end without an error.
func (p *Process) Stop() {
	p.t.Helper()
	p.Signal(syscall.SIGTERM)
	if err := p.Wait(); err != nil {
		p.t.Errorf("%s stopped with %v", p.Args[0], err)
	}
}

// UseOnce runs control until it has pruned the database, and noted there that it ran.
func UseOnce(t *testing.T, flags ...string) {
	t.Helper()
	server := StartControl(t, append([]string{"--log-level", "debug"}, flags...)...)
	server.AwaitLog(regexp.MustCompile("cleared away what has expired"))
	server.Stop()
}

// PID is that of the process's latest life.
func (p *Process) PID() int { return p.command.Process.Pid }

// StartListening starts a server that ends with the test, and waits until it takes connections.
func StartListening(t *testing.T, server *exec.Cmd, address string) {
	t.Helper()
	testenv.Must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	testenv.Await(t, server.Path+" listens", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
}

var AnnouncedSetupCode = regexp.MustCompile(`/admin#setup=(\S+)\n`)
