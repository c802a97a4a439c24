package turn

import "sync/atomic"

// Stats are a server's figures. All but Allocations count from its start.
type Stats struct {
	// Allocations are open now.
	Allocations     int
	AllocationsMade uint64
	// Bytes of payload, from clients to peers and from peers to clients.
	BytesToPeers, BytesToClients uint64

	// Requests with a wrong or expired credential.
	RefusedCredentials uint64
	// Allocations over a quota.
	RefusedQuota uint64
	// Requests to relay TCP.
	RefusedTCP uint64
	// Permissions and packets for a peer that is neither an agent nor a relay port.
	RefusedPeers uint64
	// Packets over a player's bandwidth.
	RefusedBandwidth uint64
}

type counters struct {
	allocationsMade, bytesToPeers, bytesToClients                                atomic.Uint64
	refusedCredentials, refusedQuota, refusedTCP, refusedPeers, refusedBandwidth atomic.Uint64
}

// Stats returns the figures as they are now.
func (s *Server) Stats() Stats {
	c := &s.counters
	return Stats{
		Allocations:        s.relays.count(),
		AllocationsMade:    c.allocationsMade.Load(),
		BytesToPeers:       c.bytesToPeers.Load(),
		BytesToClients:     c.bytesToClients.Load(),
		RefusedCredentials: c.refusedCredentials.Load(),
		RefusedQuota:       c.refusedQuota.Load(),
		RefusedTCP:         c.refusedTCP.Load(),
		RefusedPeers:       c.refusedPeers.Load(),
		RefusedBandwidth:   c.refusedBandwidth.Load(),
	}
}
