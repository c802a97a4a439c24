// Package gamefile finds and loads games as operators keep them in folders. Beside a game NAME.* may lie
// NAME.json, NAME/ and NAME.files/; see docs/games.md. A game sees nothing else of the folder that it is in.
package gamefile

import (
	"image"
	"path/filepath"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/internal/gamepack"
)

// File is a game as it lies on disk.
type File struct {
	Game emu.Game
	// Title is the operator's own, from the parameters. It is empty if they give none.
	Title string
}

// Find returns the games below root, in the order of their names, or root itself if it is a file.
// It goes on past a folder that it cannot read, and returns that error along with the rest.
func Find(root string) ([]string, error) {
	paths, err := gamepack.Find(gamepack.Host{}, filepath.ToSlash(root))
	for i, path := range paths {
		paths[i] = filepath.FromSlash(path)
	}
	return paths, err
}

// Load reads the game at the given path with what lies beside it. It does not judge the package.
func Load(path string) (File, error) {
	p, err := gamepack.Load(gamepack.Host{}, filepath.ToSlash(path))
	if err != nil {
		return File{}, err
	}
	return FromPackage(p), nil
}

// LoadFolder reads every file below dir.
func LoadFolder(dir string) (emu.Files, error) {
	return gamepack.LoadFolder(gamepack.Host{}, filepath.ToSlash(dir))
}

// FromPackage returns the game in a deployment package, whose memory it shares.
func FromPackage(p gamepack.Package) File {
	given, area := p.Parameters.Settings, p.Parameters.PlayArea
	settings := emu.Settings{
		TimerFloor: time.Duration(given.TimerFloorMS) * time.Millisecond,
		HeapBytes:  given.HeapKB << 10,
		Screen:     image.Pt(given.Screen.Width, given.Screen.Height),
		PlayArea:   image.Rect(area.X, area.Y, area.X+area.Width, area.Y+area.Height),
	}
	if date := given.Date; date != (gamepack.Date{}) {
		settings.Date = time.Date(date.Year, time.Month(date.Month), date.Day, 0, 0, 0, 0, time.UTC)
	}
	game := emu.Game{Package: p.Main, Resources: p.Resources, Settings: settings, Program: given.Program, Options: given.Options.Map()}
	return File{Game: game, Title: p.Parameters.Title}
}
