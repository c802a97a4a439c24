package api

import "time"

// SavesPath names a game, of which the caller has saves.
type SavesPath struct {
	Game string `path:"game"`
}

// ProgressPath names a player's progress in a game, for a node.
type ProgressPath struct {
	Player string `path:"player"`
	Game   string `path:"game"`
}

// Progress gives this part of a longer path that embeds it.
func (p ProgressPath) Progress() ProgressPath { return p }

// SlotPath names a slot.
type SlotPath struct {
	Slot int `path:"slot" minimum:"1" maximum:"3"`
}

// SavesSummary is a player's progress in one game, as "continue playing" shows it.
type SavesSummary struct {
	Game        Game      `json:"game"`
	PlayedAt    time.Time `json:"played_at,omitzero" doc:"Absent for a game that was never played."`
	HasAutosave bool      `json:"has_place" doc:"Whether the next session goes on where the player left off."`
	Offers      int       `json:"offers" doc:"How many kept versions the player has yet to be asked about."`
}

// SavesPage is one page of the games that a player has played.
type SavesPage struct {
	Saves []SavesSummary `json:"saves"`
	Paging
}

// Saves is all that a player has stored of one game.
type Saves struct {
	SavesSummary
	Slots    []SaveSlot    `json:"slots" doc:"Those that are not empty."`
	Versions []SaveVersion `json:"versions" doc:"Newest first. The first is the current one."`
	Kept     []KeptVersion `json:"kept" doc:"Newest first."`
}

// SaveSlot holds a snapshot that the player asked for.
type SaveSlot struct {
	Slot           int       `json:"slot"`
	SavedAt        time.Time `json:"saved_at"`
	BeforePurchase bool      `json:"before_purchase,omitempty" doc:"Whether an item was bought since, which going back to it would lose."`
}

// SaveVersion is the game's own files at one time.
type SaveVersion struct {
	Version        int64     `json:"version"`
	SavedAt        time.Time `json:"saved_at"`
	Origin         string    `json:"origin" enum:"played,imported,restored"`
	Files          int       `json:"files"`
	Bytes          int       `json:"bytes"`
	BeforePurchase bool      `json:"before_purchase,omitempty" doc:"Whether an item was bought since, which going back to it would lose."`
}

// KeptVersion is progress that was replaced, deleted or came late, and that the player can bring back.
type KeptVersion struct {
	Version        int64     `json:"version"`
	Reason         string    `json:"reason" enum:"load,restart,rewind,restore,import,delete,slot,ended,unrestorable,late,guest,moved"`
	Offered        bool      `json:"offered" doc:"Whether the player should be asked to choose between it and the current one."`
	KeptAt         time.Time `json:"kept_at"`
	SavedAt        time.Time `json:"saved_at"`
	ExpiresAt      time.Time `json:"expires_at,omitzero" doc:"Absent while it is offered."`
	HasFiles       bool      `json:"has_files"`
	HasAutosave    bool      `json:"has_place" doc:"Whether it has an autosave."`
	Slots          []int     `json:"slots"`
	BeforePurchase bool      `json:"before_purchase,omitempty" doc:"Whether an item was bought since, which going back to it would lose."`
}

// SaveChoice names an older or a kept version.
type SaveChoice struct {
	Version int64 `json:"version" minimum:"1"`
}

// ImportReport says what an import of saves took.
type ImportReport struct {
	Taken        []TakenFile `json:"taken"`
	Skipped      []string    `json:"skipped" doc:"The first 100 of the zip's other files."`
	SkippedCount int         `json:"skipped_count"`
}

// TakenFile is one that an import took.
type TakenFile struct {
	Name  string `json:"name"`
	Bytes int    `json:"bytes"`
}
