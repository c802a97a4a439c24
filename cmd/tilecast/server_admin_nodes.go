package main

import (
	"context"

	"github.com/tilecast/tilecast/catalog/nodes"
)

func (c *controlPlane) startNodes(context.Context) (err error) {
	c.nodes, err = nodes.New(nodes.Config{DB: c.db, Log: c.log})
	return err
}
