package account

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/proto/api"
)

var (
	errLoginRequired = api.LoginRequired.Errorf("log in first")
	errLoginEnded    = api.LoginEnded.Errorf("this login has ended; log in again, or log out to start anew")
	errTokenRequired = api.LoginRequired.Errorf("log in, or send a token as Authorization: Bearer TOKEN")
	errBadToken      = api.BadToken.Errorf("the token is wrong or was revoked")
	errDisabled      = api.Disabled.Errorf("the operator has disabled this account")
	errCrossSite     = api.CrossSite.Errorf("the request came from another site; a proxy must pass the Host header on")
	errNoAccount     = api.Forbidden.Errorf("this route is for players, not for a token")
)

// credentials are what a request showed: a cookie, a token, both or neither.
type credentials struct {
	login *login
	// loginEnded says that there was a cookie, and that it names no login any more.
	loginEnded bool
	// token is Anonymous when there was none, or a bad one.
	token    access.Caller
	badToken bool
}

type credentialsKey struct{}

func credentialsFrom(ctx context.Context) credentials {
	c, _ := ctx.Value(credentialsKey{}).(credentials)
	return c
}

// caller returns who is calling. A token counts before a cookie.
func (c credentials) caller() access.Caller {
	if c.token.Token || c.badToken || c.login == nil || c.login.Disabled {
		return c.token
	}
	return c.login.caller()
}

// admitFunc returns whom a request acts as, or why it is refused.
type admitFunc func(http.ResponseWriter, *http.Request, credentials) (access.Caller, error)

// guard makes middleware that finds out who is calling, and lets them in as the caller that admit returns.
// tokenRole settles what a fixed token is when the operator gave the same one to nodes and to the API.
func (s *Service) guard(next http.Handler, tokenRole access.Role, admit admitFunc) http.Handler {
	return httpapi.HandlerFunc(s.log, func(w http.ResponseWriter, r *http.Request) (err error) {
		s.warnOfUndeclaredProxy(r)
		if s.isCrossSite(r) {
			return errCrossSite
		}
		var c credentials
		if secret := httpapi.BearerToken(r); secret != "" {
			if c.token, err = s.findToken(r.Context(), secret, tokenRole); err != nil {
				return err
			}
			c.badToken = !c.token.Token && !isGateways(r, secret)
		}
		if c.login, err = s.findLogin(w, r); err != nil {
			return err
		}
		c.loginEnded = c.login == nil && shownSecret(r) != ""
		r = r.WithContext(context.WithValue(r.Context(), credentialsKey{}, c))
		caller, err := admit(w, r, c)
		if err != nil {
			return err
		}
		caller.Network = s.network(r)
		next.ServeHTTP(w, r.WithContext(access.With(r.Context(), caller)))
		return nil
	})
}

// isGateways reports whether an unknown token is one that a gateway put on a player's request, and so says nothing of them.
// A program that has only a wrong token must be told so.
func isGateways(r *http.Request, token string) bool {
	return !strings.HasPrefix(token, tokenPrefix) && (isBrowser(r) || shownSecret(r) != "")
}

// Anybody is middleware that refuses only what every guard does: a change that another site asks for.
func (s *Service) Anybody(next http.Handler) http.Handler {
	return s.guard(next, access.Operator, func(_ http.ResponseWriter, _ *http.Request, c credentials) (access.Caller, error) {
		return c.caller(), nil
	})
}

// Public is middleware that admits anybody where guests may play, and otherwise players and operators.
func (s *Service) Public(next http.Handler) http.Handler {
	return s.guard(next, access.Operator, func(_ http.ResponseWriter, _ *http.Request, c credentials) (access.Caller, error) {
		if (s.config.Guests && !c.badToken) || c.token.Role == access.Operator {
			return c.caller(), nil
		}
		return s.player(c)
	})
}

