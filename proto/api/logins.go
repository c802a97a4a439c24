package api

import "time"

// Login has either a name and a password, or a code.
type Login struct {
	Name     *string `json:"name,omitempty"`
	Password *string `json:"password,omitempty"`
	Code     *string `json:"code,omitempty" doc:"That of a login link, in place of a name and a password."`
	Ask      bool    `json:"ask,omitempty" doc:"For a code that somebody else may have sent. If it would end another account's login or move a guest's progress, it stays unused and the answer is confirm_login."`
}

// NewLoginLink is a company's word on who one of its players is.
type NewLoginLink struct {
	ExternalID  string `json:"external_id" doc:"The company's own id for the player: any text of 1 to 255 bytes, compared exactly."`
	DisplayName string `json:"display_name,omitempty" doc:"Need not be unique, and is cut to 64 characters. Without it, the account keeps its name."`
	Game        string `json:"game,omitempty" doc:"The id of the game that the link opens. Without it, the link opens the library."`
	Seconds     int    `json:"seconds,omitempty" minimum:"1" maximum:"3600" doc:"How long the link works. The default is 300."`
	Issuer      string `json:"issuer,omitempty" doc:"That of --oidc-issuer, to reach the account of the provider's user whose subject is external_id."`
}

// LoginLink logs one player in, once.
type LoginLink struct {
	Code      string    `json:"code" doc:"For POST /api/v1/login. The server keeps only its hash."`
	URL       string    `json:"url" doc:"The page that uses the code, for a redirect, a link or a frame."`
	ExpiresAt time.Time `json:"expires_at"`
	User      string    `json:"user" doc:"The account's id, which is the same for each link of one external id."`
}

// OIDCRequest begins a login through the OpenID Connect provider.
type OIDCRequest struct {
	Game   string `json:"game,omitempty" maxLength:"128" doc:"The game to come back to."`
	Silent bool   `json:"silent,omitempty" doc:"Has the provider answer at once, with an error if it would have to show a page."`
}

// OIDCAttempt is such a login under way.
type OIDCAttempt struct {
	URL    string `json:"url" doc:"Where to send the browser."`
	State  string `json:"state" doc:"The provider's answer will have it."`
	Secret string `json:"secret" doc:"Keep it until the provider answers, and show it to nobody."`
}

// OIDCAnswer finishes it.
type OIDCAnswer struct {
	Secret string `json:"secret" minLength:"26" doc:"That of the attempt."`
	State  string `json:"state" doc:"From the provider."`
	Code   string `json:"code" doc:"From the provider."`
}
