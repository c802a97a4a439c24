// Package tlsconfig serves a certificate that can be renewed, and trusts an operator's own authorities.
package tlsconfig

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"sync"
	"time"
)

const rereadCertificateEvery = time.Second

// Certificate follows a pair of files, so that a renewal needs no restart.
type Certificate struct {
	chainFile, keyFile string
	log                *slog.Logger

	mu     sync.Mutex
	readAt time.Time
	// failure is logged once, and not at every handshake.
	failure string
	current *tls.Certificate
	// served holds each leaf that has been current.
	served map[string]bool
	pem    []byte
}

// Load reads a PEM certificate chain and its key. It returns nil if no file is named.
func Load(chainFile, keyFile string, log *slog.Logger) (*Certificate, error) {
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
	chain, chainErr := os.ReadFile(c.chainFile)
	key, keyErr := os.ReadFile(c.keyFile)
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

// get keeps the old certificate while the files are half written, or do not match.
func (c *Certificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.readAt) >= rereadCertificateEvery {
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
	return tls.NewListener(listener, &tls.Config{GetCertificate: c.get})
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
	pem, err := os.ReadFile(string(path))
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
