package turn_test

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http/httptest"
	"net/netip"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/turncred"
	"github.com/tilecast/tilecast/turn"
)

// coturn's client shares no code with our server.
func TestCoturnsClient(t *testing.T) {
	client := testenv.Tool(t, "turnutils_uclient")
	if !testenv.Isolated(t, testenv.LoopbackOnly) {
		return
	}
	expired := turncred.Issue(nil, secret, turncred.Player("ann"), time.Now().Add(-time.Minute))
	login := []string{"-u", "player-ann", "-W", secret}
	var all sync.WaitGroup
	for name, test := range map[string]struct {
		flags []string
		// peerHost is where the echo runs, and defaults to the agent's host.
		peerHost string
		notAgent bool
		// refusals is nil if every message is to come back.
		refusals func(turn.Stats) uint64
	}{
		"UDP":         {flags: login},
		"indications": {flags: append([]string{"-s"}, login...)},
		"TCP":         {flags: append([]string{"-t"}, login...)},
		"TLS":         {flags: append([]string{"-t", "-S"}, login...)},

		"another host": {flags: login, peerHost: "127.0.0.2", notAgent: true, refusals: func(s turn.Stats) uint64 { return s.RefusedPeers }},
		"another port": {flags: login, notAgent: true, refusals: func(s turn.Stats) uint64 { return s.RefusedPeers }},
		"TCP relaying": {flags: append([]string{"-T"}, login...), refusals: func(s turn.Stats) uint64 { return s.RefusedTCP }},
		"wrong credential": {
			flags: []string{"-u", "player-ann", "-W", "a guess"}, refusals: func(s turn.Stats) uint64 { return s.RefusedCredentials },
		},
		"expired credential": {
			flags: []string{"-u", expired.Username, "-w", expired.Credential}, refusals: func(s turn.Stats) uint64 { return s.RefusedCredentials },
		},
	} {
		all.Go(func() {
			t.Run(name, func(t *testing.T) {
				agent := startEcho(t, "")
				peer := agent
				if test.notAgent {
					peer = startEcho(t, test.peerHost)
				}
				server, port := startOnLoopback(t, agent, slices.Contains(test.flags, "-S"))
				ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
				defer cancel()
				if test.refusals != nil {
					// A refused client tries for a long time.
					go func() {
						for test.refusals(server.Stats()) < 1 && ctx.Err() == nil {
							time.Sleep(10 * time.Millisecond)
						}
						time.AfterFunc(time.Second, cancel)
					}()
				}
				args := []string{"-c", "-n", "5", "-p", port, "-e", peer.Addr().String(), "-r", strconv.Itoa(int(peer.Port())), "127.0.0.1"}
				output, _ := exec.CommandContext(ctx, client, slices.Concat(test.flags, args)...).CombinedOutput()
				stats, echoed := server.Stats(), strings.Contains(string(output), "tot_send_msgs=5, tot_recv_msgs=5")
				if test.refusals == nil && !echoed || test.refusals != nil && (test.refusals(stats) == 0 || stats.BytesToPeers > 0) {
					t.Errorf("%+v\n%s", stats, output)
				}
			})
		})
	}
	all.Wait()
}

func startEcho(t *testing.T, host string) netip.AddrPort {
	socket, err := net.ListenPacket("udp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), "0"))
	testenv.Must(t, err)
	t.Cleanup(func() { _ = socket.Close() })
	go func() {
		buffer := make([]byte, 2048)
		for {
			n, from, err := socket.ReadFrom(buffer)
			if err != nil {
				return
			}
			_, _ = socket.WriteTo(buffer[:n], from)
		}
	}()
	return netip.MustParseAddrPort(socket.LocalAddr().String())
}

// startOnLoopback returns a server whose one port takes UDP, and TCP with or without TLS.
func startOnLoopback(t *testing.T, agent netip.AddrPort, secure bool) (server *turn.Server, port string) {
	config := turn.Config{Secret: secret, RelayAddress: agent.Addr(), Agents: func() []netip.AddrPort { return []netip.AddrPort{agent} }}
	// These lie below the ports that the system picks for the other sockets.
	port = strconv.Itoa(3478 + int(servers.Add(1)))
	var udpErr, tcpErr, err error
	config.UDP, udpErr = net.ListenPacket("udp", "127.0.0.1:"+port)
	config.TCP, tcpErr = net.Listen("tcp", "127.0.0.1:"+port)
	testenv.Must(t, errors.Join(udpErr, tcpErr))
	if secure {
		lender := httptest.NewTLSServer(nil)
		lender.Close()
		config.TCP, config.TLS = nil, tls.NewListener(config.TCP, &tls.Config{Certificates: lender.TLS.Certificates})
	}
	server, err = turn.Start(config)
	testenv.Must(t, err)
	t.Cleanup(server.Close)
	return server, port
}

var servers atomic.Int32
