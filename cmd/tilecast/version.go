package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/proto/emupb"
	"github.com/tilecast/tilecast/proto/playpb"
)

type versionCommand struct {
	JSON bool `help:"Print one JSON object."`
}

type versionReport struct {
	Version  string `json:"version"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
	// These are the newest that it knows. It reads every earlier one too.
	Schema           int64 `json:"schema"`
	PlayProtocol     int   `json:"play_protocol"`
	NodeProtocol     int   `json:"node_protocol"`
	EmulatorProtocol int   `json:"emulator_protocol"`
}

func (c *versionCommand) Run(con console) error {
	report := versionReport{
		Version: "(devel)", Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH,
		Schema: db.NewestSchema(), PlayProtocol: playpb.Version, NodeProtocol: ctlpb.Version, EmulatorProtocol: emupb.Version,
	}
	// The go command stamps the tag or the commit, in a checkout and for `go install` alike.
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		report.Version = build.Main.Version
	}
	return con.report(report, c.JSON)
}

func (r versionReport) String() string {
	return fmt.Sprintf("tilecast %s (%s, %s)\ndatabase schema %d; protocols: play %d, node %d, emulator %d",
		r.Version, r.Go, r.Platform, r.Schema, r.PlayProtocol, r.NodeProtocol, r.EmulatorProtocol)
}
