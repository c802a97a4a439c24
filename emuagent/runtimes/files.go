package runtimes

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/internal/gamepack"
)

// plain is a registry for telling files apart, which plays nothing.
var plain = sync.OnceValue(func() *Registry {
	// This configuration has nothing in it to refuse.
	registry, _ := New(Config{Interpret: true})
	return registry
})

// Formats returns how the games of every kind are named.
func Formats() (formats gamepack.Formats) {
	for _, driver := range plain().drivers {
		formats = append(formats, driver.Traits().Format)
	}
	return formats
}

// Finder finds games among this machine's files.
func Finder() *gamepack.Finder { return Formats().In(gamepack.Host{}) }

// Read returns a source's games as the catalog would take them.
func Read(source gamepack.Source) []gamepack.Game {
	games := source.Read(func(main []byte) error {
		p := gamepack.Package{Main: main}
		_, err := describe(plain().driverOf(p), p)
		return err
	})
	for i, game := range games {
		games[i].Package = game.Completed(game.Package)
	}
	return games
}

// ReadOne returns the game in a file, or in an archive that holds just one.
func ReadOne(path string) (gamepack.Game, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return gamepack.Game{}, fmt.Errorf("%s is a folder; name one game, or try them all with tilecast check", path)
	}
	sources, err := Finder().Find(filepath.ToSlash(path))
	if err != nil {
		return gamepack.Game{}, err
	}
	game, err := gamepack.Only(Read(sources[0]))
	if err != nil && !strings.Contains(err.Error(), sources[0].Path) {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return game, err
}

// Load returns the package of ReadOne's game.
func Load(path string) (gamepack.Package, error) {
	game, err := ReadOne(path)
	return game.Package, err
}

// Game returns a package as runtimes take it. The two share their memory.
func Game(p gamepack.Package) emu.Game {
	given, area := p.Parameters.Settings, p.Parameters.PlayArea
	settings := emu.Settings{
		TimerFloor: time.Duration(given.TimerFloorMS) * time.Millisecond,
		SmallFont:  given.SmallFont,
		HeapBytes:  given.HeapKB << 10,
		Screen:     image.Pt(given.Screen.Width, given.Screen.Height),
		PlayArea:   image.Rect(area.X, area.Y, area.X+area.Width, area.Y+area.Height),

		NoRewind: given.NoRewind, NoFastForward: given.NoFastForward,
	}
	if date := given.Date; date != (gamepack.Date{}) {
		settings.Date = time.Date(date.Year, time.Month(date.Month), date.Day, 0, 0, 0, 0, time.UTC)
	}
	return emu.Game{Package: p.Main, Resources: p.Resources, Settings: settings, Program: given.Program, Options: given.Options.Map()}
}
