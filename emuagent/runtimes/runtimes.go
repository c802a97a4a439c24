// Package runtimes is the registry of drivers, one for each kind of game. No other package names a kind.
// It tells the catalog what a package is, and gives agents their games.
//
// To add a kind of game, write its Driver in a file of its own, and list it in New.
package runtimes

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/tilecast/tilecast/emuagent/check"
	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/internal/gamepack"
)

// Driver is all that tilecast knows of one kind of game.
type Driver interface {
	Traits() Traits
	// Detect reports whether a package is of this kind, even a damaged one. It goes by content, since a package keeps no file name.
	Detect(p gamepack.Package) bool
	// Inspect describes a package, or says what is wrong with it. It starts no process.
	Inspect(p gamepack.Package) (Info, error)
	// Available says why this machine cannot play a package. It starts no process.
	Available(p gamepack.Package) error
	// Open returns the runtime that plays a package. Its failure is not kept, so an emulator that is installed later is found.
	Open(ctx context.Context, p gamepack.Package) (emu.Runtime, error)
}

// Traits are what holds for all games of a kind. Kind and Settings are required.
type Traits struct {
	// Kind is the kind's one name: in the database, the API, messages and a node's agents.
	Kind string
	// Format says which files are taken for such games.
	Format gamepack.Format
	// Settings are the keys of a parameter file that apply, beside those that every game has.
	Settings []string
	// Members yields what is packed inside a file of this kind, and nothing for any other file.
	Members func(file []byte) iter.Seq[[]byte]
	// Examine is what the check command learns of a package before it plays it.
	Examine func(p gamepack.Package) check.Package
	// Pool is set for a kind that brings seats of its own.
	Pool Pool
}

// Info is what a package says of itself.
type Info struct {
	Title, Vendor, Description string
	// Identity is the name that all builds of the game have in their main files, if they have one.
	Identity string
	// Saves holds even with an error.
	Saves gamepack.SaveRules
	// SaveNames are files and folders that the game is likely to save in.
	SaveNames []string
	// LoadToValidate says that it has settings which only its emulator can validate.
	LoadToValidate bool
	// NoTrial, if set, is why an upload of it is not tried here, though the machine can play it.
	NoTrial string
}

// Config says which emulators a machine has. With the zero value it plays MRP games, and ROMs whose cores the system has.
type Config struct {
	// System is a folder of files that every MRP game sees.
	System string
	// Interpret turns the translation of MRP games off.
	Interpret bool
	// TranslateInStep has translation count as the game's own time, for measuring.
	TranslateInStep bool

	// Cores are folders of libretro cores, which are searched before the system's.
	Cores []string
	// ConfinedOnly refuses ROMs where the kernel cannot confine a core. It is for a process that holds the database's credentials.
	ConfinedOnly bool

	Programs ProgramConfig
	Android  AndroidConfig

	// Log gets warnings, and the last output of an emulator that failed. Without it, only MRP warnings are logged, to slog.Default().
	Log *slog.Logger
}

// Registry is what this machine can play. It is safe for concurrent use.
type Registry struct {
	// drivers are in the order in which they are asked to detect a package.
	drivers []Driver
	// fallback gets the packages that no driver detects, and says what is wrong with them.
	fallback Driver
	programs *programDriver
}

// New checks the configuration. It opens no port and starts no process.
func New(config Config) (*Registry, error) {
	phone, phoneErr := newMRPDriver(config)
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	programs, programErr := newProgramDriver(config)
	apps, appErr := newAndroidDriver(config)
	if err := cmp.Or(programErr, phoneErr, appErr); err != nil {
		return nil, err
	}
	drivers := slices.Concat([]Driver{programs, phone}, newConsoleDrivers(config), []Driver{apps})
	return &Registry{drivers: drivers, fallback: phone, programs: programs}, nil
}

// Listen accepts the outside programs that connect, until stop. It must come before any game is opened.
func (r *Registry) Listen() (stop func(), err error) { return r.programs.listen() }

func (r *Registry) driverOf(p gamepack.Package) Driver {
	for _, driver := range r.drivers {
		if driver.Detect(p) {
			return driver
		}
	}
	return r.fallback
}

// Open returns a package's game and the runtime that plays it, or says why this machine has none.
func (r *Registry) Open(ctx context.Context, p gamepack.Package) (emu.Runtime, emu.Game, error) {
	runtime, err := r.driverOf(p).Open(ctx, p)
	return runtime, Game(p), err
}

// describe is the driver's Inspect, with a check of the settings' keys.
func describe(driver Driver, p gamepack.Package) (Info, error) {
	info, err := driver.Inspect(p)
	return info, cmp.Or(err, validateSettings(driver.Traits(), p.Parameters.Settings))
}

// validateSettings refuses a setting that would have no effect.
func validateSettings(traits Traits, s gamepack.Settings) error {
	var none gamepack.Settings
	var unused []string
	for key, isSet := range map[string]bool{
		"timer_floor_ms": s.TimerFloorMS != 0, "heap_kb": s.HeapKB != 0, "date": s.Date != none.Date, "screen": s.Screen != none.Screen,
		"small_font": s.SmallFont != 0, "options": s.Options != none.Options, "activity": s.Activity != "", "remove_apps": s.RemoveApps != none.RemoveApps,
	} {
		if isSet && !slices.Contains(traits.Settings, key) {
			unused = append(unused, key)
		}
	}
	if unused == nil {
		return nil
	}
	slices.Sort(unused)
	return fmt.Errorf("a game of the kind %s has no setting %s; see docs/games.md", traits.Kind, strings.Join(unused, " or "))
}

// sharedRuntime is made at its first use and then kept, since making one starts a process. A failure is not kept.
type sharedRuntime struct{ made atomic.Pointer[emu.Runtime] }

func (s *sharedRuntime) get(create func() (emu.Runtime, error)) (emu.Runtime, error) {
	if runtime := s.made.Load(); runtime != nil {
		return *runtime, nil
	}
	runtime, err := create()
	if err != nil {
		return nil, err
	}
	s.made.Store(&runtime)
	return runtime, nil
}
