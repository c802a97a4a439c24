package main

import (
	"context"

	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/telemetry"
	"github.com/tilecast/tilecast/signaling/monitor"
)

func (c *controlPlane) startMonitor(context.Context) error {
	c.monitor = monitor.New(monitor.Config{
		Fleet: c.signaling, Drain: c.signaling.Drain, Waiting: c.signaling.Waiting,
		PlayerName: c.accounts.Name, GameTitle: c.catalog.Title, Log: c.log,
	})
	c.inBackground(c.monitor.Run)
	c.metrics = telemetry.New(c.log)
	c.metrics.CountOutcomes("POST /api/v1/sessions", "tilecast_allocations_total", "Requests for a seat, by outcome.")
	if c.turnServer != nil {
		c.metrics.MustRegister(turnMetrics{c.turnServer})
	}
	c.metrics.MustRegister(c.nodes)
	return c.metrics.Register(c.monitor)
}

// addMonitorRoutes adds what tells of the server itself.
func (c *controlPlane) addMonitorRoutes(operators httpapi.Router) {
	c.router.ServeDocument()
	operators.Get("/metrics", c.metrics.Handler().ServeHTTP)
	// The guard comes second, or both replicas would write to the audit log.
	leader := c.router.With(c.replicas.ToLeader, c.accounts.Operators)
	c.monitor.AdminRoutes(leader)
	c.scaler.AdminRoutes(leader)
	c.nodes.AdminRoutes(operators, leader)
}
