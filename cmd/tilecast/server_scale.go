package main

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/tilecast/tilecast/signaling/scale"
)

// scaleFlags belong to control.
type scaleFlags struct {
	Scale               string        `group:"Autoscaling" default:"off" enum:"off,processes,command,kubernetes,publish" help:"How to add and remove nodes: off, processes, command, kubernetes, or publish to only tell the wanted size."`
	ScaleMin            int           `group:"Autoscaling" default:"1" help:"The fewest nodes to manage."`
	ScaleMax            int           `group:"Autoscaling" default:"10" help:"The most nodes to manage."`
	ScaleHigh           percent       `group:"Autoscaling" default:"80%" help:"Grow when more of the seats are in use."`
	ScaleLow            percent       `group:"Autoscaling" default:"50%" help:"Shrink when fewer of the seats are in use."`
	ScaleLineHigh       int           `group:"Autoscaling" default:"1" help:"Grow for a waiting line of this many players or more."`
	ScaleLineLow        int           `group:"Autoscaling" default:"0" help:"Shrink only with a waiting line of this many players or fewer."`
	ScaleGrowCooldown   time.Duration `group:"Autoscaling" default:"15s" help:"The least time between two orders for nodes."`
	ScaleShrinkCooldown time.Duration `group:"Autoscaling" default:"5m" help:"How long the load must stay low before each shrinking."`
	ScaleBootLimit      time.Duration `group:"Autoscaling" default:"5m" help:"How long a node may go without a link before it is removed."`
	ScaleSettle         time.Duration `group:"Autoscaling" default:"15s" help:"How long nodes may take to link again, as to a new leader."`
	ScaleEvery          time.Duration `group:"Autoscaling" default:"5s" help:"How often to look at the fleet."`
	providerFlags       `group:"Autoscaling"`
}

type percent int

func (p *percent) UnmarshalText(text []byte) error {
	number, err := strconv.Atoi(strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(string(text)), "%")))
	if err != nil {
		return fmt.Errorf("%q is not a whole percentage like 80 or 80%%", text)
	}
	*p = percent(number)
	return nil
}

func (f scaleFlags) policy() scale.Policy {
	return scale.Policy{
		Min: f.ScaleMin, Max: f.ScaleMax, High: int(f.ScaleHigh), Low: int(f.ScaleLow), LineHigh: f.ScaleLineHigh, LineLow: f.ScaleLineLow,
		GrowCooldown: f.ScaleGrowCooldown, ShrinkCooldown: f.ScaleShrinkCooldown, BootLimit: f.ScaleBootLimit, Settle: f.ScaleSettle,
	}
}

// autoscaling is the part of the control plane that these flags make.
type autoscaling struct {
	// scaler is nil when it is off.
	scaler *scale.Scaler
	// ownNodes is nil unless nodes run on this machine.
	ownNodes *scale.Processes
}

// openScaler follows startMonitor.
func (c *controlPlane) openScaler(ctx context.Context) error {
	if c.scaling.Scale == "" || c.scaling.Scale == "off" {
		return nil
	}
	provider, err := c.openProvider(ctx)
	if err != nil {
		return fmt.Errorf("--scale %s: %w", c.scaling.Scale, err)
	}
	c.scaler, err = scale.New(scale.Config{
		Policy: c.scaling.policy(), Every: c.scaling.ScaleEvery, Fleet: c.signaling, Provider: provider, DB: c.db, Log: c.log,
	})
	if err != nil {
		return fmt.Errorf("the --scale- flags: %w", err)
	}
	return c.metrics.Register(c.scaler)
}

// startScaler follows startHTTP and runReplica, so that the nodes which stop with us can still store their games.
func (c *controlPlane) startScaler(context.Context) error {
	if c.ownNodes != nil {
		c.onStop(c.endOwnNodes)
	}
	if c.scaler != nil {
		c.inBackground(func(ctx context.Context) { c.replicas.WhileLeading(ctx, c.scaler.Run) })
	}
	return nil
}
