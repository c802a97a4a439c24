package turn

import (
	"github.com/prometheus/client_golang/prometheus"
)

var (
	openMetric    = prometheus.NewDesc("tilecast_turn_allocations", "TURN allocations that are open.", nil, nil)
	madeMetric    = prometheus.NewDesc("tilecast_turn_allocations_made_total", "TURN allocations made.", nil, nil)
	bytesMetric   = prometheus.NewDesc("tilecast_turn_relayed_bytes_total", "Payload that TURN passed on, by where to.", []string{"to"}, nil)
	refusedMetric = prometheus.NewDesc("tilecast_turn_refusals_total", "Requests and packets that TURN refused.", []string{"cause"}, nil)
)

// Describe implements prometheus.Collector.
func (s *Server) Describe(out chan<- *prometheus.Desc) { prometheus.DescribeByCollect(s, out) }

// Collect implements prometheus.Collector.
func (s *Server) Collect(out chan<- prometheus.Metric) {
	count := func(metric *prometheus.Desc, value uint64, labels ...string) {
		out <- prometheus.MustNewConstMetric(metric, prometheus.CounterValue, float64(value), labels...)
	}
	stats := s.Stats()
	out <- prometheus.MustNewConstMetric(openMetric, prometheus.GaugeValue, float64(stats.Allocations))
	count(madeMetric, stats.AllocationsMade)
	count(bytesMetric, stats.BytesToPeers, "peers")
	count(bytesMetric, stats.BytesToClients, "clients")
	count(refusedMetric, stats.RefusedCredentials, "credential")
	count(refusedMetric, stats.RefusedQuota, "quota")
	count(refusedMetric, stats.RefusedTCP, "tcp")
	count(refusedMetric, stats.RefusedPeers, "peer")
	count(refusedMetric, stats.RefusedBandwidth, "bandwidth")
}
