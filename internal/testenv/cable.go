package testenv

import (
	"io"
	"net"
	"sync"
	"testing"
)

// Cable passes TCP connections on to a server, and can be unplugged.
type Cable struct {
	// Address is on loopback.
	Address string
	// plug is locked for writing while no bytes pass.
	plug sync.RWMutex
}

// NewCable leads to a server until the test ends. The network is "tcp" or "unix".
func NewCable(t testing.TB, network, server string) *Cable {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	c := &Cable{Address: listener.Addr().String()}
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := net.Dial(network, server)
			if err != nil {
				_ = near.Close()
				continue
			}
			go c.carry(near, far)
			go c.carry(far, near)
		}
	}()
	return c
}

// Unplug holds all bytes back, so that the server seems to hang, until plugIn is called.
func (c *Cable) Unplug() (plugIn func()) {
	c.plug.Lock()
	return c.plug.Unlock
}

func (c *Cable) carry(from, to net.Conn) {
	defer to.Close()
	_, _ = io.Copy(plugged{to, c}, from)
}

// plugged writes once its cable is plugged in.
type plugged struct {
	to    io.Writer
	cable *Cable
}

func (p plugged) Write(data []byte) (int, error) {
	p.cable.plug.RLock()
	p.cable.plug.RUnlock() //nolint:staticcheck // It only waits.
	return p.to.Write(data)
}
