package turn_test

import (
	"bytes"
	"context"
	"errors"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pion/stun/v4"

	"github.com/tilecast/tilecast/internal/rtc"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/simnet"
	"github.com/tilecast/tilecast/internal/turncred"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/turn"
)

const (
	secret  = "a shared secret"
	overUDP = "turn:192.0.2.1:3478?transport=udp"
	overTCP = "turn:192.0.2.1:3478?transport=tcp"
)

var agentAddress = netip.MustParseAddrPort("192.0.2.2:8080")

// bed is a server, an agent's host and a phone, in virtual time.
type bed struct {
	*turn.Server
	t                            *testing.T
	network                      *simnet.Network
	serverHost, agentHost, phone *simnet.Host
	agents                       atomic.Pointer[[]netip.AddrPort]
}

func inBed(t *testing.T, config turn.Config, test func(*testing.T, *bed)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		b := &bed{t: t, network: simnet.New(1)}
		b.serverHost, b.agentHost = b.network.Host("192.0.2.1", simnet.Link{}), b.network.Host("192.0.2.2", simnet.Link{})
		b.phone = b.network.Host("198.51.100.1", simnet.Link{Delay: 10 * time.Millisecond})
		b.agents.Store(&[]netip.AddrPort{agentAddress})
		config.UDP, config.TCP, config.Secret = b.serverHost.ListenUDP(3478), b.serverHost.Listen(3478), secret
		config.Agents = func() []netip.AddrPort { return *b.agents.Load() }
		config.ListenRelay = func(port uint16) (net.PacketConn, error) { return b.serverHost.ListenUDP(port), nil }
		if !config.RelayAddress.IsValid() {
			config.RelayAddress = netip.MustParseAddr("192.0.2.1")
		}
		var err error
		b.Server, err = turn.Start(config)
		testenv.Must(t, err)
		t.Cleanup(func() {
			b.Close()
			time.Sleep(time.Minute)
		})
		test(t, b)
	})
}

func credential(url string, user turncred.User) api.ICEServer {
	return turncred.Issue([]string{url}, secret, user, time.Now().Add(turncred.Life))
}

func (b *bed) tryAllocate(server api.ICEServer) (*rtc.Allocation, error) {
	network := rtc.Network{
		Dial:      b.phone.Dial,
		ListenUDP: func(context.Context, string) (net.PacketConn, error) { return b.phone.ListenUDP(0), nil },
	}
	allocation, err := rtc.Allocate(b.t.Context(), network, []api.ICEServer{server})
	if err == nil {
		b.t.Cleanup(func() { _ = allocation.Close() })
	}
	return allocation, err
}

func (b *bed) allocate(url string, user turncred.User) *inbox {
	b.t.Helper()
	allocation, err := b.tryAllocate(credential(url, user))
	testenv.Must(b.t, err)
	return b.watch(allocation)
}

// inbox is a socket that counts what it receives.
type inbox struct {
	net.PacketConn
	mu    sync.Mutex
	bytes int
	from  net.Addr
}

func (b *bed) watch(socket net.PacketConn) *inbox {
	in := &inbox{PacketConn: socket}
	b.t.Cleanup(func() { _ = socket.Close() })
	go func() {
		buffer := make([]byte, 2048)
		for {
			n, from, err := socket.ReadFrom(buffer)
			if err != nil {
				return
			}
			in.mu.Lock()
			in.bytes, in.from = in.bytes+n, from
			in.mu.Unlock()
		}
	}()
	return in
}

func (in *inbox) take() (bytes int, from net.Addr) {
	time.Sleep(time.Second)
	in.mu.Lock()
	defer in.mu.Unlock()
	bytes, in.bytes = in.bytes, 0
	return bytes, in.from
}

// reaches sends a packet, and reports whether it arrives from the sender's own address.
func (in *inbox) reaches(other *inbox) bool {
	_, _ = in.WriteTo([]byte("hello"), other.LocalAddr())
	bytes, from := other.take()
	return bytes > 0 && from.String() == in.LocalAddr().String()
}

func codeOf(err error) stun.ErrorCode {
	if refusal, ok := errors.AsType[*stun.TurnError](err); ok {
		return refusal.ErrorCodeAttr.Code
	}
	return 0
}

