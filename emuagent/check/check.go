// Package check tries a library of games, and tells an operator what to expect of each.
package check

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"image/png"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/trial"
	"github.com/tilecast/tilecast/internal/gamepack"
	"github.com/tilecast/tilecast/internal/keyscript"
	"github.com/tilecast/tilecast/proto/tile"
)

// Emulators are what this machine can play. They are those of package runtimes.
type Emulators interface {
	// Examine describes a package without running it.
	Examine(p gamepack.Package) Package
	// Open returns a package's game and the runtime that plays it, or says why this machine has none.
	Open(ctx context.Context, p gamepack.Package) (emu.Runtime, emu.Game, error)
}

// Config says how to try games.
type Config struct {
	Emulators Emulators
	Duration  time.Duration
	Keys      keyscript.Script
	// Jobs is how many games run at once.
	Jobs int
	// Pictures keeps each game's last picture, for a contact sheet.
	Pictures bool
	// Observe, if set, gets every event of every game, from as many goroutines as there are jobs.
	Observe func(emu.Event)
	// Progress, if set, is told how many files are done, by one goroutine at a time.
	Progress func(done, total int)
}

// Package is what can be told of a game without running it.
type Package struct {
	Title, Vendor string
	// Methods are the ways to charge that its code has.
	Methods []string
	// LacksPack says that it asks for a resource pack, and has been given none.
	LacksPack bool
	// Shows reports whether a picture holds a word in the runtime's own fonts. It is nil for one that has none.
	Shows func(picture tile.Picture, word string) bool
	// Verdict and Reason are set only for a package that is not worth running.
	Verdict Verdict
	Reason  string
}

func (p Package) evidence(result trial.Result, duration time.Duration) evidence {
	return evidence{result, duration, func(word string) bool { return p.Shows != nil && p.Shows(result.Picture, word) }}
}

// Run tries the games that read gives of each source, and reports on them in the same order. It fails only if ctx ends.
func Run(ctx context.Context, sources []gamepack.Source, read func(gamepack.Source) []gamepack.Game, config Config) (Report, error) {
	var progress sync.Mutex
	done, total := 0, len(sources)
	advance := func(tried, found int) {
		progress.Lock()
		defer progress.Unlock()
		done, total = done+tried, total+found
		if config.Progress != nil {
			config.Progress(done, total)
		}
	}

	results := make([][]Game, len(sources))
	var group errgroup.Group
	group.SetLimit(max(config.Jobs, 1))
	for i := 0; i < len(sources) && ctx.Err() == nil; i++ {
		games := read(sources[i])
		results[i] = make([]Game, len(games))
		advance(0, len(games)-1)
		for j, game := range games {
			group.Go(func() error {
				if ctx.Err() == nil {
					results[i][j] = config.tryRead(ctx, game)
					advance(1, 0)
				}
				return nil
			})
		}
	}
	if err := cmp.Or(group.Wait(), context.Cause(ctx)); err != nil {
		return Report{}, err
	}
	games := slices.Concat(results...)
	return Report{Seconds: config.Duration.Seconds(), Summary: summarize(games), Games: games}, nil
}

func (c Config) tryRead(ctx context.Context, read gamepack.Game) Game {
	path := filepath.FromSlash(read.Path)
	switch _, isNoGame := errors.AsType[gamepack.NoGameError](read.Err); {
	case isNoGame:
		return Game{Path: path, Verdict: NotAGame, Reason: read.Err.Error()}
	case errors.Is(read.Err, gamepack.ErrTooLarge):
		return Game{Path: path, Verdict: TooLarge, Reason: read.Err.Error()}
	case read.Err != nil:
		return Game{Path: path, Verdict: Unreadable, Reason: read.Err.Error()}
	}
	game := c.Try(ctx, read.Package)
	game.Title = cmp.Or(read.Package.Parameters.Title, read.Listing.Title, game.Title, read.Listing.Called)
	game.Path, game.Notes, game.Saves = path, read.Notes, nil // A library's saves would take too much memory.
	return game
}

// Try judges one game. The verdict means nothing if ctx has ended.
func (c Config) Try(ctx context.Context, p gamepack.Package) Game {
	found := c.Emulators.Examine(p)
	game := Game{
		Title: cmp.Or(p.Parameters.Title, found.Title), Vendor: found.Vendor,
		Verdict: found.Verdict, Reason: found.Reason, Billing: len(found.Methods) > 0,
	}
	if game.Verdict != "" {
		return game
	}

	runtime, content, err := c.Emulators.Open(ctx, p)
	if err != nil {
		game.Verdict, game.Reason = NotTried, err.Error()
		return game
	}
	config := trial.Config{Runtime: runtime, Duration: c.Duration, Keys: c.Keys, Pay: true}
	charges := chargeTrial{game: content, found: found, config: config}
	config.Observe = func(event emu.Event) {
		charges.packs.observe(event)
		if c.Observe != nil {
			c.Observe(event)
		}
	}
	result, err := trial.Play(ctx, content, config)
	if plain, explored := c.Keys.WithoutExploring(); explored && result.Outcome == trial.Exited {
		// One of the further keys may be the one that quits.
		config.Keys, charges.config.Keys = plain, plain
		result, err = trial.Play(ctx, content, config)
	}
	seen := found.evidence(result, c.Duration)
	if err == nil {
		game.Charges, err = charges.run(ctx, seen)
	}
	if err != nil {
		// The package is sound, so the runtime has refused what lies beside it.
		game.Verdict, game.Reason = Unreadable, err.Error()
		return game
	}
	game.Billing = len(game.Charges.Methods) > 0
	game.Verdict, game.Reason = seen.verdict()
	game.Outcome, game.Frames, game.DistinctFrames = result.Outcome, result.Frames, result.DistinctFrames
	game.LastChangeMS, game.KeptAnimating = result.LastChange.Milliseconds(), seen.keptAnimating()
	game.SaveNames, game.Saves = slices.Sorted(maps.Keys(result.Saves)), result.Saves
	if c.Pictures && result.Frames > 0 {
		var file bytes.Buffer
		if png.Encode(&file, result.Picture.Image()) == nil {
			game.PNG = file.Bytes()
		}
	}
	return game
}
