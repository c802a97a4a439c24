package main

import (
	"fmt"
	"io"
	"log/slog"
	"net/netip"
	"reflect"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/tilecast/tilecast/internal/tlsconfig"
	"github.com/tilecast/tilecast/turn"
)

// addressRange is an address, or a range of them.
type addressRange netip.Prefix

func (a *addressRange) UnmarshalText(text []byte) error {
	given := strings.TrimSpace(string(text))
	prefix, err := netip.ParsePrefix(given)
	if address, addressErr := netip.ParseAddr(given); addressErr == nil {
		prefix, err = address.Unmap().Prefix(address.Unmap().BitLen())
	}
	if err != nil {
		return fmt.Errorf("%q is not an address like 127.0.0.1 or a range like 10.0.0.0/8", given)
	}
	*a = addressRange(prefix)
	return nil
}

// logFlags belong to every command that runs until it is stopped.
type logFlags struct {
	LogLevel  slog.Level `default:"info" placeholder:"LEVEL" help:"The least that is logged: debug, info, warn or error."`
	LogFormat string     `default:"text" enum:"text,json" help:"How the log on standard error is written: text or json."`
}

func (f logFlags) logger(out io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{Level: f.LogLevel}
	if f.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(out, options))
	}
	return slog.New(slog.NewTextHandler(out, options))
}

// tlsFlags belong to the commands that can serve TLS.
type tlsFlags struct {
	HTTPS         string `name:"https" placeholder:"HOST" help:"Get and renew a certificate for this host name, accepting the authority's terms. Its TCP port 443 must lead here."`
	ACMEDirectory string `name:"acme-directory" default:"https://acme-v02.api.letsencrypt.org/directory" placeholder:"URL" help:"The authority that --https asks."`
	ACMEEmail     string `name:"acme-email" placeholder:"ADDRESS" help:"An address to give that authority."`
	TLSCert       string `name:"tls-cert" and:"tls" placeholder:"FILE" help:"Serve TLS with this PEM certificate chain. It is read again when it changes."`
	TLSKey        string `name:"tls-key" and:"tls" placeholder:"FILE" help:"The certificate's PEM private key."`
}

func (f tlsFlags) tls() tlsconfig.Config {
	return tlsconfig.Config{ChainFile: f.TLSCert, KeyFile: f.TLSKey, ACME: tlsconfig.ACME{Host: f.HTTPS, Directory: f.ACMEDirectory, Email: f.ACMEEmail}}
}

// trustFlags belong to the commands that call a server.
type trustFlags struct {
	CA tlsconfig.Authorities `name:"ca" placeholder:"FILE" help:"Also trust the PEM certificates in this file, for HTTPS and TURN over TLS."`
}

// profileFlags belong to the commands whose speed matters.
type profileFlags struct {
	ProfilePort *uint16 `placeholder:"PORT" help:"Serve Go's profiles below /debug/pprof/ on this port of 127.0.0.1."`
}

// turnLimitFlags belong to the commands that run a TURN server.
type turnLimitFlags struct {
	TURNAllocations uint16 `name:"turn-allocations" placeholder:"N" help:"How many relay ports may be open. The default is 4096."`
	TURNPerPlayer   uint16 `name:"turn-per-player" placeholder:"N" help:"How many relay ports one player may have. The default is 24."`
	TURNBandwidth   uint16 `name:"turn-bandwidth" placeholder:"KB/S" help:"How much one player may relay. The default is 256."`
}

func (f turnLimitFlags) limits() turn.Limits {
	return turn.Limits{
		MaxAllocations: int(f.TURNAllocations), AllocationsPerUser: int(f.TURNPerPlayer), BytesPerSecond: int(f.TURNBandwidth) * 1000,
	}
}

// storageFlags convert to a storage.Config.
type storageFlags struct {
	Data  string `default:"tilecast-data" placeholder:"DIR" help:"Where to keep what must outlive the server."`
	DB    string `placeholder:"URL" help:"A postgres:// URL or an SQLite file. The default is a file in --data."`
	Store string `placeholder:"URL" help:"Where to keep games: a folder, ftp://, ftps://, s3:// or s3+http://. The default is a folder in --data, or with PostgreSQL the database."`
}

const maxSeats = 10_000

// seatFlags belong to serve and node.
type seatFlags struct {
	Seats int           `placeholder:"N" help:"How many may play at once. The default is 25 for each core."`
	Hold  time.Duration `positive:"" default:"5m" help:"How long a game waits for a player whose connection dropped."`
	Idle  time.Duration `positive:"" default:"15m" help:"How long a player may give no input before the game is held."`
}

func (f seatFlags) Validate() error {
	if f.Seats > maxSeats {
		return fmt.Errorf("--seats must be from 1 to %d", maxSeats)
	}
	return nil
}

// validateNumbers refuses a time or a count below 0 in any flag, and 0 in one that is tagged positive.
func validateNumbers(flags []*kong.Flag) error {
	for _, flag := range flags {
		switch value := flag.Target; {
		case !value.CanInt() || value.Type() == reflect.TypeFor[slog.Level]():
		case value.Int() <= 0 && flag.Tag.Has("positive"):
			return fmt.Errorf("--%s must be above 0", flag.Name)
		case value.Int() < 0:
			return fmt.Errorf("--%s must not be below 0", flag.Name)
		}
	}
	return nil
}

// seconds is the value of a --seconds flag.
type seconds float64

const maxSeconds = 7 * 24 * 60 * 60

func (s seconds) Validate() error {
	if !(s > 0 && s <= maxSeconds) {
		return fmt.Errorf("must be above 0 and at most %d", maxSeconds)
	}
	return nil
}

func (s seconds) duration() time.Duration {
	return time.Duration(float64(s) * float64(time.Second))
}
