package mrp

import (
	"image"
	"slices"
	"time"
)

// detectionTime is how long a game has to show its screen. A restart after that would cost the player progress.
const detectionTime = 15 * time.Second

// detection finds the screen that a game was built for, which no package states. Such a game
// clears or flushes exactly that screen, and leaves the rest of ours blank. It is then started again
// on its own, because it has already been told the size of ours.
type detection struct {
	// On is false if the operator has chosen the screen, and once a package has been launched.
	On bool `json:"on,omitempty"`
	// Covered and Found are places in screens. Zero, that of the default, means none.
	// Covered is the one that the picture being drawn has covered exactly.
	Covered int `json:"covered,omitempty"`
	Found   int `json:"found,omitempty"`
}

func (d detection) valid() bool {
	return min(d.Covered, d.Found) >= 0 && max(d.Covered, d.Found) < len(screens)
}

// noteCovered remembers an area that is exactly another screen.
func (m *machine) noteCovered(area image.Rectangle) {
	// A game that has just turned the screen may still use its old shape.
	if area.Min != (image.Point{}) || area.Max == screens[0] {
		return
	}
	if place := slices.Index(screens, m.turned(area.Max)); place > 0 {
		m.Screen.Detection.Covered = place
	}
}

// detectInDrawing looks at a fill or a blit. One that passes the edge of the screen proves nothing, since
// games clear generously and scroll large pictures, unless the game has just asked for that shape by turning.
func (m *machine) detectInDrawing(area image.Rectangle) {
	if !m.Screen.Detection.On || m.memory.Word(varCanvas) != screenBuffer {
		return
	}
	if m.Screen.Sideways || area.In(image.Rectangle{Max: m.screen()}) {
		m.noteCovered(area)
	}
}

// detectInFlush looks at the display after a flush.
func (m *machine) detectInFlush(area image.Rectangle) {
	d := &m.Screen.Detection
	if !d.On {
		return
	}
	if m.Clock > detectionTime {
		*d = detection{}
		return
	}
	if m.Screen.Sideways || !(image.Rectangle{Max: m.screen()}).In(area) { // Games flush generously too.
		m.noteCovered(area)
	}
	if d.Covered != 0 && m.showsOnlyWithin(m.turned(screens[d.Covered])) {
		d.Found = d.Covered
	}
	d.Covered = 0
}

// showsOnlyWithin reports whether the display holds a picture, and is of one colour beyond a top left corner.
func (m *machine) showsOnlyWithin(corner image.Point) bool {
	m.charge(len(m.display))
	width, blank, shows := m.screen().X, m.display[len(m.display)-1], false
	for i, pixel := range m.display {
		if pixel != blank && (i%width >= corner.X || i/width >= corner.Y) {
			return false
		}
		shows = shows || pixel != m.display[0]
	}
	return shows
}

// restartOnFoundScreen is called between callbacks, where a player might have closed the game too.
func (m *machine) restartOnFoundScreen() {
	size := screens[m.Screen.Detection.Found]
	m.Settings.Width, m.Settings.Height, m.Screen = size.X, size.Y, screenState{}
	// These have the old display's size.
	m.checkpoints = nil
	m.resetDisplay()
	m.launch(m.ownName)
}
