package rtc

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/pion/stun/v4"

	"github.com/tilecast/tilecast/proto/api"
)

const (
	stunHeaderBytes = 20
	askEvery        = 200 * time.Millisecond
)

// socket is a UDP socket that can learn its address beyond a NAT, while somebody else reads from it.
type socket struct {
	net.PacketConn
	// questions holds a channel for the answer to each open request, by its transaction id.
	questions sync.Map
}

func (s *socket) ReadFrom(buffer []byte) (int, net.Addr, error) {
	for {
		n, from, err := s.PacketConn.ReadFrom(buffer)
		if err != nil || !s.takeAnswer(buffer[:n]) {
			return n, from, err
		}
	}
}

func (s *socket) takeAnswer(packet []byte) bool {
	if !isBindingSuccess(packet) {
		return false
	}
	answers, asked := s.questions.Load([stun.TransactionIDSize]byte(packet[8:stunHeaderBytes]))
	if !asked {
		return false
	}
	var message stun.Message
	var mapped stun.XORMappedAddress
	if stun.Decode(packet, &message) == nil && mapped.GetFrom(&message) == nil {
		select {
		case answers.(chan netip.AddrPort) <- addrPort(&net.UDPAddr{IP: mapped.IP, Port: mapped.Port}):
		default:
		}
	}
	return true
}

func isBindingSuccess(packet []byte) bool {
	return stun.IsMessage(packet) && uint16(packet[0])<<8|uint16(packet[1]) == stun.BindingSuccess.Value()
}

// mappedAddress asks the first server that speaks UDP, again and again until ctx ends.
func (s *socket) mappedAddress(ctx context.Context, servers []api.ICEServer) (netip.AddrPort, error) {
	for _, way := range waysTo(servers) {
		if way.uri.Proto == stun.ProtoTypeUDP {
			server, err := way.resolve(ctx)
			if err != nil {
				return netip.AddrPort{}, err
			}
			return s.ask(ctx, server)
		}
	}
	return netip.AddrPort{}, errors.New("no STUN server is offered over UDP")
}

func (s *socket) ask(ctx context.Context, server netip.AddrPort) (netip.AddrPort, error) {
	request := stun.MustBuild(stun.TransactionID, stun.BindingRequest)
	answers := make(chan netip.AddrPort, 1)
	s.questions.Store(request.TransactionID, answers)
	defer s.questions.Delete(request.TransactionID)
	for {
		if _, err := s.WriteTo(request.Raw, net.UDPAddrFromAddrPort(server)); err != nil {
			return netip.AddrPort{}, err
		}
		select {
		case mapped := <-answers:
			return mapped, nil
		case <-time.After(askEvery):
		case <-ctx.Done():
			return netip.AddrPort{}, fmt.Errorf("no STUN answer from %s", server)
		}
	}
}

// knock opens the NAT and firewall in front of this socket to an address. The packet asks for no answer.
func (s *socket) knock(address netip.AddrPort) {
	indication := stun.MustBuild(stun.TransactionID, stun.NewType(stun.MethodBinding, stun.ClassIndication), stun.Fingerprint)
	_, _ = s.WriteTo(indication.Raw, net.UDPAddrFromAddrPort(address))
}
