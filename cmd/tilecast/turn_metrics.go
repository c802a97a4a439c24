package main

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/tilecast/tilecast/turn"
)

// turnMetrics is a prometheus.Collector of a TURN server's figures.
type turnMetrics struct{ server *turn.Server }

var (
	turnOpenMetric    = prometheus.NewDesc("tilecast_turn_allocations", "TURN allocations that are open.", nil, nil)
	turnMadeMetric    = prometheus.NewDesc("tilecast_turn_allocations_made_total", "TURN allocations made.", nil, nil)
	turnBytesMetric   = prometheus.NewDesc("tilecast_turn_relayed_bytes_total", "Payload that TURN passed on, by where to.", []string{"to"}, nil)
	turnRefusedMetric = prometheus.NewDesc("tilecast_turn_refusals_total", "Requests and packets that TURN refused.", []string{"cause"}, nil)
)

func (m turnMetrics) Describe(out chan<- *prometheus.Desc) { prometheus.DescribeByCollect(m, out) }

func (m turnMetrics) Collect(out chan<- prometheus.Metric) {
	count := func(metric *prometheus.Desc, value uint64, labels ...string) {
		out <- prometheus.MustNewConstMetric(metric, prometheus.CounterValue, float64(value), labels...)
	}
	stats := m.server.Stats()
	out <- prometheus.MustNewConstMetric(turnOpenMetric, prometheus.GaugeValue, float64(stats.Allocations))
	count(turnMadeMetric, stats.AllocationsMade)
	count(turnBytesMetric, stats.BytesToPeers, "peers")
	count(turnBytesMetric, stats.BytesToClients, "clients")
	count(turnRefusedMetric, stats.RefusedCredentials, "credential")
	count(turnRefusedMetric, stats.RefusedQuota, "quota")
	count(turnRefusedMetric, stats.RefusedTCP, "tcp")
	count(turnRefusedMetric, stats.RefusedPeers, "peer")
	count(turnRefusedMetric, stats.RefusedBandwidth, "bandwidth")
}
