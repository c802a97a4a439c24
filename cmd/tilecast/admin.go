package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"unicode/utf8"

	"github.com/alecthomas/kong"

	"github.com/tilecast/tilecast/cmd/internal/admin"
	"github.com/tilecast/tilecast/internal/apiclient"
)

type adminCommand struct {
	Server     string `placeholder:"URL" help:"The server's address."`
	AdminToken string `placeholder:"TOKEN" help:"An operator's token. Prefer the environment, which other users cannot read."`
	JSON       bool   `help:"Print the result as one JSON object."`
	trustFlags
	admin.Commands
}

// AfterApply gives the subcommands their client.
func (c *adminCommand) AfterApply(ctx context.Context, con console, command *kong.Context) error {
	// Were these flags marked as required, the help would repeat them for every subcommand.
	if c.Server == "" || c.AdminToken == "" {
		return errors.New("give --server and --admin-token, or set TILECAST_SERVER and TILECAST_ADMIN_TOKEN")
	}
	// JSON would carry other characters in place of such bytes. A file's name may have any.
	for _, arg := range command.Args {
		if _, err := os.Lstat(arg); err != nil && !utf8.ValidString(arg) {
			return fmt.Errorf("%q is not UTF-8; set the terminal, or save the script, to that encoding", arg)
		}
	}
	server, err := apiclient.New(c.Server, c.AdminToken, c.CA.Client())
	if err != nil {
		return fmt.Errorf("--server: %w", err)
	}
	command.Bind(&admin.Client{Context: ctx, API: server, Out: con.out, Err: con.err, JSON: c.JSON})
	return nil
}
