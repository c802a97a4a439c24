package runtimes

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tilecast/tilecast/emuagent/check"
	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/mrp"
	"github.com/tilecast/tilecast/emuagent/mrp/demo"
	"github.com/tilecast/tilecast/emuagent/mrp/screentext"
	"github.com/tilecast/tilecast/internal/gamepack"
)

// largestMRPSave is twice the largest real save among 271 games, deflated.
const largestMRPSave = 8 << 10

// mrpDriver plays MRP games in this process. Trials and seats share its runtime, so a trial leaves a translation for the first player.
type mrpDriver struct {
	runtime emu.Runtime
	system  emu.Files
}

func newMRPDriver(config Config) (*mrpDriver, error) {
	settings := mrp.Config{Log: config.Log}
	switch {
	case config.Interpret:
		settings.Translation = mrp.TranslateNever
	case config.TranslateInStep:
		settings.Translation = mrp.TranslateInStep
	}
	if config.System != "" {
		var err error
		if settings.System, err = gamepack.LoadFolder(gamepack.Host{}, filepath.ToSlash(config.System)); err != nil {
			return nil, fmt.Errorf("--system: %w", err)
		}
	}
	return &mrpDriver{mrp.New(settings), settings.System}, nil
}

// Bundled returns the games that come with tilecast.
func Bundled() (games []gamepack.Bundled) {
	for _, id := range []string{"demo", gamepack.TestGame} {
		games = append(games, gamepack.Bundled{ID: id, Package: gamepack.Package{Main: demo.Package(id)}})
	}
	return games
}

func (d *mrpDriver) Traits() Traits {
	return Traits{
		Kind: "mrp", Format: gamepack.Format{Suffixes: []string{".mrp"}, Preferred: true, Begins: isMRP},
		Settings: []string{"timer_floor_ms", "heap_kb", "date", "screen", "small_font"}, Members: mrp.Members, Examine: d.examine,
	}
}

func (*mrpDriver) Detect(p gamepack.Package) bool { return isMRP(p.Main) }

func isMRP(start []byte) bool { return bytes.HasPrefix(start, []byte("MRPG")) }

func (d *mrpDriver) Inspect(p gamepack.Package) (Info, error) {
	header, err := mrp.Inspect(p.Main)
	info := Info{
		Title: header.Title, Vendor: header.Vendor, Description: header.Description, SaveNames: ownFolder(header.FileName),
		Identity: strings.ToLower(header.FileName), Saves: gamepack.SaveRules{Unpacks: true, LargestSave: largestMRPSave},
	}
	if game := Game(p); err == nil && game.Settings != (emu.Settings{}) {
		err = loads(d.runtime, game)
	}
	return info, explainUnknown(p, err)
}

func (*mrpDriver) Available(gamepack.Package) error { return nil }

func (d *mrpDriver) Open(context.Context, gamepack.Package) (emu.Runtime, error) {
	return d.runtime, nil
}

// ownFolder is where most games save: their file name on the phone, without its suffix. It is nil for an odd name.
func ownFolder(fileName string) []string {
	name, _, _ := strings.Cut(fileName, ".")
	if name == "" || strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r > '~' || r == '/' }) {
		return nil
	}
	return []string{name + "/"}
}

// explainUnknown is for a file that no driver detects, so that a broken ROM or APK is not called only a bad MRP package.
func explainUnknown(p gamepack.Package, err error) error {
	if !errors.Is(err, mrp.ErrNotMRP) || len(p.Main) == 0 {
		return err
	}
	return fmt.Errorf("%w; nor is it a whole ROM or APK, and no parameters name a program for it", err)
}

// hasPack reports whether a game has been given any package, as a resource or in its own folder of the system's.
func (d *mrpDriver) hasPack(p gamepack.Package, fileName string) bool {
	isPackage := func(name string) bool { return strings.EqualFold(path.Ext(name), ".mrp") }
	for name := range d.system {
		if isPackage(name) && strings.EqualFold(path.Dir(name)+".mrp", fileName) {
			return true
		}
	}
	return slices.ContainsFunc(slices.Collect(maps.Keys(p.Resources)), isPackage)
}

func (d *mrpDriver) examine(p gamepack.Package) check.Package {
	info, err := mrp.InspectDeeply(p.Main)
	found := check.Package{Title: info.Title, Vendor: info.Vendor, Shows: screentext.Shows}
	found.LacksPack = info.NeedsPack && !d.hasPack(p, info.FileName)
	if info.UsesPlugin {
		found.Methods = append(found.Methods, check.ByPlugin)
	}
	if info.SendsSMS {
		found.Methods = append(found.Methods, check.BySMS)
	}
	switch {
	case err == nil:
		return found
	case errors.Is(err, mrp.ErrScriptOnly):
		found.Verdict = check.ScriptOnly
	case errors.Is(err, mrp.ErrNotMRP), errors.Is(err, mrp.ErrNoGame):
		found.Verdict = check.NotAGame
	case errors.Is(err, mrp.ErrTooLarge):
		found.Verdict = check.TooLarge
	default:
		found.Verdict = check.Damaged
	}
	found.Reason = explainUnknown(p, err).Error()
	return found
}
