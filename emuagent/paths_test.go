package emuagent_test

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/internal/rtc"
	"github.com/tilecast/tilecast/internal/testenv/simnet"
	"github.com/tilecast/tilecast/internal/transport"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/signaling"
	"github.com/tilecast/tilecast/turn"
	"github.com/tilecast/tilecast/webclient/headless"
)

const turnSecret = "a shared secret"

// bedRelay is the bed's TURN server, which is there only once a test has started it.
type bedRelay struct {
	*turn.Server
	host    *simnet.Host
	offered atomic.Bool
}

func (r *bedRelay) offer() signaling.TURN {
	return signaling.TURN{Secret: turnSecret, URLs: func(string) []string {
		if !r.offered.Load() {
			return nil
		}
		return []string{"turn:192.0.2.3:3478?transport=udp", "turn:192.0.2.3:3478?transport=tcp"}
	}}
}

func (b *bed) startTURN() {
	host := b.network.Host("192.0.2.3", simnet.Link{})
	server, err := turn.Start(turn.Config{
		UDP:          host.ListenUDP(3478),
		TCP:          host.Listen(3478),
		Secret:       turnSecret,
		Agents:       b.signaling.AgentAddresses,
		RelayAddress: netip.MustParseAddr("192.0.2.3"),
		ListenRelay:  func(port uint16) (net.PacketConn, error) { return host.ListenUDP(port), nil },
	})
	b.must(err)
	b.t.Cleanup(server.Close)
	b.relay.Server, b.relay.host = server, host
	b.relay.offered.Store(true)
}

// inRelayBed adds a TURN server, and puts the agent on the given link.
func inRelayBed(t *testing.T, agentLink simnet.Link, test func(*testing.T, *bed), options ...func(*emuagent.Config)) {
	t.Helper()
	inBed(t, func(t *testing.T, b *bed) {
		b.stopAgent()
		b.startTURN()
		b.agentHost.SetLink(agentLink)
		b.config.Network = networkOf(b.agentHost)
		b.startAgent()
		time.Sleep(5 * time.Second)
		test(t, b)
	}, options...)
}

func networkOf(host *simnet.Host) rtc.Network {
	return rtc.Network{
		Dial:      host.Dial,
		ListenUDP: func(context.Context, string) (net.PacketConn, error) { return host.ListenUDP(0), nil },
	}
}

// pathSoon returns a function that gives the path which the agent reports a few seconds from now.
func (b *bed) pathSoon() func() string {
	path := make(chan string, 1)
	time.AfterFunc(4*time.Second, func() { path <- b.signaling.Agents()[0].Seats[0].Status.GetPath() })
	return func() string { return <-path }
}

func TestFirstPathShowsThePictureAndTheBestOneStays(t *testing.T) {
	for name, test := range map[string]struct {
		phone                     simnet.Link
		agentBlocksUDP, relayDown bool
		transport, want           headless.Transport
		// roundTrips is how many the first frame may take.
		roundTrips int
	}{
		"open":               {want: headless.Direct, roundTrips: 3},
		"direct by choice":   {transport: headless.Direct, want: headless.Direct, roundTrips: 12},
		"relay by choice":    {transport: headless.Relay, want: headless.Relay, roundTrips: 15},
		"no UDP at phone":    {phone: simnet.Link{UDPBlocked: true}, want: headless.Relay, roundTrips: 3},
		"no UDP at agent":    {agentBlocksUDP: true, want: headless.Relay, roundTrips: 3},
		"no UDP at either":   {phone: simnet.Link{UDPBlocked: true}, agentBlocksUDP: true, want: headless.Relay, roundTrips: 3},
		"only the HTTP port": {phone: simnet.Link{UDPBlocked: true}, relayDown: true, want: headless.WebSocket, roundTrips: 3},
		"small packets only": {phone: simnet.Link{MaxUDPBytes: 1200}, want: headless.WebSocket, roundTrips: 3},
	} {
		for _, roundTrip := range []time.Duration{40 * time.Millisecond, 150 * time.Millisecond} {
			t.Run(fmt.Sprint(name, " at ", roundTrip), func(t *testing.T) {
				inRelayBed(t, simnet.Link{UDPBlocked: test.agentBlocksUDP}, func(t *testing.T, b *bed) {
					b.relay.host.SetLink(simnet.Link{Down: test.relayDown})
					reported, link := b.pathSoon(), test.phone
					link.Delay = roundTrip / 2
					result := b.play(b.phone(link), headless.Config{Game: "flash", Transport: test.transport, Keys: keys(t, "3500 down 5")})
					t.Log("first frame after", result.FirstFrame)
					if agents := reported(); result.Transport != test.want || agents != string(test.want) {
						t.Errorf("the player took %s and the agent says %s, want %s", result.Transport, agents, test.want)
					}
					if limit := time.Duration(test.roundTrips)*roundTrip + 10*time.Millisecond; result.FirstFrame > limit {
						t.Errorf("the first frame took %v, over %v", result.FirstFrame, limit)
					}
					if result.Frames != 2 || result.Reconnects != 0 {
						t.Errorf("%+v", result.Counters)
					}
					b.wantExact(result)
				})
			})
		}
	}
}

