// Tilecast runs feature-phone games on a server and plays them in any browser.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
)

type commands struct {
	Serve   serveCommand   `cmd:"" help:"Serve games to browsers from this machine."`
	Control controlCommand `cmd:"" help:"Serve the page and the API, and leave the games to nodes."`
	Node    nodeCommand    `cmd:"" help:"Run games for a control server."`
	Agent   agentCommand   `cmd:"" hidden:"" help:"Run games for the node that started this process."`
	Turn    turnCommand    `cmd:"" help:"Relay for players who cannot reach a node directly."`
	Doctor  doctorCommand  `cmd:"" help:"Try each hop from here to a game, and name the broken one and its fix."`
	Play    playCommand    `cmd:"" help:"Play on a server with no browser, and measure it."`
	Load    loadCommand    `cmd:"" help:"Start many players on a server, and sum up what they saw."`
	Run     runCommand     `cmd:"" help:"Play a game file with no server, as fast as possible."`
	Check   checkCommand   `cmd:"" help:"Try game files or folders, and say which games play."`
	Admin   adminCommand   `cmd:"" help:"Run a server from a shell: games, nodes, sessions, users, tokens."`
	Backup  backupCommand  `cmd:"" help:"Write a whole installation to one file, even while it runs."`
	Restore restoreCommand `cmd:"" help:"Fill an empty installation from a backup."`
	Version versionCommand `cmd:"" help:"Print this program's version, and those of its formats."`

	Completion completionCommand `cmd:"" help:"Print a script that has a shell complete tilecast's commands and flags."`
	Complete   completeCommand   `cmd:"" hidden:"" passthrough:""`

	LibretroCore libretroCoreCommand `cmd:"" hidden:""`
}

// console is where a command writes: results to out, progress and logs to err.
type console struct {
	out, err io.Writer
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// After the first signal, a second one ends the process at once.
	context.AfterFunc(ctx, stop)
	con := console{os.Stdout, os.Stderr}
	if err := execute(ctx, os.Args[1:], con); err != nil {
		con.warn("%v", err)
		os.Exit(1)
	}
}

func execute(ctx context.Context, args []string, con console) error {
	_, command, err := parse(ctx, args, con)
	if err != nil {
		return err
	}
	return command.Run()
}

func parse(ctx context.Context, args []string, con console) (*commands, *kong.Context, error) {
	var all commands
	parser, err := kong.New(&all,
		kong.Name("tilecast"),
		kong.Description("Cloud gaming for feature-phone games."),
		kong.DefaultEnvars("TILECAST"),
		kong.PostBuild(keepVariablesForSettings),
		kong.Writers(con.out, con.err),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Bind(con),
	)
	if err != nil {
		return nil, nil, err
	}
	command, err := parser.Parse(args)
	if err == nil {
		trimSecrets(command.Flags())
		err = validateNumbers(command.Flags())
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%w; see tilecast --help", err)
	}
	return &all, command, nil
}
