package control

import (
	"fmt"
	"net/http"

	"github.com/tilecast/tilecast/webclient"
)

// pages tell a stranger of a game, for a link's preview, unless the operator has shut out both guests and new accounts.
func (c Config) pages(brand webclient.Brand, games webclient.Games) (http.Handler, error) {
	sites, err := webclient.ParseFrameSites(c.FrameSites)
	if err != nil {
		return nil, fmt.Errorf("--frame-sites: %w", err)
	}
	config := webclient.Config{Brand: brand, FrameSites: sites}
	if c.Guests || c.Signup {
		config.Games = games
	}
	return webclient.Handler(config)
}
