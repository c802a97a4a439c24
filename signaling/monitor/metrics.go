package monitor

import "github.com/prometheus/client_golang/prometheus"

var (
	nodesMetric    = prometheus.NewDesc("tilecast_nodes", "Nodes that are linked.", nil, nil)
	seatsMetric    = prometheus.NewDesc("tilecast_seats", "Seats by state.", []string{"state"}, nil)
	sessionsMetric = prometheus.NewDesc("tilecast_sessions", "Connected players by path.", []string{"path"}, nil)
	sentMetric     = prometheus.NewDesc("tilecast_sent_bytes_total", "Picture and sound sent to players.", nil, nil)
)

// Describe implements prometheus.Collector.
func (m *Monitor) Describe(out chan<- *prometheus.Desc) { prometheus.DescribeByCollect(m, out) }

// Collect implements prometheus.Collector.
func (m *Monitor) Collect(out chan<- prometheus.Metric) {
	gauge := func(metric *prometheus.Desc, value int, labels ...string) {
		out <- prometheus.MustNewConstMetric(metric, prometheus.GaugeValue, float64(value), labels...)
	}
	agents := m.config.Fleet.Agents()
	gauge(nodesMetric, len(agents))
	for state, count := range countSeats(agents...) {
		gauge(seatsMetric, count, state)
	}

	// Only these become labels, whatever a node reports.
	paths := map[string]int{"direct": 0, "relay": 0, "websocket": 0}
	for _, agent := range agents {
		for _, seat := range agent.Seats {
			if _, known := paths[seat.Status.GetPath()]; known && isBusy(seat) {
				paths[seat.Status.GetPath()]++
			}
		}
	}
	for path, count := range paths {
		gauge(sessionsMetric, count, path)
	}

	m.mu.Lock()
	sent := m.bytesSent
	m.mu.Unlock()
	out <- prometheus.MustNewConstMetric(sentMetric, prometheus.CounterValue, float64(sent))
}
