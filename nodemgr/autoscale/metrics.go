package autoscale

import "github.com/prometheus/client_golang/prometheus"

var (
	wantedMetric    = prometheus.NewDesc("tilecast_scale_wanted_nodes", "Managed nodes that should serve.", nil, nil)
	nodesMetric     = prometheus.NewDesc("tilecast_scale_nodes", "Nodes by what the autoscaler makes of them.", []string{"state"}, nil)
	decisionsMetric = prometheus.NewDesc("tilecast_scale_decisions_total", "Decisions by action.", []string{"action"}, nil)
	failuresMetric  = prometheus.NewDesc("tilecast_scale_failures_total", "Checks of the fleet in which the provider or the database failed.", nil, nil)
)

// Describe implements prometheus.Collector.
func (s *Scaler) Describe(out chan<- *prometheus.Desc) {
	for _, metric := range []*prometheus.Desc{wantedMetric, nodesMetric, decisionsMetric, failuresMetric} {
		out <- metric
	}
}

// Collect implements prometheus.Collector. Only the leader has the gauges.
func (s *Scaler) Collect(out chan<- prometheus.Metric) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, a := range []string{actGrow, actDrain, actCallOff, actRemove, actGiveUp, actCapped, actPublish} {
		out <- prometheus.MustNewConstMetric(decisionsMetric, prometheus.CounterValue, float64(s.decided[a]), a)
	}
	out <- prometheus.MustNewConstMetric(failuresMetric, prometheus.CounterValue, float64(s.failures))
	if wanted := s.latest.wanted; wanted != nil {
		out <- prometheus.MustNewConstMetric(wantedMetric, prometheus.GaugeValue, float64(*wanted))
	}
	if f := s.latest.fleet; f != nil {
		for state, count := range map[string]int{
			"serving": f.Serving, "booting": f.Booting, "missing": f.Missing, "leaving": f.Leaving, "unmanaged": f.Unmanaged,
		} {
			out <- prometheus.MustNewConstMetric(nodesMetric, prometheus.GaugeValue, float64(count), state)
		}
	}
}
