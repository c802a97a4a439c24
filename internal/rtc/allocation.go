package rtc

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"sync"
	"time"

	"github.com/pion/stun/v4"
	"github.com/pion/transport/v5/stdnet"
	"github.com/pion/turn/v5"

	"github.com/tilecast/tilecast/proto/api"
)

const (
	// nextWayAfter is the head start of each way to a TURN server over the next.
	nextWayAfter       = 150 * time.Millisecond
	streamWriteTimeout = 2 * time.Second
	maxPacketBytes     = 2048
)

// ErrNoRelay says that the signaling server names no TURN server.
var ErrNoRelay = errors.New("the server offers no TURN relay")

// way is one URL of a STUN or TURN server.
type way struct {
	url string
	uri *stun.URI
}

// waysTo passes over URLs that it cannot read, and DTLS, which no browser speaks either.
func waysTo(servers []api.ICEServer) []way {
	var ways []way
	for _, server := range servers {
		for _, url := range server.URLs {
			if uri, err := stun.ParseURI(url); err == nil && (!uri.IsSecure() || uri.Proto == stun.ProtoTypeTCP) {
				uri.Username, uri.Password = server.Username, server.Credential
				ways = append(ways, way{url, uri})
			}
		}
	}
	return ways
}

func (w way) resolve(ctx context.Context) (netip.AddrPort, error) {
	host, err := resolve(ctx, w.uri.Host)
	return netip.AddrPortFrom(host, uint16(w.uri.Port)), err
}

// Allocation is a port on a TURN server. Its first write to each host waits for a permission.
type Allocation struct {
	net.PacketConn
	client  *turn.Client
	carrier net.PacketConn
	closing sync.Once
}

// Allocate tries every TURN URL, each a little after the one before, and keeps the first to succeed.
func Allocate(ctx context.Context, network Network, servers []api.ICEServer) (*Allocation, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var (
		tries    sync.WaitGroup
		mu       sync.Mutex
		winner   *Allocation
		failures []error
		delay    time.Duration
	)
	for _, way := range waysTo(servers) {
		if way.uri.Scheme != stun.SchemeTypeTURN && way.uri.Scheme != stun.SchemeTypeTURNS {
			continue
		}
		turnComes := time.After(delay)
		delay += nextWayAfter
		tries.Go(func() {
			select {
			case <-turnComes:
			case <-ctx.Done():
			}
			allocation, err := way.allocate(ctx, network)
			mu.Lock()
			defer mu.Unlock()
			switch {
			case err != nil:
				failures = append(failures, fmt.Errorf("%s: %w", way.url, err))
			case winner == nil:
				winner = allocation
				cancel()
			default:
				_ = allocation.Close()
			}
		})
	}
	tries.Wait()
	switch {
	case winner != nil:
		return winner, nil
	case failures == nil:
		return nil, ErrNoRelay
	default:
		return nil, errors.Join(failures...)
	}
}

func (w way) allocate(ctx context.Context, network Network) (*Allocation, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	server, err := w.resolve(ctx)
	if err != nil {
		return nil, err
	}
	carrier, err := w.open(ctx, network)
	if err != nil {
		return nil, err
	}
	a := &Allocation{carrier: carrier}
	a.client, err = turn.NewClient(&turn.ClientConfig{
		Conn:                   carrier,
		TURNServerAddr:         server.String(),
		Username:               w.uri.Username,
		Password:               w.uri.Password,
		RequestedAddressFamily: turn.RequestedAddressFamilyIPv4,
		Net:                    &stdnet.Net{},
		LoggerFactory:          silent,
	})
	if err != nil {
		_ = carrier.Close()
		return nil, err
	}
	go a.listen()
	if a.PacketConn, err = a.client.AllocateWithContext(ctx); err != nil {
		_ = a.Close()
		return nil, err
	}
	return a, nil
}

func (w way) open(ctx context.Context, network Network) (net.PacketConn, error) {
	if w.uri.Proto == stun.ProtoTypeUDP {
		return network.ListenUDP(ctx, w.uri.Host)
	}
	conn, err := network.Dial(ctx, "tcp", net.JoinHostPort(w.uri.Host, strconv.Itoa(w.uri.Port)))
	if err != nil {
		return nil, err
	}
	if w.uri.IsSecure() {
		secured := tls.Client(conn, &tls.Config{ServerName: w.uri.Host, RootCAs: network.RootCAs})
		if err := secured.HandshakeContext(ctx); err != nil {
			_ = conn.Close()
			return nil, err
		}
		conn = secured
	}
	return turn.NewSTUNConn(timeoutConn{conn}), nil
}

// timeoutConn gives up on a server that does not read, which would otherwise block even Close.
type timeoutConn struct{ net.Conn }

func (c timeoutConn) Write(data []byte) (int, error) {
	_ = c.SetWriteDeadline(time.Now().Add(streamWriteTimeout))
	n, err := c.Conn.Write(data)
	if err != nil {
		_ = c.Close()
	}
	return n, err
}

// listen stands in for pion's own loop, which one stray packet would end.
func (a *Allocation) listen() {
	buffer := make([]byte, maxPacketBytes)
	for {
		n, from, err := a.carrier.ReadFrom(buffer)
		if err != nil {
			return
		}
		_, _ = a.client.HandleInbound(buffer[:n], from)
	}
}

// Permit lets a host's packets in for five minutes.
func (a *Allocation) Permit(peer net.Addr) error {
	err := a.client.CreatePermission(peer)
	if _, refused := errors.AsType[*stun.TurnError](err); err != nil && !refused {
		// A stale nonce has been replaced by now.
		err = a.client.CreatePermission(peer)
	}
	return err
}

// Close gives the port back.
func (a *Allocation) Close() error {
	a.closing.Do(func() {
		if a.PacketConn != nil {
			_ = a.PacketConn.Close()
		}
		// In this order, no request can begin after those under way have been ended.
		_ = a.carrier.Close()
		a.client.Close()
	})
	return nil
}

// sharedAllocation serves any number of peers over time. It sends indications, since pion would
// bind a channel to each peer and keep it for ever.
type sharedAllocation struct{ *Allocation }

func (a sharedAllocation) WriteTo(packet []byte, to net.Addr) (int, error) {
	peer := addrPort(to)
	indication := stun.MustBuild(stun.TransactionID, stun.NewType(stun.MethodSend, stun.ClassIndication))
	address := stun.XORMappedAddress{IP: peer.Addr().AsSlice(), Port: int(peer.Port())}
	if err := address.AddToAs(indication, stun.AttrXORPeerAddress); err != nil {
		return 0, err
	}
	indication.Add(stun.AttrData, packet)
	_, err := a.client.WriteTo(indication.Raw, a.client.TURNServerAddr())
	return len(packet), err
}
