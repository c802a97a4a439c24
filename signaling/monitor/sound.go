package monitor

import "github.com/tilecast/tilecast/proto/ctlpb"

// sound is how an RTP track has fared.
type sound struct {
	PacketsSent uint64 `json:"packets_sent"`
	PacketsLost uint64 `json:"packets_lost"`
	NACKs       uint64 `json:"nacks"`
	JitterMS    uint32 `json:"jitter_ms"`
}

func soundOf(stats *ctlpb.SoundStats) sound {
	return sound{stats.GetPacketsSent(), stats.GetPacketsLost(), stats.GetNacks(), stats.GetJitterMs()}
}

// follow takes a seat's next reading, and adds what is new in it to the total.
func (s *sound) follow(next sound, total *sound) {
	if next.PacketsSent < s.PacketsSent {
		// Each connection counts from nothing.
		*s = sound{}
	}
	// A packet that comes late lowers the player's count of lost ones.
	next.PacketsLost, next.NACKs = max(next.PacketsLost, s.PacketsLost), max(next.NACKs, s.NACKs)
	total.PacketsSent += next.PacketsSent - s.PacketsSent
	total.PacketsLost += next.PacketsLost - s.PacketsLost
	total.NACKs += next.NACKs - s.NACKs
	*s = next
}
