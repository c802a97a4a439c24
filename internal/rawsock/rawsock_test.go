package rawsock_test

import (
	"bytes"
	"errors"
	"io"
	"net"
	"os"
	"testing"
	"time"

	"github.com/tilecast/tilecast/internal/rawsock"
	"github.com/tilecast/tilecast/internal/testenv"
)

func listen(t *testing.T, address string) net.PacketConn {
	t.Helper()
	socket, err := net.ListenPacket("udp", address)
	if err != nil {
		testenv.Missing(t, "a socket at "+address)
	}
	t.Cleanup(func() { socket.Close() })
	testenv.Must(t, socket.SetDeadline(time.Now().Add(time.Minute)))
	return socket
}

func TestPacketsGoBothWaysInEachFamily(t *testing.T) {
	for _, test := range []struct{ own, peer string }{
		{"127.0.0.1:0", "127.0.0.1:0"}, {"[::1]:0", "[::1]:0"}, {":0", "127.0.0.1:0"}, {":0", "[::1]:0"},
	} {
		t.Run(test.own+" and "+test.peer, func(t *testing.T) {
			raw, peer := rawsock.Packets(listen(t, test.own)), listen(t, test.peer)
			buffer := make([]byte, 10)
			_, err := raw.WriteTo([]byte("ping"), peer.LocalAddr())
			testenv.Must(t, err)
			n, from, err := peer.ReadFrom(buffer)
			testenv.Must(t, err)
			_, err = peer.WriteTo(append(buffer[:n], '!'), from)
			testenv.Must(t, err)
			n, from, err = raw.ReadFrom(buffer)
			if err != nil || string(buffer[:n]) != "ping!" || from.String() != peer.LocalAddr().String() {
				t.Errorf("got %q from %v, and %v", buffer[:n], from, err)
			}
		})
	}
}

func TestADeadlineAndClosingEndARead(t *testing.T) {
	raw := rawsock.Packets(listen(t, "127.0.0.1:0"))
	testenv.Must(t, raw.SetReadDeadline(time.Now().Add(time.Millisecond)))
	if _, _, err := raw.ReadFrom(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) || !os.IsTimeout(err) {
		t.Errorf("at the deadline: %v", err)
	}
	testenv.Must(t, raw.SetReadDeadline(time.Time{}))
	go raw.Close()
	if _, _, err := raw.ReadFrom(make([]byte, 1)); !errors.Is(err, net.ErrClosed) {
		t.Errorf("after closing: %v", err)
	}
}

func TestAStreamCarriesMoreThanItsBuffersAndThenEnds(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testenv.Must(t, err)
	defer listener.Close()
	dialled, err := net.Dial("tcp", listener.Addr().String())
	testenv.Must(t, err)
	accepted, err := listener.Accept()
	testenv.Must(t, err)
	defer accepted.Close()

	sent := bytes.Repeat([]byte("0123456"), 2<<20)
	go func() {
		defer dialled.Close()
		if n, err := rawsock.Stream(dialled).Write(sent); n != len(sent) || err != nil {
			t.Errorf("wrote %d bytes, and %v", n, err)
		}
	}()
	if got, err := io.ReadAll(rawsock.Stream(accepted)); err != nil || !bytes.Equal(got, sent) {
		t.Errorf("read %d bytes of %d, and %v", len(got), len(sent), err)
	}
}
