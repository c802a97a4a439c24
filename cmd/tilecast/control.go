package main

import (
	"context"

	"github.com/tilecast/tilecast/emuagent/runtimes"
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
	return control.run(ctx, con.out)
}

func (c *controlCommand) start(ctx context.Context, con console) (*controlPlane, error) {
	config := c.emulators(c.logger(con.err))
	config.ConfinedOnly = true
	games, err := runtimes.New(config)
	if err != nil {
		return nil, err
	}
	// A replica keeps nothing of its own.
	_, onSQLite := db.SQLitePath(c.database())
	return startControl(ctx, controlConfig{
		controlFlags: c.controlFlags, guests: c.Guests, sharesData: !onSQLite, scaling: c.scaleFlags, runtimes: games, log: c.logger(con.err),
	})
}
