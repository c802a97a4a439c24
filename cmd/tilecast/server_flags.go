package main

import (
	"fmt"
	"io"
	"log/slog"
	"net/netip"
	"strings"
)

// controlFlags belong to serve and control.
type controlFlags struct {
	Listen string `default:"127.0.0.1:8080" placeholder:"HOST:PORT" help:"Where to serve the page and the API."`
	storageFlags
	Games string `placeholder:"DIR" help:"Add every game below this folder."`

	Signup          string         `default:"open" enum:"open,closed" help:"Whether anybody may make an account: open or closed."`
	GuestStorage    uint32         `default:"10240" placeholder:"MIB" help:"What all guests together may store. Past that, a guest who begins another game is asked to sign up."`
	PasswordHelp    string         `placeholder:"TEXT" help:"What the page tells a player who forgot their password, such as how to reach you."`
	AdminToken      string         `placeholder:"TOKEN" help:"A fixed token for the admin API. Prefer the environment, which other users cannot read."`
	NodeToken       string         `placeholder:"TOKEN" help:"A fixed token with which nodes may join."`
	TrustedProxies  []addressRange `placeholder:"CIDR" help:"The proxies whose X-Forwarded-For to believe, such as 127.0.0.1 or 10.0.0.0/8."`
	SeatsPerAddress *uint16        `placeholder:"N" help:"How many may play at once from one address, or 0 for no limit. The default is nine seats in ten, and at most 16 for a public address."`
	networkFlags
	replicaFlags
	profileFlags
	logFlags
}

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

func (f controlFlags) trustedProxies() []netip.Prefix {
	prefixes := make([]netip.Prefix, len(f.TrustedProxies))
	for i, proxy := range f.TrustedProxies {
		prefixes[i] = netip.Prefix(proxy)
	}
	return prefixes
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
