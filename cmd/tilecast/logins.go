package main

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"

	"github.com/tilecast/tilecast/internal/account"
)

// loginFlags belong to serve and control.
type loginFlags struct {
	Passwords        string   `default:"on" enum:"on,operators,off" help:"Whether names and passwords log people in: on, for operators only, or off."`
	LoginURL         string   `name:"login-url" placeholder:"URL" help:"Your own login page, which sends a player back with a login link."`
	OIDCIssuer       string   `name:"oidc-issuer" placeholder:"URL" help:"An OpenID Connect provider to log in through. Its redirect URI is /api/v1/oidc/callback below --public-url."`
	OIDCClientID     string   `name:"oidc-client-id" placeholder:"ID" help:"This server's client id at that provider."`
	OIDCClientSecret string   `name:"oidc-client-secret" placeholder:"SECRET" help:"Its secret, if it has one. Prefer the environment, which other users cannot read."`
	OIDCScopes       []string `name:"oidc-scopes" default:"profile" placeholder:"SCOPE" help:"What to ask the provider for, beside openid."`
	OIDCOperators    string   `name:"oidc-operators" placeholder:"CLAIM=VALUE" help:"The provider's users who are operators, such as groups=game-admins."`
}

func (f loginFlags) waysIn() (ways account.WaysIn, err error) {
	claim, value, _ := strings.Cut(f.OIDCOperators, "=")
	switch {
	case f.OIDCIssuer == "" && f.OIDCClientID+f.OIDCClientSecret+f.OIDCOperators != "":
		return ways, errors.New("the --oidc- flags need --oidc-issuer")
	case f.OIDCIssuer != "" && f.OIDCClientID == "":
		return ways, errors.New("--oidc-issuer needs --oidc-client-id")
	case f.OIDCIssuer != "" && !isSecure(webAddress(f.OIDCIssuer)):
		return ways, fmt.Errorf("--oidc-issuer: %q is not an address like https://login.example.com; only one on loopback may be plain HTTP", f.OIDCIssuer)
	case f.OIDCOperators != "" && (claim == "" || value == ""):
		return ways, fmt.Errorf("--oidc-operators: %q is not like groups=game-admins", f.OIDCOperators)
	case f.LoginURL != "" && webAddress(f.LoginURL) == nil:
		return ways, fmt.Errorf("--login-url: %q is not an address like https://example.com/login", f.LoginURL)
	}
	return account.WaysIn{Passwords: account.Passwords(f.Passwords), LoginURL: f.LoginURL, Provider: account.Provider{
		Issuer: f.OIDCIssuer, ClientID: f.OIDCClientID, ClientSecret: f.OIDCClientSecret, Scopes: f.OIDCScopes, OperatorClaim: claim, OperatorValue: value,
	}}, nil
}

// webAddress returns nil for any other text.
func webAddress(text string) *url.URL {
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || u.User != nil || (u.Scheme != "http" && u.Scheme != "https") {
		return nil
	}
	return u
}

// isSecure reports whether nobody between the server and an address can read or change what is said.
func isSecure(u *url.URL) bool {
	if u == nil {
		return false
	}
	ip, _ := netip.ParseAddr(u.Hostname())
	return u.Scheme == "https" || u.Hostname() == "localhost" || ip.IsLoopback()
}
