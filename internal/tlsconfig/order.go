package tlsconfig

import (
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"golang.org/x/crypto/acme"
)

var errBadCertificate = errors.New("the authority's certificate is damaged, or is for another key")

// order has the authority issue a certificate. The library's autocert would do this too,
// but it drops the reason for which a check failed, and says nothing of a renewal that fails.
func (r *Renewer) order(ctx context.Context) (*tls.Certificate, error) {
	client, err := r.register(ctx)
	if err != nil {
		return nil, fmt.Errorf("registering at %s: %w", r.config.Directory, err)
	}
	order, err := client.AuthorizeOrder(ctx, acme.DomainIDs(r.config.Host))
	if err != nil {
		return nil, err
	}
	for _, authorization := range order.AuthzURLs {
		if err := r.prove(ctx, client, authorization); err != nil {
			return nil, err
		}
	}
	if _, err := client.WaitOrder(ctx, order.URI); err != nil {
		return nil, err
	}
	key, err := newKey()
	if err != nil {
		return nil, err
	}
	request, err := x509.CreateCertificateRequest(rand.Reader, &x509.CertificateRequest{DNSNames: []string{r.config.Host}}, key)
	if err != nil {
		return nil, err
	}
	chain, _, err := client.CreateCertFromOrder(ctx, order, request, true)
	return &tls.Certificate{Certificate: chain, PrivateKey: key}, err
}

func (r *Renewer) register(ctx context.Context) (*acme.Client, error) {
	key, err := r.accountKey(ctx)
	if err != nil {
		return nil, err
	}
	client := &acme.Client{Key: key, DirectoryURL: r.config.Directory, UserAgent: "tilecast", RetryBackoff: retryBriefly}
	var account acme.Account
	if r.config.Email != "" {
		account.Contact = []string{"mailto:" + r.config.Email}
	}
	if _, err := client.Register(ctx, &account, acme.AcceptTOS); err != nil && !errors.Is(err, acme.ErrAccountAlreadyExists) {
		return nil, err
	}
	return client, nil
}

// retryBriefly is for a stale nonce or a hiccup. The library would sit out a rate limit in silence.
func retryBriefly(tries int, _ *http.Request, response *http.Response) time.Duration {
	if tries > 5 || response.StatusCode == http.StatusTooManyRequests {
		return 0
	}
	return time.Duration(tries) * 200 * time.Millisecond
}

func (r *Renewer) accountKey(ctx context.Context) (crypto.Signer, error) {
	stored, err := r.store.get(ctx, r.nameOf("account"))
	if err != nil {
		return nil, err
	}
	if block, _ := pem.Decode(stored); block != nil {
		// A damaged key gives way to a new account.
		parsed, _ := x509.ParsePKCS8PrivateKey(block.Bytes)
		if key, isKey := parsed.(crypto.Signer); isKey {
			return key, nil
		}
	}
	key, err := newKey()
	if err != nil {
		return nil, err
	}
	return key, r.putPair(ctx, "account", &tls.Certificate{PrivateKey: key})
}

// prove shows the authority that this installation answers for the host, by TLS-ALPN-01.
func (r *Renewer) prove(ctx context.Context, client *acme.Client, address string) error {
	authorization, err := client.GetAuthorization(ctx, address)
	if err != nil || authorization.Status == acme.StatusValid {
		return err
	}
	i := slices.IndexFunc(authorization.Challenges, func(c *acme.Challenge) bool { return c.Type == "tls-alpn-01" })
	if i < 0 {
		return errors.New("the authority does not offer the check tls-alpn-01; use another, or --tls-cert")
	}
	answer, err := client.TLSALPN01ChallengeCert(authorization.Challenges[i].Token, r.config.Host)
	if err != nil {
		return err
	}
	// The authority may reach any replica.
	if err := r.putPair(ctx, "challenge", &answer); err != nil {
		return err
	}
	if _, err := client.Accept(ctx, authorization.Challenges[i]); err != nil {
		return err
	}
	if _, err := client.WaitAuthorization(ctx, address); err != nil {
		return fmt.Errorf("%w; %s must lead to this machine, and TCP port 443 there to tilecast, with no proxy that ends TLS", err, r.config.Host)
	}
	return nil
}

// challenge is the certificate with which to answer the authority's check.
func (r *Renewer) challenge(ctx context.Context) (tls.Certificate, error) {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	stored, err := r.store.get(ctx, r.nameOf("challenge"))
	if err != nil {
		return tls.Certificate{}, err
	}
	return tls.X509KeyPair(stored, stored)
}

func (r *Renewer) putPair(ctx context.Context, kind string, pair *tls.Certificate) error {
	key, err := x509.MarshalPKCS8PrivateKey(pair.PrivateKey)
	if err != nil {
		return err
	}
	encoded := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})
	for _, certificate := range pair.Certificate {
		encoded = append(encoded, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})...)
	}
	if err := r.store.put(ctx, r.nameOf(kind), encoded); err != nil {
		return fmt.Errorf("storing the %s: %w", kind, err)
	}
	return nil
}

func newKey() (*ecdsa.PrivateKey, error) { return ecdsa.GenerateKey(elliptic.P256(), rand.Reader) }

// selfSigned lets this process's own agent in while there is no real certificate.
func selfSigned(host string) (*tls.Certificate, error) {
	key, err := newKey()
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{DNSNames: []string{host}, NotBefore: time.Now(), NotAfter: time.Now()}
	leaf, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	return &tls.Certificate{Certificate: [][]byte{leaf}, PrivateKey: key}, err
}
