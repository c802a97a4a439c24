package control

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/netip"

	"github.com/pion/stun/v4"

	"github.com/tilecast/tilecast/signaling"
	"github.com/tilecast/tilecast/turn"
)

const (
	// A server's own TURN ports are its game port plus the standard ones, so servers on neighbouring ports never clash.
	standardTURNPort    = 3478
	standardTURNTLSPort = 5349
)

// TURNConfig says which TURN server players are offered.
type TURNConfig struct {
	// URLs are where clients find it. With a Secret they name an outside server.
	URLs   []string
	Secret string

	// Own runs one in this process, unless there is a Secret. The fields below are for that one.
	Own bool
	// Port and TLSPort default to ones near the games' port.
	Port, TLSPort uint16
	Limits        turn.Limits
}

// listen returns what clients are told, and the sockets of a server in this process, or nil.
func (c TURNConfig) listen(ctx context.Context, s *sockets) (offered signaling.TURN, own *turn.Sockets, err error) {
	for _, url := range c.URLs {
		if _, err := stun.ParseURI(url); err != nil {
			return offered, nil, fmt.Errorf("--turn-url %q is not like turn:turn.example.com:3478?transport=udp: %w", url, err)
		}
	}
	if len(c.URLs) > 0 {
		offered = signaling.TURN{URLs: func(string) []string { return c.URLs }, Secret: c.Secret}
	}
	switch {
	case c.Secret != "" && len(c.URLs) == 0:
		return offered, nil, errors.New("--turn-secret needs --turn-url, to say where the TURN server is")
	case c.Secret == "" && len(c.URLs) > 0 && !c.Own:
		return offered, nil, errors.New("--turn-url needs --turn-secret, the secret that the TURN server has")
	case c.Secret != "" || !c.Own:
		return offered, nil, nil
	}

	games := netip.MustParseAddrPort(s.udp.LocalAddr().String())
	own, err = turn.Listen(ctx, games.Addr(), s.certificate,
		turn.Port{Flag: "--turn-port", Given: c.Port, Preferred: int(games.Port()) + standardTURNPort},
		turn.Port{Flag: "--turn-tls-port", Given: c.TLSPort, Preferred: int(games.Port()) + standardTURNTLSPort})
	if err != nil {
		return offered, nil, err
	}
	offered.Secret = rand.Text()
	if offered.URLs == nil {
		offered.URLs = own.URLs
	}
	return offered, own, nil
}
