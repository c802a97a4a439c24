package nodeapi

import (
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// AgentStatus is how an agent stands, as it tells its node's manager.
type AgentStatus struct {
	Seats, InUse int
	// Linked says that the server knows of the agent.
	Linked bool
	Phase  ctlpb.Phase
	// Unsent counts the saves that the agent holds and the store lacks. With DiskFailing, some are in memory only.
	Unsent      int
	DiskFailing bool
	// Packages has the digest of each version that it needs on disk.
	Packages []string
	// CPU is the share of the cores that games have taken lately, from 0 to 1.
	CPU         float64
	MemoryBytes uint64
	// Problems is what an operator should act on.
	Problems []api.Problem
}

// HasSavesInMemoryOnly reports whether ending the process would lose a save.
func (s AgentStatus) HasSavesInMemoryOnly() bool { return s.Unsent > 0 && s.DiskFailing }

// IsStoring reports whether an agent that is stopping has got on since an earlier status, or has saves that would end with it.
func (s AgentStatus) IsStoring(before AgentStatus) bool {
	return s.InUse < before.InUse || s.Unsent < before.Unsent || s.HasSavesInMemoryOnly()
}
