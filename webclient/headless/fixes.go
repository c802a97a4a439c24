package headless

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"

	"github.com/pion/stun/v4"

	"github.com/tilecast/tilecast/internal/rtc"
	"github.com/tilecast/tilecast/internal/transport"
	"github.com/tilecast/tilecast/proto/api"
)

// fixFor says what an operator can do about a broken hop.
func fixFor(hop Hop) string {
	if refusal, ok := errors.AsType[*api.Error](hop.Err); ok {
		return fixForRefusal(hop, refusal)
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](hop.Err); ok {
		return "serve a current certificate for this name with --tls-cert, or trust a private one here with --ca"
	}
	if _, ok := errors.AsType[*net.DNSError](hop.Err); ok {
		return "check the host's name, and that it resolves from here"
	}
	if errors.Is(hop.Err, errGameFailed) {
		return "the node's log has the cause"
	}
	if errors.Is(hop.Err, errLowPort) {
		return "give --game-listen, and any --public-address, a port from 1024 up, and let UDP through to it"
	}
	if errors.Is(hop.Err, errOnlyIPv4) {
		return "for players who have only IPv6, give the agent's machine an IPv6 address, and --game-listen [::]:PORT, where serve's TURN listens too"
	}
	if errors.Is(hop.Err, transport.ErrLargePackets) {
		return "raise the MTU of the tunnel or network on the way to 1280 at least; until then players here take the WebSocket"
	}
	switch hop.Name {
	case HTTPHop, AllocationHop:
		return "check the scheme and port, that --listen or --lan lets other machines in, and that the firewall does"
	case string(Direct):
		return "let UDP through to the agent's port; behind a NAT, forward it and give --public-address; " +
			"behind a reverse proxy, give --game-listen"
	case string(Relay):
		return fixForRelay(hop)
	default:
		return "have the reverse proxy speak HTTP/1.1 to the server, and pass on the Upgrade and Connection headers"
	}
}

func fixForRefusal(hop Hop, refusal *api.Error) string {
	switch {
	case hop.Name == HTTPHop:
		return "something else answers at this address; check the URL, and where the reverse proxy sends it"
	case api.Unavailable.Is(refusal):
		return "start a node, and check its --server and --node-token"
	case api.NoSeat.Is(refusal):
		return "wait, raise --seats, or add a node"
	case api.AddressFull.Is(refusal):
		return "raise --seats-per-address; behind a reverse proxy, give --trusted-proxies"
	case api.UnknownGame.Is(refusal):
		return "name another game with --game"
	case refusal.Status == http.StatusUnauthorized, refusal.Status == http.StatusTooManyRequests:
		return "give --admin-token, or a right --user and --password"
	default:
		return "the logs of the server and of any reverse proxy have the cause"
	}
}

func fixForRelay(hop Hop) string {
	var code stun.ErrorCode
	if refusal, ok := errors.AsType[*stun.TurnError](hop.Err); ok {
		code = refusal.ErrorCodeAttr.Code
	}
	switch {
	case errors.Is(hop.Err, errNoAnswer):
		return "the relay does not reach the agent: see that the agent has an IPv4 address, give tilecast turn its --server and --public-address, " +
			"or let coturn relay to the agent's address"
	case code == stun.CodeUnauthorized:
		return "give the TURN server the same secret as --turn-secret, and check both clocks"
	case code == stun.CodeAddrFamilyNotSupported, code == stun.CodePeerAddrFamilyMismatch:
		return "give the TURN server and the agents an IPv4 address each: relay ports are IPv4, for players on IPv6 too"
	case code != 0:
		return "raise the TURN server's quotas, such as --turn-allocations and --turn-per-player"
	}
	uri, err := stun.ParseURI(hop.Target)
	if err != nil {
		return "correct --turn-url"
	}
	return fmt.Sprintf("let %s through to port %d of %s, or correct --turn-url", strings.ToUpper(uri.Proto.String()), uri.Port, uri.Host)
}

func isTURN(url string) bool {
	return strings.HasPrefix(url, "turn:") || strings.HasPrefix(url, "turns:")
}

func agentAddresses(answer string) string {
	var addresses []string
	for _, address := range rtc.DirectAddresses(answer) {
		addresses = append(addresses, address.String())
	}
	return strings.Join(addresses, " ")
}
