package blob

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilecast/tilecast/internal/testenv"
)

// server is somewhere to open stores.
type server struct {
	address func(dir, password string) string
	remote  bool
}

// open gives each test an empty folder of its own, two levels deep.
func (s server) open(t *testing.T, dial dialFunc) *Store {
	t.Helper()
	if dial == nil {
		dial = dialImpatiently
	}
	store, err := open(s.address("my games/"+filepath.Base(t.Name()), password), dial)
	testenv.Must(t, err)
	t.Cleanup(store.Close)
	return store
}

func noise(seed byte, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

func put(t *testing.T, store *Store, data []byte) string {
	t.Helper()
	digest, err := store.Put(t.Context(), data)
	testenv.Must(t, err)
	return digest
}

func wantContent(t *testing.T, store *Store, want []byte) {
	t.Helper()
	if got, err := store.Get(t.Context(), Digest(want)); err != nil || !bytes.Equal(got, want) {
		t.Errorf("got %d bytes and %v, want the %d that were put", len(got), err, len(want))
	}
}

func wantList(t *testing.T, store *Store, want ...string) {
	t.Helper()
	slices.Sort(want)
	if got, err := store.List(t.Context()); err != nil || !slices.Equal(got, want) {
		t.Errorf("listed %v and %v, want %v", got, err, want)
	}
}

// testStore is what every kind of store must do.
func testStore(t *testing.T, s server) {
	t.Run("PutGetListDelete", func(t *testing.T) {
		store := s.open(t, nil)
		wantList(t, store)
		var digests []string
		for _, data := range [][]byte{{}, []byte("line\r\nends\n\x00"), noise(1, 3<<20)} {
			digests = append(digests, put(t, store, data))
			put(t, store, data)
			wantContent(t, store, data)
		}
		testenv.Must(t, store.backend.put(t.Context(), "notes.txt", []byte("somebody else's")))
		wantList(t, store, digests...)
		for range 2 {
			testenv.Must(t, store.Delete(t.Context(), digests[0]))
		}
		wantList(t, store, digests[1:]...)
	})
	t.Run("Missing", func(t *testing.T) {
		store := s.open(t, nil)
		for _, digest := range []string{Digest(nil), "../PutGetListDelete/notes.txt", ""} {
			if _, err := store.Get(t.Context(), digest); !errors.Is(err, ErrNotFound) {
				t.Errorf("reading %q: %v", digest, err)
			}
			testenv.Must(t, store.Delete(t.Context(), digest))
		}
	})
	t.Run("DamageIsNoticedAndMended", func(t *testing.T) {
		store, data := s.open(t, nil), noise(2, 1000)
		testenv.Must(t, store.backend.put(t.Context(), Digest(data), noise(3, 1000)))
		if got, err := store.Get(t.Context(), Digest(data)); !errors.Is(err, ErrDamaged) || got != nil {
			t.Errorf("got %d bytes and %v", len(got), err)
		}
		put(t, store, data)
		wantContent(t, store, data)
	})
	t.Run("ReadersNeverSeeAPart", func(t *testing.T) {
		store, data := s.open(t, nil), noise(4, 500_000)
		var group sync.WaitGroup
		for range 6 {
			group.Go(func() {
				if _, err := store.Put(t.Context(), data); err != nil {
					t.Error(err)
				}
			})
			group.Go(func() {
				// The backend, since the store would hide a part by trying again.
				if got, err := store.backend.get(t.Context(), Digest(data)); err == nil && !bytes.Equal(got, data) {
					t.Errorf("saw %d of %d bytes", len(got), len(data))
				}
			})
		}
		group.Wait()
		wantContent(t, store, data)
	})
	if s.remote {
		testNetworkFaults(t, s)
	}
}

func testNetworkFaults(t *testing.T, s server) {
	data := noise(5, 1<<20)
	t.Run("InterruptedWriteShowsNothing", func(t *testing.T) {
		var cuts atomic.Int32
		cuts.Store(1000)
		if _, err := s.open(t, cutting(&cuts)).Put(t.Context(), data); err == nil {
			t.Fatal("a write that never got through succeeded")
		}
		store := s.open(t, nil)
		wantList(t, store)
		if _, err := store.Get(t.Context(), Digest(data)); !errors.Is(err, ErrNotFound) {
			t.Error(err)
		}
	})
	t.Run("DroppedConnectionsRecover", func(t *testing.T) {
		var cuts atomic.Int32
		store := s.open(t, cutting(&cuts))
		for _, operation := range []func(){func() { put(t, store, data) }, func() { wantContent(t, store, data) }} {
			cuts.Store(tries - 1)
			operation()
			if cuts.Load() > 0 {
				t.Error("the connection was not dropped")
			}
			store.Close()
		}
	})
	t.Run("WrongPassword", func(t *testing.T) {
		store, err := Open(s.address("dir", "not-"+password))
		testenv.Must(t, err)
		defer store.Close()
		_, putErr := store.Put(t.Context(), data[:10])
		_, getErr := store.Get(t.Context(), Digest(data))
		_, listErr := store.List(t.Context())
		for _, err := range []error{putErr, getErr, listErr, store.Delete(t.Context(), Digest(data))} {
			if err == nil || errors.Is(err, ErrNotFound) || strings.Contains(err.Error(), "s3cret") {
				t.Errorf("got %v, want a refusal without the password", err)
			}
		}
	})
}

// cutting closes each connection that has carried 100 KB, while there are cuts left. To the other
// end, and to the reader, that looks like the end of a file.
func cutting(cuts *atomic.Int32) dialFunc {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dialImpatiently(ctx, network, address)
		return &cutConn{Conn: conn, cuts: cuts}, err
	}
}

