package network

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/natbed"
	"github.com/tilecast/tilecast/webclient/headless"
)

// patient keeps a busy machine from changing the path. The true waits are tested in virtual time, in emuagent.
var patient = []string{"--patience", "12s"}

func playOn(t *testing.T, machine *natbed.Machine, server string, want headless.Transport, flags ...string) e2e.PlayReport {
	t.Helper()
	args := []string{"play", "--server", server, "--game", "flash", "--seconds", "9"}
	if want != headless.WebSocket {
		args = append(args, patient...)
	}
	report := reportOn[e2e.PlayReport](t, machine, slices.Concat(args, flags)...)
	if report.Transport != want || report.Frames == 0 || report.ChecksumFailures != 0 || report.End != "quit" {
		t.Errorf("want %s, got %+v", want, report)
	}
	return report
}

func TestEveryPlayerReachesEveryAgent(t *testing.T) {
	t.Parallel()
	if !natbed.Enter(t) {
		return
	}
	const direct, relay, socket = headless.Direct, headless.Relay, headless.WebSocket
	players := []struct {
		name    string
		machine *natbed.Machine
	}{
		{"open", natbed.Open(t)},
		{"masquerade", natbed.Behind(t, natbed.Masquerade)},
		{"symmetric", natbed.Behind(t, natbed.Symmetric)},
		{"UDP blocked", natbed.Behind(t, natbed.Masquerade).Block(e2e.AllUDP)},
		{"HTTP only", natbed.Behind(t, natbed.Masquerade).Block(e2e.AllUDP, e2e.AllButHTTP)},
	}
	// each takes the players' paths, in the order above.
	each := func(start func(*testing.T) string, paths ...headless.Transport) func(*testing.T) {
		return func(t *testing.T) {
			server, subtests := start(t), map[string]func(*testing.T){}
			for i, player := range players {
				subtests[player.name] = func(t *testing.T) { playOn(t, player.machine, server, paths[i]) }
			}
			together(t, subtests)
		}
	}
	together(t, map[string]func(*testing.T){
		"public": each(func(t *testing.T) string {
			return e2e.StartServe(t, "--listen", natbed.Address+":8080").URL
		}, direct, direct, direct, relay, socket),
		"masquerade": each(func(t *testing.T) string {
			return e2e.StartNATFleet(t, 1, natbed.Behind(t, natbed.Masquerade), e2e.OwnTURN).URL
		}, direct, direct, relay, relay, socket),
		"masquerade with coturn": each(func(t *testing.T) string {
			return e2e.StartNATFleet(t, 2, natbed.Behind(t, natbed.Masquerade), coturn).URL
		}, direct, direct, relay, relay, socket),
		"symmetric": each(func(t *testing.T) string {
			return e2e.StartNATFleet(t, 3, natbed.Behind(t, natbed.Symmetric), e2e.OwnTURN).URL
		}, relay, relay, relay, relay, socket),
		"UDP blocked": each(func(t *testing.T) string {
			return e2e.StartNATFleet(t, 4, natbed.Behind(t, natbed.Masquerade).Block(e2e.AllUDP), e2e.OwnTURN).URL
		}, relay, relay, relay, relay, socket),
	})
}

func TestServeAtHomeAndAGameThatLosesUDP(t *testing.T) {
	t.Parallel()
	if !natbed.Enter(t) {
		return
	}
	together(t, map[string]func(*testing.T){"one configuration": serveAtHome, "UDP cut": cutUDP})
}

// serveAtHome forwards other ports than those inside, and its router turns no packets back in.
func serveAtHome(t *testing.T) {
	home := natbed.Behind(t, natbed.Masquerade)
	home.Forward("tcp", 8081, 8080)
	home.Forward("udp", 40000, 8080)
	home.Forward("tcp", 3478, 3478)
	e2e.ServeOn(t, home, "--public-address", home.Outside+":40000", "--turn-port", "3478")
	inside, outside := "http://"+home.Address+":8080", "http://"+home.Outside+":8081"

	together(t, map[string]func(*testing.T){
		"local":   func(t *testing.T) { playOn(t, home.Router, inside, headless.Direct) },
		"outside": func(t *testing.T) { playOn(t, natbed.Behind(t, natbed.Symmetric), outside, headless.Direct) },
		"UDP blocked": func(t *testing.T) {
			playOn(t, natbed.Behind(t, natbed.Masquerade).Block(e2e.AllUDP), outside, headless.Relay)
		},
		"doctor finds the port that is not forwarded": func(t *testing.T) {
			report := reportOn[e2e.DoctorReport](t, natbed.Open(t), "doctor", "--server", outside, "--patience", "4s")
			wantHops(t, report, "http allocation direct !relay relay websocket")
			if fix := report.Hops[3].Fix; report.Path != "direct" || !strings.Contains(fix, "UDP through to port 3478 of "+home.Outside) {
				t.Errorf("%+v", report)
			}
		},
	})
}

func cutUDP(t *testing.T) {
	f, phone := e2e.StartNATFleet(t, 1, natbed.Behind(t, natbed.Masquerade), e2e.OwnTURN), natbed.Behind(t, natbed.Masquerade)
	together(t, map[string]func(*testing.T){
		"player": func(t *testing.T) {
			if report := playOn(t, phone, f.URL, headless.Relay, "--seconds", "20"); report.Reconnects > 1 || report.Restarts != 0 {
				t.Errorf("%+v", report)
			}
		},
		"router": func(t *testing.T) {
			admin := e2e.NewCaller(t, f.URL, e2e.AdminToken)
			testenv.Await(t, "the game runs directly", func() bool {
				live := e2e.CallJSON[struct {
					Sessions []struct {
						State, Path string
						Rate        int `json:"bytes_per_second"`
					}
				}](admin, http.MethodGet, "/api/v1/admin/sessions", nil).Sessions
				return len(live) == 1 && live[0].State == "busy" && live[0].Path == "direct" && live[0].Rate > 0
			})
			phone.Block(e2e.AllUDP)
		},
	})
}

// wantHops takes the hops' names, with ! before each broken one.
func wantHops(t *testing.T, report e2e.DoctorReport, want string) {
	t.Helper()
	var names []string
	for _, hop := range report.Hops {
		if hop.OK {
			names = append(names, hop.Name)
		} else {
			names = append(names, fmt.Sprint("!", hop.Name))
		}
	}
	if got := strings.Join(names, " "); got != want || report.Healthy == strings.Contains(want, "!") {
		t.Fatalf("the hops are %q, want %q: %+v", got, want, report)
	}
}
