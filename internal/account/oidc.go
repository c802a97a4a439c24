package account

import (
	"context"
	"database/sql"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/proto/api"
)

const (
	callbackPath = "/api/v1/oidc/callback"
	// claimLife is how long a claim makes an operator. A login that is in use never ends, so the role must.
	claimLife = 8 * time.Hour
	// stateSeparator stands between an attempt's state and the game to come back to.
	stateSeparator = "."
)

var (
	errNoProvider   = api.OIDCOff.Errorf("this server has no OpenID Connect provider; see --oidc-issuer")
	errProviderAway = api.ProviderUnavailable.Errorf("the login provider cannot be used now; the server's log has the cause")
	errOtherAttempt = api.OIDCFailed.Errorf("this answer is to another login; log in again")
	errUnconfirmed  = api.OIDCFailed.Errorf("the provider did not confirm this login; the server's log has the cause")
)

// admitToProvider bounds the requests that strangers can have the server make.
func (s *Service) admitToProvider(ctx context.Context) error {
	if s.provider.Issuer == "" {
		return errNoProvider
	}
	return s.checks.Take(access.From(ctx).Network, s.now())
}

func (s *Service) beginOIDC(ctx context.Context, in *struct{ Body api.OIDCRequest }) (api.OIDCAttempt, error) {
	if err := s.admitToProvider(ctx); err != nil {
		return api.OIDCAttempt{}, err
	}
	a := attempt(newSecret())
	state := a.state() + stateSeparator + in.Body.Game
	address, err := s.provider.authURL(ctx, a, state, httpapi.BaseURL(ctx)+callbackPath, in.Body.Silent)
	if err != nil {
		s.log.Warn("cannot use the OpenID Connect provider", "issuer", s.provider.Issuer, "error", err)
		return api.OIDCAttempt{}, errProviderAway
	}
	return api.OIDCAttempt{URL: address, State: state, Secret: string(a)}, nil
}

type providerAnswer struct {
	State string `query:"state"`
	Code  string `query:"code"`
	Error string `query:"error"`
}

// returnFromProvider only hands the answer to the page, since that alone has the attempt's secret.
func (s *Service) returnFromProvider(w http.ResponseWriter, r *http.Request, in *providerAnswer) error {
	if s.provider.Issuer == "" {
		return errNoProvider
	}
	_, game, _ := strings.Cut(in.State, stateSeparator)
	fragment := url.Values{"oidc": {in.State}, "code": {in.Code}, "error": {in.Error}}
	http.Redirect(w, r, pageURL(r.Context(), game)+"#"+fragment.Encode(), http.StatusSeeOther)
	return nil
}

func (s *Service) finishOIDC(ctx context.Context, in *struct{ Body api.OIDCAnswer }) (api.Me, error) {
	if err := s.admitToProvider(ctx); err != nil {
		return api.Me{}, err
	}
	a := attempt(in.Body.Secret)
	if state, _, _ := strings.Cut(in.Body.State, stateSeparator); state != a.state() {
		return api.Me{}, errOtherAttempt
	}
	who, said, err := s.provider.redeem(ctx, a, in.Body.Code, httpapi.BaseURL(ctx)+callbackPath)
	if err != nil {
		s.log.Warn("a login through the OpenID Connect provider failed", "error", clip(err.Error()))
		if _, unreached := errors.AsType[*url.Error](err); unreached {
			return api.Me{}, errProviderAway
		}
		return api.Me{}, errUnconfirmed
	}
	return s.enter(ctx, func(tx *sql.Tx) (user, error) {
		u, err := s.vouchedUser(ctx, tx, who, said.name())
		switch p := s.provider; {
		case p.namesOperators() && said.has(p.OperatorClaim, p.OperatorValue):
			u.Role, u.roleUntil = access.Operator, s.now().Add(claimLife).UnixMilli()
		case p.namesOperators() || u.roleUntil != 0:
			u.Role, u.roleUntil = access.Player, 0
		}
		return u, err
	})
}
