package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/trial"
	"github.com/tilecast/tilecast/webclient/headless"
)

// These are what the commands print with --json. They are written out again here, so that a change to a documented field fails a test.

// StreamReport is in the reports of play and load.
type StreamReport struct {
	headless.Counters
	LatencyMS *struct{ P50, P95, P99 float64 } `json:"latency_ms"`
	Speed     float64
}

// PlayReport is that of play.
type PlayReport struct {
	StreamReport
	Transport    headless.Transport
	FirstFrameMS float64 `json:"first_frame_ms"`
	LastFrameMS  float64 `json:"last_frame_ms"`
	End          string
	EndDetail    string `json:"end_detail"`
}

// LoadReport is that of load.
type LoadReport struct {
	StreamReport
	Players, Completed, Failed int
	Failures                   map[string]int
}

// DoctorReport is that of doctor.
type DoctorReport struct {
	Healthy bool
	Path    string
	Hops    []HopReport
}

// HopReport is one line of a DoctorReport.
type HopReport struct {
	Name, Target, Error, Fix string
	OK                       bool
}

// ArchiveReport is that of backup and restore.
type ArchiveReport struct {
	File                    string
	Rows, Packages, Damaged int
}

// RunReport is that of run.
type RunReport struct {
	Outcome               trial.Outcome
	Error                 string
	Width, Height, Frames int
	DistinctFrames        int   `json:"distinct_frames"`
	LastChangeMS          int64 `json:"last_change_ms"`
	PayloadBytes          int   `json:"payload_bytes"`
	Exact                 bool
	EmulateCPUMS          float64 `json:"emulate_cpu_ms"`
	EncodeCPUMS           float64 `json:"encode_cpu_ms"`
	Purchases             []Purchase
	Refusals              int
}

// Purchase is one of a RunReport.
type Purchase struct {
	AtMS               int64 `json:"at_ms"`
	PriceFen           int   `json:"price_fen"`
	Kind, Text, Result string
}

func ReportPercentiles(b *testing.B, what string, samples []time.Duration) {
	for _, percent := range []int{50, 99, 100} {
		b.ReportMetric(headless.Percentile(samples, percent).Seconds()*1000, fmt.Sprintf("%s-p%d-ms", what, percent))
	}
	b.ReportMetric(0, "ns/op")
}

// WantFields checks names that scripts rely on.
func WantFields(t *testing.T, report map[string]json.RawMessage, names string) {
	t.Helper()
	for name := range strings.FieldsSeq(names) {
		if report[name] == nil {
			t.Errorf("%q is not among %v", name, slices.Sorted(maps.Keys(report)))
		}
	}
}
