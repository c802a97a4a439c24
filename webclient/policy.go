package webclient

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/tilecast/tilecast/internal/httpapi"
)

// ParseFrameSites reads origins such as https://www.example.com, or https://*.example.com for all below a domain.
func ParseFrameSites(sites []string) (origins []string, err error) {
	for _, site := range sites {
		named := strings.Replace(strings.TrimSpace(site), "://*.", "://", 1)
		parsed, err := httpapi.ParsePublicURL(named)
		// A content policy cannot name an IPv6 address.
		if err != nil || named == "" || parsed.Path != "" || strings.Contains(named, "[") {
			return nil, fmt.Errorf("%q is not a site like https://www.example.com or https://*.example.com, with no path", site)
		}
		if strings.Contains(site, "*") {
			parsed.Origin = strings.Replace(parsed.Origin, "://", "://*.", 1)
		}
		origins = append(origins, parsed.Origin)
	}
	return origins, nil
}

func secured(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy(r, nil))
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		next.ServeHTTP(w, r)
	})
}

var plainHost = regexp.MustCompile(`^[A-Za-z0-9.-]+(:[0-9]+)?$`)

func contentPolicy(r *http.Request, frameSites []string) string {
	connect := []string{"'self'"}
	// Early versions of Safari 15 do not count a WebSocket to the page's own host as 'self'. A proxy may have replaced that host.
	_, public, _ := strings.Cut(httpapi.BaseOrigin(r.Context()), "://")
	for _, host := range slices.Compact([]string{r.Host, public}) {
		if plainHost.MatchString(host) {
			connect = append(connect, "ws://"+host, "wss://"+host)
		}
	}
	return "default-src 'none'; script-src 'self'; style-src 'self'; manifest-src 'self'; " +
		"img-src 'self' blob: data:; media-src blob: data:; connect-src " + strings.Join(connect, " ") + "; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors " + cmp.Or(strings.Join(frameSites, " "), "'none'")
}
