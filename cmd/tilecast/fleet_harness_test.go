package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/internal/keyscript"
	"github.com/tilecast/tilecast/proto/tile"
	"github.com/tilecast/tilecast/webclient/headless"
)

// balancer sends each request to the next replica that takes connections, so nothing sticks.
type balancer struct {
	replicas []*url.URL
	next     atomic.Uint32
	// watch, if set, sees each exchange below /api/v1/node/saves that succeeds.
	watch func(request *http.Request, sent, received []byte)
}

func (b *balancer) start(t testing.TB, replicas ...*process) (address string) {
	for _, replica := range replicas {
		parsed, _ := url.Parse(replica.URL)
		b.replicas = append(b.replicas, parsed)
	}
	server := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite:      func(*httputil.ProxyRequest) {},
		Transport:    b,
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	})
	t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	return server.URL
}

var withoutReuse = &http.Transport{DisableKeepAlives: true}

func (b *balancer) RoundTrip(request *http.Request) (response *http.Response, err error) {
	var sent []byte
	if request.Body != nil {
		if sent, err = io.ReadAll(request.Body); err != nil {
			return nil, err
		}
	}
	first := int(b.next.Add(1))
	for i := range b.replicas {
		replica := b.replicas[(first+i)%len(b.replicas)]
		try := request.Clone(request.Context())
		if try.URL.Scheme, try.URL.Host = replica.Scheme, replica.Host; sent != nil {
			try.Body = io.NopCloser(bytes.NewReader(sent))
		}
		response, err = withoutReuse.RoundTrip(try)
		if failure, ok := errors.AsType[*net.OpError](err); !ok || failure.Op != "dial" {
			break
		}
	}
	if err != nil || b.watch == nil || response.StatusCode >= http.StatusMultipleChoices || !strings.Contains(request.URL.Path, "/node/saves/") {
		return response, err
	}
	defer response.Body.Close()
	received, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	b.watch(request, sent, received)
	copied := *response
	copied.Body = io.NopCloser(bytes.NewReader(received))
	return &copied, nil
}

// saverPlayer plays the probe game until it is stopped, and saves three times a second.
type saverPlayer struct {
	transport headless.Transport
	stop      func()

	mu    sync.Mutex
	state probe.State
	// setback is the most saves that a new connection has taken back.
	setback int
	ended   string
}

func startSaverPlayer(t *testing.T, server, game string, transport headless.Transport) *saverPlayer {
	t.Helper()
	const duration, step = 20 * time.Minute, 330
	var lines strings.Builder
	for ms := 0; ms < int(duration.Milliseconds()); ms += step {
		fmt.Fprintf(&lines, "%d down 0\n%d up 0\n", ms, ms+step/2)
	}
	keys, err := keyscript.Parse(lines.String())
	if err != nil {
		t.Fatal(err)
	}
	p := &saverPlayer{transport: transport}
	ctx, cancel := context.WithCancel(context.Background())
	var playing sync.WaitGroup
	playing.Go(func() {
		config := headless.Config{Server: server, Game: game, Transport: transport, Duration: duration, Keys: keys, Wait: true, Watch: p.watch}
		result, err := headless.Play(ctx, config)
		p.mu.Lock()
		defer p.mu.Unlock()
		p.ended = fmt.Sprint(result.End, err)
	})
	p.stop = func() { cancel(); playing.Wait() }
	t.Cleanup(p.stop)
	return p
}

func (p *saverPlayer) watch(_ int, picture tile.Picture) {
	if state := probe.ReadPicture(picture); state.Valid {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.setback = max(p.setback, p.state.Saves-state.Saves)
		p.state = state
	}
}

func (p *saverPlayer) look() (state probe.State, setback int, ended string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.state, p.setback, p.ended
}

// awaitPlaying returns once each player has got further than they are now.
func awaitPlaying(t *testing.T, when string, players ...*saverPlayer) {
	t.Helper()
	var reached []int
	for _, p := range players {
		state, _, _ := p.look()
		reached = append(reached, state.Saves)
	}
	for i, p := range players {
		awaitTrue(t, fmt.Sprintf("player %d (%s) plays %s", i, p.transport, when), func() bool {
			state, _, ended := p.look()
			if ended != "" {
				t.Fatalf("%s, the game of player %d ended: %s", when, i, ended)
			}
			return state.Saves > reached[i]+2
		})
	}
}

// seatsByNode has the states of each linked agent's seats. It is nil while nobody can tell.
func seatsByNode(admin apiCaller) map[string][]string {
	reply, err := admin.try(http.MethodGet, "/api/v1/admin/nodes", nil)
	var list struct {
		Nodes []struct {
			Name  string
			Seats []string
		}
	}
	if err != nil || reply.status != http.StatusOK || json.Unmarshal(reply.body, &list) != nil {
		return nil
	}
	seats := map[string][]string{}
	for _, node := range list.Nodes {
		seats[node.Name] = append(seats[node.Name], node.Seats...)
	}
	return seats
}

func awaitSeats(t testing.TB, admin apiCaller, when string, want map[string]int) {
	t.Helper()
	awaitTrue(t, fmt.Sprintf("the seats are %v %s", want, when), func() bool {
		got := map[string]int{}
		for _, seats := range seatsByNode(admin) {
			for _, state := range seats {
				got[state]++
			}
		}
		return maps.Equal(got, want)
	})
}

// nodeInUse names a node that has a player.
func nodeInUse(t testing.TB, admin apiCaller) (found string) {
	t.Helper()
	awaitTrue(t, "a node has a player", func() bool {
		for name, seats := range seatsByNode(admin) {
			if slices.Contains(seats, "busy") {
				found = name
			}
		}
		return found != ""
	})
	return found
}
