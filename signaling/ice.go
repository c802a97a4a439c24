package signaling

import (
	"net/http"
	"net/netip"
	"net/url"
	"time"

	"github.com/tilecast/tilecast/proto/api"

	"github.com/go-chi/chi/v5"

	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/turncred"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

const (
	maxAgentAddresses    = 64
	maxCandidateBytes    = 4 << 10
	maxCandidateRequests = 16
)

// TURN is a STUN and TURN server that takes the credentials of coturn's REST API.
type TURN struct {
	// URLs returns the server's URLs, best first, for a client who reached this server at the host.
	// Nil means that there is none.
	URLs   func(host string) []string
	Secret string
}

func (t TURN) issue(hostAndPort string, user turncred.User) []turncred.Server {
	if t.URLs == nil {
		return nil
	}
	urls := t.URLs((&url.URL{Host: hostAndPort}).Hostname())
	if len(urls) == 0 {
		return nil
	}
	return []turncred.Server{turncred.Issue(urls, t.Secret, user, time.Now().Add(turncred.Life))}
}

func (t TURN) forAgent(hostAndPort, id string) *ctlpb.Down {
	message := &ctlpb.IceServers{}
	for _, server := range t.issue(hostAndPort, turncred.Agent(id)) {
		message.Servers = append(message.Servers,
			&ctlpb.IceServers_Server{Urls: server.URLs, Username: server.Username, Credential: server.Credential})
	}
	return &ctlpb.Down{Kind: &ctlpb.Down_IceServers{IceServers: message}}
}

func (f *fleet) setAddresses(a *agent, report *ctlpb.Addresses) {
	var addresses []netip.AddrPort
	for _, text := range report.GetAddresses() {
		if address, err := netip.ParseAddrPort(text); err == nil && len(addresses) < maxAgentAddresses {
			addresses = append(addresses, address)
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	a.addresses = addresses
}

// AgentAddresses lists where the linked agents listen, which is all that a TURN server may relay to.
func (s *Server) AgentAddresses() []netip.AddrPort {
	s.fleet.mu.Lock()
	defer s.fleet.mu.Unlock()
	addresses := []netip.AddrPort{}
	for _, a := range s.fleet.agents {
		addresses = append(addresses, a.addresses...)
	}
	return addresses
}

func (s *Server) listAddresses(w http.ResponseWriter, _ *http.Request) {
	httpapi.WriteJSON(w, http.StatusOK, map[string]any{"addresses": s.AgentAddresses()})
}

// passCandidates leaves it to the agent to decide which of the addresses it will send to.
func (s *Server) passCandidates(w http.ResponseWriter, r *http.Request) error {
	var request struct {
		Candidates []string `json:"candidates"`
	}
	if err := httpapi.ReadJSON(w, r, maxCandidateBytes, &request); err != nil {
		return err
	}
	if err := s.fleet.passCandidates(chi.URLParam(r, "session"), request.Candidates); err != nil {
		return err
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}

func (f *fleet) passCandidates(session string, candidates []string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	s := f.bySession[session]
	if s == nil {
		return errUnknownSession
	}
	if s.candidateRequests++; s.candidateRequests > maxCandidateRequests {
		return api.TooManyCandidates.Errorf(
			"a session may send candidates %d times", maxCandidateRequests)
	}
	message := &ctlpb.Candidates{Seat: s.number, Epoch: s.status.GetEpoch(), Candidates: candidates}
	s.agent.link.Send(&ctlpb.Down{Kind: &ctlpb.Down_Candidates{Candidates: message}})
	return nil
}
