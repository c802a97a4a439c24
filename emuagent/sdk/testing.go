package sdk

import (
	"context"

	"github.com/tilecast/tilecast/emuagent/external"
)

// Config says which program NewRuntime plays. Only Source is required.
type Config = external.Config

// Command is a Config.Source that starts a program for each game.
type Command = external.Command

// NewRuntime plays a program as an agent would, so that its author can test it with emutest.
func NewRuntime(ctx context.Context, config Config) (*external.Runtime, error) {
	return external.NewRuntime(ctx, config)
}
