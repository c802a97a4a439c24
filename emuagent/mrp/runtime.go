// Package mrp runs games of the SKY Mythroad platform: native ARM code in an MRP package.
//
// A game is untrusted. It has one flat byte slice for memory, reaches the host only through the
// calls listed in table.go, and is charged for all the work that it causes. See docs/mrp.md.
package mrp

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"image"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/font"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/pack"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/translate"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/vfs"
)

const (
	defaultSaveQuota  = 8 << 20
	defaultTimerFloor = 30 * time.Millisecond
	maxTimerFloor     = time.Second
	defaultHeapBytes  = 2 << 20
	minHeapBytes      = 256 << 10
	maxHeapBytes      = 16 << 20
)

// screens are the supported sizes. The first is the default.
var screens = []image.Point{{240, 320}, {176, 220}, {320, 240}, {320, 480}}

// defaultDate lies before the expiry dates that some games have.
var defaultDate = time.Date(2011, time.January, 1, 12, 0, 0, 0, time.UTC)

// Config is what all games of a Runtime have in common.
type Config struct {
	// System holds the operator's plugins and fonts. Every game sees them under c:/mythroad/.
	System emu.Files
	// SaveQuota limits the files that one game writes, in bytes. Zero means 8 MiB:
	// saved games are small, but some games first unpack megabytes of their own resources.
	SaveQuota int
	// Translation says when hot guest code is compiled. It changes only the CPU time of a game.
	Translation Translation
	// Log is told if compiling fails. Nil means slog.Default.
	Log *slog.Logger
}

// Translation is a way to run guest code. See docs/mrp.md.
type Translation int

const (
	// TranslateInBackground compiles on another goroutine, so that no step waits for it.
	TranslateInBackground Translation = iota
	// TranslateInStep compiles inside Machine.Step, which may then take tens of milliseconds.
	// It suits a caller with a virtual clock, who thus sees all the CPU time that a game costs.
	TranslateInStep
	// TranslateNever interprets everything.
	TranslateNever
)

// Runtime implements emu.Runtime for MRP packages.
type Runtime struct {
	system    vfs.Layer
	saveQuota int
	// translator is nil if everything is interpreted.
	translator *translate.Translator
}

var _ emu.Runtime = (*Runtime)(nil)

// New returns a runtime. It shares the contents of config.System, which must not change.
func New(config Config) *Runtime {
	r := &Runtime{system: vfs.NewLayer(config.System), saveQuota: cmp.Or(config.SaveQuota, defaultSaveQuota)}
	if config.Translation != TranslateNever {
		r.translator = translate.New(config.Translation == TranslateInStep, func(err error) {
			cmp.Or(config.Log, slog.Default()).Warn("a game's code could not be compiled, so it takes more CPU", "error", err)
		})
	}
	return r
}

// Capabilities implements emu.Runtime.
func (*Runtime) Capabilities() emu.Capabilities {
	return emu.Capabilities{Snapshots: true, Deterministic: true, SeparateSaves: true, Charges: true}
}

// Start implements emu.Runtime.
func (r *Runtime) Start(game emu.Game, saves emu.Files, emit func(emu.Event)) (emu.Machine, error) {
	settings, err := newSettings(game.Settings)
	if err != nil {
		return nil, err
	}
	m := r.newMachine(game, settings, saves, emit)
	m.Screen.Detection.On = game.Settings.Screen == image.Point{}
	if err := m.boot(m.ownName, game.Package); err != nil {
		m.cpu.Close()
		return nil, err
	}
	return m, nil
}

// layers returns the read-only files of a game, the top layer first.
func (r *Runtime) layers(game emu.Game) []vfs.Layer {
	own := vfs.NewLayer(emu.Files{packageName(game.Package): game.Package})
	return []vfs.Layer{own, vfs.NewLayer(game.Resources), r.system, builtInFiles()}
}

// builtInFiles is the small font that many games would otherwise want to download,
// and the record by which they know that it has been checked.
var builtInFiles = sync.OnceValue(func() vfs.Layer {
	layer := vfs.NewLayer(emu.Files{"system/gb12_uc2.adl": {0x01, 0x00, 0x00, 0x00, 0xA0, 0xD9, 0x08, 0x00}})
	layer.AddLazily("system/gb12.uc2", font.GB12)
	return layer
})

// packageName is the name under which a game finds its own package.
func packageName(data []byte) string {
	name := pack.ReadHeader(data).FileName
	_, valid := vfs.Absolute(vfs.Home, name)
	if !valid || strings.Trim(name, ".") == "" || strings.ContainsAny(name, "/\\:@\uFFFD") {
		return "game.mrp"
	}
	return name
}

// digestOf returns a function that hashes a package when a snapshot first needs that.
func digestOf(data []byte) func() [sha256.Size]byte {
	return sync.OnceValue(func() [sha256.Size]byte { return sha256.Sum256(data) })
}

// settings is emu.Settings with the defaults filled in.
type settings struct {
	TimerFloor time.Duration `json:"timer_floor"`
	HeapBytes  int           `json:"heap_bytes"`
	// Date is the calendar at boot, in seconds since 1970. A phone knows no time zone.
	Date   int64 `json:"date"`
	Width  int   `json:"width"`
	Height int   `json:"height"`
	// SmallFont is zero for the default.
	SmallFont int `json:"small_font,omitempty"`
}

func newSettings(given emu.Settings) (settings, error) {
	date := given.Date
	if date.IsZero() {
		date = defaultDate
	}
	_, zone := date.Zone()
	screen := cmp.Or(given.Screen, screens[0])
	s := settings{
		TimerFloor: cmp.Or(given.TimerFloor, defaultTimerFloor),
		HeapBytes:  cmp.Or(given.HeapBytes, defaultHeapBytes),
		Date:       date.Unix() + int64(zone),
		Width:      screen.X,
		Height:     screen.Y,
		SmallFont:  given.SmallFont,
	}
	return s, s.validate()
}

func (s settings) validate() error {
	switch year := time.Unix(s.Date, 0).UTC().Year(); {
	case !slices.Contains(screens, image.Pt(s.Width, s.Height)):
		return fmt.Errorf("a screen of %dx%d is not supported: use 240x320, 176x220, 320x240 or 320x480", s.Width, s.Height)
	case s.HeapBytes < minHeapBytes || s.HeapBytes > maxHeapBytes:
		return fmt.Errorf("a heap of %d bytes is out of range: use %d KiB to %d MiB", s.HeapBytes, minHeapBytes>>10, maxHeapBytes>>20)
	case s.TimerFloor < time.Millisecond || s.TimerFloor > maxTimerFloor:
		return fmt.Errorf("a timer floor of %v is out of range: use 1ms to %v", s.TimerFloor, maxTimerFloor)
	case s.SmallFont != 0 && s.SmallFont != smallGlyph && s.SmallFont != normalGlyph:
		return fmt.Errorf("a small font of %d pixels is not supported: use %d or %d", s.SmallFont, smallGlyph, normalGlyph)
	case year < 1970 || year > 9999:
		return fmt.Errorf("a date in the year %d is out of range: use 1970 to 9999", year)
	}
	return nil
}
