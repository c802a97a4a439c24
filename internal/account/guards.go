package account

import (
	"context"
	"errors"
	"net/http"

	"github.com/tilecast/tilecast/proto/api"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/httpapi"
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

// proof is what a request showed: a cookie, a token, both or neither.
type proof struct {
	login *login
	// loginEnded says that there was a cookie, and that it names no login any more.
	loginEnded bool
	// token is a Stranger when there was none, or a bad one.
	token    access.Caller
	badToken bool
}

type proofKey struct{}

func proofFrom(ctx context.Context) proof {
	p, _ := ctx.Value(proofKey{}).(proof)
	return p
}

// caller puts a token before a cookie.
func (p proof) caller() access.Caller {
	if p.token.Token || p.badToken || p.login == nil || p.login.Disabled {
		return p.token
	}
	return p.login.caller()
}

// guard makes middleware that finds out who is calling, and lets them in as the caller that admit returns.
// tokenRole settles what a fixed token is when the operator gave the same one to nodes and to the API.
func (s *Service) guard(next http.Handler, tokenRole access.Role, admit func(http.ResponseWriter, *http.Request, proof) (access.Caller, error)) http.Handler {
	return httpapi.HandlerFunc(s.log, func(w http.ResponseWriter, r *http.Request) (err error) {
		s.warnOfUndeclaredProxy(r)
		if s.isCrossSite(r) {
			return errCrossSite
		}
		var p proof
		if secret := httpapi.BearerToken(r); secret != "" {
			if p.token, err = s.findToken(r.Context(), secret, tokenRole); err != nil {
				return err
			}
			p.badToken = !p.token.Token
		}
		if p.login, err = s.findLogin(w, r); err != nil {
			return err
		}
		p.loginEnded = p.login == nil && cookieSecret(r) != ""
		r = r.WithContext(context.WithValue(r.Context(), proofKey{}, p))
		caller, err := admit(w, r, p)
		if err != nil {
			return err
		}
		caller.Network = s.network(r)
		next.ServeHTTP(w, r.WithContext(access.With(r.Context(), caller)))
		return nil
	})
}

// Anybody is middleware that refuses only what every guard does: a change that another site asks for.
func (s *Service) Anybody(next http.Handler) http.Handler {
	return s.guard(next, access.Operator, func(_ http.ResponseWriter, _ *http.Request, p proof) (access.Caller, error) {
		return p.caller(), nil
	})
}

// Public is middleware that admits anybody where guests may play, and otherwise players and operators.
func (s *Service) Public(next http.Handler) http.Handler {
	return s.guard(next, access.Operator, func(_ http.ResponseWriter, _ *http.Request, p proof) (access.Caller, error) {
		if (s.config.Guests && !p.badToken) || p.token.Role == access.Operator {
			return p.caller(), nil
		}
		return s.player(p)
	})
}

// Players is middleware that admits accounts. Where guests may play, a stranger who stores something becomes one.
func (s *Service) Players(next http.Handler) http.Handler {
	return s.guard(next, access.Operator, func(w http.ResponseWriter, r *http.Request, p proof) (access.Caller, error) {
		if r.Method != http.MethodPost && r.Method != http.MethodPut {
			return s.player(p)
		}
		p, err := s.orNewGuest(w, r, p)
		if err != nil {
			return access.Caller{}, err
		}
		return s.player(p)
	})
}

// Nodes is middleware that admits node tokens.
func (s *Service) Nodes(next http.Handler) http.Handler {
	return s.guard(s.cutOnRevocation(next), access.Node, only(access.Node, "this route needs a node token"))
}

// Operators is middleware that admits operators and their tokens, and audits what they change.
func (s *Service) Operators(next http.Handler) http.Handler {
	return s.guard(s.audited(next), access.Operator, only(access.Operator, "this route is for operators"))
}

func only(role access.Role, refusal string) func(http.ResponseWriter, *http.Request, proof) (access.Caller, error) {
	return func(w http.ResponseWriter, _ *http.Request, p proof) (access.Caller, error) {
		switch caller := p.caller(); {
		case caller.Role == role:
			return caller, nil
		case caller.Role != access.Stranger:
			return caller, api.Forbidden.Errorf("%s", refusal)
		case p.badToken:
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
	// Login is the id of their login, which is no secret.
	Login string
	// Network is what limits count them by. It is empty for an operator's token, which meets none.
	Network string
	Guest   bool
}

// Identify returns who asks for a seat. It makes a guest of a stranger, and a throwaway one for an
// operator's token. The router must use the guard Anybody.
func (s *Service) Identify(w http.ResponseWriter, r *http.Request) (Identity, error) {
	p := proofFrom(r.Context())
	if p.token.Role == access.Operator {
		return s.identifyUnlimited(w, r, p)
	}
	p, err := s.orNewGuest(w, r, p)
	if err == nil {
		_, err = s.player(p)
	}
	if err != nil {
		return Identity{}, err
	}
	return p.login.identity(s.network(r)), nil
}

func (s *Service) identifyUnlimited(w http.ResponseWriter, r *http.Request, p proof) (Identity, error) {
	own, err := p.account()
	if errors.Is(err, errNoAccount) {
		own, err = s.beginGuest(w, r, true)
	}
	if err != nil {
		return Identity{}, err
	}
	return own.identity(""), nil
}

// orNewGuest makes a guest of somebody who showed nothing, where guests may play.
func (s *Service) orNewGuest(w http.ResponseWriter, r *http.Request, p proof) (_ proof, err error) {
	if s.config.Guests && p == (proof{}) {
		p.login, err = s.beginGuest(w, r, false)
	}
	return p, err
}

// player admits an account that may play. When guests are turned off, those who were guests can still sign up.
func (s *Service) player(p proof) (access.Caller, error) {
	l, err := p.account()
	if err != nil {
		return access.Caller{}, err
	}
	if l.Role == access.Guest && !l.throwaway && !s.config.Guests {
		return access.Caller{}, errLoginRequired
	}
	return l.caller(), nil
}

// account returns the login that the caller acts through, or why there is none.
func (p proof) account() (*login, error) {
	switch {
	case p.badToken:
		return nil, errBadToken
	case p.loginEnded:
		return nil, errLoginEnded
	case p.login == nil && p.token.Token:
		return nil, errNoAccount
	case p.login == nil:
		return nil, errLoginRequired
	case p.login.Disabled:
		return nil, errDisabled
	default:
		return p.login, nil
	}
}
