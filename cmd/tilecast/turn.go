package main

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"golang.org/x/sync/errgroup"

	"github.com/tilecast/tilecast/turn"
)

type turnCommand struct {
	Listen        string           `default:"127.0.0.1:3478" placeholder:"HOST:PORT" help:"Where to serve STUN and TURN, over UDP and TCP."`
	TURNSecret    string           `name:"turn-secret" placeholder:"SECRET" help:"The secret that control has too. Without it, only STUN is served."`
	Server        string           `and:"control" placeholder:"URL" help:"The control server, which knows where the agents are."`
	NodeToken     string           `and:"control" placeholder:"TOKEN" help:"A node token for --server."`
	Agent         []netip.AddrPort `placeholder:"IP:PORT" help:"Also relay to this address."`
	PublicAddress publicAddress    `placeholder:"IP" help:"This machine's outside address, if a NAT hides it."`
	TURNTLSPort   uint16           `name:"turn-tls-port" default:"5349" placeholder:"PORT" help:"For TURN over TLS, given --tls-cert. 0 picks a free one."`
	MetricsListen string           `placeholder:"HOST:PORT" help:"Serve /metrics and /livez here, to anybody."`
	turnLimitFlags
	tlsFlags
	trustFlags
	logFlags
}

func (c *turnCommand) Run(ctx context.Context, con console) error {
	log := c.logger(con.err)
	sockets, err := c.listen(ctx, log)
	if err != nil {
		return err
	}
	defer sockets.close()

	agents := &turn.AgentList{
		Server:    strings.TrimSuffix(c.Server, "/"),
		NodeToken: c.NodeToken,
		HTTP:      &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: c.CA.pool}}},
		Log:       log,
	}
	defer agents.HTTP.CloseIdleConnections()
	config := sockets.config(netip.AddrPort(c.PublicAddress).Addr(), c.turnLimitFlags)
	config.Secret = c.TURNSecret
	config.Agents = func() []netip.AddrPort { return slices.Concat(c.Agent, agents.Addresses()) }
	switch {
	case c.TURNSecret == "":
		config.Secret = rand.Text()
		log.Warn("serving STUN only; to relay, give --turn-secret")
	case c.Server == "" && len(c.Agent) == 0:
		log.Warn("no agent is known, so only those behind a NAT can be reached; give --server and --node-token")
	}
	server, err := turn.Start(config)
	if err != nil {
		return err
	}
	defer server.Close()

	parts, ctx := errgroup.WithContext(ctx)
	if c.MetricsListen != "" {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", c.MetricsListen)
		if err != nil {
			return fmt.Errorf("%w; choose another address with --metrics-listen", err)
		}
		fmt.Fprintf(con.out, "Metrics at http://%s/metrics\n", listener.Addr())
		parts.Go(func() error { return serveTURNMetrics(ctx, listener, server) })
	}
	if c.Server != "" {
		parts.Go(func() error { return agents.Follow(ctx) })
	}
	fmt.Fprintf(con.out, "TURN at %s\n", strings.Join(sockets.urls(config.RelayAddress.String()), ","))
	<-ctx.Done()
	return parts.Wait()
}

func (c *turnCommand) listen(ctx context.Context, log *slog.Logger) (*turnSockets, error) {
	address, err := net.ResolveTCPAddr("tcp", c.Listen)
	if err != nil {
		return nil, fmt.Errorf("--listen %q is not a host and port like 0.0.0.0:3478", c.Listen)
	}
	host := address.AddrPort().Addr().Unmap()
	if !host.IsValid() {
		host = netip.IPv4Unspecified()
	}
	certificate, err := c.loadCertificate(log)
	if err != nil {
		return nil, err
	}
	return listenTURN(ctx, host, certificate,
		turnPort{flag: "--listen", given: address.AddrPort().Port()}, turnPort{flag: "--turn-tls-port", given: c.TURNTLSPort})
}

func serveTURNMetrics(ctx context.Context, listener net.Listener, server *turn.Server) error {
	registry := prometheus.NewRegistry()
	registry.MustRegister(turnMetrics{server})
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	routes.HandleFunc("GET /livez", func(http.ResponseWriter, *http.Request) {})
	web := &http.Server{Handler: routes, ReadTimeout: 10 * time.Second, WriteTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	defer context.AfterFunc(ctx, func() { _ = web.Close() })()
	if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
