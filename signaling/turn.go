package signaling

import (
	"net/url"
	"time"

	"github.com/tilecast/tilecast/internal/turncred"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// TURN is a STUN and TURN server that takes the credentials of coturn's REST API.
type TURN struct {
	// URLs returns the server's URLs, best first, for a client who reached this server at the host.
	// Nil means that there is none.
	URLs   func(host string) []string
	Secret string
}

func (t TURN) issue(hostAndPort string, user turncred.User) []api.ICEServer {
	if t.URLs == nil {
		return nil
	}
	urls := t.URLs((&url.URL{Host: hostAndPort}).Hostname())
	if len(urls) == 0 {
		return nil
	}
	return []api.ICEServer{turncred.Issue(urls, t.Secret, user, time.Now().Add(turncred.Life))}
}

func (t TURN) forAgent(hostAndPort, id string) *ctlpb.Down {
	message := &ctlpb.IceServers{}
	for _, server := range t.issue(hostAndPort, turncred.Agent(id)) {
		message.Servers = append(message.Servers,
			&ctlpb.IceServers_Server{Urls: server.URLs, Username: server.Username, Credential: server.Credential})
	}
	return &ctlpb.Down{Kind: &ctlpb.Down_IceServers{IceServers: message}}
}