func overEach(t *testing.T, test func(t *testing.T, b *bed, url string)) {
	for name, url := range map[string]string{"udp": overUDP, "tcp": overTCP} {
		t.Run(name, func(t *testing.T) { inBed(t, turn.Config{}, func(t *testing.T, b *bed) { test(t, b, url) }) })
	}
}

func TestRelaysOnlyToAnAgentsPort(t *testing.T) {
	overEach(t, func(t *testing.T, b *bed, url string) {
		player, agent := b.allocate(url, turncred.Player("ann")), b.watch(b.agentHost.ListenUDP(agentAddress.Port()))
		if !player.reaches(agent) || !agent.reaches(player) {
			t.Error("the agent is not reached both ways")
		}
		for name, service := range map[string]*inbox{
			"another port of the agent's host": b.watch(b.agentHost.ListenUDP(5432)),
			"another port of the server's":     b.watch(b.serverHost.ListenUDP(5432)),
			"another host":                     b.watch(b.network.Host("192.0.2.3", simnet.Link{}).ListenUDP(agentAddress.Port())),
		} {
			before := b.Stats().RefusedPeers
			if player.reaches(service) || service.reaches(player) || b.Stats().RefusedPeers == before {
				t.Errorf("%s is reached, or the refusal is not counted", name)
			}
		}
		if stats := b.Stats(); stats.BytesToPeers != 5 || stats.BytesToClients != 5 || stats.Allocations != 1 {
			t.Errorf("%+v", stats)
		}
	})
}

func TestAnAgentsLoopbackIsNotTheServers(t *testing.T) {
	inBed(t, turn.Config{}, func(t *testing.T, b *bed) {
		service := b.watch(b.network.Host("127.0.0.1", simnet.Link{}).ListenUDP(8080))
		b.agents.Store(&[]netip.AddrPort{netip.MustParseAddrPort("127.0.0.1:8080")})
		if b.allocate(overUDP, turncred.Player("ann")).reaches(service) {
			t.Error("loopback is reached")
		}
	})
}

func TestAnAgentThatLeftIsForgottenOnlyAfterAWhile(t *testing.T) {
	inBed(t, turn.Config{}, func(t *testing.T, b *bed) {
		player, agent := b.allocate(overUDP, turncred.Player("ann")), b.watch(b.agentHost.ListenUDP(agentAddress.Port()))
		player.reaches(agent)
		b.agents.Store(&[]netip.AddrPort{})
		time.Sleep(time.Minute)
		if !player.reaches(agent) {
			t.Error("a game ends while its agent dials again")
		}
		time.Sleep(2 * time.Minute)
		if player.reaches(agent) {
			t.Error("the port stays open to whatever takes it next")
		}
	})
}

func TestRelayPortsMeetBehindANATThatDoesNotTurnPacketsBack(t *testing.T) {
	inBed(t, turn.Config{RelayAddress: netip.MustParseAddr("203.0.113.9")}, func(t *testing.T, b *bed) {
		player, agent := b.allocate(overTCP, turncred.Player("ann")), b.allocate(overUDP, turncred.Agent("one"))
		agent.reaches(player) // This makes the agent's permission.
		if !player.reaches(agent) || !agent.reaches(player) {
			t.Errorf("%s and %s do not meet", player.LocalAddr(), agent.LocalAddr())
		}
	})
}

func TestBadCredentialsAreRefused(t *testing.T) {
	overEach(t, func(t *testing.T, b *bed, url string) {
		urls, ann := []string{url}, turncred.Player("ann")
		renamed := credential(url, ann)
		renamed.Username = credential(url, turncred.Agent("ann")).Username
		for name, server := range map[string]api.ICEServer{
			"wrong":     turncred.Issue(urls, "a guess", ann, time.Now().Add(time.Hour)),
			"expired":   turncred.Issue(urls, secret, ann, time.Now().Add(-time.Second)),
			"renamed":   renamed,
			"malformed": {URLs: urls, Username: "ann", Credential: turncred.Password(secret, "ann")},
		} {
			if _, err := b.tryAllocate(server); codeOf(err) != stun.CodeUnauthorized {
				t.Errorf("a %s credential: %v", name, err)
			}
		}
		if stats := b.Stats(); stats.RefusedCredentials != 4 || stats.AllocationsMade != 0 {
			t.Errorf("%+v", stats)
		}
	})
}

