package account

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilecast/tilecast/internal/ratelimit"
	"github.com/tilecast/tilecast/proto/api"
)

var proxies = []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}

func TestNetworkOfARequest(t *testing.T) {
	s := New(Config{TrustedProxies: proxies})
	for _, test := range []struct {
		peer      string
		forwarded []string
		want      string
	}{
		{"192.0.2.1:80", nil, "192.0.2.1"},
		{"192.0.2.1:80", []string{"198.51.100.7"}, "192.0.2.1"},
		{"10.0.0.1:80", nil, "10.0.0.1"},
		{"10.0.0.1:80", []string{"198.51.100.7"}, "198.51.100.7"},
		{"10.0.0.1:80", []string{"203.0.113.9, 198.51.100.7:555, 10.0.0.2"}, "198.51.100.7"},
		{"10.0.0.1:80", []string{"203.0.113.9", "198.51.100.7"}, "198.51.100.7"},
		{"10.0.0.1:80", []string{"203.0.113.9, unknown"}, "10.0.0.1"},
		{"[::ffff:10.0.0.1]:80", []string{"[2001:db8:1:2:3:4:5:6]:555"}, "2001:db8:1:2::/64"},
		{"[fe80::1%eth0]:80", nil, "fe80::/64"},
	} {
		r := &http.Request{RemoteAddr: test.peer, Header: http.Header{"X-Forwarded-For": test.forwarded}}
		if got := s.network(r); got != test.want {
			t.Errorf("%s forwarding for %q is %s, want %s", test.peer, test.forwarded, got, test.want)
		}
	}
}

func TestAnUndeclaredProxyIsLoggedOnce(t *testing.T) {
	var log strings.Builder
	s := onSQLite(t)
	s.config.TrustedProxies, s.log = proxies, slog.New(slog.NewTextHandler(&log, nil))
	s.anonymous().from("192.168.0.8:80").get("/api/v1/me")
	for _, peer := range []string{"10.0.0.1:80", "203.0.113.5:80", "192.168.0.9:80", "192.168.0.9:80"} {
		s.anonymous().from(peer).with("X-Forwarded-For", "198.51.100.1").get("/api/v1/me")
	}
	if got := log.String(); strings.Count(got, "\n") != 1 || !strings.Contains(got, "proxy=192.168.0.9") {
		t.Errorf("the log is %q", got)
	}
}

func TestWrongPasswordsAreLimitedByAddress(t *testing.T) {
	s := onSQLite(t)
	s.config.TrustedProxies = proxies
	s.signedUp("ann")
	via := func(address string) *client {
		return s.anonymous().from("10.0.0.1:80").with("X-Forwarded-For", address)
	}

	statuses := make(chan int, 60)
	var group sync.WaitGroup
	for i := range cap(statuses) {
		group.Go(func() { statuses <- via(fmt.Sprintf("2001:db8::%x", i)).logIn("ann", "wrong horse").Code })
	}
	group.Wait()
	close(statuses)
	tried := 0
	for status := range statuses {
		if status != http.StatusTooManyRequests {
			tried++
		}
	}
	if burst := s.failuresByAddress.Burst(); tried < burst || tried >= burst+maxHashers {
		t.Errorf("%d guesses at once were tried, against a limit of %d", tried, burst)
	}

	refused := via("2001:db8::1").logIn("ann", password)
	refused.fails(http.StatusTooManyRequests, "rate_limited")
	via("2001:db8:0:1::1").logIn("ann", password).want(http.StatusOK)
	wait, err := time.ParseDuration(refused.Header().Get("Retry-After") + "s")
	if err != nil {
		t.Fatal(err)
	}
	s.wait(wait)
	via("2001:db8::1").logIn("ann", password).want(http.StatusOK)
}

func TestWrongPasswordsAreLimitedByName(t *testing.T) {
	s := onSQLite(t)
	s.signedUp("bob")
	for i := range s.failuresByName.Burst() {
		s.anonymous().from(fmt.Sprintf("198.51.100.%d:80", i)).logIn("ann", "wrong horse").want(http.StatusUnauthorized)
	}
	s.anonymous().logIn("ANN", "wrong horse").fails(http.StatusTooManyRequests, "rate_limited")
	s.anonymous().logIn("bob", password).want(http.StatusOK)
}

func TestRightPasswordsAreLimitedToo(t *testing.T) {
	s := onSQLite(t)
	s.checks = ratelimit.New("logins", 1, time.Second)
	s.signedUp("ann")
	s.anonymous().logIn("ann", password).want(http.StatusOK)
	s.anonymous().logIn("ann", password).fails(http.StatusTooManyRequests, "rate_limited")
	s.anonymous().from("192.0.2.2:80").logIn("ann", password).want(http.StatusOK)
}

