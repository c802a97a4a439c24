package gamepack

import "github.com/tilecast/tilecast/proto/api"

// Inspection is what a runtime can tell of a package.
type Inspection struct {
	Title, Vendor, Description string
	// Identity is the name that all builds of the game have in their main files, if they have one.
	Identity string
	// Kind names the driver that runs the game, such as "mrp" or "nes".
	Kind string
	// Saves holds even with an error, if the kind is known.
	Saves SaveRules

	// The rest comes from a trial run.
	Verdict, Reason string
	Charges         api.GameCharges
	// Cover is a PNG file, or nil if the game drew nothing.
	Cover []byte
	// SaveNames are files and folders that the game saves in, as far as is known.
	SaveNames []string
	// Unpacked are the files that it wrote alike under different keys.
	Unpacked map[string][]byte
}

// SaveRules says what a game's saves can be.
type SaveRules struct {
	// Unpacks says that the game may write its own assets among its saves.
	Unpacks bool `json:"unpacks,omitempty"`
	// LargestSave, if set, is a size that no real save passes once it is deflated.
	LargestSave int `json:"largest_save,omitempty"`
	// Cartridge is set for a console game.
	Cartridge *Cartridge `json:"cartridge,omitempty"`
}

// Cartridge says what a console game's battery keeps.
type Cartridge struct {
	// SaveSizes are those that its memory may have, in bytes. There are none if it saves nothing.
	SaveSizes []int `json:"save_sizes"`
	HasClock  bool  `json:"has_clock"`
}

// TestGame is the id of the bundled game with which connections are tried. It is no game to offer players.
const TestGame = "flash"

// Bundled is a game that comes with the program.
type Bundled struct {
	// ID must be safe in a URL.
	ID      string
	Package Package
}
