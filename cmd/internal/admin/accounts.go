package admin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tilecast/tilecast/proto/api"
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

func userStatus(u api.User) string {
	if u.Disabled {
		return "disabled"
	}
	return "active"
}

func userFields(u api.User) [][]string {
	return [][]string{
		{"id", u.ID}, {"name", u.Name}, {"role", string(u.Role)}, {"status", userStatus(u)},
		{"external id", u.ExternalID}, {"issuer", u.Issuer},
		{"created", localTime(u.CreatedAt)}, {"seen", localTime(u.SeenAt)}, {"password", u.Password},
	}
}

type listUsersCommand struct {
	searchFlags
	Role string `placeholder:"ROLE" help:"Only guest, player or operator. By default guests are left out."`
}

func (c listUsersCommand) Run(a *Client) error {
	return listing[api.User]{
		path: "/users", query: url.Values{"q": {c.Search}, "role": {c.Role}}, key: "users", limit: c.Limit,
		heading: []string{"ID", "NAME", "ROLE", "STATUS", "SEEN"},
		row: func(u api.User) []string {
			return []string{u.ID, cmp.Or(u.Name, "-"), string(u.Role), userStatus(u), localTime(u.SeenAt)}
		},
	}.show(a)
}

type userArgument struct {
	User string `arg:"" help:"The account's name, id or external id."`
}

var accountID = regexp.MustCompile(`^[a-z2-7]{16}$`)

// userID finds the account that an operator means. What is nobody's name is left for the server to take as an id.
func (a *Client) userID(given string) (string, error) {
	// A player who names themselves after a deleted account's id must not get what a script meant for that.
	if accountID.MatchString(given) || strings.TrimSpace(given) == "" {
		return given, nil
	}
	var page api.UserPage
	answer, err := a.call(http.MethodGet, "/users?"+url.Values{"q": {given}, "exact": {"true"}}.Encode(), nil)
	if err := cmp.Or(err, json.Unmarshal(answer, &page)); err != nil {
		return "", err
	}
	switch len(page.Users) {
	case 0:
		return given, nil
	case 1:
		return page.Users[0].ID, nil
	default:
		return "", fmt.Errorf("%q could be any of %d accounts; give an id, which tilecast admin users --search shows", given, page.Total)
	}
}

// showOf is show for a route below an account's.
func showOf[R any](a *Client, u userArgument, fields func(R) [][]string, method, below string, body any) error {
	id, err := a.userID(u.User)
	if err != nil {
		return err
	}
	return show(a, fields, method, adminPath("users", id)+below, body)
}

type showUserCommand struct{ userArgument }

func (c showUserCommand) Run(a *Client) error {
	return showOf(a, c.userArgument, userFields, http.MethodGet, "", nil)
}

type passwordFlag struct {
	Password string `placeholder:"WORD" help:"By default the server makes one, and shows it once."`
}

type createUserCommand struct {
	Name string   `arg:"" help:"The name to log in with."`
	Role api.Role `default:"player" enum:"player,operator" help:"player or operator."`
	passwordFlag
}

func (c createUserCommand) Run(a *Client) error {
	return show(a, userFields, http.MethodPost, "/users", api.NewUser{Name: c.Name, Password: c.Password, Role: c.Role})
}

type editUserCommand struct {
	userArgument
	Name *string   `placeholder:"NAME" help:"A new name."`
	Role *api.Role `placeholder:"ROLE" help:"player or operator."`
}

func (c editUserCommand) Run(a *Client) error {
	return showOf(a, c.userArgument, userFields, http.MethodPatch, "", api.UserEdit{Name: c.Name, Role: c.Role})
}

type resetUserCommand struct {
	userArgument
	passwordFlag
}

func (c resetUserCommand) Run(a *Client) error {
	return showOf(a, c.userArgument, userFields, http.MethodPost, "/password", api.Password{Password: c.Password})
}

type disableUserCommand struct{ userArgument }

func (c disableUserCommand) Run(a *Client) error {
	return showOf(a, c.userArgument, userFields, http.MethodPatch, "", api.UserEdit{Disabled: new(true)})
}

type enableUserCommand struct{ userArgument }

func (c enableUserCommand) Run(a *Client) error {
	return showOf(a, c.userArgument, userFields, http.MethodPatch, "", api.UserEdit{Disabled: new(false)})
}

type deleteUserCommand struct {
	userArgument
	consentFlag
}

func (c deleteUserCommand) Run(a *Client) error {
	if err := c.consent("the account and its saves for good"); err != nil {
		return err
	}
	id, err := a.userID(c.User)
	if err != nil {
		return err
	}
	return a.remove(adminPath("users", id), "deleted "+c.User)
}

type tokensCommands struct {
	List   listTokensCommand  `cmd:"" default:"withargs" help:"List tokens, newest first."`
	Create createTokenCommand `cmd:"" help:"Make a token, and show its secret once."`
	Revoke revokeTokenCommand `cmd:"" help:"Revoke a token."`
}

func tokenFields(t api.Token) [][]string {
	return [][]string{{"id", t.ID}, {"name", t.Name}, {"role", string(t.Role)}, {"secret", t.Secret}}
}

type listTokensCommand struct{ searchFlags }

func (c listTokensCommand) Run(a *Client) error {
	return listing[api.Token]{
		path: "/tokens", query: url.Values{"q": {c.Search}}, key: "tokens", limit: c.Limit,
		heading: []string{"ID", "NAME", "ROLE", "CREATED", "USED", "NODE", "LABELS"},
		row: func(t api.Token) []string {
			return []string{t.ID, t.Name, string(t.Role), localTime(t.CreatedAt), cmp.Or(localTime(t.UsedAt), "never"), t.Node, strings.Join(t.Labels, ",")}
		},
	}.show(a)
}

type createTokenCommand struct {
	Name  string   `arg:"" help:"What the token is for."`
	Role  api.Role `required:"" enum:"operator,node,logins" placeholder:"ROLE" help:"operator, node, or logins for a back end that only makes login links."`
	Node  string   `placeholder:"NAME" help:"The only node that the token may run. No other token may use that name."`
	Label []string `placeholder:"KEY=VALUE" help:"A label that only the tokens which are given it may claim."`
}

func (c createTokenCommand) Run(a *Client) error {
	return show(a, tokenFields, http.MethodPost, "/tokens", api.NewToken{Name: c.Name, Role: c.Role, Node: c.Node, Labels: c.Label})
}

type revokeTokenCommand struct {
	ID string `arg:"" help:"The token's id, as in the list."`
}

func (c revokeTokenCommand) Run(a *Client) error {
	return a.remove(adminPath("tokens", c.ID), "revoked "+c.ID)
}

type auditCommand struct {
	searchFlags `set:"limit=100"`
	Links       bool `help:"List the login links that tokens made for players instead."`
}

func (c auditCommand) Run(a *Client) error {
	return listing[api.AuditEntry]{
		path: "/audit", query: url.Values{"q": {c.Search}, "links": {fmt.Sprint(c.Links)}}, key: "entries", limit: c.Limit,
		heading: []string{"TIME", "WHO", "ADDRESS", "ACTION", "REQUEST", "STATUS", "DETAIL"},
		row: func(e api.AuditEntry) []string {
			var detail []string
			for _, key := range slices.Sorted(maps.Keys(e.Detail)) {
				detail = append(detail, key+"="+e.Detail[key])
			}
			return []string{localTime(e.Time), e.Actor, e.Address, cmp.Or(e.Action, "-"), e.Method + " " + e.Path, fmt.Sprint(e.Status), strings.Join(detail, " ")}
		},
	}.show(a)
}
