package alloc

import (
	"net/netip"
	"strings"

	"github.com/tilecast/tilecast/proto/api"
)

// defaultPerAddress bounds a public address's seats and positions in the queue together, and a local one's positions.
const defaultPerAddress = 16

var errAddressFull = api.AddressFull.Errorf("too many games are running from this address; quit one first")

// isLocal is true of a household's address, a load test's, or that of a proxy that everybody comes through.
func isLocal(network string) bool {
	host, _, _ := strings.Cut(network, "/")
	address, err := netip.ParseAddr(host)
	return err == nil && (!address.IsGlobalUnicast() || address.IsPrivate())
}

// addressIsFull reports whether an address may have neither another seat nor another position in the queue.
func (al *Allocator) addressIsFull(address string) bool {
	seated, queued := al.perAddress[address], al.queue.perAddress[address]
	switch {
	case address == "":
		return false
	case al.config.SeatsPerAddress != nil:
		return *al.config.SeatsPerAddress > 0 && seated+queued >= *al.config.SeatsPerAddress
	case isLocal(address):
		return queued >= defaultPerAddress
	default:
		return seated+queued >= defaultPerAddress
	}
}

// share is the most seats that one address may hold, or 0 for no such limit. It leaves a tenth
// to others, so that one address can still bring the autoscaler over its threshold.
func (al *Allocator) share() (seats int) {
	if al.config.SeatsPerAddress != nil {
		return 0
	}
	for _, a := range al.agents {
		seats += a.inUse + a.free()
	}
	if kept := (seats + 5) / 10; kept > 0 {
		return seats - kept
	}
	return 0
}

func (al *Allocator) hasShare(address string, share int) bool {
	return address != "" && share > 0 && al.perAddress[address] >= share
}
