package replica

import (
	"context"
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"
)

const (
	dialTimeout = 2 * time.Second

	// These tell the replica that serves a request how it reached the first.
	callerHeader = "Tilecast-Caller"
	secureHeader = "Tilecast-Secure"
)

// Derive returns a secret for the purpose, which is the same on every replica.
func (s *Set) Derive(purpose string) []byte {
	mac := hmac.New(sha256.New, []byte(s.secret))
	mac.Write([]byte(purpose))
	return mac.Sum(nil)
}

// secure sets up mutual TLS from the shared secret: whoever can read the database is a replica.
func (s *Set) secure() error {
	key := ed25519.NewKeyFromSeed(s.Derive("peer key"))
	public, _ := key.Public().(ed25519.PublicKey)
	certificate, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, public, key)
	if err != nil {
		return err
	}
	config := &tls.Config{
		MinVersion:   tls.VersionTLS13,
		Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}},
		ClientAuth:   tls.RequireAnyClientCert,
		// Both ends pin the key, so names and dates do not matter.
		InsecureSkipVerify: true,
		VerifyConnection: func(state tls.ConnectionState) error {
			if !public.Equal(state.PeerCertificates[0].PublicKey) {
				return errors.New("the other end is not a replica on this database")
			}
			return nil
		},
	}
	s.config.Listener = tls.NewListener(s.config.Listener, config)
	dialer := &tls.Dialer{NetDialer: &net.Dialer{Timeout: dialTimeout}, Config: config}
	s.transport = &http.Transport{
		DialTLSContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := dialer.DialContext(ctx, network, address)
			if err != nil {
				return nil, unreachable{err}
			}
			return conn, nil
		},
		MaxIdleConnsPerHost: 64,
		IdleConnTimeout:     time.Minute,
		DisableCompression:  true,
	}
	return nil
}

// unreachable says that nothing of a request was sent, so it is safe to try again.
type unreachable struct{ error }

func (u unreachable) Unwrap() error { return u.error }

type passedOnKey struct{}

// servePeers gives a request back the caller that it had at the first replica, so that guards and limits work as there.
func (s *Set) servePeers(handler http.Handler) (stop func()) {
	s.calls.HandleFunc(callPrefix+greeting, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("null")) })
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			s.accompanied.Store(true)
			caller := r.Header.Get(callerHeader)
			if caller == "" && strings.HasPrefix(r.URL.Path, callPrefix) {
				s.calls.ServeHTTP(w, r)
				return
			}
			r = r.WithContext(context.WithValue(r.Context(), passedOnKey{}, true))
			r.RemoteAddr = caller
			if r.Header.Get(secureHeader) != "true" {
				r.TLS = nil
			}
			handler.ServeHTTP(w, r)
		}),
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(s.config.Log.Handler(), slog.LevelDebug),
	}
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		_ = server.Serve(s.config.Listener)
	}()
	return func() { _ = server.Close(); <-stopped }
}