func TestMovingUpDelaysNoInput(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		const roundTrip = 150 * time.Millisecond
		var script strings.Builder
		for ms := 500; ms < 3000; ms += 100 {
			fmt.Fprintf(&script, "%d down left\n%d up left\n", ms, ms+50)
		}
		result := b.play(b.phone(simnet.Link{Delay: roundTrip / 2}), headless.Config{Game: "flash", Keys: keys(t, script.String())})
		b.wantExact(result)
		slowest := headless.Percentile(result.Latencies, 100)
		if result.Transport != headless.Direct || len(result.Latencies) != 50 || slowest > roundTrip+5*time.Millisecond {
			t.Errorf("by %s, %d inputs were answered, the slowest after %v", result.Transport, len(result.Latencies), slowest)
		}
	})
}

func TestGameLeavesAPathThatBeginsToLoseLargePackets(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		phone := b.phone(fortyMS)
		time.AfterFunc(1500*time.Millisecond, func() { phone.SetLink(simnet.Link{Delay: fortyMS.Delay, MaxUDPBytes: 300}) })
		result := b.play(phone, headless.Config{Game: "demo", Keys: keys(t, "2000 down select\n2100 up select"), Duration: 8 * time.Second})
		b.wantExact(result)
		if result.Transport != headless.WebSocket || result.Reconnects != 0 || result.LastFrame < 7*time.Second {
			t.Errorf("by %s, %+v, the last frame at %v", result.Transport, result.Counters, result.LastFrame)
		}
	})
}

func TestDoctorNamesAPathThatLosesLargePackets(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		fixes := map[string]string{}
		config := headless.Config{Server: serverURL, Game: "flash", Network: networkOf(b.phone(simnet.Link{MaxUDPBytes: 1124}))}
		b.must(headless.Diagnose(t.Context(), config, func(hop headless.Hop) { fixes[hop.Name] = hop.Fix }))
		if len(fixes) != 4 || !strings.Contains(fixes["direct"], "MTU") || fixes["websocket"] != "" {
			t.Errorf("%q", fixes)
		}
	})
}

func TestDoctorNamesAnAgentWithoutIPv6(t *testing.T) {
	inRelayBed(t, simnet.Link{}, func(t *testing.T, b *bed) {
		fixes := map[string]string{}
		config := headless.Config{Server: serverURL, Game: "flash", Network: networkOf(b.network.Host("2001:db8::1", fortyMS))}
		b.must(headless.Diagnose(t.Context(), config, func(hop headless.Hop) { fixes[hop.Name] += hop.Fix }))
		if len(fixes) != 5 || !strings.Contains(fixes["direct"], "--game-listen [::]") || fixes["relay"] != "" {
			t.Errorf("%q", fixes)
		}
	})
}

func TestPlayerOnIPv6ReachesAnAgentOnIPv4ByRelay(t *testing.T) {
	inRelayBed(t, simnet.Link{}, func(t *testing.T, b *bed) {
		result := b.play(b.network.Host("2001:db8::1", fortyMS), headless.Config{Game: "flash", Keys: keys(t, "3500 down 5")})
		b.wantExact(result)
		if result.Transport != headless.Relay {
			t.Errorf("the player took %s", result.Transport)
		}
	})
}

// cutAfterUpgrade is a connection through a proxy that lets a WebSocket open, and then closes it.
type cutAfterUpgrade struct {
	net.Conn
	upgraded *atomic.Bool
}

func (c cutAfterUpgrade) Write(data []byte) (int, error) {
	if c.upgraded.Load() {
		return len(data), nil
	}
	if bytes.Contains(data, []byte("Upgrade: websocket")) {
		c.upgraded.Store(true)
		time.AfterFunc(2*fortyMS.Delay+10*time.Millisecond, func() { _ = c.Close() })
	}
	return c.Conn.Write(data)
}

