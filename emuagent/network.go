package emuagent

import (
	"github.com/tilecast/tilecast/internal/rtc"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

func (a *Agent) reportAddresses() {
	report := &ctlpb.Addresses{}
	for _, address := range a.endpoint.Addresses() {
		report.Addresses = append(report.Addresses, address.String())
	}
	a.reporter.sendMessage(&ctlpb.Up{Kind: &ctlpb.Up_Addresses{Addresses: report}})
}

func (a *Agent) setICEServers(message *ctlpb.IceServers) {
	var servers []api.ICEServer
	for _, server := range message.GetServers() {
		servers = append(servers, api.ICEServer{URLs: server.GetUrls(), Username: server.GetUsername(), Credential: server.GetCredential()})
	}
	a.endpoint.SetServers(servers)
}

// addCandidates gives a joining player's peer more addresses. It goes past the seat,
// whose queue is kept for the commands that matter more.
func (a *Agent) addCandidates(message *ctlpb.Candidates) {
	if peer, joining := a.peers.Load(joinIDOf(message)); joining {
		peer.(*rtc.AgentPeer).AddCandidates(message.GetCandidates())
	}
}
