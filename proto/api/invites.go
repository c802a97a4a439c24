package api

import "time"

// The roles that an invite gives.
const (
	InviteViewer = "viewer"
	InvitePlayer = "player"
)

// InviteRequest asks for a link to the caller's live game.
type InviteRequest struct {
	Role string `json:"role" enum:"viewer,player" doc:"A viewer sees and hears. A player also gets a free pad, or the host's when it is handed over."`
}

// Invite lets people into a host's game until it is ended, the host quits, or they have had no seat for ten minutes.
type Invite struct {
	ID        string    `json:"id"`
	Game      string    `json:"game"`
	Role      string    `json:"role" enum:"viewer,player"`
	CreatedAt time.Time `json:"created_at"`
	Closed    bool      `json:"closed,omitempty" doc:"The host has removed somebody, so it lets in only those who were there by it then."`
}

// NewInvite has the secret of an invite, which is told only once.
type NewInvite struct {
	Invite
	Code   string `json:"code"`
	URL    string `json:"url"`
	QRCode []byte `json:"qr_code" doc:"The URL as a QR code, in a PNG file."`
}

// Invites are a host's, oldest first, with those whom they have let in.
type Invites struct {
	Invites []Invite `json:"invites"`
	Joiners []Joiner `json:"joiners"`
}

// Joiner is somebody who is in another's game.
type Joiner struct {
	Player string `json:"player" doc:"Their user id."`
	Name   string `json:"name,omitempty" doc:"A guest has none."`
	Invite string `json:"invite" doc:"The id of the invite that let them in."`
}

// JoinRequest asks for the ways to somebody else's game.
type JoinRequest struct {
	Code  string `json:"code" minLength:"1" maxLength:"200" doc:"An invite's."`
	Offer string `json:"offer,omitempty" doc:"A WebRTC offer, as when asking for a seat."`
}
