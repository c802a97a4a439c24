package rtc

import (
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilecast/tilecast/internal/lan"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/simnet"
)

// spySocket notes where packets go. It is on a network in memory, so none goes anywhere.
type spySocket struct {
	net.PacketConn
	mu   sync.Mutex
	sent []string
}

func (s *spySocket) WriteTo(data []byte, to net.Addr) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sent = append(s.sent, to.String())
	return len(data), nil
}

// answer gives an agent a real offer, changed by edit, and returns the answer and all that the agent sent.
func answer(t *testing.T, advertise []lan.Outside, edit func(offer string) string, later ...string) (answer string, sent []string) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		network := simnet.New(1)
		spy := &spySocket{PacketConn: network.Host("192.0.2.2", simnet.Link{}).ListenUDP(8080)}
		agent := NewAgentEndpoint(AgentConfig{Socket: spy, Advertise: advertise, Log: slog.Default()})
		defer agent.Close()
		player := NewPlayerEndpoint(network.Host("10.1.0.2", simnet.Link{}).ListenUDP(0))
		defer player.Close()
		peer, offer, err := player.Offer(t.Context())
		testenv.Must(t, err)
		defer peer.Close(0)

		var agentPeer *AgentPeer
		agentPeer, answer, err = agent.Answer(t.Context(), edit(offer))
		testenv.Must(t, err)
		agentPeer.AddCandidates(later)
		time.Sleep(20 * time.Second)
		agentPeer.Close(0)
		sent = spy.sent
	})
	return answer, sent
}

func hostCandidate(address string) string {
	host, port, _ := net.SplitHostPort(address)
	return fmt.Sprintf("candidate:1 1 udp 2130706431 %s %s typ host", host, port)
}

func TestOfferMakesTheAgentSendOnlyToPublicAddresses(t *testing.T) {
	public := []string{"198.51.100.7:40000", "[2001:db8::7]:40000"}
	var candidates []string
	for _, address := range append([]string{
		"127.0.0.1:5000", "[::1]:5000", "0.0.0.0:5000", "0.1.2.3:5000", "[::]:5000",
		"10.0.0.1:5000", "172.16.0.1:5000", "192.168.1.1:5000", "100.64.0.1:5000", "[fd00::1]:5000",
		"169.254.1.1:5000", "[fe80::1]:5000", "[fec0::1]:5000", "224.0.0.9:5000", "255.255.255.255:5000",
		"[::ffff:10.0.0.1]:5000", "[::10.0.0.1]:5000", "[64:ff9b::a00:1]:5000", "[2002:a00:1::1]:5000",
		"phone.local:5000", "localhost:5000", "198.51.100.7:53", "192.0.2.2:5432",
	}, public...) {
		candidates = append(candidates, hostCandidate(address))
	}
	inOffer := func(offer string) string { return offer + "a=" + strings.Join(candidates, "\r\na=") + "\r\n" }
	for name, test := range map[string]struct {
		edit  func(string) string
		later []string
	}{
		"in the offer": {edit: inOffer},
		"afterwards":   {edit: strings.Clone, later: candidates},
		// Between two lite ends there are no checks, so pion would pick a pair and start sending.
		"in a lite offer": {edit: func(offer string) string {
			return strings.NewReplacer("t=0 0\r\n", "t=0 0\r\na=ice-lite\r\n", "a=setup:actpass", "a=setup:passive").Replace(inOffer(offer))
		}},
	} {
		if _, sent := answer(t, nil, test.edit, test.later...); !slices.Equal(sent, public) {
			t.Errorf("%s: the agent sent to %v", name, sent)
		}
	}
}

func TestKnocksAreBounded(t *testing.T) {
	var candidates []string
	for port := range 100 {
		candidates = append(candidates, hostCandidate(fmt.Sprint("198.51.100.7:", 40000+port/2)))
	}
	if _, sent := answer(t, nil, strings.Clone, candidates...); len(sent) != maxCandidates || len(slices.Compact(sent)) != maxCandidates {
		t.Errorf("the agent sent to %v", sent)
	}
}

func TestAnswerNamesInsideAndOutsideAddresses(t *testing.T) {
	advertise := []lan.Outside{{Host: "203.0.113.7"}, {Host: "203.0.113.8", Port: 40000}}
	answer, _ := answer(t, advertise, strings.Clone)
	if got := fmt.Sprint(DirectAddresses(answer)); got != "[192.0.2.2:8080 203.0.113.7:8080 203.0.113.8:40000]" {
		t.Errorf("the answer names %s", got)
	}
}

func FuzzTakeCandidates(f *testing.F) {
	f.Add("v=0\r\no=- 1 1 IN IP4 0.0.0.0\r\ns=-\r\nt=0 0\r\nm=application 9 UDP/DTLS/SCTP webrtc-datachannel\r\na=" + hostCandidate("10.0.0.1:5000") + "\r\n")
	f.Fuzz(func(t *testing.T, offer string) {
		bare, candidates, err := takeCandidates(offer)
		for _, text := range candidates {
			parseCandidate(text)
		}
		if _, left, _ := takeCandidates(bare); err == nil && len(left) > 0 {
			t.Errorf("pion would still find %q", left)
		}
	})
}

func TestBrowsersAcceptLowPortsOnlyOfPublicWebServers(t *testing.T) {
	for address, want := range map[string]bool{
		"192.168.1.2:1024": true, "203.0.113.7:80": true, "[2001:db8::7]:443": true,
		"192.168.1.2:80": false, "127.0.0.1:443": false, "203.0.113.7:81": false, "203.0.113.7:1023": false,
	} {
		if BrowsersAccept(netip.MustParseAddrPort(address)) != want {
			t.Errorf("%s: want %t", address, want)
		}
	}
}