func TestACrowdOfGuestsGetsInButNotAFlood(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		var group sync.WaitGroup
		for range 60 {
			group.Go(func() {
				if a := s.anonymous().post("/seat", nil); a.Code != http.StatusOK {
					t.Errorf("a guest got %d %s", a.Code, a.Body)
				}
			})
		}
		group.Wait()
		for range s.guests.Burst() - 60 {
			s.guests.Count("192.0.2.1", s.now())
		}
		s.anonymous().post("/seat", nil).fails(http.StatusTooManyRequests, "rate_limited")
		s.anonymous().from("192.0.2.2:80").post("/seat", nil).want(http.StatusOK)
	})
}

func TestSignUpsAreLimited(t *testing.T) {
	s := onSQLite(t)
	s.signups = ratelimit.New("sign-ups", 1, time.Hour)
	s.signedUp("ann")
	s.anonymous().post("/api/v1/signup", api.Credentials{Name: "bob", Password: password}).fails(http.StatusTooManyRequests, "rate_limited")
	s.admin().post("/api/v1/signup", api.Credentials{Name: "bob", Password: password}).want(http.StatusCreated)
}

func TestHashingIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, release := newHasher(), make(chan struct{})
		started := make(chan struct{}, cap(h.admitted))
		for range cap(h.admitted) {
			go h.inTurn(t.Context(), func() error { started <- struct{}{}; <-release; return t.Context().Err() }) //nolint:errcheck // Only its turn counts.
		}
		synctest.Wait()
		if len(started) > maxHashers {
			t.Errorf("%d hashes run at once", len(started))
		}
		if _, err := h.hash(t.Context(), password); !errors.Is(err, errBusy) {
			t.Errorf("a full queue gave %v", err)
		}
		close(release)
	})
}

func TestStoredHashes(t *testing.T) {
	h := newHasher()
	stored, err := h.hash(t.Context(), password)
	if err != nil || !strings.HasPrefix(stored, "$argon2id$v=19$m=19456,t=2,p=1$") || !h.matches(stored, password) {
		t.Errorf("got %q, %v", stored, err)
	}
	// From the tests of the reference implementation.
	const reference = "$argon2id$v=19$m=256,t=2,p=1$c29tZXNhbHQ$nf65EOgLrQMR/uIPnA4rEsF5h7TKyQwu9U1bMCHGi/4"
	if !h.matches(reference, "password") || h.matches(reference, "Password") {
		t.Error("the reference hash is misread")
	}
	for _, broken := range []string{"", "$argon2id$v=19$m=8,t=0,p=0$$", "$argon2id$v=19$m=8,t=1,p=1$c29tZXNhbHQ$"} {
		if h.matches(broken, "") {
			t.Errorf("%q matches", broken)
		}
	}
}

func TestCookiesSuitTheScheme(t *testing.T) {
	s := onSQLite(t)
	const plain, secure = "tilecast=; Path=/; Max-Age=34560000; HttpOnly; SameSite=Lax", "__Host-tilecast=; Path=/; Max-Age=34560000; HttpOnly; Secure; SameSite=Lax"
	direct := s.anonymous()
	direct.origin = "https://games.test"
	for c, want := range map[*client]string{s.anonymous(): plain, direct: secure, s.anonymous().with("X-Forwarded-Proto", "https"): secure} {
		cookie, err := http.ParseSetCookie(c.post("/seat", nil).Header().Get("Set-Cookie"))
		if err != nil {
			t.Fatal(err)
		}
		cookie.Value = ""
		if cookie.String() != want {
			t.Errorf("got %s, want %s", cookie, want)
		}
	}
	direct.get("/player").want(http.StatusOK)
}

func TestOtherSitesChangeNothing(t *testing.T) {
	s := onSQLite(t)
	s.config.TrustedProxies = proxies
	logOut := func(c *client) answer { return c.post("/api/v1/logout", nil) }
	logOut(s.anonymous().with("Origin", "http://games.test")).want(http.StatusNoContent)
	logOut(s.anonymous().with("Origin", "http://other.test")).fails(http.StatusForbidden, "cross_site")
	logOut(s.anonymous().with("Sec-Fetch-Site", "same-site")).fails(http.StatusForbidden, "cross_site")

	proxied := s.anonymous().with("Origin", "https://public.test").with("X-Forwarded-Host", "public.test")
	logOut(proxied).fails(http.StatusForbidden, "cross_site")
	logOut(proxied.from("10.0.0.1:80")).want(http.StatusNoContent)

	boss, _ := s.operator("boss")
	boss.with("Sec-Fetch-Site", "cross-site").post(usersPath, object{"name": "eve"}).fails(http.StatusForbidden, "cross_site")
}
