package alloc

import (
	"time"

	"github.com/tilecast/tilecast/proto/ctlpb"
)

// repeatUsageEvery is how often the usage of a session that does not change, such as a held one, is passed on again.
// That tells it from one whose agent has died.
const repeatUsageEvery = 15 * time.Second

// passUsage passes on what an agent says of a session, if its grant shows that the seat was given that session.
func (al *Allocator) passUsage(s *seat, usage *ctlpb.Usage) {
	if usage == nil || al.config.ReportUsage == nil {
		return
	}
	if granted, err := al.config.GrantKey.Verify(usage.GetGrant()); err == nil && s.isNamedBy(granted) {
		al.config.ReportUsage(granted, usage)
	}
}

func (al *Allocator) repeatUsage(a *agent, now time.Time) {
	if now.Sub(a.usageRepeatedAt) < repeatUsageEvery {
		return
	}
	a.usageRepeatedAt = now
	for _, s := range a.seats {
		al.passUsage(s, s.status.GetUsage())
	}
}
