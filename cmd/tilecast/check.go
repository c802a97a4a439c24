package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/term"

	"github.com/tilecast/tilecast/emuagent/check"
	"github.com/tilecast/tilecast/emuagent/gamefile"
	"github.com/tilecast/tilecast/emuagent/mrp/screentext"
)

type checkCommand struct {
	Paths   []string `arg:"" name:"path" help:"Game files, or folders to search for them."`
	Seconds seconds  `default:"30" help:"Game time to play each game."`
	Keys    string   `default:"random:1" help:"random:SEED, or a file of keys as for run."`
	Jobs    uint16   `placeholder:"N" help:"Games to play at once. The default is one for each core."`
	HTML    string   `placeholder:"FILE" help:"Also write a contact sheet: one page, with each game's last picture."`
	JSON    bool     `help:"Print the result as one JSON object."`
	runtimeFlags
}

func (c *checkCommand) Run(ctx context.Context, con console) error {
	games, stop, err := c.runtimeForFiles()
	if err != nil {
		return err
	}
	defer stop()
	config := check.Config{
		Runtime:     games,
		InspectGame: inspectGame,
		Shows:       screentext.Shows,
		Duration:    c.Seconds.duration(),
		Jobs:        cmp.Or(int(c.Jobs), runtime.GOMAXPROCS(0)),
		Pictures:    c.HTML != "",
	}
	if config.Keys, err = loadKeys(c.Keys); err != nil {
		return err
	}
	if err := vetOutputPath("--html", c.HTML); err != nil {
		return err
	}
	paths, err := findFiles(con, c.Paths, gamefile.Find)
	if err != nil {
		return err
	}

	bar := newProgressBar(con.err)
	config.Progress = bar.show
	report, err := check.Run(ctx, paths, config)
	bar.erase()
	if err != nil {
		return err
	}
	if err := c.writeSheet(report); err != nil {
		return fmt.Errorf("--html: %w", err)
	}
	return con.report(report, c.JSON)
}

// findFiles lists each file once. It warns of a folder that it can read only in part.
func findFiles(con console, roots []string, find func(root string) ([]string, error)) ([]string, error) {
	var paths []string
	listed := map[string]bool{}
	for _, root := range roots {
		found, err := find(root)
		if err != nil && len(found) == 0 {
			return nil, err
		}
		if err != nil {
			con.warn("left out part of %s: %v", root, err)
		}
		for _, path := range found {
			if clean := filepath.Clean(path); !listed[clean] {
				listed[clean] = true
				paths = append(paths, path)
			}
		}
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("no .mrp file in %s, and no ROM or APK; name a folder of games, or the files", strings.Join(roots, ", "))
	}
	return paths, nil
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

// progressBar redraws one line of a terminal.
type progressBar struct{ terminal io.Writer }

// newProgressBar returns a bar that stays out of files and pipes.
func newProgressBar(w io.Writer) progressBar {
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return progressBar{w}
	}
	return progressBar{io.Discard}
}

const (
	progressCells = 24
	progressLine  = progressCells + len("[] 999999/999999")
)

func (b progressBar) show(done, total int) {
	fmt.Fprintf(b.terminal, "\r[%-*s] %d/%d", progressCells, strings.Repeat("#", progressCells*done/total), done, total)
}

func (b progressBar) erase() {
	fmt.Fprintf(b.terminal, "\r%*s\r", progressLine, "")
}
