package turn

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/tilecast/tilecast/internal/apiclient"
	"github.com/tilecast/tilecast/internal/lan"
	"github.com/tilecast/tilecast/internal/telemetry"
	"github.com/tilecast/tilecast/internal/tlsconfig"
)

// Standalone is a server that runs apart from control: the command tilecast turn.
type Standalone struct {
	// Listen is a host and port, for UDP and TCP.
	Listen string
	// TLSPort is used if there is a Certificate.
	TLSPort     uint16
	Certificate *tlsconfig.Certificate
	// Renewer, if set, keeps that certificate fresh. It has been opened.
	Renewer *tlsconfig.Renewer
	// PublicAddress is this machine's outside address, or the zero one.
	PublicAddress lan.Outside
	// Secret is shared with control. Without one, only STUN is served.
	Secret string
	// Control, if set, is asked where the agents are. Agents lists more.
	Control *apiclient.Client
	Agents  []netip.AddrPort
	// MetricsListen, if set, is where to serve /metrics and /livez.
	MetricsListen string
	Limits        Limits
	Log           *slog.Logger
}

// Run prints the server's addresses, and serves until ctx ends or control refuses the token.
func (s Standalone) Run(ctx context.Context, out io.Writer) error {
	address, err := net.ResolveTCPAddr("tcp", s.Listen)
	if err != nil {
		return fmt.Errorf("--listen %q is not a host and port like 0.0.0.0:3478", s.Listen)
	}
	host := cmp.Or(address.AddrPort().Addr().Unmap(), netip.IPv4Unspecified())
	plain, secure := Port{Flag: "--listen", Given: address.AddrPort().Port()}, Port{Flag: "--turn-tls-port", Given: s.TLSPort}
	sockets, err := Listen(ctx, host, s.Certificate, plain, secure)
	if err != nil {
		return err
	}
	defer sockets.Close()

	var agents agentList
	var public netip.Addr
	if s.PublicAddress.Host != "" {
		addresses, err := s.PublicAddress.LookUp(ctx)
		if err != nil {
			return fmt.Errorf("--public-address: %w", err)
		}
		public = addresses[0]
	}
	config := sockets.Config(public, s.Limits)
	config.Secret = cmp.Or(s.Secret, rand.Text())
	config.Agents = func() []netip.AddrPort { return slices.Concat(s.Agents, agents.addresses()) }
	switch {
	case s.Secret == "":
		s.Log.Warn("serving STUN only; to relay, give --turn-secret")
	case s.Control == nil && len(s.Agents) == 0:
		s.Log.Warn("no agent is known, so only those behind a NAT can be reached; give --server and --node-token")
	}
	server, err := Start(config)
	if err != nil {
		return err
	}
	defer server.Close()

	if s.MetricsListen != "" {
		registry, routes := prometheus.NewRegistry(), telemetry.Probes()
		registry.MustRegister(server)
		routes.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
		url, stop, err := telemetry.Serve(s.MetricsListen, routes)
		if err != nil {
			return fmt.Errorf("%w; choose another address with --metrics-listen", err)
		}
		defer stop()
		fmt.Fprintf(out, "Metrics at %s/metrics\n", url)
	}
	announce := func(host string) { fmt.Fprintf(out, "TURN at %s\n", strings.Join(sockets.URLs(host), ",")) }
	if s.Renewer == nil {
		announce(config.RelayAddress.String())
	} else {
		defer keepCertificate(ctx, s.Renewer, announce)()
	}
	if s.Control == nil {
		<-ctx.Done()
		return nil
	}
	return agents.follow(ctx, s.Control, s.Log)
}

// keepCertificate calls ready once there is one. Meanwhile UDP and TCP serve as ever.
func keepCertificate(ctx context.Context, renewer *tlsconfig.Renewer, ready func(host string)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { renewer.Renew(ctx) })
	running.Go(func() {
		if renewer.Await(ctx) == nil {
			ready(renewer.Host())
		}
	})
	return func() { cancel(); running.Wait() }
}
