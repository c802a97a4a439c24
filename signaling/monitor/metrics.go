package monitor

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/tilecast/tilecast/proto/ctlpb"
)

var (
	nodesMetric    = prometheus.NewDesc("tilecast_nodes", "Nodes that are linked.", nil, nil)
	drainingMetric = prometheus.NewDesc("tilecast_nodes_draining", "Linked nodes that are draining.", nil, nil)
	lineMetric     = prometheus.NewDesc("tilecast_line", "Players who wait in line for a seat.", nil, nil)
	seatsMetric    = prometheus.NewDesc("tilecast_seats", "Seats by state.", []string{"state"}, nil)
	sessionsMetric = prometheus.NewDesc("tilecast_sessions", "Connected players by path.", []string{"path"}, nil)
	sentMetric     = prometheus.NewDesc("tilecast_sent_bytes_total", "Picture and sound sent to players.", nil, nil)

	cpuMetric    = prometheus.NewDesc("tilecast_node_cpu_ratio", "The share of a node's cores that its games take.", []string{"node"}, nil)
	memoryMetric = prometheus.NewDesc("tilecast_node_memory_bytes", "The memory of a node's agents.", []string{"node"}, nil)
	unsentMetric = prometheus.NewDesc("tilecast_node_unsent_saves", "Saves that a node holds and the database does not.", []string{"node"}, nil)
	diskMetric   = prometheus.NewDesc("tilecast_node_disk_failing", "1 while a node cannot write unsent saves to its disk.", []string{"node"}, nil)
	labelMetric  = prometheus.NewDesc("tilecast_node_label", "1 for each label of a node.", []string{"node", "key", "value"}, nil)

	packetsMetric = prometheus.NewDesc("tilecast_sound_packets_sent_total", "Packets sent on sound tracks.", nil, nil)
	lostMetric    = prometheus.NewDesc("tilecast_sound_packets_lost_total", "Those that players reported lost.", nil, nil)
	nacksMetric   = prometheus.NewDesc("tilecast_sound_nacks_total", "Requests to send sound again.", nil, nil)
	jitterMetric  = prometheus.NewDesc("tilecast_sound_jitter_seconds", "The mean jitter of the sound tracks that play now.", nil, nil)
)

// Describe implements prometheus.Collector.
func (m *Monitor) Describe(out chan<- *prometheus.Desc) {
	for _, metric := range []*prometheus.Desc{
		nodesMetric, drainingMetric, lineMetric, seatsMetric, sessionsMetric, sentMetric,
		cpuMetric, memoryMetric, unsentMetric, diskMetric, labelMetric, packetsMetric, lostMetric, nacksMetric, jitterMetric,
	} {
		out <- metric
	}
}

type collection chan<- prometheus.Metric

func (c collection) gauge(metric *prometheus.Desc, value float64, labels ...string) {
	c <- prometheus.MustNewConstMetric(metric, prometheus.GaugeValue, value, labels...)
}

func (c collection) flag(metric *prometheus.Desc, on bool, labels ...string) {
	if on {
		c.gauge(metric, 1, labels...)
	} else {
		c.gauge(metric, 0, labels...)
	}
}

func (c collection) counter(metric *prometheus.Desc, value uint64) {
	c <- prometheus.MustNewConstMetric(metric, prometheus.CounterValue, float64(value))
}

// Collect implements prometheus.Collector.
func (m *Monitor) Collect(out chan<- prometheus.Metric) {
	c, agents := collection(out), m.config.Fleet.Agents()
	c.nodes(agents)
	c.seats(agents)
	c.gauge(lineMetric, float64(m.config.Waiting()))

	m.mu.Lock()
	sent, sound := m.bytesSent, m.sound
	m.mu.Unlock()
	c.counter(sentMetric, sent)
	c.counter(packetsMetric, sound.PacketsSent)
	c.counter(lostMetric, sound.PacketsLost)
	c.counter(nacksMetric, sound.NACKs)
}

func (c collection) nodes(agents []ctlpb.LinkedAgent) {
	machines, draining := machinesOf(agents)
	c.gauge(nodesMetric, float64(len(machines)))
	c.gauge(drainingMetric, float64(draining))
	for name, machine := range machines {
		c.gauge(cpuMetric, float64(machine.cpu), name)
		c.gauge(memoryMetric, float64(machine.memoryBytes), name)
		c.gauge(unsentMetric, float64(machine.unsent), name)
		c.flag(diskMetric, machine.diskFailing, name)
		for key, value := range machine.labels {
			c.gauge(labelMetric, 1, name, key, value)
		}
	}
}

func (c collection) seats(agents []ctlpb.LinkedAgent) {
	for state, count := range countSeats(agents...) {
		c.gauge(seatsMetric, float64(count), state)
	}
	// Only these become labels, whatever a node reports.
	paths := map[string]float64{"direct": 0, "relay": 0, "websocket": 0}
	var tracks, jitterMS float64
	for _, agent := range agents {
		for _, seat := range agent.Seats {
			if _, known := paths[seat.Status.GetPath()]; known && isBusy(seat) {
				paths[seat.Status.GetPath()]++
			}
			if stats := seat.Status.GetSound(); stats != nil && isBusy(seat) {
				tracks, jitterMS = tracks+1, jitterMS+float64(stats.GetJitterMs())
			}
		}
	}
	for path, count := range paths {
		c.gauge(sessionsMetric, count, path)
	}
	c.gauge(jitterMetric, jitterMS/max(tracks, 1)/1000)
}
