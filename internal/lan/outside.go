package lan

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"time"
)

const lookUpTimeout = 3 * time.Second

// Outside is where a NAT shows this machine to the Internet. The zero one is nowhere.
type Outside struct {
	// Host is an address, or a name for one that changes.
	Host string
	// Port is 0 if none was given.
	Port uint16
}

// hostName ends in a label that begins with a letter, so that a mistyped address is none.
var hostName = regexp.MustCompile(`^([\w-]+\.)*[A-Za-z][\w-]*\.?$`)

// UnmarshalText reads a host, with or without a port.
func (o *Outside) UnmarshalText(text []byte) error {
	host, portText, err := net.SplitHostPort(string(text))
	if err != nil {
		host, portText = string(text), "0"
	}
	port, err := strconv.ParseUint(portText, 10, 16)
	address, notAddress := netip.ParseAddr(host)
	if err != nil || notAddress != nil && !hostName.MatchString(host) || address.IsUnspecified() || address.IsMulticast() {
		return fmt.Errorf("%q is not a host like 203.0.113.7, 203.0.113.7:40000 or home.example.com", text)
	}
	*o = Outside{host, uint16(port)}
	return nil
}

// MarshalText is the reverse of UnmarshalText.
func (o Outside) MarshalText() ([]byte, error) {
	return []byte(net.JoinHostPort(o.Host, strconv.Itoa(int(o.Port)))), nil
}

// LookUp returns what the host stands for now, IPv4 first. It fails rather than return nothing.
func (o Outside) LookUp(ctx context.Context) ([]netip.Addr, error) {
	if address, err := netip.ParseAddr(o.Host); err == nil {
		return []netip.Addr{address.Unmap()}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, lookUpTimeout)
	defer cancel()
	return LookUp(ctx, o.Host)
}

// LookUp returns a host's addresses, IPv4 first: that is where NATs are, and what relays speak.
func LookUp(ctx context.Context, host string) ([]netip.Addr, error) {
	addresses, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	for i := range addresses {
		addresses[i] = addresses[i].Unmap()
	}
	// A fixed order keeps a server that shuffles its answers from looking like a change.
	slices.SortFunc(addresses, netip.Addr.Compare)
	return addresses, err
}
