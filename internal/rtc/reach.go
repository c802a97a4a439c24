package rtc

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"slices"
	"time"

	"github.com/pion/ice/v4"

	"github.com/tilecast/tilecast/proto/api"
)

const (
	// surveyEvery is well within the 30 seconds after which many NATs forget a silent port.
	surveyEvery     = 15 * time.Second
	stunTimeout     = 2 * time.Second
	allocateTimeout = 10 * time.Second
)

// agentRelay is the port on a TURN server at which players' own relay ports reach the agent.
type agentRelay struct {
	*Allocation
	mux ice.UDPMux
}

// SetServers gives the endpoint STUN and TURN servers, or newer credentials for them.
func (e *AgentEndpoint) SetServers(servers []api.ICEServer) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !slices.EqualFunc(servers, e.servers, func(a, b api.ICEServer) bool { return slices.Equal(a.URLs, b.URLs) }) {
		select {
		case e.serversChanged <- struct{}{}:
		default:
		}
	}
	e.servers = servers
}

// StayReachable keeps the way through a NAT open until ctx ends. It calls surveyed after each survey,
// when Addresses may have changed.
func (e *AgentEndpoint) StayReachable(ctx context.Context, surveyed func()) {
	defer e.setRelay(nil)
	e.lookUpAdvertised(ctx, true)
	e.warnOfLowPorts()
	for {
		select {
		case <-ctx.Done():
			return
		case <-e.serversChanged:
		case <-time.After(surveyEvery):
		}
		e.lookUpAdvertised(ctx, false)
		e.survey(ctx)
		surveyed()
	}
}

// lookUpAdvertised keeps the old addresses of a name that fails.
func (e *AgentEndpoint) lookUpAdvertised(ctx context.Context, first bool) {
	for i, outside := range e.config.Advertise {
		found, err := outside.LookUp(ctx)
		if err != nil {
			if first {
				e.config.Log.Warn("going on without --public-address until its name is found", "error", err)
			}
			continue
		}
		e.mu.Lock()
		changed := !slices.Equal(found, e.advertised[i])
		e.advertised[i] = found
		e.mu.Unlock()
		if changed && !first {
			e.config.Log.Info("the public address has changed", "name", outside.Host, "addresses", found)
		}
	}
}

func (e *AgentEndpoint) warnOfLowPorts() {
	refused := slices.DeleteFunc(e.outsideAddresses(), BrowsersAccept)
	if local := e.localAddresses(); !slices.ContainsFunc(local, BrowsersAccept) {
		refused = append(refused, local...)
	}
	if len(refused) > 0 {
		e.config.Log.Warn("browsers send no WebRTC to these addresses; give --game-listen and --public-address a port from 1024 up",
			"addresses", refused)
	}
}

func (e *AgentEndpoint) survey(ctx context.Context) {
	e.mu.Lock()
	servers, before := e.servers, e.mapped
	e.mu.Unlock()
	asking, cancel := context.WithTimeout(ctx, stunTimeout)
	mapped, err := e.socket.mappedAddress(asking, servers)
	cancel()
	inTheOpen := err == nil && slices.Contains(e.localAddresses(), mapped)
	if inTheOpen {
		mapped = netip.AddrPort{}
	}
	if mapped.IsValid() && mapped != before {
		e.config.Log.Info("this agent is behind a NAT", "outside", mapped)
	}
	e.mu.Lock()
	e.mapped, e.inTheOpen = mapped, inTheOpen
	e.mu.Unlock()

	// A relay port that works is kept whatever STUN says, since games may be running on it.
	if relay := e.currentRelay(); relay != nil && relay.admitRelays(ctx) == nil {
		return
	}
	e.setRelay(nil)
	if inTheOpen {
		return
	}
	if err := e.openRelay(ctx, servers); err != nil && !errors.Is(err, ErrNoRelay) && ctx.Err() == nil {
		e.config.Log.Warn("no relay port: players whom UDP does not reach will use the WebSocket", "error", err)
	}
}

func (e *AgentEndpoint) openRelay(ctx context.Context, servers []api.ICEServer) error {
	ctx, cancel := context.WithTimeout(ctx, allocateTimeout)
	defer cancel()
	allocation, err := Allocate(ctx, e.config.Network, servers)
	if err != nil {
		return err
	}
	relay := &agentRelay{Allocation: allocation}
	if err := relay.admitRelays(ctx); err != nil {
		_ = allocation.Close()
		return err
	}
	relay.mux = newMux(sharedAllocation{allocation})
	e.setRelay(relay)
	e.config.Log.Info("this agent has a relay port", "address", allocation.LocalAddr())
	return nil
}

// admitRelays permits the server's other relay ports. Done often, it also keeps the NAT open,
// and shows whether the server still knows the allocation.
func (r *agentRelay) admitRelays(ctx context.Context) error {
	defer context.AfterFunc(ctx, func() { _ = r.Close() })()
	return r.Permit(r.LocalAddr())
}

func (e *AgentEndpoint) currentRelay() *agentRelay {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.relay
}

func (e *AgentEndpoint) setRelay(relay *agentRelay) {
	e.mu.Lock()
	old := e.relay
	e.relay = relay
	e.mu.Unlock()
	if old != nil {
		_ = old.mux.Close()
	}
}

// Addresses lists where a TURN server may send to the agent. Behind a NAT its own addresses are
// left out, since on the server's network they would be somebody else's.
func (e *AgentEndpoint) Addresses() []netip.AddrPort {
	e.mu.Lock()
	hidden := e.mapped.IsValid() || e.relay != nil && !e.inTheOpen
	e.mu.Unlock()
	if hidden {
		return e.outsideAddresses()
	}
	return appendNew(e.localAddresses(), e.outsideAddresses()...)
}

func (e *AgentEndpoint) localAddresses() []netip.AddrPort {
	var addresses, loopback []netip.AddrPort
	for _, listening := range e.direct.GetListenAddresses() {
		switch address := addrPort(listening); {
		case address.Addr().IsLoopback():
			loopback = append(loopback, address)
		case address.Addr().IsGlobalUnicast():
			addresses = append(addresses, address)
		}
	}
	return append(addresses, loopback...)
}

func (e *AgentEndpoint) outsideAddresses() []netip.AddrPort {
	e.mu.Lock()
	defer e.mu.Unlock()
	var addresses []netip.AddrPort
	for i, outside := range e.config.Advertise {
		for _, host := range e.advertised[i] {
			addresses = appendNew(addresses, netip.AddrPortFrom(host, cmp.Or(outside.Port, addrPort(e.socket.LocalAddr()).Port())))
		}
	}
	if e.mapped.IsValid() {
		addresses = appendNew(addresses, e.mapped)
	}
	return addresses
}

func appendNew(addresses []netip.AddrPort, more ...netip.AddrPort) []netip.AddrPort {
	for _, address := range more {
		if !slices.Contains(addresses, address) {
			addresses = append(addresses, address)
		}
	}
	return addresses
}