func TestWebSocketThatOpensAndClosesLeavesTheDirectPath(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		phone := b.phone(fortyMS)
		network := networkOf(phone)
		network.Dial = func(ctx context.Context, kind, address string) (net.Conn, error) {
			conn, err := phone.Dial(ctx, kind, address)
			if err != nil {
				return nil, err
			}
			return cutAfterUpgrade{conn, new(atomic.Bool)}, nil
		}
		result, err := headless.Play(t.Context(), headless.Config{Server: serverURL, Game: "flash", Duration: 5 * time.Second, Network: network})
		if err != nil || result.Transport != headless.Direct || result.Frames == 0 {
			t.Errorf("%d frames by %s: %v", result.Frames, result.Transport, err)
		}
	})
}

func TestSlowOrLossyLinkStaysDirect(t *testing.T) {
	for _, poor := range []simnet.Link{{Delay: 400 * time.Millisecond}, {Delay: 20 * time.Millisecond, Loss: 0.02}} {
		inRelayBed(t, simnet.Link{}, func(t *testing.T, b *bed) {
			if result := b.play(b.phone(poor), headless.Config{Game: "flash", Duration: 10 * time.Second}); result.Transport != headless.Direct {
				t.Errorf("%+v took %s", poor, result.Transport)
			}
		})
	}
}

func TestGameGoesOnWhenItsPathIsCut(t *testing.T) {
	for want, relayDown := range map[headless.Transport]bool{headless.Relay: false, headless.WebSocket: true} {
		t.Run(string(want), func(t *testing.T) {
			inRelayBed(t, simnet.Link{}, func(t *testing.T, b *bed) {
				phone := b.phone(fortyMS)
				time.AfterFunc(2*time.Second, func() {
					phone.SetLink(simnet.Link{Delay: fortyMS.Delay, UDPBlocked: true})
					b.relay.host.SetLink(simnet.Link{Down: relayDown})
				})
				script := keys(t, "1000 down left\n1100 up left\n12000 down up")
				result := b.play(phone, headless.Config{Game: "probe", Keys: script, Duration: 13 * time.Second})
				b.wantExact(result)
				state := probe.ReadPicture(result.Picture)
				if result.Transport != want || result.Reconnects != 0 || result.Restarts != 0 || state.Events != 3 || !state.Held.Has(playpb.Key_KEY_UP) {
					t.Errorf("by %s, %+v, ending at %+v", result.Transport, result.Counters, state)
				}
			})
		})
	}
}

func TestRelayedGameOutlastsEveryCredential(t *testing.T) {
	playsLong(t)
	inRelayBed(t, simnet.Link{UDPBlocked: true}, func(t *testing.T, b *bed) {
		result := b.play(b.phone(fortyMS), headless.Config{Game: "flash", Duration: 25 * time.Minute, Keys: keys(t, "600000 down 5\n1200000 up 5")})
		b.wantExact(result)
		if result.Transport != headless.Relay || result.Reconnects != 0 || result.Frames != 3 {
			t.Errorf("by %s, %+v", result.Transport, result.Counters)
		}
	})
}

func TestAgentGetsANewRelayPortWhenTheServerRestarts(t *testing.T) {
	inRelayBed(t, simnet.Link{UDPBlocked: true}, func(t *testing.T, b *bed) {
		// By then the agent's first credential has expired.
		time.Sleep(time.Hour)
		b.relay.Close()
		b.startTURN()
		time.Sleep(20 * time.Second)
		if result := b.play(b.phone(fortyMS), headless.Config{Game: "flash"}); result.Transport != headless.Relay {
			t.Errorf("the player took %s", result.Transport)
		}
	})
}

func TestCandidatesNeedASessionAndAreBounded(t *testing.T) {
	inRelayBed(t, simnet.Link{}, func(t *testing.T, b *bed) {
		p := b.connect("ann", "flash", transport.Direct)
		post := func(path, candidate string) int {
			body := strings.NewReader(`{"candidates": ["` + candidate + `"]}`)
			response, err := b.httpClient(p.host).Post(serverURL+path, "application/json", body)
			b.must(err)
			defer response.Body.Close()
			return response.StatusCode
		}
		path := strings.TrimSuffix(p.seat.Socket, "socket") + "candidates"
		if unknown, large := post("/api/v1/sessions/guess/candidates", ""), post(path, strings.Repeat("a", 5000)); unknown != 404 || large != 413 {
			t.Errorf("an unknown session got %d, and a large request %d", unknown, large)
		}
		accepted := 0
		for range 20 {
			if post(path, "not a candidate") == http.StatusNoContent {
				accepted++
			}
		}
		p.hello(p.seat.Ticket)
		if accepted != 16 {
			t.Errorf("%d requests were accepted", accepted)
		}
		b.wantSeats(busy)
	})
}
