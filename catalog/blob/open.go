package blob

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/tilecast/tilecast/internal/textfile"
)

// Open returns the store at an address:
//
//	DIR or file:///DIR
//	ftp://USER:PASSWORD@HOST[:PORT]/DIR                    ftps:// for explicit TLS
//	s3://KEY:SECRET@HOST[:PORT]/BUCKET[/DIR][?region=NAME&style=host|path]  s3+http:// for no TLS
//
// With TLS, ?ca=FILE names the certificates to trust. Credentials come from the address alone.
// Open reaches no server, so that one which is down does not keep a program from starting.
func Open(address string) (*Store, error) { return open(address, dialImpatiently) }

type dialFunc func(ctx context.Context, network, address string) (net.Conn, error)

func open(address string, dial dialFunc) (*Store, error) {
	if address == "" {
		return nil, errors.New("the package store needs a folder or a URL")
	}
	if !strings.Contains(address, "://") {
		return openDisk(address)
	}
	u, err := url.Parse(address)
	if err == nil && u.Scheme == "file" {
		return openDisk(filePath(u))
	}
	// The parser's error would quote the password. An @ past the host ends one that holds a / ? or #.
	if err != nil || u.Hostname() == "" || u.Fragment != "" || strings.Contains(u.EscapedPath()+u.RawQuery, "@") {
		return nil, errors.New("the package store's URL is malformed; write / ? # % in its password as %2F %3F %23 %25")
	}
	store := &Store{name: u.Scheme + "://" + u.Host + u.EscapedPath()}
	store.secret, _ = u.User.Password()
	switch u.Scheme {
	case "ftp", "ftps":
		store.backend, err = newFTP(u, dial)
	case "s3", "s3+http":
		store.backend, err = newS3(u, dial)
	default:
		err = errors.New("use a folder, or ftp://, ftps://, s3:// or s3+http://")
	}
	if err != nil {
		return nil, fmt.Errorf("the package store %s: %w", store.name, err)
	}
	return store, nil
}

func checkOptions(u *url.URL, known ...string) error {
	if u.Query().Has("ca") && (u.Scheme == "ftp" || u.Scheme == "s3+http") {
		return errors.New("the option ca is for TLS, which needs ftps:// or s3://")
	}
	for option := range u.Query() {
		if !slices.Contains(known, option) {
			return fmt.Errorf("it has no option %q, only %s", option, strings.Join(known, ", "))
		}
	}
	return nil
}

func tlsConfig(u *url.URL) (*tls.Config, error) {
	config := &tls.Config{ServerName: u.Hostname()}
	path := u.Query().Get("ca")
	if path == "" {
		return config, nil
	}
	certificates, err := textfile.ReadPEM(path)
	if err != nil {
		return nil, err
	}
	config.RootCAs = x509.NewCertPool()
	if !config.RootCAs.AppendCertsFromPEM(certificates) {
		return nil, fmt.Errorf("%s holds no PEM certificate", path)
	}
	return config, nil
}

// dialImpatiently returns a connection that fails when it stalls, however long a whole transfer takes.
func dialImpatiently(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: stallTimeout}).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return impatientConn{conn}, nil
}

type impatientConn struct{ net.Conn }

func (c impatientConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(stallTimeout))
	n, err := c.Conn.Read(p)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		// Otherwise a reader that tries again waits again.
		_ = c.Close()
	}
	return n, err
}

func (c impatientConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(stallTimeout))
	return c.Conn.Write(p)
}

// readBlob stops just past the limit, where the digest can no longer match.
func readBlob(r io.ReadCloser) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxBytes+1))
	return data, errors.Join(err, r.Close())
}
