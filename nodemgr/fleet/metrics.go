package fleet

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// descriptions lists every metric that metric has made.
var descriptions []*prometheus.Desc

func metric(name, help string, labels ...string) *prometheus.Desc {
	description := prometheus.NewDesc("tilecast_"+name, help, labels, nil)
	descriptions = append(descriptions, description)
	return description
}

var (
	nodesMetric    = metric("nodes", "Nodes that are linked.")
	drainingMetric = metric("nodes_draining", "Linked nodes that games or saves have yet to leave.")
	drainedMetric  = metric("nodes_drained", "Linked nodes that a drain has emptied.")
	queueMetric    = metric("line", "Players who wait in the queue for a seat.")
	seatsMetric    = metric("seats", "Seats by state.", "state")
	sessionsMetric = metric("sessions", "Connected players by path.", "path")
	sentMetric     = metric("sent_bytes_total", "Picture and sound sent to players.")

	cpuMetric      = metric("node_cpu_ratio", "The share of a node's cores that its games take.", "node")
	memoryMetric   = metric("node_memory_bytes", "The memory of a node's agents.", "node")
	unsentMetric   = metric("node_unsent_saves", "Saves that a node holds and the database does not.", "node")
	diskMetric     = metric("node_disk_failing", "1 while a node cannot write unsent saves to its disk.", "node")
	labelMetric    = metric("node_label", "1 for each label of a node.", "node", "key", "value")
	packagesMetric = metric("node_packages", "A node's games, by the state of their current versions.", "node", "state")
	restartsMetric = metric("node_agent_restarts_total", "Times that a node has started an agent again.", "node")

	packetsMetric = metric("sound_packets_sent_total", "Packets sent on sound tracks.")
	lostMetric    = metric("sound_packets_lost_total", "Those that players reported lost.")
	nacksMetric   = metric("sound_nacks_total", "Requests to send sound again.")
	jitterMetric  = metric("sound_jitter_seconds", "The mean jitter of the sound tracks that play now.")
)

// Describe implements prometheus.Collector.
func (f *Fleet) Describe(out chan<- *prometheus.Desc) {
	for _, description := range descriptions {
		out <- description
	}
}

type collection = chan<- prometheus.Metric

func gauge[N int | uint64 | float64](out collection, metric *prometheus.Desc, value N, labels ...string) {
	out <- prometheus.MustNewConstMetric(metric, prometheus.GaugeValue, float64(value), labels...)
}

func counter[N int | uint64](out collection, metric *prometheus.Desc, value N, labels ...string) {
	out <- prometheus.MustNewConstMetric(metric, prometheus.CounterValue, float64(value), labels...)
}

// Collect implements prometheus.Collector.
func (f *Fleet) Collect(out chan<- prometheus.Metric) {
	agents := f.config.Links.Agents()
	nodes := f.nodesWith(agents)
	totals := totalsOf(nodes)
	gauge(out, nodesMetric, totals.Nodes)
	gauge(out, drainingMetric, totals.Draining)
	gauge(out, drainedMetric, totals.Drained)
	gauge(out, queueMetric, f.Waiting())
	gauge(out, seatsMetric, totals.Seats.Idle, "idle")
	gauge(out, seatsMetric, totals.Seats.Waiting, "waiting")
	gauge(out, seatsMetric, totals.Seats.Busy, "busy")
	gauge(out, seatsMetric, totals.Seats.Held, "held")
	for _, node := range nodes {
		collectNode(out, node)
	}
	collectSessions(out, agents)

	f.traffic.mu.Lock()
	sent, sound := f.traffic.bytesSent, f.traffic.sound
	f.traffic.mu.Unlock()
	counter(out, sentMetric, sent)
	counter(out, packetsMetric, sound.PacketsSent)
	counter(out, lostMetric, sound.PacketsLost)
	counter(out, nacksMetric, sound.NACKs)
}

// collectNode leaves out what is stored, since every replica has that and their metrics are added up.
func collectNode(out collection, n api.Node) {
	if !n.SeenAt.IsZero() {
		gauge(out, packagesMetric, n.Packages.Ready, n.Name, "ready")
		gauge(out, packagesMetric, n.Packages.Pending, n.Name, "pending")
		gauge(out, packagesMetric, n.Packages.Bad, n.Name, "bad")
		counter(out, restartsMetric, n.Restarts, n.Name)
	}
	if n.State == api.NodeDown {
		return
	}
	cpu, memoryBytes := loadOf(n.Links)
	gauge(out, cpuMetric, cpu, n.Name)
	gauge(out, memoryMetric, memoryBytes, n.Name)
	gauge(out, unsentMetric, n.Unsent, n.Name)
	gauge(out, diskMetric, map[bool]int{true: 1}[n.DiskFailing], n.Name)
	for key, value := range n.Labels {
		gauge(out, labelMetric, 1, n.Name, key, value)
	}
}

func collectSessions(out collection, agents []ctlpb.LinkedAgent) {
	paths := map[string]int{}
	var tracks, jitterMS float64
	for _, agent := range agents {
		for _, seat := range agent.Seats {
			if seatState(seat) != api.SeatBusy {
				continue
			}
			paths[seat.Status.GetPath()]++
			if stats := seat.Status.GetSound(); stats != nil {
				tracks, jitterMS = tracks+1, jitterMS+float64(stats.GetJitterMs())
			}
		}
	}
	// Only these become labels, whatever a node says.
	for _, path := range []string{"direct", "relay", "websocket"} {
		gauge(out, sessionsMetric, paths[path], path)
	}
	gauge(out, jitterMetric, jitterMS/max(tracks, 1)/1000)
}
