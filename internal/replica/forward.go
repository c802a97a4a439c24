package replica

import (
	"bytes"
	"context"
	"crypto/hmac"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httputil"
	"strconv"
	"strings"
	"time"

	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/proto/api"
)

const (
	// leaderWait outlasts an election, so that callers sit through one.
	leaderWait   = deadAfter + 2*time.Second
	maxBodyBytes = 1 << 20

	callPrefix = "/replica/v1/"
	greeting   = "greet"
)

var errNoLeader = api.Unavailable.Errorf("the leading replica cannot be reached; try again soon")

// withLeader does here or there, and again in the next term if that found nobody.
// The end of the term cancels either.
func (s *Set) withLeader(ctx context.Context, here func(context.Context), there func(ctx context.Context, address string) error) error {
	timeout := time.After(leaderWait)
	for {
		now := s.current()
		during, done := now.limit(ctx)
		var err error = unreachable{errNoLeader}
		switch now.leader {
		case "":
		case s.id:
			here(during)
			err = nil
		default:
			err = there(during, now.address)
		}
		done()
		if _, again := errors.AsType[unreachable](err); !again {
			return err
		}
		select {
		case <-now.ctx.Done():
		case <-timeout:
			return errNoLeader
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// ToLeader is middleware for a route that only the leader can answer. Its body must be small.
func (s *Set) ToLeader(next http.Handler) http.Handler {
	if s.transport == nil {
		return next
	}
	return httpapi.HandlerFunc(s.config.Log, func(w http.ResponseWriter, r *http.Request) error {
		body, err := httpapi.ReadBody(w, r, maxBodyBytes)
		if err != nil {
			return err
		}
		withBody := func(ctx context.Context) *http.Request {
			again := r.WithContext(ctx)
			again.Body = io.NopCloser(bytes.NewReader(body))
			return again
		}
		err = s.withLeader(r.Context(),
			func(ctx context.Context) { next.ServeHTTP(w, withBody(ctx)) },
			func(ctx context.Context, address string) error {
				// Two replicas that each take the other for the leader must not pass it to and fro.
				if IsForwarded(r) {
					return unreachable{errNoLeader}
				}
				return s.pass(w, withBody(ctx), address)
			})
		if err != nil {
			return errNoLeader
		}
		return nil
	})
}

// pass has another replica answer a request. After an error, nothing has been written.
func (s *Set) pass(w http.ResponseWriter, r *http.Request, address string) (err error) {
	proxy := httputil.ReverseProxy{
		Transport: s.transport,
		Rewrite: func(p *httputil.ProxyRequest) {
			p.Out.URL.Scheme, p.Out.URL.Host = "https", address
			if used := httpapi.UsedPath(r.Context()); used != "" {
				p.Out.URL.Path, p.Out.URL.RawPath = used+r.URL.Path, used+r.URL.EscapedPath()
			}
			// Rewrite drops these, but whether to believe them is for the guards to say.
			for _, name := range []string{"X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
				p.Out.Header[name] = r.Header[name]
			}
			p.Out.Header.Set(callerHeader, r.RemoteAddr)
			p.Out.Header.Set(secureHeader, strconv.FormatBool(r.TLS != nil))
		},
		ErrorHandler: func(_ http.ResponseWriter, _ *http.Request, failure error) { err = failure },
		ErrorLog:     slog.NewLogLogger(s.config.Log.Handler(), slog.LevelDebug),
	}
	proxy.ServeHTTP(w, r)
	return err
}

// OnLeader returns a function that does work on whichever replica leads. Every replica must call
// OnLeader with the same name. In and Out travel as JSON.
func OnLeader[In, Out any](s *Set, name string, work func(In) Out) func(context.Context, In) (Out, error) {
	s.calls.HandleFunc(callPrefix+name, httpapi.HandlerFunc(s.config.Log, func(w http.ResponseWriter, r *http.Request) error {
		var in In
		if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBodyBytes)).Decode(&in); err != nil {
			return err
		}
		return json.NewEncoder(w).Encode(work(in))
	}))
	return func(ctx context.Context, in In) (out Out, err error) {
		err = s.withLeader(ctx,
			func(context.Context) { out = work(in) },
			func(ctx context.Context, address string) error { return s.call(ctx, address, name, in, &out) })
		return out, err
	}
}

func (s *Set) call(ctx context.Context, address, name string, in, out any) error {
	ctx, cancel := context.WithTimeout(ctx, leaderWait)
	defer cancel()
	body, err := json.Marshal(in)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "https://"+address+callPrefix+name, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := s.transport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the leader answered %s", response.Status)
	}
	return json.NewDecoder(response.Body).Decode(out)
}

// Stamp names this replica, in text that is safe in a URL and that only a replica can make.
func (s *Set) Stamp() string {
	return s.stampOf(s.config.Address)
}

func (s *Set) stampOf(address string) string {
	encode := base64.RawURLEncoding.EncodeToString
	return encode([]byte(address)) + "." + encode(s.Derive("stamp " + address)[:16])
}

// PassTo has the replica that made the stamp answer a request. It reports false, having written nothing,
// if that is this replica, or none that can be reached.
func (s *Set) PassTo(stamp string, w http.ResponseWriter, r *http.Request) bool {
	encoded, _, _ := strings.Cut(stamp, ".")
	address, _ := base64.RawURLEncoding.DecodeString(encoded)
	genuine := hmac.Equal([]byte(stamp), []byte(s.stampOf(string(address))))
	if !genuine || stamp == s.Stamp() || IsForwarded(r) {
		return false
	}
	return s.pass(w, r, string(address)) == nil
}

// IsForwarded reports whether another replica has passed a request on to this one.
func IsForwarded(r *http.Request) bool { return r.Context().Value(passedOnKey{}) != nil }
