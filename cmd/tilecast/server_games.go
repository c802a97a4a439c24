package main

import (
	"context"
	"fmt"
	"os"

	"github.com/tilecast/tilecast/catalog"
	"github.com/tilecast/tilecast/catalog/nodes"
	"github.com/tilecast/tilecast/emuagent/runtimes"
)

// checkGamesFolder finds a mistyped --games before anything is made.
func (c *controlPlane) checkGamesFolder(context.Context) error {
	if _, err := os.Stat(c.Games); c.Games != "" && err != nil {
		return fmt.Errorf("--games: %w; name a folder of games", err)
	}
	return nil
}

func (c *controlPlane) startCatalog(ctx context.Context) (err error) {
	c.catalog, err = catalog.New(catalog.Config{
		DB: c.db, Store: c.store, Inspect: c.runtimes.Inspect, Parts: c.runtimes.Parts, EndGames: c.endRemovedGame, Clock: c.clock.Read, Log: c.log,
	})
	if err != nil {
		return err
	}
	return c.catalog.AddBundled(ctx, runtimes.Bundled()...)
}

func (c *controlPlane) startNodes(context.Context) (err error) {
	c.nodes, err = nodes.New(nodes.Config{DB: c.db, Admit: c.accounts.AdmitNode, Release: c.accounts.ReleaseNode, Log: c.log})
	return err
}

func (c *controlPlane) importGames(ctx context.Context) error {
	if c.Games != "" {
		count, err := c.catalog.ImportFolder(ctx, c.Games)
		if err != nil {
			return fmt.Errorf("--games: %w", err)
		}
		c.log.Info("read the folder of games", "added", count.Added, "known", count.Known, "skipped", count.Skipped)
	}
	c.imported.Store(true)
	return nil
}
