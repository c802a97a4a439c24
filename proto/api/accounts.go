package api

import (
	"encoding/json"
	"time"
)

// Role is what a caller may do. Package access has its values.
type Role string

// Me is the caller, and the ways in that are open.
type Me struct {
	Role         Role   `json:"role" enum:"stranger,guest,player,operator,node,logins" doc:"An anonymous caller is a stranger."`
	ID           string `json:"id,omitempty" doc:"Absent for a stranger."`
	Name         string `json:"name,omitempty" doc:"Absent for a stranger or a guest."`
	Guests       bool   `json:"guests" doc:"Whether one may play without an account."`
	Signup       bool   `json:"signup" doc:"Whether anybody may make an account."`
	NeedsSetup   bool   `json:"needs_setup" doc:"Whether the first operator is yet to open the setup link."`
	Passwords    string `json:"passwords,omitempty" enum:"operators,off" doc:"Absent where passwords log everybody in."`
	LoginURL     string `json:"login_url,omitempty" doc:"The company's own login page."`
	OIDC         bool   `json:"oidc,omitempty" doc:"Whether one may log in through an OpenID Connect provider."`
	External     bool   `json:"external,omitempty" doc:"Set for an account that logs in through the company, and so has no password."`
	LoginEnded   bool   `json:"login_ended,omitempty" doc:"Set for a stranger whose cookie is that of a login that has ended."`
	PasswordHelp string `json:"password_help,omitempty" doc:"The operator's text on what to do about a forgotten password."`
}

// Credentials are for a sign-up.
type Credentials struct {
	Name     string `json:"name" doc:"1 to 32 characters of any script. Case and width do not tell names apart."`
	Password string `json:"password" doc:"8 to 256 characters."`
}

// Setup makes the first operator.
type Setup struct {
	Credentials
	Code string `json:"code" doc:"From the link that the server prints."`
}

// PasswordChange is made by an account's owner.
type PasswordChange struct {
	Password    string `json:"password" doc:"The present password."`
	NewPassword string `json:"new_password"`
}

// Password confirms a deletion, or is an operator's choice at a reset.
type Password struct {
	Password string `json:"password,omitempty"`
}

// Preferences are values that pages store for an account.
type Preferences struct {
	Preferences map[string]json.RawMessage `json:"preferences"`
}

// PreferencePath names one of them.
type PreferencePath struct {
	Key string `path:"key" pattern:"^[A-Za-z0-9._:-]{1,128}$" patternDescription:"1 to 128 letters, digits and the signs . _ : -"`
}

// User is an account as operators see it.
type User struct {
	ID         string    `json:"id"`
	Name       string    `json:"name" doc:"Empty for a guest. That of an external account need not be unique."`
	ExternalID string    `json:"external_id,omitempty" doc:"The company's or its provider's id for an external account, which has no password."`
	Issuer     string    `json:"issuer,omitempty" doc:"The provider of that id. Absent for one that came with a login link."`
	Role       Role      `json:"role" enum:"guest,player,operator"`
	Disabled   bool      `json:"disabled"`
	CreatedAt  time.Time `json:"created_at"`
	SeenAt     time.Time `json:"seen_at" doc:"Right to within an hour."`
	Password   string    `json:"password,omitempty" doc:"Only in the answer for which the server made it."`
}

// UserPage is one page of accounts.
type UserPage struct {
	Users []User `json:"users"`
	Paging
}

// NewUser is an account that an operator makes.
type NewUser struct {
	Name     string `json:"name"`
	Password string `json:"password,omitempty" doc:"Without it, the server makes one and shows it once."`
	Role     Role   `json:"role,omitempty" enum:"player,operator" doc:"The default is player."`
}

// UserEdit leaves alone what it does not name.
type UserEdit struct {
	Name     *string `json:"name,omitempty"`
	Role     *Role   `json:"role,omitempty" enum:"player,operator"`
	Disabled *bool   `json:"disabled,omitempty"`
}

// NewToken is what an operator chooses of a token.
type NewToken struct {
	Name   string   `json:"name" doc:"Up to 64 characters."`
	Role   Role     `json:"role" enum:"operator,node,logins" doc:"A token for logins only makes login links, and none for an operator's account."`
	Node   string   `json:"node,omitempty" doc:"The only node that a node token may run. Only tokens with this name may use it."`
	Labels []string `json:"labels,omitempty" maxItems:"32" doc:"As KEY=VALUE. Only node tokens that have one may claim it."`
}

// Token lets a program call the admin API, make login links, or run a node.
type Token struct {
	ID string `json:"id"`
	NewToken
	CreatedAt time.Time `json:"created_at"`
	UsedAt    time.Time `json:"used_at,omitzero" doc:"Right to within an hour. Absent until its first use."`
	Secret    string    `json:"secret,omitempty" doc:"Only in the answer that made it. Send it as Authorization: Bearer SECRET."`
}

// TokenPage is one page of tokens.
type TokenPage struct {
	Tokens []Token `json:"tokens"`
	Paging
}

// AuditEntry is one request by which an operator changed something, or tried to.
type AuditEntry struct {
	ID      string            `json:"id"`
	Time    time.Time         `json:"time"`
	ActorID string            `json:"actor_id"`
	Actor   string            `json:"actor" doc:"The account's name, or the token's after 'token: '."`
	Address string            `json:"address"`
	Action  string            `json:"action" doc:"The id of its operation in this document, or a narrower word such as hideGame or disableUser."`
	Method  string            `json:"method"`
	Path    string            `json:"path"`
	Status  int               `json:"status"`
	Detail  map[string]string `json:"detail"`
}

// AuditPage is one page of the audit log.
type AuditPage struct {
	Entries []AuditEntry `json:"entries"`
	Paging
}
