package main

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/signaling"
	"github.com/tilecast/tilecast/webclient"
)

// controlPlane is everything that answers HTTP.
type controlPlane struct {
	signaling *signaling.Server
	http      *http.Server
}

func startControl(listener net.Listener, library *interimLibrary, nodeToken string, log *slog.Logger) (*controlPlane, error) {
	page, err := webclient.Handler()
	if err != nil {
		return nil, err
	}
	allocator, err := signaling.New(signaling.Config{Identify: interimIdentify, Package: library.digest, Log: log})
	if err != nil {
		return nil, err
	}

	router := chi.NewRouter()
	router.Get("/livez", func(http.ResponseWriter, *http.Request) {})
	router.Get("/healthz", func(w http.ResponseWriter, _ *http.Request) {
		if !allocator.Ready() {
			httpapi.WriteError(w, httpapi.Errorf(http.StatusServiceUnavailable, "unavailable", "no node is ready to run games"))
		}
	})
	library.routes(router)
	allocator.PlayerRoutes(router)
	router.Group(func(r chi.Router) {
		r.Use(interimRequireToken(nodeToken))
		allocator.NodeRoutes(r)
		interimProgressRoutes(r)
	})
	router.NotFound(page.ServeHTTP)

	control := &controlPlane{signaling: allocator, http: &http.Server{Handler: router, ReadHeaderTimeout: 10 * time.Second}}
	go func() { _ = control.http.Serve(listener) }()
	return control, nil
}

func (c *controlPlane) stop() {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	c.signaling.Close()
	if c.http.Shutdown(ctx) != nil {
		_ = c.http.Close()
	}
}
