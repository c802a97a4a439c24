package main

import "context"

type controlCommand struct {
	controlFlags
	Guests bool `negatable:"" help:"Let people play without an account."`
	runtimeFlags
}

func (c *controlCommand) Run(ctx context.Context, con console) error {
	games, err := c.runtime()
	if err != nil {
		return err
	}
	sockets, err := listen(ctx, c.Listen, false)
	if err != nil {
		return err
	}
	defer sockets.close()
	control, err := startControl(ctx, sockets, controlConfig{controlFlags: c.controlFlags, guests: c.Guests, runtime: games, log: c.logger(con.err)})
	if err != nil {
		return err
	}
	defer control.stop()
	return control.run(ctx, con.out)
}
