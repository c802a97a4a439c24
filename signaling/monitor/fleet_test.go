package monitor

import (
	"fmt"
	"math"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/tilecast/tilecast/proto/ctlpb"
)

func (b *bed) drain(node string, on bool) (found bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, agent := range b.others {
		if agent.Name == node {
			agent.Load.Phase, found = phaseOf(on), true
		}
	}
	return found
}

func (b *bed) waiting() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.line
}

func (b *bed) wantMetrics(lines ...string) {
	b.t.Helper()
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(b.Monitor)
	b.router.Handle("/api/v1/admin/metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	metrics := b.call(http.MethodGet, "/metrics").Body.String()
	for _, line := range lines {
		if !strings.Contains(metrics, "\ntilecast_"+line+"\n") {
			b.t.Errorf("no %s in\n%s", line, metrics)
		}
	}
}

func TestANodesAgentsDrainAndCountAsOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, labels := newBed(t, idleSeat), map[string]string{"region": "eu"}
		b.change(func() {
			b.others = []ctlpb.LinkedAgent{
				{ID: "a2", Name: "机房:1", Unsent: 2, DiskFailing: true, Labels: labels, Load: &ctlpb.Load{Cpu: 0.25, MemoryBytes: 100, Full: true}},
				{ID: "a3", Name: "机房:1", Unsent: 1, Labels: labels, Load: &ctlpb.Load{Cpu: float32(math.NaN()), MemoryBytes: 20}},
			}
		})
		// A browser escapes the colon, and Go does not.
		if got := b.call(http.MethodPut, "/nodes/%E6%9C%BA%E6%88%BF%3A1/drain").Code; got != http.StatusAccepted {
			t.Fatalf("a drain = %d", got)
		}
		nodes := get[struct{ Nodes []node }](b, "/nodes").Nodes
		if got := fmt.Sprint(nodes[1].Labels, nodes[1].Draining, *nodes[1].Load, *nodes[2].Load); got != "map[region:eu] true {0.25 100 true} {0 20 false}" {
			t.Errorf("the agents are %s", got)
		}
		if now := get[activity](b, "/activity"); now.Nodes != 2 || now.Draining != 1 {
			t.Errorf("%d of %d nodes drain, want 1 of 2", now.Draining, now.Nodes)
		}
		b.wantMetrics("nodes 2", "nodes_draining 1", `node_cpu_ratio{node="机房:1"} 0.25`, `node_memory_bytes{node="机房:1"} 120`,
			`node_label{key="region",node="机房:1",value="eu"} 1`, `node_unsent_saves{node="机房:1"} 3`, `node_disk_failing{node="机房:1"} 1`, `node_disk_failing{node="box"} 0`)

		b.call(http.MethodDelete, "/nodes/%E6%9C%BA%E6%88%BF:1/drain")
		b.wantMetrics("nodes_draining 0")
		if got := b.call(http.MethodPut, "/nodes/nobody/drain").Code; got != http.StatusNotFound {
			t.Errorf("draining no node = %d", got)
		}
	})
}

func TestTheLineShowsNowAndAtItsLongest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBed(t, idleSeat)
		for _, length := range []int{7, 3} {
			b.change(func() { b.line = length })
			b.pass(sampleEvery)
		}
		if now := get[activity](b, "/activity"); now.Line != 3 || now.History[0].Line != 7 {
			t.Errorf("the line is %d, after %+v", now.Line, now.History)
		}
		b.wantMetrics("line 3")
	})
}

func TestSoundAddsUpOverConnections(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		seat := playing("ann", "direct", 0)
		// These packets were sent before anybody watched.
		seat.sound = &ctlpb.SoundStats{PacketsSent: 1000, PacketsLost: 10}
		b := newBed(t, seat)
		for _, seat.sound = range []*ctlpb.SoundStats{
			{PacketsSent: 1100, PacketsLost: 15, Nacks: 4},
			{PacketsSent: 1200, PacketsLost: 13, Nacks: 4},
			nil,
			{PacketsSent: 50, PacketsLost: 1, Nacks: 2, JitterMs: 8},
		} {
			b.put(0, seat)
			b.pass(10 * time.Second)
		}
		if got := get[sessionPage](b, "/sessions").Sessions[0].Sound; got != (sound{50, 1, 2, 8}) {
			t.Errorf("the session's sound is %+v", got)
		}
		b.wantMetrics("sound_packets_sent_total 250", "sound_packets_lost_total 6", "sound_nacks_total 6", "sound_jitter_seconds 0.008")
	})
}

func phaseOf(draining bool) ctlpb.Phase {
	if draining {
		return ctlpb.Phase_PHASE_DRAINING
	}
	return ctlpb.Phase_PHASE_SERVING
}
