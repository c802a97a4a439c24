package blob

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/textproto"
	"net/url"
	"path"
	"strings"
	"unicode"

	"github.com/jlaffaye/ftp"
)

// ftpConnections stays below the limit that servers commonly set for one address.
const ftpConnections = 4

// ftpServer logs in for each operation, so no connection can go stale.
type ftpServer struct {
	address, user, password string
	// dir lies below the folder in which a login starts, unless it begins with a slash.
	dir   string
	tls   *tls.Config
	dial  dialFunc
	turns chan struct{}
}

func newFTP(u *url.URL, dial dialFunc) (backend, error) {
	f := &ftpServer{
		address: net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "21")),
		user:    cmp.Or(u.User.Username(), "anonymous"),
		dir:     path.Clean(strings.TrimPrefix(u.Path, "/")),
		dial:    dial,
		turns:   make(chan struct{}, ftpConnections),
	}
	f.password, _ = u.User.Password()
	if strings.ContainsFunc(f.user+f.password+f.dir, unicode.IsControl) {
		return nil, errors.New("its user, password or folder holds a control character")
	}
	err := checkOptions(u, "ca")
	if err == nil && u.Scheme == "ftps" {
		f.tls, err = tlsConfig(u)
	}
	return f, err
}

func (f *ftpServer) session(ctx context.Context, work func(*ftp.ServerConn) error) error {
	select {
	case f.turns <- struct{}{}:
		defer func() { <-f.turns }()
	case <-ctx.Done():
		return ctx.Err()
	}
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	conn, err := ftp.Dial(f.address, f.dialOptions(ctx)...)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Quit() }()
	if err := conn.Login(f.user, f.password); err != nil {
		return ftpError(fmt.Errorf("logging in: %w", err))
	}
	return ftpError(work(conn))
}

// dialOptions ties every connection to ctx, and sends data connections to the host of the control
// connection, whichever the server names: behind NAT it names an address that nobody can reach.
func (f *ftpServer) dialOptions(ctx context.Context) []ftp.DialOption {
	var options []ftp.DialOption
	secure := f.tls.Clone()
	if secure != nil {
		// Many servers insist that a data connection resumes the control connection's session.
		secure.ClientSessionCache = tls.NewLRUClientSessionCache(1)
		options = append(options, ftp.DialWithExplicitTLS(secure))
	}
	var host string
	return append(options, ftp.DialWithDialFunc(func(network, address string) (net.Conn, error) {
		isData := host != ""
		if isData {
			_, port, _ := net.SplitHostPort(address)
			address = net.JoinHostPort(host, port)
		}
		conn, err := f.dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		context.AfterFunc(ctx, func() { _ = conn.Close() })
		host, _, _ = net.SplitHostPort(conn.RemoteAddr().String())
		if isData && secure != nil {
			return lingeringConn{tls.Client(conn, secure)}, nil
		}
		return conn, nil
	}))
}

// lingeringConn waits for the server to close. Closing with its session tickets unread would
// reset the connection, and lose the end of an upload.
type lingeringConn struct{ *tls.Conn }

func (c lingeringConn) Close() error {
	if c.CloseWrite() == nil {
		_, _ = io.CopyN(io.Discard, c, 1)
	}
	return c.NetConn().Close()
}

func (f *ftpServer) put(ctx context.Context, name string, data []byte) error {
	return f.session(ctx, func(conn *ftp.ServerConn) error {
		if err := f.enterOrMake(conn); err != nil {
			return err
		}
		// Some servers forbid names that start with a dot.
		partial := "partial-" + rand.Text()
		err := upload(conn, partial, data)
		if err == nil {
			err = replace(conn, partial, name, data)
		}
		if err != nil {
			_ = conn.Delete(partial)
		}
		return err
	})
}

func (f *ftpServer) enterOrMake(conn *ftp.ServerConn) error {
	if conn.ChangeDir(f.dir) == nil {
		return nil
	}
	parts := strings.SplitAfter(f.dir, "/")
	for i := range parts {
		// It may exist already. If it cannot be made, entering it says so.
		_ = conn.MakeDir(path.Clean(strings.Join(parts[:i+1], "")))
	}
	if err := conn.ChangeDir(f.dir); err != nil {
		return fmt.Errorf("making its folder: %w", err)
	}
	return nil
}

// upload checks the size, because a server takes a dropped connection for the end of the file.
func upload(conn *ftp.ServerConn, name string, data []byte) error {
	if err := conn.Stor(name, bytes.NewReader(data)); err != nil {
		return err
	}
	size, err := conn.FileSize(name)
	if err == nil && size != int64(len(data)) {
		return fmt.Errorf("only %d of %d bytes arrived", size, len(data))
	}
	return err
}

func replace(conn *ftp.ServerConn, partial, name string, data []byte) error {
	refused := conn.Rename(partial, name)
	if refused == nil {
		return nil
	}
	// Servers on Windows do not rename over a file. A sound one must stay, since others may be reading it.
	old, err := download(conn, name)
	switch {
	case err != nil:
		return refused
	case bytes.Equal(old, data):
		return conn.Delete(partial)
	}
	return errors.Join(conn.Delete(name), conn.Rename(partial, name))
}

func download(conn *ftp.ServerConn, name string) ([]byte, error) {
	response, err := conn.Retr(name)
	if err != nil {
		return nil, err
	}
	return readBlob(response)
}

func (f *ftpServer) get(ctx context.Context, name string) (data []byte, err error) {
	err = f.session(ctx, func(conn *ftp.ServerConn) (err error) {
		if data, err = download(conn, path.Join(f.dir, name)); isUnavailable(err) {
			return f.whyUnavailable(conn, name, err)
		}
		return err
	})
	return data, err
}

func (f *ftpServer) remove(ctx context.Context, name string) error {
	return f.session(ctx, func(conn *ftp.ServerConn) error {
		err := conn.Delete(path.Join(f.dir, name))
		if isUnavailable(err) {
			return f.whyUnavailable(conn, name, err)
		}
		return err
	})
}

// whyUnavailable tells a missing file from a forbidden one, for which FTP has the same code.
func (f *ftpServer) whyUnavailable(conn *ftp.ServerConn, name string, err error) error {
	if _, sizeErr := conn.FileSize(path.Join(f.dir, name)); isUnavailable(sizeErr) {
		return ErrNotFound
	}
	return err
}

func (f *ftpServer) list(ctx context.Context) (names []string, err error) {
	err = f.session(ctx, func(conn *ftp.ServerConn) (err error) {
		if err = conn.ChangeDir(f.dir); err == nil {
			names, err = conn.NameList("")
		}
		// The folder is not made yet. Some servers answer so for an empty one too.
		if isUnavailable(err) {
			return nil
		}
		return err
	})
	for i, name := range names {
		names[i] = path.Base(name)
	}
	return names, err
}

func (*ftpServer) close() {}

func isUnavailable(err error) bool {
	reply, ok := errors.AsType[*textproto.Error](err)
	return ok && reply.Code == ftp.StatusFileUnavailable
}

// ftpError marks the replies that the protocol calls permanent.
func ftpError(err error) error {
	if reply, ok := errors.AsType[*textproto.Error](err); ok && reply.Code >= ftp.StatusBadCommand {
		return refusal{err}
	}
	return err
}
