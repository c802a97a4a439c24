// Package tlsconfig serves a certificate from files or from an ACME authority, and trusts an operator's own authorities.
package tlsconfig

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"golang.org/x/crypto/acme"

	"github.com/tilecast/tilecast/internal/textfile"
)

const rereadCertificateEvery = time.Second

// Config says where a server's certificate comes from: two PEM files, an authority, or nowhere.
type Config struct {
	ChainFile, KeyFile string
	ACME
}

// Open returns no Certificate for a server without TLS, and a Renewer only for ACME.
func (c Config) Open(log *slog.Logger) (*Certificate, *Renewer, error) {
	if c.Host == "" {
		certificate, err := load(c.ChainFile, c.KeyFile, log)
		return certificate, nil, err
	}
	if c.ChainFile != "" {
		return nil, nil, errors.New("give --https or --tls-cert, not both")
	}
	renewer, err := newRenewer(c.ACME, log)
	if err != nil {
		return nil, nil, err
	}
	return renewer.certificate, renewer, nil
}

// Certificate follows a pair of files or a Renewer, so that a renewal needs no restart.
// It is the same for every client, since those that come by an IP address name no host.
type Certificate struct {
	chainFile, keyFile string
	log                *slog.Logger
	// challenge is set in place of the files, and answers an authority's check.
	challenge func(context.Context) (tls.Certificate, error)

	mu     sync.Mutex
	readAt time.Time
	// failure is logged once, and not at every handshake.
	failure string
	current *tls.Certificate
	// served holds each leaf that has been current.
	served map[string]bool
	pem    []byte
}

// load reads a PEM certificate chain and its key. It returns nil if no file is named.
func load(chainFile, keyFile string, log *slog.Logger) (*Certificate, error) {
	if chainFile == "" {
		return nil, nil
	}
	c := &Certificate{chainFile: chainFile, keyFile: keyFile, log: log, served: map[string]bool{}}
	if err := c.read(); err != nil {
		return nil, fmt.Errorf("--tls-cert and --tls-key: %w", err)
	}
	return c, nil
}

func (c *Certificate) read() error {
	c.readAt = time.Now()
	chain, chainErr := textfile.ReadPEM(c.chainFile)
	key, keyErr := textfile.ReadPEM(c.keyFile)
	if err := errors.Join(chainErr, keyErr); err != nil || c.current != nil && bytes.Equal(chain, c.pem) {
		return err
	}
	pair, err := tls.X509KeyPair(chain, key)
	if err != nil {
		return err
	}
	c.current, c.pem, c.served[string(pair.Leaf.Raw)] = &pair, chain, true
	c.log.Info("read the TLS certificate", "expires", pair.Leaf.NotAfter)
	return nil
}

// use serves another certificate, and reports false if it is the same.
func (c *Certificate) use(pair *tls.Certificate) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	isNew := c.current == nil || !bytes.Equal(c.current.Certificate[0], pair.Certificate[0])
	c.current, c.served[string(pair.Certificate[0])] = pair, true
	return isNew
}

// get keeps the old certificate while the files are half written, or do not match.
func (c *Certificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.chainFile != "" && time.Since(c.readAt) >= rereadCertificateEvery {
		if err := c.read(); err == nil {
			c.failure = ""
		} else if err.Error() != c.failure {
			c.failure = err.Error()
			c.log.Warn("keeping the old TLS certificate", "error", err)
		}
	}
	return c.current, nil
}

// Secure adds TLS to a listener. It offers no HTTP/2, over which a WebSocket could not be opened.
func (c *Certificate) Secure(listener net.Listener) net.Listener {
	return tls.NewListener(listener, &tls.Config{GetCertificate: c.get, GetConfigForClient: c.forAuthority})
}

// forAuthority leaves every other client alone, whatever protocols it names.
func (c *Certificate) forAuthority(hello *tls.ClientHelloInfo) (*tls.Config, error) {
	protocols := []string{acme.ALPNProto}
	if c.challenge == nil || !slices.Equal(hello.SupportedProtos, protocols) {
		return nil, nil
	}
	answer, err := c.challenge(hello.Context())
	return &tls.Config{Certificates: []tls.Certificate{answer}, NextProtos: protocols}, err
}

// OwnClient reaches this process's server by an address that the certificate does not name,
// and so knows it by the certificate itself. It is nil for a server without TLS.
func (c *Certificate) OwnClient() *http.Client {
	if c == nil {
		return nil
	}
	isOwn := func(state tls.ConnectionState) error {
		c.mu.Lock()
		defer c.mu.Unlock()
		if !c.served[string(state.PeerCertificates[0].Raw)] {
			return errors.New("the certificate is not this server's own")
		}
		return nil
	}
	return &http.Client{Transport: &http.Transport{
		TLSClientConfig: &tls.Config{InsecureSkipVerify: true, VerifyConnection: isOwn},
		IdleConnTimeout: time.Minute,
	}}
}

// Authorities are those that a client trusts. The zero value is the system's alone.
type Authorities struct{ Pool *x509.CertPool }

// UnmarshalText takes the path of a PEM file, and trusts its certificates beside the system's.
func (a *Authorities) UnmarshalText(path []byte) error {
	pem, err := textfile.ReadPEM(string(path))
	if err != nil {
		return err
	}
	if a.Pool, err = x509.SystemCertPool(); err != nil {
		a.Pool = x509.NewCertPool()
	}
	if !a.Pool.AppendCertsFromPEM(pem) {
		return fmt.Errorf("%s holds no PEM certificate", path)
	}
	return nil
}

// Client returns an HTTP client that trusts them.
func (a Authorities) Client() *http.Client {
	return &http.Client{Transport: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		TLSClientConfig:     &tls.Config{RootCAs: a.Pool},
		TLSHandshakeTimeout: 10 * time.Second,
		MaxIdleConnsPerHost: 8,
		IdleConnTimeout:     time.Minute,
	}}
}
