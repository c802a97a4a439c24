package formfile

import (
	"bufio"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilecast/tilecast/catalog/internal/routetest"
	"github.com/tilecast/tilecast/internal/httpapi"
)

// pipes is a listener whose connections are in memory, so that synctest can run their deadlines.
type pipes chan net.Conn

func (p pipes) Addr() net.Addr { return &net.TCPAddr{} }
func (p pipes) Close() error   { close(p); return nil }

func (p pipes) Accept() (net.Conn, error) {
	if conn, open := <-p; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

// serveSpool answers each upload with its size.
func serveSpool(t *testing.T, spool *Spool) pipes {
	listener := make(pipes)
	server := http.Server{Handler: httpapi.HandlerFunc(slog.New(slog.DiscardHandler), func(w http.ResponseWriter, r *http.Request) error {
		file, err := spool.Receive(w, r, 1<<20, r.URL.Query().Get("sender"), r.URL.Query().Get("network"))
		if err != nil {
			return err
		}
		defer file.Close()
		size, err := io.Copy(io.Discard, file)
		fmt.Fprint(w, size)
		return err
	})}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	return listener
}

type upload struct {
	conn   net.Conn
	rest   []byte
	answer chan string
}

// begin sends all of a file but its last unsent bytes.
func (p pipes) begin(sender, network string, size, unsent int) *upload {
	body, contentType := routetest.Form("a.zip", make([]byte, size))
	conn, served := net.Pipe()
	p <- served
	u := &upload{conn, body, make(chan string, 1)}
	go func() {
		defer conn.Close()
		response, err := http.ReadResponse(bufio.NewReader(conn), nil)
		if err != nil {
			u.answer <- err.Error()
			return
		}
		defer response.Body.Close()
		text, _ := io.ReadAll(response.Body)
		u.answer <- fmt.Sprintf("%d %s", response.StatusCode, text)
	}()
	fmt.Fprintf(conn, "POST /?sender=%s&network=%s HTTP/1.1\r\nHost: a\r\nContent-Type: %s\r\nContent-Length: %d\r\n\r\n", sender, network, contentType, len(body))
	u.send(len(body) - unsent)
	return u
}

func (u *upload) send(bytes int) {
	_, _ = u.conn.Write(u.rest[:bytes]) // The answer says why it failed.
	u.rest = u.rest[bytes:]
	synctest.Wait()
}

func (u *upload) gets(t *testing.T, want string) {
	t.Helper()
	if got := <-u.answer; !strings.HasPrefix(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestStalledUploadsKeepNobodyOutAndAreDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		spool := NewSpool(1 << 20)
		server := serveSpool(t, spool)
		var stalled []*upload
		for i := range 20 {
			stalled = append(stalled, server.begin(fmt.Sprint(i), "home", 2000, 1000))
		}
		server.begin("ann", "home", 5000, 0).gets(t, "200 5000")
		server.begin("0", "home", 5000, 0).gets(t, "429")

		slow := server.begin("bob", "home", 5000, 1000)
		for range 10 {
			time.Sleep(stallTimeout - time.Second)
			slow.send(100)
		}
		slow.gets(t, "200 5000")
		for _, u := range stalled {
			u.gets(t, "408")
		}
		synctest.Wait()
		if spool.used != 0 || len(spool.files) != 0 {
			t.Errorf("%d bytes in %d files are left", spool.used, len(spool.files))
		}
	})
}

func TestATrickleEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		trickle := serveSpool(t, NewSpool(1<<20)).begin("ann", "home", 2000, 1000)
		for range uploadTimeout/time.Second + 1 {
			time.Sleep(time.Second)
			trickle.send(1)
		}
		trickle.gets(t, "408")
	})
}

func TestTheAddressThatHoldsTheMostMakesRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		spool := NewSpool(1 << 20)
		server := serveSpool(t, spool)
		modest := server.begin("ann", "home", 300_000, 1000)
		older, newer := server.begin("a", "crowd", 350_000, 1000), server.begin("b", "crowd", 350_000, 1000)
		server.begin("bob", "work", 200_000, 0).gets(t, "200 200000")
		synctest.Wait()
		if info, err := spool.files[1].temporary.Stat(); err != nil || info.Size() != 0 {
			t.Errorf("the dropped upload's file is %+v, %v", info, err)
		}
		older.send(1000)
		older.gets(t, "429")
		modest.send(1000)
		modest.gets(t, "200 300000")
		newer.send(1000)
		newer.gets(t, "200 350000")
	})
}
