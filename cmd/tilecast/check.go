package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"

	"github.com/tilecast/tilecast/cmd/internal/admin"
	"github.com/tilecast/tilecast/emuagent/check"
	"github.com/tilecast/tilecast/emuagent/runtimes"
	"github.com/tilecast/tilecast/internal/terminal"
)

type checkCommand struct {
	Paths   []string `arg:"" name:"path" help:"Game files, archives, or folders to search for them."`
	Seconds seconds  `default:"30" help:"Game time to play each game."`
	Keys    string   `default:"explore:1" help:"explore:SEED, random:SEED, or a file of keys as for run."`
	Jobs    uint16   `placeholder:"N" help:"Games to play at once. The default is one for each core."`
	HTML    string   `placeholder:"FILE" help:"Also write a contact sheet: one page, with each game's last picture."`
	JSON    bool     `help:"Print the result as one JSON object."`
	runtimeFlags
}

func (c *checkCommand) Run(ctx context.Context, con console) error {
	games, stop, err := c.openForFiles()
	if err != nil {
		return err
	}
	defer stop()
	config := check.Config{
		Emulators: games,
		Duration:  c.Seconds.duration(),
		Jobs:      cmp.Or(int(c.Jobs), runtime.GOMAXPROCS(0)),
		Pictures:  c.HTML != "",
	}
	if config.Keys, err = loadKeys(c.Keys); err != nil {
		return err
	}
	if err := validateOutputPath("--html", c.HTML); err != nil {
		return err
	}
	sources, err := admin.FindGames(con.err, c.Paths)
	if err != nil {
		return err
	}

	bar := terminal.NewProgressBar(con.err)
	config.Progress = bar.Show
	report, err := check.Run(ctx, sources, runtimes.Read, config)
	bar.Erase()
	if err != nil {
		return err
	}
	for _, game := range report.Games {
		for _, note := range game.Notes {
			con.warn("%s", terminal.Printable(game.Path+": "+note))
		}
	}
	if err := c.writeSheet(report); err != nil {
		return fmt.Errorf("--html: %w", err)
	}
	return con.report(report, c.JSON)
}

func (c *checkCommand) writeSheet(report check.Report) error {
	if c.HTML == "" {
		return nil
	}
	var page bytes.Buffer
	if err := report.WriteSheet(&page); err != nil {
		return err
	}
	return os.WriteFile(c.HTML, page.Bytes(), 0o644)
}
