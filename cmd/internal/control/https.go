package control

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/tlsconfig"
)

const httpPort, httpsPort, usualPort = 80, 443, 8080

// secure finds the certificate, if there is to be one, and the address that players use.
func (s *sockets) secure(c Config) (err error) {
	if s.public, err = httpapi.ParsePublicURL(c.PublicURL); err != nil {
		return fmt.Errorf("--public-url: %w", err)
	}
	if s.certificate, s.renewer, err = c.TLS.Open(c.Log); err != nil || s.renewer == nil {
		return err
	}
	if c.PublicURL == "" {
		s.public.Origin = "https://" + s.renewer.Host()
	}
	if public, err := url.Parse(s.public.Origin); err != nil || public.Scheme != "https" || public.Hostname() != s.renewer.Host() {
		return errors.New("--public-url must begin with https:// and the host of --https")
	}
	return nil
}

// openCertificate takes up the one that --https got before, at this replica or another.
func (s *sockets) openCertificate(ctx context.Context, database *db.DB) error {
	if s.renewer == nil {
		return nil
	}
	return s.renewer.Open(ctx, tlsconfig.Database{DB: database})
}

// redirectHTTP sends those who type the bare host name on to HTTPS. It is a courtesy, so a port that is taken stops nothing.
func (s *sockets) redirectHTTP(ctx context.Context, c Config) (stop func()) {
	if s.address().Port() != httpsPort {
		return func() {}
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", netip.AddrPortFrom(s.address().Addr(), httpPort).String())
	if err != nil {
		c.Log.Warn("http:// addresses will not lead to the page", "error", err)
		return func() {}
	}
	return serveHTTP(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		target := url.URL{Path: r.URL.Path, RawPath: r.URL.RawPath, RawQuery: r.URL.RawQuery}
		http.Redirect(w, r, s.public.Origin+target.RequestURI(), http.StatusPermanentRedirect)
	}), make(chan error, 1), c.Log)
}
