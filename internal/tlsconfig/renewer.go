package tlsconfig

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"log/slog"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/tilecast/tilecast/internal/pause"
)

const (
	// The waits between failures double from one to the other, which keeps within Let's Encrypt's five an hour.
	firstRetry, lastRetry = time.Minute, time.Hour
	orderTimeout          = 3 * time.Minute
	storeTimeout          = 5 * time.Second
)

// ACME says where a certificate comes from. Without a Host there is none.
type ACME struct {
	Host string
	// Directory is the authority's address. Email, if set, is given to it.
	Directory, Email string
}

var dottedName = regexp.MustCompile(`^[a-z0-9-]+(\.[a-z0-9-]+)+$`)

// Renewer gets a certificate from an authority, and a new one before that expires. The authority checks the
// name through the listeners that the Certificate secures, one of which must answer at the host's port 443.
type Renewer struct {
	// certificate is one that no browser trusts until the first has come.
	certificate *Certificate
	config      ACME
	log         *slog.Logger
	store       Store
	// ready is closed once a valid certificate is served.
	ready     chan struct{}
	readyOnce sync.Once
}

func newRenewer(config ACME, log *slog.Logger) (*Renewer, error) {
	host := strings.ToLower(config.Host)
	if _, err := netip.ParseAddr(host); err == nil || !dottedName.MatchString(host) {
		return nil, fmt.Errorf("--https %q is not a host name like games.example.com; write one that is not ASCII in its xn-- form", config.Host)
	}
	if directory, err := url.Parse(config.Directory); err != nil || directory.Scheme != "https" || directory.Host == "" {
		return nil, fmt.Errorf("--acme-directory %q is not an https:// address", config.Directory)
	}
	config.Host = host
	standIn, err := selfSigned(host)
	if err != nil {
		return nil, err
	}
	r := &Renewer{config: config, log: log, ready: make(chan struct{})}
	r.certificate = &Certificate{log: log, served: map[string]bool{}, challenge: r.challenge}
	r.certificate.use(standIn)
	return r, nil
}

// Host is the name that the certificate is for.
func (r *Renewer) Host() string { return r.config.Host }

// nameOf keeps apart what came from different authorities, such as a test one and the real one.
func (r *Renewer) nameOf(kind string) string {
	return kind + " " + r.config.Host + " " + r.config.Directory
}

// Open serves the certificate in the store, if there is one. It comes before any listener accepts.
func (r *Renewer) Open(ctx context.Context, store Store) error {
	r.store = store
	if _, err := r.reload(ctx); err != nil {
		return fmt.Errorf("--https: reading the certificate: %w", err)
	}
	return nil
}

// Await returns once a valid certificate is served, or when ctx ends.
func (r *Renewer) Await(ctx context.Context) error {
	select {
	case <-r.ready:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// reload serves the stored certificate, and returns it. That is nil if there is none, or if it is damaged.
func (r *Renewer) reload(ctx context.Context) (*x509.Certificate, error) {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	pem, err := r.store.get(ctx, r.nameOf("certificate"))
	if err != nil || pem == nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(pem, pem)
	if err != nil {
		// A new one takes its place.
		return nil, nil
	}
	if r.certificate.use(&pair) {
		r.log.Info("read the TLS certificate", "host", r.config.Host, "expires", pair.Leaf.NotAfter)
	}
	if time.Now().Before(pair.Leaf.NotAfter) {
		r.readyOnce.Do(func() { close(r.ready) })
	}
	return pair.Leaf, nil
}

// Follow takes up what another replica's Renew has stored, until ctx ends.
func (r *Renewer) Follow(ctx context.Context) {
	for wait := time.Second; pause.For(ctx, wait); {
		// A database that is away is reported elsewhere, and the certificate in use stays.
		if leaf, err := r.reload(ctx); err == nil && leaf != nil {
			wait = min(max(time.Until(leaf.NotAfter)/10, time.Second), time.Minute)
		}
	}
}

// Renew keeps a fresh certificate in the store, until ctx ends. One replica at a time should run it.
// It goes on after a failure: a process that ended would be restarted, and soon be past the authority's limits.
func (r *Renewer) Renew(ctx context.Context) {
	for retry := firstRetry; ctx.Err() == nil; {
		wait, err := r.renewIfDue(ctx)
		switch {
		case ctx.Err() != nil:
		case err != nil:
			r.log.Error("cannot get a TLS certificate", "host", r.config.Host, "error", err, "next_try_in", retry)
			wait, retry = retry, min(2*retry, lastRetry)
		default:
			retry = firstRetry
		}
		pause.For(ctx, wait)
	}
}

// renewIfDue does so when a third of a certificate's life is left. It returns when to look again.
func (r *Renewer) renewIfDue(ctx context.Context) (time.Duration, error) {
	leaf, err := r.reload(ctx)
	if err != nil {
		return 0, err
	}
	if leaf != nil {
		if wait := time.Until(leaf.NotAfter) - lifeOf(leaf)/3; wait > 0 {
			return min(wait, time.Hour), nil
		}
	}
	r.log.Info("asking for a TLS certificate", "host", r.config.Host, "authority", r.config.Directory)
	ctx, cancel := context.WithTimeout(ctx, orderTimeout)
	defer cancel()
	pair, err := r.order(ctx)
	if err != nil {
		return 0, err
	}
	if err := r.putPair(ctx, "certificate", pair); err != nil {
		return 0, err
	}
	if leaf, err = r.reload(ctx); err != nil {
		return 0, err
	}
	if leaf == nil {
		return 0, errBadCertificate
	}
	// This holds even if the machine's clock is so wrong that the new one seems due already.
	return lifeOf(leaf) / 3, nil
}

func lifeOf(leaf *x509.Certificate) time.Duration { return leaf.NotAfter.Sub(leaf.NotBefore) }
