package e2e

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
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/tile"
	"github.com/tilecast/tilecast/webclient/headless"
)

// Balancer sends each request to the next replica that takes connections, so nothing sticks.
type Balancer struct {
	replicas []*url.URL
	next     atomic.Uint32
	// Watch, if set, sees each exchange below /api/v1/node/saves that succeeds.
	Watch func(request *http.Request, sent, received []byte)
}

func (b *Balancer) Start(t testing.TB, replicas ...*Process) (address string) {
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

func (b *Balancer) RoundTrip(request *http.Request) (response *http.Response, err error) {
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
		try.URL.Scheme, try.URL.Host = replica.Scheme, replica.Host
		if sent != nil {
			try.Body = io.NopCloser(bytes.NewReader(sent))
		}
		response, err = withoutReuse.RoundTrip(try)
		if failure, ok := errors.AsType[*net.OpError](err); !ok || failure.Op != "dial" {
			break
		}
	}
	if err != nil || b.Watch == nil || response.StatusCode >= http.StatusMultipleChoices || !strings.Contains(request.URL.Path, "/node/saves/") {
		return response, err
	}
	defer response.Body.Close()
	received, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	b.Watch(request, sent, received)
	copied := *response
	copied.Body = io.NopCloser(bytes.NewReader(received))
	return &copied, nil
}

// SaverPlayer plays the probe game until it is stopped, and saves three times a second.
type SaverPlayer struct {
	Transport headless.Transport
	Stop      func()

	mu    sync.Mutex
	state probe.State
	// setback is the most saves that a new connection has taken back.
	setback int
	ended   string
}

const savingLasts = 20 * time.Minute

// KeepSaving has the probe game save three times a second.
func KeepSaving(t *testing.T) keyscript.Script {
	t.Helper()
	const step = 330
	var lines strings.Builder
	for ms := 0; ms < int(savingLasts.Milliseconds()); ms += step {
		fmt.Fprintf(&lines, "%d down 0\n%d up 0\n", ms, ms+step/2)
	}
	keys, err := keyscript.Parse(lines.String())
	testenv.Must(t, err)
	return keys
}

func StartSaverPlayer(t *testing.T, server, game string, transport headless.Transport) *SaverPlayer {
	t.Helper()
	p, keys := &SaverPlayer{Transport: transport}, KeepSaving(t)
	ctx, cancel := context.WithCancel(context.Background())
	var playing sync.WaitGroup
	playing.Go(func() {
		config := headless.Config{Server: server, Game: game, Transport: transport, Duration: savingLasts, Keys: keys, Wait: true, Watch: p.watch}
		result, err := headless.Play(ctx, config)
		p.mu.Lock()
		defer p.mu.Unlock()
		p.ended = fmt.Sprint(result.End, err)
	})
	p.Stop = func() { cancel(); playing.Wait() }
	t.Cleanup(p.Stop)
	return p
}

func (p *SaverPlayer) watch(_ int, picture tile.Picture) {
	if state := probe.ReadPicture(picture); state.Valid {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.setback = max(p.setback, p.state.Saves-state.Saves)
		p.state = state
	}
}

func (p *SaverPlayer) Look() (state probe.State, setback int, ended string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.state, p.setback, p.ended
}

// AwaitPlaying returns once each player has got further than they are now.
func AwaitPlaying(t *testing.T, when string, players ...*SaverPlayer) {
	t.Helper()
	var reached []int
	for _, p := range players {
		state, _, _ := p.Look()
		reached = append(reached, state.Saves)
	}
	for i, p := range players {
		testenv.Await(t, fmt.Sprintf("player %d (%s) plays %s", i, p.Transport, when), func() bool {
			state, _, ended := p.Look()
			if ended != "" {
				t.Fatalf("%s, the game of player %d ended: %s", when, i, ended)
			}
			return state.Saves > reached[i]+2
		})
	}
}

// SeatsByNode has the states of each linked agent's seats. It is nil while nobody can tell.
func SeatsByNode(admin Caller) map[string][]string {
	reply, err := admin.Try(http.MethodGet, "/api/v1/admin/nodes", nil)
	var list struct {
		Nodes []struct {
			Name  string
			Seats []string
		}
	}
	if err != nil || reply.Status != http.StatusOK || json.Unmarshal(reply.Body, &list) != nil {
		return nil
	}
	seats := map[string][]string{}
	for _, node := range list.Nodes {
		seats[node.Name] = append(seats[node.Name], node.Seats...)
	}
	return seats
}

func AwaitSeats(t testing.TB, admin Caller, when string, want map[string]int) {
	t.Helper()
	testenv.Await(t, fmt.Sprintf("the seats are %v %s", want, when), func() bool {
		got := map[string]int{}
		for _, seats := range SeatsByNode(admin) {
			for _, state := range seats {
				got[state]++
			}
		}
		return maps.Equal(got, want)
	})
}

// NodeInUse names a node that has a player.
func NodeInUse(t testing.TB, admin Caller) (found string) {
	t.Helper()
	testenv.Await(t, "a node has a player", func() bool {
		for name, seats := range SeatsByNode(admin) {
			if slices.Contains(seats, "busy") {
				found = name
			}
		}
		return found != ""
	})
	return found
}
