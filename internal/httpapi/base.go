package httpapi

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

// PublicURL is the address that players use. The zero value stands for each request's own origin.
type PublicURL struct {
	// Origin is like https://example.com, and Path is "" or like /games.
	Origin, Path string
}

var (
	// These characters need no escape in a URL, a cookie or a content policy.
	plainHost = regexp.MustCompile(`^([a-z0-9_-]+(\.[a-z0-9_-]+)*|\[[0-9a-f:.]+\])(:[0-9]+)?$`)
	plainPath = regexp.MustCompile(`^(/[A-Za-z0-9_~-][A-Za-z0-9._~-]*)*$`)
	// Nodes and probes ask for these without the path, so it must not begin one of them.
	ownPath = regexp.MustCompile(`^/(api|api/v1(/.*)?|livez|healthz|metrics)$`)
)

// ParsePublicURL reads an address such as https://example.com/games. Its origin comes out as browsers write it.
func ParsePublicURL(address string) (PublicURL, error) {
	if address == "" {
		return PublicURL{}, nil
	}
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		return PublicURL{}, fmt.Errorf("%q is not an address like https://example.com/games", address)
	}
	host := strings.TrimSuffix(strings.ToLower(u.Host), map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
	path := strings.TrimRight(u.EscapedPath(), "/")
	_, portErr := strconv.ParseUint(u.Port(), 10, 16)
	switch {
	case u.User != nil || strings.ContainsAny(address, "?#"):
		return PublicURL{}, fmt.Errorf("%q may have no user, query or fragment", u.Redacted())
	case !plainHost.MatchString(host) || u.Port() != "" && portErr != nil:
		return PublicURL{}, fmt.Errorf("%q is not a host like example.com:8443; write a name that is not ASCII in its xn-- form", u.Host)
	case !plainPath.MatchString(path):
		return PublicURL{}, fmt.Errorf("the path %q may have only letters, digits and - . _ ~ between its slashes", u.Path)
	case ownPath.MatchString(path):
		return PublicURL{}, fmt.Errorf("the path %s is one of the server's own routes; choose another", path)
	}
	return PublicURL{u.Scheme + "://" + host, path}, nil
}

// String has no slash at the end.
func (p PublicURL) String() string { return p.Origin + p.Path }

// base is where a request finds the server.
type base struct {
	PublicURL
	usedPath string
}

type baseKey struct{}

// Serve takes the path off each request, so that routes need not know of it, and gives handlers their BaseURL.
// A request without the path is served too: probes and nodes may come straight to the listener.
func (p PublicURL) Serve(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		found, address := base{PublicURL: p}, *r.URL
		if p.Origin == "" {
			found.Origin = originOf(r)
		}
		if rest, below := strings.CutPrefix(r.URL.EscapedPath(), p.Path); below && p.Path != "" && (rest == "" || rest[0] == '/') {
			found.usedPath = p.Path
			address.Path, address.RawPath = strings.TrimPrefix(address.Path, p.Path), strings.TrimPrefix(address.RawPath, p.Path)
		}
		if found.usedPath != "" && address.Path == "" {
			// The manifest's scope ends in a slash.
			address.Path = p.Path + "/"
			http.Redirect(w, r, address.RequestURI(), http.StatusTemporaryRedirect)
			return
		}
		r = r.WithContext(context.WithValue(r.Context(), baseKey{}, found))
		r.URL = &address
		next.ServeHTTP(w, r)
	})
}

func originOf(r *http.Request) string {
	if OverHTTPS(r) {
		return "https://" + r.Host
	}
	return "http://" + r.Host
}

// OverHTTPS believes X-Forwarded-Proto from anybody: a lie only spoils the liar's own cookie and links.
func OverHTTPS(r *http.Request) bool {
	first, _, _ := strings.Cut(r.Header.Get("X-Forwarded-Proto"), ",")
	return r.TLS != nil || strings.EqualFold(strings.TrimSpace(first), "https")
}

func baseOf(ctx context.Context) base {
	found, _ := ctx.Value(baseKey{}).(base)
	if e := exchangeOf(ctx); found.Origin == "" && e != nil {
		found.Origin = originOf(e.r)
	}
	return found
}

// BaseURL is the address that players use, with no slash at the end: the public one, or else the request's own origin.
func BaseURL(ctx context.Context) string { return baseOf(ctx).String() }

// BaseOrigin is BaseURL without its path.
func BaseOrigin(ctx context.Context) string { return baseOf(ctx).Origin }

// BasePath is BaseURL's path: "", or like "/games".
func BasePath(ctx context.Context) string { return baseOf(ctx).Path }

// UsedPath is what was taken off the request's path: BasePath, or "" if it came without. A cookie belongs below it.
func UsedPath(ctx context.Context) string { return baseOf(ctx).usedPath }