type cutConn struct {
	net.Conn
	cuts    *atomic.Int32
	carried atomic.Int64
	cut     atomic.Bool
}

func (c *cutConn) carry(n int) bool {
	const limit = 100_000
	if total := c.carried.Add(int64(n)); total > limit && total-int64(n) <= limit && c.cuts.Add(-1) >= 0 {
		c.cut.Store(true)
		_ = c.Close()
	}
	return !c.cut.Load()
}

func (c *cutConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if !c.carry(n) {
		return 0, io.EOF
	}
	return n, err
}

func (c *cutConn) Write(p []byte) (int, error) {
	for chunk := range slices.Chunk(p, 16<<10) {
		// After the cut, bytes seem to leave, as they do into a socket's buffer.
		if c.carry(len(chunk)) {
			if _, err := c.Conn.Write(chunk); err != nil {
				return 0, err
			}
		}
	}
	return len(p), nil
}

// tcpPipe has the kind of address that the FTP client insists on.
type tcpPipe struct{ net.Conn }

func (tcpPipe) RemoteAddr() net.Addr { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)} }

func TestASilentServerIsGivenUp(t *testing.T) {
	for _, address := range []string{"ftp://user:word@127.0.0.1/dir", "s3+http://key:secret@127.0.0.1/bucket"} {
		synctest.Test(t, func(t *testing.T) {
			store, err := open(address, func(context.Context, string, string) (net.Conn, error) {
				conn, _ := net.Pipe()
				return impatientConn{tcpPipe{conn}}, nil
			})
			testenv.Must(t, err)
			defer store.Close()
			began := time.Now()
			if _, err := store.Get(t.Context(), Digest(nil)); err == nil || time.Since(began) > (tries+1)*stallTimeout {
				t.Errorf("%s: %v after %v", store, err, time.Since(began))
			}
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			began = time.Now()
			if _, err := store.Put(ctx, nil); !errors.Is(err, context.DeadlineExceeded) || time.Since(began) != time.Second {
				t.Errorf("%s: %v after %v", store, err, time.Since(began))
			}
		})
	}
}

func TestAnEchoedPasswordIsStruckOut(t *testing.T) {
	store, err := open("ftp://user:"+url.QueryEscape(password)+"@127.0.0.1/", func(context.Context, string, string) (net.Conn, error) {
		return nil, refusal{errors.New("530 " + password + " is wrong")}
	})
	testenv.Must(t, err)
	if _, err := store.List(t.Context()); err == nil || !strings.HasSuffix(err.Error(), "530 *** is wrong") {
		t.Error(err)
	}
}

func TestBadAddressesNameTheCauseAndNoSecret(t *testing.T) {
	t.Setenv("AWS_ACCESS_KEY_ID", "key")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "s3cret")
	for address, cause := range map[string]string{
		"":                                           "needs a folder",
		"sftp://u:s3cret@127.0.0.1/":                 "ftp://",
		"ftp://u:s3cret/x@127.0.0.1/":                "%2F",
		"ftp://u:123/s3cret@127.0.0.1/":              "%2F",
		"ftp://u:123#s3cret@127.0.0.1/":              "%23",
		"ftp://u:123?s3cret@127.0.0.1/":              "%3F",
		"ftp://u:s3cret%0d%0aDELE%20x@127.0.0.1/":    "control character",
		"ftp://u:s3cret@127.0.0.1/?ca=server.pem":    "ftps://",
		"ftps://u:s3cret@127.0.0.1/?ca=/no/such.pem": "such.pem",
		"s3://127.0.0.1/bucket":                      "access key",
		"s3://k:s3cret@127.0.0.1":                    "bucket",
		"s3://k:s3cret@127.0.0.1/bucket?zone=s3cret": `no option "zone"`,
	} {
		if _, err := Open(address); err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%q: got %v, want %q", address, err, cause)
		}
	}
}

func TestOpeningADiskClearsOnlyAbandonedParts(t *testing.T) {
	dir := t.TempDir()
	old := time.Now().Add(-2 * abandonedAfter)
	for name, modified := range map[string]time.Time{".partial-old": old, ".partial-new": time.Now(), Digest(nil): old} {
		testenv.Must(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
		testenv.Must(t, os.Chtimes(filepath.Join(dir, name), modified, modified))
	}
	store, err := Open("file://" + filepath.ToSlash(dir))
	testenv.Must(t, err)
	if names, _ := store.backend.list(t.Context()); !slices.Equal(names, []string{".partial-new", Digest(nil)}) {
		t.Errorf("left %v", names)
	}
}