func TestAllocationOutlivesItsCredentialAndNonce(t *testing.T) {
	overEach(t, func(t *testing.T, b *bed, url string) {
		player, agent := b.allocate(url, turncred.Player("ann")), b.watch(b.agentHost.ListenUDP(agentAddress.Port()))
		for minutes := 0; minutes < 5*60; minutes += 7 {
			if !player.reaches(agent) || !agent.reaches(player) {
				t.Fatalf("cut off after %d minutes", minutes)
			}
			time.Sleep(7 * time.Minute)
		}
	})
}

func TestAbandonedAllocationGoes(t *testing.T) {
	overEach(t, func(t *testing.T, b *bed, url string) {
		b.allocate(url, turncred.Player("ann"))
		b.phone.SetLink(simnet.Link{Down: true})
		time.Sleep(2*time.Minute + time.Second)
		if b.Stats().Allocations != 0 {
			t.Errorf("%+v", b.Stats())
		}
	})
}

func TestQuotas(t *testing.T) {
	inBed(t, turn.Config{Limits: turn.Limits{MaxAllocations: 3, AllocationsPerUser: 2}}, func(t *testing.T, b *bed) {
		wantRefused := func(player string) {
			t.Helper()
			if _, err := b.tryAllocate(credential(overUDP, turncred.Player(player))); codeOf(err) != stun.CodeAllocQuotaReached {
				t.Errorf("%s: %v", player, err)
			}
		}
		first := b.allocate(overUDP, turncred.Player("ann"))
		b.allocate(overTCP, turncred.Player("ann"))
		wantRefused("ann")
		b.allocate(overUDP, turncred.Player("bob"))
		wantRefused("cat")

		_ = first.Close()
		b.allocate(overUDP, turncred.Player("ann"))
		b.allocate(overUDP, turncred.Agent("one"))
		if stats := b.Stats(); stats.Allocations != 4 || stats.RefusedQuota != 2 {
			t.Errorf("%+v", stats)
		}
	})
}

func TestBandwidthIsLimitedForEachPlayer(t *testing.T) {
	inBed(t, turn.Config{Limits: turn.Limits{BytesPerSecond: 10_000}}, func(t *testing.T, b *bed) {
		agent := b.watch(b.agentHost.ListenUDP(agentAddress.Port()))
		// passed offers 20 KB a second from each sender for ten seconds.
		passed := func(senders ...*inbox) int {
			for range 200 {
				for _, sender := range senders {
					_, _ = sender.WriteTo(bytes.Repeat([]byte{1}, 1000), agent.LocalAddr())
				}
				time.Sleep(50 * time.Millisecond)
			}
			total, _ := agent.take()
			return total
		}
		// Ten seconds' worth, and two more saved up.
		if got := passed(b.allocate(overUDP, turncred.Player("ann")), b.allocate(overTCP, turncred.Player("ann"))); got < 118_000 || got > 121_000 {
			t.Errorf("one player's two ports passed %d bytes", got)
		}
		if got := passed(b.allocate(overUDP, turncred.Agent("one"))); got != 200_000 {
			t.Errorf("an agent's port passed %d bytes", got)
		}
	})
}

func TestIdleConnectionsShutNobodyOut(t *testing.T) {
	inBed(t, turn.Config{Limits: turn.Limits{MaxAllocations: 2}}, func(t *testing.T, b *bed) {
		agent, early := b.watch(b.agentHost.ListenUDP(agentAddress.Port())), b.allocate(overTCP, turncred.Player("ann"))
		var open atomic.Int32
		for range 10 {
			conn, err := b.phone.Dial(t.Context(), "tcp", "192.0.2.1:3478")
			testenv.Must(t, err)
			open.Add(1)
			go func() {
				_, _ = conn.Read(make([]byte, 1))
				_ = conn.Close()
				open.Add(-1)
			}()
		}
		late := b.allocate(overTCP, turncred.Player("bob"))
		time.Sleep(time.Second)
		if open.Load() != 2 {
			t.Errorf("%d idle connections are open, with room for 2", open.Load())
		}
		time.Sleep(15 * time.Second)
		if open.Load() != 0 || !early.reaches(agent) || !late.reaches(agent) {
			t.Errorf("%d idle connections are left, or a player's is gone", open.Load())
		}
	})
}
