// Bench compares the picture codec with x264 and with plain changed tiles, on the same frames.
//
//	bench [-seconds 30] [FOLDER]
//
// With no folder it plays the bundled games. docs/performance.md gives the method.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"text/tabwriter"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/runtimes"
	"github.com/tilecast/tilecast/emuagent/trial"
	"github.com/tilecast/tilecast/internal/gamepack"
	"github.com/tilecast/tilecast/internal/keyscript"
	"github.com/tilecast/tilecast/proto/tile"
)

// opening is the part of a session in which the digest cache is measured.
const opening = 10 * time.Second

func main() {
	log.SetFlags(0)
	seconds := flag.Uint("seconds", 30, "game time for each game")
	flag.Parse()
	if err := run(context.Background(), flag.Arg(0), time.Duration(max(*seconds, 1))*time.Second); err != nil {
		log.Fatal("bench: ", err)
	}
}

type game struct {
	name string
	load func() (gamepack.Package, error)
}

func findGames(dir string) (games []game, err error) {
	if dir == "" {
		for _, bundled := range runtimes.Bundled() {
			games = append(games, game{bundled.ID, func() (gamepack.Package, error) { return bundled.Package, nil }})
		}
		return games, nil
	}
	sources, err := runtimes.Finder().Find(filepath.ToSlash(dir))
	for _, source := range sources {
		games = append(games, game{filepath.Base(source.Path), func() (gamepack.Package, error) { return runtimes.Load(source.Path) }})
	}
	return games, err
}

func run(ctx context.Context, dir string, length time.Duration) error {
	games, err := findGames(dir)
	if err != nil {
		return err
	}
	ffmpeg, err := exec.LookPath("ffmpeg")
	if err != nil {
		log.Print("leaving x264 out, since ffmpeg is not installed")
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "game\tframes\tours KB/s\tms/frame\tx264 KB/s\tms/frame\tplain KB/s\tms/frame\t1st session KB\t2nd session KB\t")
	var total row
	for i, g := range games {
		log.Printf("[%d/%d] %s", i+1, len(games), g.name)
		r, err := measure(ctx, g, length, ffmpeg)
		if err != nil {
			log.Printf("leaving %s out: %v", g.name, err)
			total.inexact = total.inexact || r.inexact
			continue
		}
		total.add(r)
		fmt.Fprintf(table, "%s\t%s\n", g.name, r.cells(length))
	}
	if total.games == 0 {
		return fmt.Errorf("no game in %q drew a picture", dir)
	}
	fmt.Fprintf(table, "mean\t%s\n", total.cells(length))
	if err := table.Flush(); err != nil {
		return err
	}
	if ffmpeg != "" {
		fmt.Printf("x264 sends %.1f times our bytes. ", total.x264.over(total.ours))
	}
	fmt.Printf("Plain tiles send %.1f times. A second session's first %v cost %.0f%% of the first's.\n",
		total.plain.over(total.ours), opening, 100*float64(total.secondSession)/float64(total.firstSession))
	if total.inexact {
		return errInexact
	}
	return nil
}

// record returns every flush of a run, changed or not.
func record(ctx context.Context, p gamepack.Package, seed uint64, length time.Duration) (frames []emu.Frame, err error) {
	games, err := runtimes.New(runtimes.Config{})
	if err != nil {
		return nil, err
	}
	runtime, game, err := games.Open(ctx, p)
	if err != nil {
		return nil, err
	}
	_, err = trial.Play(ctx, game, trial.Config{
		Runtime:  runtime,
		Duration: length,
		Keys:     keyscript.Random(seed),
		Observe: func(event emu.Event) {
			if frame, ok := event.(emu.Frame); ok {
				frame.Picture = frame.Picture.CopyTo(tile.Picture{})
				frames = append(frames, frame)
			}
		},
	})
	return frames, err
}
