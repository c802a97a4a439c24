package api

// SessionRequest asks for a seat.
type SessionRequest struct {
	Game      string `json:"game" minLength:"1"`
	Offer     string `json:"offer,omitempty" doc:"A WebRTC offer, which needs no candidates. Without it only the WebSocket works."`
	Client    string `json:"client,omitempty" doc:"Any id that tells this page from the player's others."`
	Reconnect bool   `json:"reconnect,omitempty" doc:"The page asks unaided. It gets 409 replaced if another client is using the player's seat."`
	Position  int    `json:"position,omitempty" minimum:"0" doc:"With reconnect and wait, the last position in the queue of a page that has had no seat yet. After a restart it keeps its turn by that, behind those who were playing."`
	Region    string `json:"region,omitempty" maxLength:"253" doc:"Prefer nodes with this region label. The header Tilecast-Region is the default."`
	Wait      bool   `json:"wait,omitempty" doc:"Join the queue if no seat is free. Then no_seat has a position. Ask again at once: the server holds that request until it has news, 5 seconds at most."`
}

// EarlySocket is the path of a WebSocket that may be opened before there is a Session.
const EarlySocket = "/api/v1/sessions/socket"

// Session is a seat that waits 20 seconds for its player, and the ways to it.
type Session struct {
	Ticket     string      `json:"ticket" doc:"For the Hello. It works once."`
	Socket     string      `json:"socket" doc:"The path of the WebSocket."`
	Answer     string      `json:"answer,omitempty" doc:"The WebRTC answer. Absent if there was no usable offer."`
	Candidates string      `json:"candidates,omitempty" doc:"The path to post candidates to. It comes with an answer."`
	ICEServers []ICEServer `json:"ice_servers,omitempty" doc:"They come with an answer. A credential opens allocations for ten minutes."`
}

// ICEServer is a STUN and TURN server with a credential, in the shape of a browser's RTCIceServer.
type ICEServer struct {
	URLs       []string `json:"urls"`
	Username   string   `json:"username,omitempty"`
	Credential string   `json:"credential,omitempty"`
}

// Candidates are a player's addresses that were found after the offer.
type Candidates struct {
	Candidates []string `json:"candidates,omitempty" doc:"ICE candidates, each from \"candidate:\" on."`
}

// AgentAddresses is all that a TURN server may relay to.
type AgentAddresses struct {
	Addresses []string `json:"addresses" doc:"Each is a host and port, such as 203.0.113.7:8080."`
}
