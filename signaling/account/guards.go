package account

import (
	"context"
	"net/http"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/httpapi"
)

var (
	errLoginRequired = httpapi.Errorf(http.StatusUnauthorized, "login_required", "log in first")
	errTokenRequired = httpapi.Errorf(http.StatusUnauthorized, "login_required", "log in, or send a token as Authorization: Bearer TOKEN")
	errBadToken      = httpapi.Errorf(http.StatusUnauthorized, "bad_token", "the token is wrong or was revoked")
	errDisabled      = httpapi.Errorf(http.StatusForbidden, "disabled", "the operator has disabled this account")
	errCrossSite     = httpapi.Errorf(http.StatusForbidden, "cross_site", "the request came from another site; a proxy must pass the Host header on")
	errNoAccount     = httpapi.Errorf(http.StatusForbidden, "forbidden", "this route is for players, not for a token")
)

// proof is what a request showed: a cookie, a token, both or neither.
type proof struct {
	login *login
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
	return httpapi.Handle(s.log, func(w http.ResponseWriter, r *http.Request) (err error) {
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
		if r.Method == http.MethodPost || r.Method == http.MethodPut {
			return s.playerOrNewGuest(w, r, p)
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
			return caller, httpapi.Errorf(http.StatusForbidden, "forbidden", "%s", refusal)
		case p.badToken:
			return caller, errBadToken
		default:
			w.Header().Set("WWW-Authenticate", "Bearer")
			return caller, errTokenRequired
		}
	}
}

// Identify returns who asks for a seat, and makes a guest of a stranger. The network is what to count
// their seats by, and is empty for the admin token, which meets no limit and gets a throwaway guest.
// The router must use the guard Anybody.
func (s *Service) Identify(w http.ResponseWriter, r *http.Request) (id, network string, err error) {
	p := proofFrom(r.Context())
	if p.token.Role != access.Operator {
		caller, err := s.playerOrNewGuest(w, r, p)
		return caller.ID, s.network(r), err
	}
	if p.login == nil {
		if p.login, err = s.beginGuest(w, r, true); err != nil {
			return "", "", err
		}
	}
	if p.login.Disabled {
		return "", "", errDisabled
	}
	return p.login.ID, "", nil
}

func (s *Service) playerOrNewGuest(w http.ResponseWriter, r *http.Request, p proof) (_ access.Caller, err error) {
	if s.config.Guests && p == (proof{}) {
		if p.login, err = s.beginGuest(w, r, false); err != nil {
			return access.Caller{}, err
		}
	}
	return s.player(p)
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
