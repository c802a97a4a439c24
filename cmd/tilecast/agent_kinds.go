package main

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/gamefile"
	"github.com/tilecast/tilecast/nodemgr"
)

// judge says why a package cannot run on this node, or else which kind of agent plays it.
func (c *nodeCommand) judge(ctx context.Context, games emu.Runtime, p nodemgr.Package) (kind string, err error) {
	if kindOf(gamefile.FromPackage(p).Game) == androidGame {
		return androidKind, c.judgeAndroid(p)
	}
	return "", runnable(ctx, games, p)
}

// newAgent makes an agent of a kind that judge has named.
func (c *nodeCommand) newAgent(child *nodemgr.Child, log *slog.Logger) (nodemgr.Agent, error) {
	switch child.Kind {
	case "":
		return c.newOrdinaryAgent(child, log)
	case androidKind:
		return c.newAndroidAgent(child, log)
	default:
		return nil, fmt.Errorf("there is no agent of the kind %q", child.Kind)
	}
}
