package account

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

const (
	providerTimeout = 10 * time.Second
	// rediscoverAfter lets a provider move its endpoints without a restart here.
	rediscoverAfter = time.Hour
)

// Provider names an OpenID Connect provider. With no Issuer there is none.
type Provider struct {
	Issuer, ClientID, ClientSecret string
	// Scopes are asked for beside openid.
	Scopes []string
	// Those whose OperatorClaim is or holds OperatorValue are operators. Without it, the provider has no say in roles.
	OperatorClaim, OperatorValue string
}

func (p Provider) namesOperators() bool { return p.OperatorClaim != "" }

// providerClient talks to the provider. It first does so at a login, so that a provider that is down does not stop the server.
type providerClient struct {
	Provider
	discovered atomic.Pointer[discovery]
}

type discovery struct {
	*oidc.Provider
	at time.Time
}

func withProviderTimeout(ctx context.Context) context.Context {
	return oidc.ClientContext(ctx, &http.Client{Timeout: providerTimeout})
}

func (c *providerClient) discover(ctx context.Context) (*oidc.Provider, error) {
	if known := c.discovered.Load(); known != nil && time.Since(known.at) < rediscoverAfter {
		return known.Provider, nil
	}
	found, err := oidc.NewProvider(withProviderTimeout(ctx), c.Issuer)
	if err == nil {
		c.discovered.Store(&discovery{found, time.Now()})
	}
	return found, err
}

func (c *providerClient) oauth(provider *oidc.Provider, redirectURL string) *oauth2.Config {
	scopes := slices.Compact(slices.Sorted(slices.Values(append([]string{oidc.ScopeOpenID}, c.Scopes...))))
	config := &oauth2.Config{
		ClientID: c.ClientID, ClientSecret: c.ClientSecret, Endpoint: provider.Endpoint(), RedirectURL: redirectURL, Scopes: scopes,
	}
	if c.ClientSecret == "" {
		config.Endpoint.AuthStyle = oauth2.AuthStyleInParams
	}
	return config
}

// attempt is the secret of one login at the provider. The page that began it keeps it, and all else follows from it.
// So any replica can finish the login, only that page can, and no cookie is needed, which a frame may not have.
type attempt string

func (a attempt) state() string    { return digest("state " + string(a)) }
func (a attempt) nonce() string    { return digest("nonce " + string(a)) }
func (a attempt) verifier() string { return digest("verifier " + string(a)) }

// authURL is where the browser logs in. A silent login shows no page, and fails where it would have to.
func (c *providerClient) authURL(ctx context.Context, a attempt, state, redirectURL string, silent bool) (string, error) {
	provider, err := c.discover(ctx)
	if err != nil {
		return "", err
	}
	options := []oauth2.AuthCodeOption{oidc.Nonce(a.nonce()), oauth2.S256ChallengeOption(a.verifier())}
	if silent {
		options = append(options, oauth2.SetAuthURLParam("prompt", "none"))
	}
	return c.oauth(provider, redirectURL).AuthCodeURL(state, options...), nil
}

// redeem trades the provider's code for who logged in.
func (c *providerClient) redeem(ctx context.Context, a attempt, code, redirectURL string) (identity, claims, error) {
	provider, err := c.discover(ctx)
	if err != nil {
		return identity{}, nil, err
	}
	ctx = withProviderTimeout(ctx)
	tokens, err := c.oauth(provider, redirectURL).Exchange(ctx, code, oauth2.VerifierOption(a.verifier()))
	if err != nil {
		return identity{}, nil, err
	}
	signed, _ := tokens.Extra("id_token").(string)
	token, err := provider.Verifier(&oidc.Config{ClientID: c.ClientID}).Verify(ctx, signed)
	if err != nil {
		return identity{}, nil, err
	}
	var said claims
	if err := errors.Join(token.Claims(&said), checkSubject(token.Subject)); err != nil {
		return identity{}, nil, err
	}
	if party, named := said["azp"]; named && party != c.ClientID {
		return identity{}, nil, errors.New("the ID token was given to another client")
	}
	if token.Nonce != a.nonce() {
		return identity{}, nil, errors.New("the ID token has the nonce of another login")
	}
	// Many providers keep the profile and the groups out of the ID token.
	isWhole := said.name() != "" && (!c.namesOperators() || said.find(c.OperatorClaim) != nil)
	if !isWhole && provider.UserInfoEndpoint() != "" {
		said, err = withUserInfo(ctx, provider, tokens, token.Subject, said)
	}
	return identity{c.Issuer, token.Subject}, said, err
}

func withUserInfo(ctx context.Context, provider *oidc.Provider, tokens *oauth2.Token, subject string, signed claims) (claims, error) {
	info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
	if err != nil {
		return nil, fmt.Errorf("user info: %w", err)
	}
	if info.Subject != subject {
		return nil, errors.New("the user info is about somebody else than the ID token")
	}
	all := claims{}
	err = info.Claims(&all)
	maps.Copy(all, signed)
	return all, err
}

// claims are what a provider says of a user.
type claims map[string]any

func (c claims) name() string {
	for _, key := range []string{"name", "nickname", "preferred_username"} {
		if name, _ := c[key].(string); cleanDisplayName(name) != "" {
			return name
		}
	}
	return ""
}

// find returns a claim, or nil. A name that is no claim's own may be a path, such as realm_access.roles.
func (c claims) find(name string) any {
	if value, found := c[name]; found {
		return value
	}
	first, rest, _ := strings.Cut(name, ".")
	if inner, isObject := c[first].(map[string]any); isObject {
		return claims(inner).find(rest)
	}
	return nil
}

// has reports whether a claim is the value, or a list with it.
func (c claims) has(name, value string) bool {
	// Many providers let a user type in any address or number.
	if (name == "email" || name == "phone_number") && !c.has(name+"_verified", "true") {
		return false
	}
	found := c.find(name)
	items, isList := found.([]any)
	if !isList {
		items = []any{found}
	}
	return slices.ContainsFunc(items, func(item any) bool { return item != nil && fmt.Sprint(item) == value })
}
