package main

import (
	"context"

	"github.com/tilecast/tilecast/internal/db"
)

type controlCommand struct {
	controlFlags
	Guests bool `negatable:"" help:"Let people play without an account."`
	emulatorFlags
	scaleFlags
}

func (c *controlCommand) Run(ctx context.Context, con console) error {
	control, err := c.start(ctx, con)
	if err != nil {
		return err
	}
	defer control.stop()
	if control.db.Engine == db.PostgreSQL && c.Store == "" {
		control.log.Warn("uploaded games are kept in --data, where no other replica finds them; give all replicas one --store")
	}
	return control.run(ctx, con.out)
}

func (c *controlCommand) start(ctx context.Context, con console) (*controlPlane, error) {
	games, err := c.runtime()
	if err != nil {
		return nil, err
	}
	return startControl(ctx, controlConfig{controlFlags: c.controlFlags, guests: c.Guests, scaling: c.scaleFlags, runtime: games, log: c.logger(con.err)})
}
