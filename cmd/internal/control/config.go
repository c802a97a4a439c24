package control

import (
	"log/slog"
	"net/netip"

	"github.com/tilecast/tilecast/cmd/internal/storage"
	"github.com/tilecast/tilecast/emuagent/runtimes"
	"github.com/tilecast/tilecast/internal/account"
	"github.com/tilecast/tilecast/internal/billing"
	"github.com/tilecast/tilecast/internal/tlsconfig"
)

// Config sets a control server up. Its errors name the flags that fill it, whose help says more of each field.
type Config struct {
	// Listen is the host and port of the page and the API. LAN widens loopback to the local network.
	Listen string
	LAN    bool
	// PublicURL is the address that players use, if the requests do not tell it. It may have a path.
	PublicURL string
	// FrameSites may show the player in a frame.
	FrameSites []string
	// Without TLS it serves plain HTTP.
	TLS            tlsconfig.Config
	TrustedProxies []netip.Prefix
	// GameListen is where Server.GameSocket listens. The default follows Listen.
	GameListen string
	TURN       TURNConfig

	Storage storage.Config
	// HasAgent says that an agent keeps files in the data folder too, so that no other replica may share it.
	HasAgent bool
	// PublicAddresses lead to the games' port from outside. Port 0 stands for that port.
	PublicAddresses []netip.AddrPort
	// GamesDir, if set, is a folder of games to import at the start.
	GamesDir string
	// Runtimes gives new games their verdicts and covers.
	Runtimes *runtimes.Registry

	Guests, Signup bool
	WaysIn         account.WaysIn
	// GuestBytes is what all guests together may store.
	GuestBytes   int64
	PasswordHelp string
	// AdminToken and NodeToken are accepted beside the tokens in the database.
	AdminToken, NodeToken string
	// SeatsPerAddress is nil for the default, and 0 for no limit.
	SeatsPerAddress *int

	Billing billing.Policy
	// UsageDays is how long usage records are kept.
	UsageDays int

	// PeerListen and PeerAddress are for the other replicas on a PostgreSQL database.
	PeerListen, PeerAddress string
	Region                  string
	Scale                   ScaleConfig

	// ProfilePort, if set, is where to serve Go's profiles.
	ProfilePort *uint16
	Log         *slog.Logger
}

// publicHost is this machine's outside address, or the zero one.
func (c Config) publicHost() netip.Addr {
	if len(c.PublicAddresses) == 0 {
		return netip.Addr{}
	}
	return c.PublicAddresses[0].Addr()
}
