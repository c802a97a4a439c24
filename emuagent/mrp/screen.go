package mrp

import "image"

// screenState is what has become of the screen that the settings give.
type screenState struct {
	// Sideways says that the game has turned it, so that its width and height are swapped.
	Sideways  bool      `json:"sideways,omitempty"`
	Detection detection `json:"detection,omitzero"`
}

// screen returns the size of the picture, as the game holds the phone.
func (m *machine) screen() image.Point {
	return m.turned(image.Pt(m.Settings.Width, m.Settings.Height))
}

func (m *machine) turned(size image.Point) image.Point {
	if m.Screen.Sideways {
		return image.Pt(size.Y, size.X)
	}
	return size
}

func (m *machine) screenInfo() uint32 {
	size := m.screen()
	m.memory.SetWords(m.arg(0), uint32(size.X), uint32(size.Y), 16)
	return ok
}

// describeScreen puts the size of the screen in the game's variables. A canvas off screen keeps its own.
func (m *machine) describeScreen() {
	const screenRecord, outsideHeap = varBitmaps + 30*16, 1
	width, height := uint32(m.screen().X), uint32(m.screen().Y)
	m.memory.SetWords(screenRecord, width|height<<16, 2*width*height, outsideHeap, screenBuffer)
	if m.memory.Word(varCanvas) == screenBuffer {
		m.memory.SetWords(varCanvasWidth, width, height, 16)
	}
}

// rotate serves the extension code that turns the display by quarters. A player would turn the phone
// to match, so the picture stays upright and only its shape changes.
func (m *machine) rotate(quarters uint32) uint32 {
	if quarters > 3 {
		return ignored
	}
	m.turn(quarters%2 == 1)
	return ok
}

func (m *machine) turn(sideways bool) {
	if m.Screen.Sideways != sideways {
		m.Screen.Sideways = sideways
		m.describeScreen()
		m.resetDisplay()
	}
}

// resetDisplay blanks the display at the screen's new size. The player sees that at once,
// so that they never touch a picture of another shape than the game's.
func (m *machine) resetDisplay() {
	m.display = make([]uint16, m.Settings.Width*m.Settings.Height)
	m.charge(costOfFrame + len(m.display)/pixelsPerInstruction)
	if m.Drawn {
		m.emit(m.frame())
	}
}
