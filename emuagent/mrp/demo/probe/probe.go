// Package probe holds two MRP games for tests. The probe game shows what reached it in a picture
// that Read decodes, and uses one host feature for each trigger key. The cutscene game plays a
// scene on demand. The top of each one's main.c, under ../src, says exactly what it does.
package probe

import (
	_ "embed"
	"image"
	"time"

	"github.com/tilecast/tilecast/proto/playpb"
)

var (
	//go:embed probe.mrp
	probe string
	//go:embed cutscene.mrp
	cutscene string
	//go:embed corner.mrp
	corner string
)

// Package returns the probe game's .mrp file.
func Package() []byte { return []byte(probe) }

// Cutscene returns the cutscene game's .mrp file.
func Cutscene() []byte { return []byte(cutscene) }

// Corner returns the .mrp file of a game that is built for 176x220. The select key turns its screen,
// and a touch leaves one white pixel.
func Corner() []byte { return []byte(corner) }

// CutsceneArea is the cutscene game's play area on a 240x320 screen.
func CutsceneArea() image.Rectangle { return image.Rect(20, 60, 220, 260) }

// CutsceneLength is how long the scene lasts that the select key starts.
const CutsceneLength = 3 * time.Second

// The probe game's trigger keys act when they go down. Arrows, select and soft keys only show as held.
const (
	KeyLoopMIDI  = playpb.Key_KEY_1
	KeyPlayWAV   = playpb.Key_KEY_2
	KeyStopSound = playpb.Key_KEY_3
	KeyTextEntry = playpb.Key_KEY_4
	KeyMenu      = playpb.Key_KEY_5
	KeyDialog    = playpb.Key_KEY_6
	KeyVibrate   = playpb.Key_KEY_7
	KeySMS       = playpb.Key_KEY_8
	KeyNetwork   = playpb.Key_KEY_9
	KeySave      = playpb.Key_KEY_0
	KeyExit      = playpb.Key_KEY_STAR
	KeyCrash     = playpb.Key_KEY_POUND
)

// What the triggers use.
const (
	EntryTitle     = "Name 名字"
	EntryText      = "abc"
	EntryMaxLength = 16
	MenuTitle      = "Menu 菜单"
	DialogTitle    = "Dialog 提示"
	DialogText     = "Go on? 继续吗？"
	Vibration      = 200 * time.Millisecond
	SaveFile       = "probe.sav"
)

// MenuItems are the choices of the menu that KeyMenu opens.
func MenuItems() []string { return []string{"One", "二", "Three"} }
