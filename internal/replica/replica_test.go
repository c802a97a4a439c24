package replica

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/testenv"
)

// member is a replica whose routes say who answered, and how the request looked.
type member struct {
	*Set
	name    string
	handler http.Handler
	stop    func()
	working atomic.Bool
	whoAmI  func(context.Context, string) (string, error)
}

func startMember(t *testing.T, name string, database *db.DB) *member {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testenv.Must(t, err)
	log := slog.New(slog.NewTextHandler(t.Output(), nil))
	set, err := Join(t.Context(), Config{DB: database, Listener: listener, Address: listener.Addr().String(), Log: log})
	testenv.Must(t, err)
	m := &member{Set: set, name: name, whoAmI: OnLeader(set, "who", func(in string) string { return in + name })}
	describe := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprint(w, name, " ", r.Host, " ", r.RemoteAddr, " ", r.TLS != nil, " ", r.Header["X-Forwarded-For"], " ", string(body))
	})
	routes := http.NewServeMux()
	routes.Handle("/leader", set.ToLeader(describe))
	routes.Handle("/any", describe)
	m.handler = routes

	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { set.Run(ctx, routes) })
	running.Go(func() {
		set.WhileLeading(ctx, func(ctx context.Context) {
			m.working.Store(true)
			<-ctx.Done()
			m.working.Store(false)
		})
	})
	m.stop = func() { cancel(); running.Wait() }
	t.Cleanup(m.stop)
	return m
}

func (m *member) post(path string) string {
	request := httptest.NewRequest(http.MethodPost, "http://games.example"+path, strings.NewReader("body"))
	request.Header.Set("X-Forwarded-For", "203.0.113.9")
	request.Header.Set(callerHeader, "127.0.0.1:1")
	request.Header.Set(secureHeader, "true")
	response := httptest.NewRecorder()
	m.handler.ServeHTTP(response, request)
	return response.Body.String()
}

// settled waits for one leader that the other knows of. A starved machine may have them swap at any time.
func settled(t *testing.T, a, b *member) (leader, follower *member) {
	t.Helper()
	testenv.Await(t, "one leads", func() bool {
		leader, follower = a, b
		if b.current().leader == b.id {
			leader, follower = b, a
		}
		return leader.working.Load() && !follower.working.Load() && follower.current().leader == leader.id
	})
	return leader, follower
}

func TestFollowerPassesOnWhatOnlyTheLeaderCanDo(t *testing.T) {
	t.Parallel()
	database := dbtest.Open(t, dbtest.PostgresURL(t))
	a, b := startMember(t, "a", database), startMember(t, "b", database)
	leader, follower := settled(t, a, b)
	const asSent = " games.example 192.0.2.1:1234 false [203.0.113.9] body"
	for path, want := range map[string]string{"/leader": leader.name + asSent, "/any": follower.name + asSent} {
		if got := follower.post(path); got != want {
			t.Errorf("%s gave %q, want %q", path, got, want)
		}
	}
	if got, err := follower.whoAmI(t.Context(), "I am "); got != "I am "+leader.name {
		t.Errorf("got %q, %v", got, err)
	}

	for stamp, want := range map[string]bool{leader.Stamp(): true, follower.Stamp(): false, Alone().stampOf(leader.config.Address): false, "": false} {
		response := httptest.NewRecorder()
		if passed := follower.PassTo(stamp, response, httptest.NewRequest(http.MethodGet, "/any", nil)); passed != want {
			t.Errorf("the stamp %q gave %t, %q", stamp, passed, response.Body)
		}
	}

	leader.stop()
	testenv.Await(t, "the follower answers", func() bool { return follower.post("/leader") == follower.name+asSent })
	testenv.Await(t, "it does the leader's work", follower.working.Load)
}

func TestLeaderThatStopsBeatingIsReplaced(t *testing.T) {
	for name, frozen := range map[string]bool{"killed": false, "frozen": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			database := dbtest.Open(t, dbtest.PostgresURL(t))
			a := startMember(t, "a", database)
			testenv.Await(t, "it leads", a.working.Load)
			if a.ExpectsStragglers() {
				t.Error("the first leader expects stragglers")
			}
			port, err := net.Listen("tcp", "127.0.0.1:0")
			testenv.Must(t, err)
			defer port.Close()
			if !frozen {
				_ = port.Close()
			}
			// This is how the row looks after another replica has taken over.
			if _, err := database.Exec(`UPDATE leadership SET leader = 'dead', address = $1, beat = beat + 1`, port.Addr().String()); err != nil {
				t.Fatal(err)
			}
			testenv.Await(t, "it gives way", func() bool { return !a.working.Load() })
			testenv.Await(t, "it leads again", a.working.Load)
			// Unlike ExpectsStragglers, this does not change with time alone.
			testenv.Await(t, "it knows of any stragglers", func() bool { return (a.stragglersUntil.Load() != nil) == frozen })
		})
	}
}

func TestOnlyReplicasOfOneDatabaseMayUseThePort(t *testing.T) {
	t.Parallel()
	ours, theirs := startMember(t, "ours", dbtest.Open(t, dbtest.PostgresURL(t))), startMember(t, "theirs", dbtest.Open(t, dbtest.PostgresURL(t)))
	testenv.Await(t, "ours runs", ours.working.Load)
	if err := ours.call(t.Context(), ours.config.Address, greeting, nil, new(any)); err != nil {
		t.Errorf("a replica is refused: %v", err)
	}
	if theirs.call(t.Context(), ours.config.Address, greeting, nil, new(any)) == nil {
		t.Error("a replica of another database gets through")
	}
	trusting := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}
	if response, err := trusting.Get("https://" + ours.config.Address + "/any"); err == nil {
		response.Body.Close()
		t.Error("a caller with no certificate gets through")
	}
}

func TestTheDatabaseTellsALeaderThatItWasReplaced(t *testing.T) {
	t.Parallel()
	database := dbtest.Open(t, dbtest.PostgresURL(t))
	a := startMember(t, "a", database)
	testenv.Await(t, "it leads", func() bool { return a.CheckLead(t.Context(), database) == nil })
	tx, err := database.BeginTx(t.Context(), nil)
	testenv.Must(t, err)
	defer func() { _ = tx.Rollback() }()
	// Only this transaction sees the change, so the replica does not know of it.
	if _, err := tx.ExecContext(t.Context(), `UPDATE leadership SET leader = 'b'`); err != nil {
		t.Fatal(err)
	}
	if err := a.CheckLead(t.Context(), tx); err == nil {
		t.Error("it may still write")
	}
}
