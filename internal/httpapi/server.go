package httpapi

import (
	"fmt"
	"net/url"
	"strings"
)

// ParseServer is for clients: it reads a server's address, with or without http:// and a last slash.
func ParseServer(given string) (*url.URL, error) {
	address := given
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	server, err := url.Parse(strings.TrimRight(address, "/"))
	if err != nil || server.Host == "" || server.Scheme != "http" && server.Scheme != "https" {
		return nil, fmt.Errorf("%q is not a server's address like http://127.0.0.1:8080", given)
	}
	return server, nil
}
