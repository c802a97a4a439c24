package alloc

import "github.com/tilecast/tilecast/proto/ctlpb"

// Drain has a node's agents send their games elsewhere and take no more, or calls that off.
// The order also holds for agents that connect later.
func (al *Allocator) Drain(node string, on bool) {
	al.mu.Lock()
	defer al.mu.Unlock()
	if on {
		al.drained[node] = true
	} else {
		delete(al.drained, node)
	}
	for _, a := range al.agents {
		if a.name == node {
			a.conn.Send(&ctlpb.Down{Kind: &ctlpb.Down_Drain{Drain: &ctlpb.Drain{On: on}}})
		}
	}
}
