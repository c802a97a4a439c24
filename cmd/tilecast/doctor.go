package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tilecast/tilecast/internal/rtc"
	"github.com/tilecast/tilecast/internal/transport"
	"github.com/tilecast/tilecast/webclient/headless"
)

type doctorCommand struct {
	Server     string `required:"" placeholder:"URL" help:"The server's address, as players open it."`
	Game       string `default:"flash" placeholder:"ID" help:"The game to try each path with."`
	User       string `placeholder:"NAME" and:"login" help:"Use this account, not a new guest. It leaves any game that it is in."`
	Password   string `placeholder:"WORD" and:"login" help:"The account's password."`
	AdminToken string `placeholder:"TOKEN" help:"Needs no guest access and meets no rate limit."`
	JSON       bool   `help:"Print the result as one JSON object."`
	patienceFlags
	trustFlags
}

// patienceFlags belong to the commands that choose a path.
type patienceFlags struct {
	Patience time.Duration `default:"1.8s" help:"Scales the waits for WebRTC: the relay is tried after a quarter of this, and the agent has three times this to answer."`
}

type doctorReport struct {
	// Healthy says that every hop works.
	Healthy bool `json:"healthy"`
	// Path is the best that works.
	Path string      `json:"path"`
	Hops []hopReport `json:"hops"`
	// losesLarge says that WebRTC settles on a way which brings no pictures, and so never comes to a later relay.
	losesLarge bool
}

type hopReport struct {
	Name   string  `json:"name"`
	Target string  `json:"target"`
	OK     bool    `json:"ok"`
	MS     float64 `json:"ms"`
	Error  string  `json:"error,omitempty"`
	Fix    string  `json:"fix,omitempty"`
}

func (h hopReport) String() string {
	if h.OK {
		return fmt.Sprintf("ok      %-10s  %s (%.0f ms)", h.Name, h.Target, h.MS)
	}
	return fmt.Sprintf("BROKEN  %-10s  %s\n        cause: %s\n        fix:   %s", h.Name, h.Target, h.Error, h.Fix)
}

// String is the last line only, since each hop is printed as it ends.
func (r doctorReport) String() string {
	text := fmt.Sprintf("Players here get the %s path.", r.Path)
	if !slices.ContainsFunc(r.Hops, func(h hopReport) bool { return h.Name == string(headless.Relay) }) {
		text += " The server offers no TURN relay."
	}
	return text
}

func (c *doctorCommand) Run(ctx context.Context, con console) error {
	config := headless.Config{
		Server: c.Server, Game: c.Game, User: c.User, Password: c.Password, AdminToken: c.AdminToken,
		Patience: c.Patience, Network: rtc.Network{RootCAs: c.CA.Pool},
	}
	report := doctorReport{Healthy: true}
	err := headless.Diagnose(ctx, config, func(hop headless.Hop) {
		line := report.add(hop)
		if !c.JSON {
			_ = con.report(line, false)
		}
	})
	if err != nil {
		return err
	}
	if report.Path == "" {
		return report.failure()
	}
	return con.report(report, c.JSON)
}

func (r *doctorReport) add(hop headless.Hop) hopReport {
	line := hopReport{Name: hop.Name, Target: hop.Target, OK: hop.Err == nil, MS: milliseconds(hop.Took), Fix: hop.Fix}
	switch {
	case hop.Err != nil:
		r.Healthy, line.Error = false, oneLine(hop.Err)
		r.losesLarge = r.losesLarge || errors.Is(hop.Err, transport.ErrLargePackets)
	case hop.Name == headless.HTTPHop, hop.Name == headless.AllocationHop, hop.Name == string(headless.Relay) && r.losesLarge:
	case r.Path == "":
		r.Path = hop.Name
	}
	r.Hops = append(r.Hops, line)
	return line
}

func (r doctorReport) failure() error {
	var broken []string
	for _, hop := range r.Hops {
		if !hop.OK {
			broken = append(broken, fmt.Sprintf("%s is broken: %s (fix: %s)", hop.Name, hop.Error, hop.Fix))
		}
	}
	return fmt.Errorf("no game can be played from here: %s", strings.Join(broken, "; "))
}
