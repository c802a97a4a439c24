package main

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

// tlsFlags belong to the commands that can serve TLS.
type tlsFlags struct {
	TLSCert string `name:"tls-cert" and:"tls" placeholder:"FILE" help:"Serve TLS with this PEM certificate chain. It is read again when it changes."`
	TLSKey  string `name:"tls-key" and:"tls" placeholder:"FILE" help:"The certificate's PEM private key."`
}

// certificate follows a pair of files, so that a renewal needs no restart.
type certificate struct {
	files tlsFlags
	log   *slog.Logger

	mu     sync.Mutex
	readAt time.Time
	// failure is logged once, and not at every handshake.
	failure string
	current *tls.Certificate
	// served holds each leaf that has been current.
	served map[string]bool
	pem    []byte
}

// loadCertificate returns nil if the flags name none.
func (f tlsFlags) loadCertificate(log *slog.Logger) (*certificate, error) {
	if f.TLSCert == "" {
		return nil, nil
	}
	c := &certificate{files: f, log: log, served: map[string]bool{}}
	if err := c.read(); err != nil {
		return nil, fmt.Errorf("--tls-cert and --tls-key: %w", err)
	}
	return c, nil
}

func (c *certificate) read() error {
	c.readAt = time.Now()
	chain, chainErr := os.ReadFile(c.files.TLSCert)
	key, keyErr := os.ReadFile(c.files.TLSKey)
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
func (c *certificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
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

// secure offers no HTTP/2, over which a WebSocket could not be opened.
func (c *certificate) secure(listener net.Listener) net.Listener {
	return tls.NewListener(listener, &tls.Config{GetCertificate: c.get})
}

// ownClient reaches this process's server by an address that the certificate does not name,
// and so knows it by the certificate itself. It is nil for a server without TLS.
func (c *certificate) ownClient() *http.Client {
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

// authorities is the value of a --ca flag. The zero value trusts the system's alone.
type authorities struct{ pool *x509.CertPool }

func (a *authorities) UnmarshalText(path []byte) error {
	pem, err := os.ReadFile(string(path))
	if err != nil {
		return err
	}
	if a.pool, err = x509.SystemCertPool(); err != nil {
		a.pool = x509.NewCertPool()
	}
	if !a.pool.AppendCertsFromPEM(pem) {
		return fmt.Errorf("%s holds no PEM certificate", path)
	}
	return nil
}

// trustFlags belong to the commands that call a server.
type trustFlags struct {
	CA authorities `name:"ca" placeholder:"FILE" help:"Also trust the PEM certificates in this file, for HTTPS and TURN over TLS."`
}
