package telemetry

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/pprof"
	"time"
)

// Serve answers probes and the like on a port of their own, to anybody, until stop.
func Serve(address string, routes http.Handler) (url string, stop func(), err error) {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", address)
	if err != nil {
		return "", nil, err
	}
	server := &http.Server{Handler: routes, ReadTimeout: 10 * time.Second, WriteTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	go func() { _ = server.Serve(listener) }()
	return "http://" + listener.Addr().String(), func() { _ = server.Close() }, nil
}

// Probes returns routes for Serve that have /livez.
func Probes() *http.ServeMux {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /livez", func(http.ResponseWriter, *http.Request) {})
	return routes
}

// ServeProfiles serves Go's profiles, unless port is nil. It listens on loopback alone, since it asks for no token.
func ServeProfiles(port *uint16, log *slog.Logger) (stop func(), err error) {
	if port == nil {
		return func() {}, nil
	}
	routes := http.NewServeMux()
	routes.HandleFunc("/debug/pprof/", pprof.Index)
	routes.HandleFunc("/debug/pprof/profile", pprof.Profile)
	routes.HandleFunc("/debug/pprof/trace", pprof.Trace)
	url, stop, err := Serve(fmt.Sprint("127.0.0.1:", *port), routes)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another --profile-port", err)
	}
	log.Info("serving profiles", "url", url+"/debug/pprof/")
	return stop, nil
}
