package main

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/pprof"
	"net/netip"
	"time"
)

// profileFlags belong to the commands whose speed matters.
type profileFlags struct {
	ProfilePort *uint16 `placeholder:"PORT" help:"Serve Go's profiles below /debug/pprof/ on this port of 127.0.0.1."`
}

// serveProfiles listens on loopback alone, since it asks for no token.
func (f profileFlags) serveProfiles(log *slog.Logger) (stop func(), err error) {
	if f.ProfilePort == nil {
		return func() {}, nil
	}
	where := netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), *f.ProfilePort)
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", where.String())
	if err != nil {
		return nil, fmt.Errorf("%w; choose another --profile-port", err)
	}
	routes := http.NewServeMux()
	routes.HandleFunc("/debug/pprof/", pprof.Index)
	routes.HandleFunc("/debug/pprof/profile", pprof.Profile)
	routes.HandleFunc("/debug/pprof/trace", pprof.Trace)
	server := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }()
	log.Info("serving profiles", "url", "http://"+listener.Addr().String()+"/debug/pprof/")
	return func() { _ = server.Close() }, nil
}

func (c *controlPlane) startProfiles(context.Context) error {
	stop, err := c.serveProfiles(c.log)
	if err == nil {
		c.onStop(stop)
	}
	return err
}
