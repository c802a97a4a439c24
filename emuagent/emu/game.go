package emu

import (
	"image"
	"time"
)

// Files maps relative names, in UTF-8 with forward slashes, to contents.
type Files = map[string][]byte

// Game is all that a runtime needs to start a game. Machines share it, and never change it.
type Game struct {
	// Package is the game's main file.
	Package []byte
	// Resources are the other files that came with it.
	Resources Files
	Settings  Settings
	// Program is the alias of the outside program that plays the game, if one does.
	Program string
	// Options are the operator's choices that only an outside emulator understands.
	Options map[string]string
}

// Settings are an operator's choices for one game. Each zero value means the default.
type Settings struct {
	// TimerFloor is the least delay of the game's timer. Some games relied on a slow phone.
	TimerFloor time.Duration
	// HeapBytes is the size of the game's memory.
	HeapBytes int
	// Date is what the game's calendar shows at boot. Some games have an expiry date.
	Date time.Time
	// Screen is the display's width and height.
	Screen image.Point
	// SmallFont is the height in pixels of the text that the game asks for in the small size.
	SmallFont int
	// PlayArea is where play happens. The agent skips scenes that change the picture outside it.
	PlayArea image.Rectangle
	// NoRewind and NoFastForward take those from the players. The agent sees to it.
	NoRewind, NoFastForward bool
}
