package runtimes

import (
	"image"
	"path/filepath"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/internal/gamepack"
)

// Formats returns how the games of every kind are named.
func Formats() (formats gamepack.Formats) {
	// This configuration has nothing in it to refuse.
	registry, _ := New(Config{Interpret: true})
	for _, driver := range registry.drivers {
		formats = append(formats, driver.Traits().Format)
	}
	return formats
}

// Find returns the game files below root, in the order of their names, or root itself if it is a file.
// It goes on past a folder that it cannot read, and returns that error along with the rest.
func Find(root string) ([]string, error) {
	paths, err := Formats().Find(gamepack.Host{}, filepath.ToSlash(root))
	for i, path := range paths {
		paths[i] = filepath.FromSlash(path)
	}
	return paths, err
}

// Load reads a game file, with the parameters and resources beside it.
func Load(path string) (gamepack.Package, error) {
	return gamepack.Load(gamepack.Host{}, filepath.ToSlash(path))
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
