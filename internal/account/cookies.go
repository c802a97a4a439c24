package account

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/tilecast/tilecast/internal/httpapi"
)

const (
	// cookieLife is as long as browsers keep a cookie. It outlasts the login, so that the player is told when that ends.
	cookieLife = 400 * day
	// renewalTimeout is how long a page waits for the database, which it can do without.
	renewalTimeout = 2 * time.Second

	// loginHeader is sent by a page in a frame of another site, where the ordinary cookie does not go. If the browser keeps
	// partitioned cookies, it asks for one. If not, the page keeps the secret itself, which then travels in this header both ways.
	loginHeader     = "Tilecast-Login"
	wantPartitioned = "partitioned"
	noSecret        = "none"

	partitionedSuffix = "-frame"
)

func pageKeepsSecret(r *http.Request) bool {
	given := r.Header.Get(loginHeader)
	return given != "" && given != wantPartitioned
}

// cookieName has the prefix that keeps sibling hosts from setting the cookie. Browsers
// refuse that prefix, and Secure, at a plain address such as http://192.168.1.5. It also asks for the
// path /, which would show the cookie to the rest of a site that has tilecast below a path.
func cookieName(r *http.Request) string {
	switch {
	case !httpapi.OverHTTPS(r):
		return "tilecast"
	case httpapi.UsedPath(r.Context()) != "":
		return "__Secure-tilecast"
	default:
		return "__Host-tilecast"
	}
}

// loginCookie returns the cookie that goes with a request, without its value and life.
func loginCookie(r *http.Request) *http.Cookie {
	cookie := &http.Cookie{
		Name: cookieName(r), Path: httpapi.UsedPath(r.Context()) + "/", HttpOnly: true, Secure: httpapi.OverHTTPS(r), SameSite: http.SameSiteLaxMode,
	}
	// A frame asks for its page and its pictures without the header.
	hasOnlyPartitioned := len(r.CookiesNamed(cookie.Name)) == 0 && len(r.CookiesNamed(cookie.Name+partitionedSuffix)) > 0
	if hasOnlyPartitioned || r.Header.Get(loginHeader) == wantPartitioned {
		// Other frames of that site can have it sent, but the guards refuse whatever they ask to change.
		cookie.Name += partitionedSuffix
		cookie.Secure, cookie.SameSite, cookie.Partitioned = true, http.SameSiteNoneMode, true
	}
	return cookie
}

func setCookie(w http.ResponseWriter, r *http.Request, secret string, life time.Duration) {
	cookie := loginCookie(r)
	cookie.Value, cookie.MaxAge = secret, int(life.Seconds())
	http.SetCookie(w, cookie)
}

// giveSecret has the caller keep the secret of a login.
func giveSecret(w http.ResponseWriter, r *http.Request, secret string) {
	if pageKeepsSecret(r) {
		w.Header().Set(loginHeader, secret)
		return
	}
	setCookie(w, r, secret, cookieLife)
}

// clearSecret has the caller forget it.
func clearSecret(w http.ResponseWriter, r *http.Request) {
	if pageKeepsSecret(r) {
		w.Header().Set(loginHeader, noSecret)
		return
	}
	setCookie(w, r, "", -time.Second)
}

// shownSecret returns the one that a request came with, or "".
func shownSecret(r *http.Request) string {
	if given := r.Header.Get(loginHeader); given == noSecret {
		return ""
	} else if pageKeepsSecret(r) {
		return given
	}
	cookie, err := r.Cookie(loginCookie(r).Name)
	if err != nil {
		return ""
	}
	return cookie.Value
}

// isBrowser tells a browser from a program. It is the caller's own word, so no right depends on it.
func isBrowser(r *http.Request) bool {
	return strings.Contains(r.UserAgent(), "AppleWebKit/") || strings.Contains(r.UserAgent(), "Gecko/")
}

// RenewCookie is middleware for the pages, and the only place where a browser's cookie is renewed. Safari cuts
// one to seven days if it comes with a script's request that another address answered than the page's.
func (s *Service) RenewCookie(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet && strings.Contains(r.Header.Get("Accept"), "text/html") && !pageKeepsSecret(r) {
			ctx, cancel := context.WithTimeout(r.Context(), renewalTimeout)
			found, _, err := s.loginBySecret(ctx, shownSecret(r))
			cancel()
			if err == nil && found != nil {
				giveSecret(w, r, found.secret)
				w = privateAnswer{w}
			}
		}
		next.ServeHTTP(w, r)
	})
}

// privateAnswer keeps an answer with a cookie out of shared caches, whatever its handler says.
type privateAnswer struct{ http.ResponseWriter }

func (p privateAnswer) forbidSharing() { p.Header().Set("Cache-Control", "private, no-cache") }

func (p privateAnswer) WriteHeader(status int) {
	p.forbidSharing()
	p.ResponseWriter.WriteHeader(status)
}

func (p privateAnswer) Write(data []byte) (int, error) {
	p.forbidSharing()
	return p.ResponseWriter.Write(data)
}