// Players is middleware that admits accounts. Where guests may play, an anonymous caller who stores something becomes one.
func (s *Service) Players(next http.Handler) http.Handler {
	return s.guard(next, access.Operator, func(w http.ResponseWriter, r *http.Request, c credentials) (access.Caller, error) {
		if r.Method != http.MethodPost && r.Method != http.MethodPut {
			return s.player(c)
		}
		c, err := s.orNewGuest(w, r, c)
		if err != nil {
			return access.Caller{}, err
		}
		return s.player(c)
	})
}

// Nodes is middleware that admits node tokens.
func (s *Service) Nodes(next http.Handler) http.Handler {
	return s.guard(s.cutOnRevocation(next), access.Node, only("this route needs a node token", access.Node))
}

// Operators is middleware that admits operators and their tokens, and audits what they change.
func (s *Service) Operators(next http.Handler) http.Handler {
	return s.guard(s.audited(next), access.Operator, only("this route is for operators", access.Operator))
}

// BackEnds is Operators, and admits tokens for logins too.
func (s *Service) BackEnds(next http.Handler) http.Handler {
	return s.guard(s.audited(next), access.Operator, only("this route is for operators, and tokens for logins", access.Operator, access.Logins))
}

func only(refusal string, roles ...access.Role) admitFunc {
	return func(w http.ResponseWriter, _ *http.Request, c credentials) (access.Caller, error) {
		switch caller := c.caller(); {
		case slices.Contains(roles, caller.Role):
			return caller, nil
		case caller.Role != access.Anonymous:
			return caller, api.Forbidden.Errorf("%s", refusal)
		case c.badToken:
			return caller, errBadToken
		default:
			w.Header().Set("WWW-Authenticate", "Bearer")
			return caller, errTokenRequired
		}
	}
}

// Identity is who asks for a seat.
type Identity struct {
	Player string
	// Name is empty for a guest.
	Name string
	// Login is the id of their login, which is no secret.
	Login string
	// Network is what limits count them by. It is empty for an operator's token, which meets none.
	Network string
	Guest   bool
}

// Identify returns who asks for a seat. It makes a guest of an anonymous caller, and a throwaway one for an
// operator's token. The router must use the guard Anybody.
func (s *Service) Identify(w http.ResponseWriter, r *http.Request) (Identity, error) {
	c := credentialsFrom(r.Context())
	if c.token.Role == access.Operator {
		return s.identifyUnlimited(w, r, c)
	}
	c, err := s.orNewGuest(w, r, c)
	if err == nil {
		_, err = s.player(c)
	}
	if err != nil {
		return Identity{}, err
	}
	return c.login.identity(s.network(r)), nil
}

func (s *Service) identifyUnlimited(w http.ResponseWriter, r *http.Request, c credentials) (Identity, error) {
	own, err := c.account()
	if errors.Is(err, errNoAccount) {
		own, err = s.beginGuest(w, r, true)
	}
	if err != nil {
		return Identity{}, err
	}
	return own.identity(""), nil
}

// orNewGuest makes a guest of somebody who showed nothing, where guests may play.
func (s *Service) orNewGuest(w http.ResponseWriter, r *http.Request, c credentials) (_ credentials, err error) {
	if s.config.Guests && c == (credentials{}) {
		c.login, err = s.beginGuest(w, r, false)
	}
	return c, err
}

// player admits an account that may play. When guests are turned off, those who were guests can still sign up.
func (s *Service) player(c credentials) (access.Caller, error) {
	l, err := c.account()
	if err != nil {
		return access.Caller{}, err
	}
	if l.Role == access.Guest && !l.throwaway && !s.config.Guests {
		return access.Caller{}, errLoginRequired
	}
	return l.caller(), nil
}

// account returns the login that the caller acts through, or why there is none.
func (c credentials) account() (*login, error) {
	switch {
	case c.badToken:
		return nil, errBadToken
	case c.loginEnded:
		return nil, errLoginEnded
	case c.login == nil && c.token.Token:
		return nil, errNoAccount
	case c.login == nil:
		return nil, errLoginRequired
	case c.login.Disabled:
		return nil, errDisabled
	default:
		return c.login, nil
	}
}
