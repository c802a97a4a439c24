package nodes

import "github.com/prometheus/client_golang/prometheus"

var (
	packagesMetric = prometheus.NewDesc("tilecast_node_packages", "A node's games, by the state of their current versions.", []string{"node", "state"}, nil)
	restartsMetric = prometheus.NewDesc("tilecast_node_agent_restarts_total", "Times that a node has started an agent again.", []string{"node"}, nil)
)

// Describe implements prometheus.Collector.
func (g *Registry) Describe(out chan<- *prometheus.Desc) {
	out <- packagesMetric
	out <- restartsMetric
}

// Collect implements prometheus.Collector.
func (g *Registry) Collect(out chan<- prometheus.Metric) {
	for _, r := range g.reports.recent() {
		for state, count := range map[string]int{"ready": r.Packages.Ready, "pending": r.Packages.Pending, "bad": r.Packages.Bad} {
			out <- prometheus.MustNewConstMetric(packagesMetric, prometheus.GaugeValue, float64(count), r.name, state)
		}
		out <- prometheus.MustNewConstMetric(restartsMetric, prometheus.CounterValue, float64(r.Restarts), r.name)
	}
}
