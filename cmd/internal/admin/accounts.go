package admin

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

type usersCommands struct {
	List    listUsersCommand   `cmd:"" default:"withargs" help:"List accounts, newest first."`
	Show    showUserCommand    `cmd:"" help:"Describe an account."`
	Create  createUserCommand  `cmd:"" help:"Make an account, even while sign-up is closed."`
	Edit    editUserCommand    `cmd:"" help:"Rename an account, or change its role."`
	Reset   resetUserCommand   `cmd:"" help:"Set a new password, and end the account's logins."`
	Disable disableUserCommand `cmd:"" help:"Shut an account out, and end its game."`
	Enable  enableUserCommand  `cmd:"" help:"Let a disabled account in again."`
	Delete  deleteUserCommand  `cmd:"" help:"Delete an account with its saves."`
}

type UserRecord struct {
	ID, Name, Role, Password string
	Disabled                 bool
	Created                  time.Time `json:"created_at"`
	Seen                     time.Time `json:"seen_at"`
}

func (u UserRecord) status() string {
	if u.Disabled {
		return "disabled"
	}
	return "active"
}

func (u UserRecord) fields() [][]string {
	return [][]string{
		{"id", u.ID}, {"name", u.Name}, {"role", u.Role}, {"status", u.status()},
		{"created", localTime(u.Created)}, {"seen", localTime(u.Seen)}, {"password", u.Password},
	}
}

type listUsersCommand struct {
	searchFlags
	Role string `placeholder:"ROLE" help:"Only guest, player or operator. By default guests are left out."`
}

func (c listUsersCommand) Run(a *Client) error {
	return listing[UserRecord]{
		path: "/users", query: url.Values{"q": {c.Search}, "role": {c.Role}}, key: "users", limit: c.Limit,
		heading: []string{"ID", "NAME", "ROLE", "STATUS", "SEEN"},
		row: func(u UserRecord) []string {
			return []string{u.ID, cmp.Or(u.Name, "-"), u.Role, u.status(), localTime(u.Seen)}
		},
	}.show(a)
}

type userArgument struct {
	ID string `arg:"" help:"The account's id, as in the list."`
}

func (u userArgument) path() string { return adminPath("users", u.ID) }

type showUserCommand struct{ userArgument }

func (c showUserCommand) Run(a *Client) error {
	return showRecord[UserRecord](a, http.MethodGet, c.path(), nil)
}

type passwordFlag struct {
	Password string `json:"password,omitempty" placeholder:"WORD" help:"By default the server makes one, and shows it once."`
}

type createUserCommand struct {
	Name string `json:"name" arg:"" help:"The name to log in with."`
	Role string `json:"role" default:"player" enum:"player,operator" help:"player or operator."`
	passwordFlag
}

func (c createUserCommand) Run(a *Client) error {
	return showRecord[UserRecord](a, http.MethodPost, "/users", c)
}

type editUserCommand struct {
	userArgument `json:"-"`
	Name         *string `json:"name,omitempty" placeholder:"NAME" help:"A new name."`
	Role         *string `json:"role,omitempty" placeholder:"ROLE" help:"player or operator."`
}

func (c editUserCommand) Run(a *Client) error {
	return showRecord[UserRecord](a, http.MethodPatch, c.path(), c)
}

type resetUserCommand struct {
	userArgument
	passwordFlag
}

func (c resetUserCommand) Run(a *Client) error {
	return showRecord[UserRecord](a, http.MethodPost, c.path()+"/password", c.passwordFlag)
}

type disableUserCommand struct{ userArgument }

func (c disableUserCommand) Run(a *Client) error {
	return showRecord[UserRecord](a, http.MethodPatch, c.path(), map[string]bool{"disabled": true})
}

type enableUserCommand struct{ userArgument }

func (c enableUserCommand) Run(a *Client) error {
	return showRecord[UserRecord](a, http.MethodPatch, c.path(), map[string]bool{"disabled": false})
}

type deleteUserCommand struct {
	userArgument
	consentFlag
}

func (c deleteUserCommand) Run(a *Client) error {
	if err := c.consent("the account and its saves for good"); err != nil {
		return err
	}
	return a.remove(c.path(), "deleted "+c.ID)
}

type tokensCommands struct {
	List   listTokensCommand  `cmd:"" default:"withargs" help:"List tokens, newest first."`
	Create createTokenCommand `cmd:"" help:"Make a token, and show its secret once."`
	Revoke revokeTokenCommand `cmd:"" help:"Revoke a token."`
}

type TokenRecord struct {
	ID, Name, Role, Secret string
	Node                   string
	Labels                 []string
	Created                time.Time `json:"created_at"`
	Used                   time.Time `json:"used_at"`
}

func (t TokenRecord) fields() [][]string {
	return [][]string{{"id", t.ID}, {"name", t.Name}, {"role", t.Role}, {"secret", t.Secret}}
}

type listTokensCommand struct{ searchFlags }

func (c listTokensCommand) Run(a *Client) error {
	return listing[TokenRecord]{
		path: "/tokens", query: url.Values{"q": {c.Search}}, key: "tokens", limit: c.Limit,
		heading: []string{"ID", "NAME", "ROLE", "CREATED", "USED", "NODE", "LABELS"},
		row: func(t TokenRecord) []string {
			return []string{t.ID, t.Name, t.Role, localTime(t.Created), cmp.Or(localTime(t.Used), "never"), t.Node, strings.Join(t.Labels, ",")}
		},
	}.show(a)
}

type createTokenCommand struct {
	Name  string   `json:"name" arg:"" help:"What the token is for."`
	Role  string   `json:"role" required:"" enum:"operator,node" placeholder:"ROLE" help:"operator or node."`
	Node  string   `json:"node,omitempty" placeholder:"NAME" help:"The only node that the token may run. No other token may use that name."`
	Label []string `json:"labels,omitempty" placeholder:"KEY=VALUE" help:"A label that only the tokens which are given it may claim."`
}

func (c createTokenCommand) Run(a *Client) error {
	return showRecord[TokenRecord](a, http.MethodPost, "/tokens", c)
}

type revokeTokenCommand struct {
	ID string `arg:"" help:"The token's id, as in the list."`
}

func (c revokeTokenCommand) Run(a *Client) error {
	return a.remove(adminPath("tokens", c.ID), "revoked "+c.ID)
}

type auditCommand struct {
	searchFlags `set:"limit=100"`
}

type auditRecord struct {
	Time                         time.Time
	Actor, Address, Method, Path string
	Status                       int
	Detail                       map[string]string
}

func (c auditCommand) Run(a *Client) error {
	return listing[auditRecord]{
		path: "/audit", query: url.Values{"q": {c.Search}}, key: "entries", limit: c.Limit,
		heading: []string{"TIME", "WHO", "ADDRESS", "REQUEST", "STATUS", "DETAIL"},
		row: func(e auditRecord) []string {
			var detail []string
			for _, key := range slices.Sorted(maps.Keys(e.Detail)) {
				detail = append(detail, key+"="+e.Detail[key])
			}
			return []string{localTime(e.Time), e.Actor, e.Address, e.Method + " " + e.Path, fmt.Sprint(e.Status), strings.Join(detail, " ")}
		},
	}.show(a)
}
