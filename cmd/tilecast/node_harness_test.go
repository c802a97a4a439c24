package main

import (
	"errors"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// process is tilecast in a process of its own. The end of the test kills it.
type process struct {
	// URL is a server's address, or that of a node's probes.
	URL string
	// Log is what its latest life has written, on either stream.
	Log *syncBuffer

	t       testing.TB
	args    []string
	command *exec.Cmd
	exited  chan struct{}
	exit    error
}

// launch starts any command, and does not wait for it.
func launch(t testing.TB, args ...string) *process {
	t.Helper()
	p := &process{t: t, args: args}
	p.start()
	t.Cleanup(p.Kill)
	return p
}

func (p *process) start() {
	p.t.Helper()
	self, err := os.Executable()
	if err != nil {
		p.t.Fatal(err)
	}
	p.Log, p.exited, p.command = &syncBuffer{}, make(chan struct{}), exec.Command(self, p.args...)
	p.command.Env = append(os.Environ(), asCommandVariable+"=1")
	// Agents share this pipe, so Wait also waits for them.
	p.command.Stderr = io.MultiWriter(p.Log, p.t.Output())
	p.command.Stdout = p.command.Stderr
	// See TestMain.
	_, err = p.command.StdinPipe()
	if err := errors.Join(err, p.command.Start()); err != nil {
		p.t.Fatal(err)
	}
	go func() {
		defer close(p.exited)
		p.exit = p.command.Wait()
	}()
}

// startControlProcess runs control on a free port with a new data folder, guests and the fixed tokens,
// unless the flags say otherwise.
func startControlProcess(t testing.TB, flags ...string) *process {
	t.Helper()
	p := launch(t, slices.Concat([]string{"control", "--listen", "127.0.0.1:0", "--data", t.TempDir(), "--guests"}, fixedTokenFlags, flags)...)
	p.awaitReady()
	p.args = append(p.args, "--listen", strings.SplitN(p.URL, "://", 2)[1])
	return p
}

// launchNode runs a node with four seats and quick polls, unless the flags say otherwise.
func launchNode(t testing.TB, server, name string, flags ...string) *process {
	t.Helper()
	return launch(t, slices.Concat([]string{
		"node", "--server", server, "--node-token", fixedNodeToken, "--name", name, "--data", t.TempDir(),
		"--seats", "4", "--poll-every", "300ms", "--health-listen", "127.0.0.1:0",
	}, flags)...)
}

// startNode is launchNode, and returns once the node takes players.
func startNode(t testing.TB, server, name string, flags ...string) *process {
	t.Helper()
	p := launchNode(t, server, name, flags...)
	p.awaitReady()
	return p
}

var (
	announcedProbes = regexp.MustCompile(`Probes at (\S+)\n`)
	announcedAgent  = regexp.MustCompile(`msg=listening agent=(\d+)`)
)

func (p *process) awaitReady() {
	p.t.Helper()
	if p.args[0] != "node" {
		p.URL = p.awaitLog(announcedURL)[1]
		return
	}
	p.URL = p.awaitLog(announcedProbes)[1]
	p.await("the node is ready", func() bool { return p.Probe("/readyz") == http.StatusOK })
}

func (p *process) awaitLog(pattern *regexp.Regexp) (match []string) {
	p.t.Helper()
	p.await("the process writes "+pattern.String(), func() bool {
		match = pattern.FindStringSubmatch(p.Log.String())
		return match != nil
	})
	return match
}

func (p *process) await(what string, done func() bool) {
	p.t.Helper()
	awaitTrue(p.t, what, func() bool {
		exited := p.Exited()
		if done() {
			return true
		}
		if exited {
			p.t.Fatalf("%s ended (%v) before %s", p.args[0], p.exit, what)
		}
		return false
	})
}

// Probe returns the status of a path below URL, or 0 if there is no answer.
func (p *process) Probe(path string) int {
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Get(p.URL + path)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

// Restart kills the process if need be, and returns once it is ready again. A server keeps its port.
func (p *process) Restart() {
	p.t.Helper()
	p.Kill()
	p.start()
	p.awaitReady()
}

// AgentPIDs lists the agents that a node has started, oldest first, by its log at the level info.
func (p *process) AgentPIDs() (pids []int) {
	for _, match := range announcedAgent.FindAllStringSubmatch(p.Log.String(), -1) {
		pid, _ := strconv.Atoi(match[1])
		pids = append(pids, pid)
	}
	return pids
}

// Kill ends the process and its newest agent at once, as a power cut does.
func (p *process) Kill() {
	if p.Exited() {
		return
	}
	if pids := p.AgentPIDs(); len(pids) > 0 {
		signalPID(pids[len(pids)-1], os.Kill)
	}
	p.Signal(os.Kill)
	<-p.exited
}

// Signal reaches the process, and none of its agents.
func (p *process) Signal(signal os.Signal) { _ = p.command.Process.Signal(signal) }

func signalPID(pid int, signal os.Signal) {
	if found, err := os.FindProcess(pid); err == nil {
		_, _ = found.Signal(signal), found.Release()
	}
}

// Exited reports whether the process and all its agents have ended.
func (p *process) Exited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Wait returns how the process ended.
func (p *process) Wait() error {
	p.t.Helper()
	awaitTrue(p.t, p.args[0]+" ends", p.Exited)
	return p.exit
}

// Stop sends SIGTERM, and waits.
func (p *process) Stop() error {
	p.t.Helper()
	p.Signal(syscall.SIGTERM)
	return p.Wait()
}
