package api

import "time"

// VersionChange says what becomes different if a version is made a game's current one.
type VersionChange struct {
	Game  string         `json:"game"`
	From  VersionOutline `json:"from" doc:"The current version."`
	To    VersionOutline `json:"to"`
	Harms []Harm         `json:"harms" enum:"crashes,no_picture,other_kind,other_game,drops_files" doc:"With any, the change needs confirm=true."`

	MainChanged bool      `json:"main_changed" doc:"Whether the main file is another."`
	Added       FileNames `json:"added" doc:"This and the next two are about resources."`
	Changed     FileNames `json:"changed"`
	Dropped     FileNames `json:"dropped"`
	Notes       []string  `json:"notes,omitempty" doc:"As for an upload."`
}

// Harm is a reason to ask before a version goes to players.
type Harm string

// The values of Harm.
const (
	HarmCrashes    Harm = "crashes"
	HarmNoPicture  Harm = "no_picture"
	HarmOtherKind  Harm = "other_kind"
	HarmOtherGame  Harm = "other_game"
	HarmDropsFiles Harm = "drops_files"
)

// VersionOutline is one side of a VersionChange.
type VersionOutline struct {
	Version   int          `json:"version" doc:"For a new one, the number that it would get."`
	Title     string       `json:"title" doc:"The game's title in the catalog, with this version."`
	OwnTitle  string       `json:"own_title,omitempty" doc:"What its main file calls itself."`
	Kind      string       `json:"kind"`
	Bytes     int          `json:"bytes"`
	Resources int          `json:"resources"`
	Settings  GameSettings `json:"settings"`
	Verdict   string       `json:"verdict,omitempty"`
	Reason    string       `json:"reason,omitempty"`
}

// MaxFileNames bounds FileNames.Names.
const MaxFileNames = 20

// FileNames counts files, and names some.
type FileNames struct {
	Count int      `json:"count"`
	Names []string `json:"names" doc:"The first 20."`
}

// VersionPlayer is a player whose autosave goes on in a version.
type VersionPlayer struct {
	Player  string    `json:"player"`
	Name    string    `json:"name" doc:"Empty for a guest."`
	Version int       `json:"version"`
	SavedAt time.Time `json:"saved_at"`
}

// VersionCount is how many players are on a version.
type VersionCount struct {
	Version int `json:"version"`
	Players int `json:"players"`
}

// VersionPlayerPage is one page of a game's players, the most recent first.
type VersionPlayerPage struct {
	Current  int             `json:"current" doc:"The game's current version."`
	Versions []VersionCount  `json:"versions" doc:"Each that has players, newest first, whatever the query."`
	Players  []VersionPlayer `json:"players"`
	Paging
}

// PlayerMove picks the players who go to a game's current version. Without from or players, all do.
type PlayerMove struct {
	From    int      `json:"from,omitempty" minimum:"1" doc:"Only those on this version."`
	Players []string `json:"players,omitzero" minItems:"1" maxItems:"1000" doc:"Only those with these ids."`
	To      int      `json:"to,omitempty" minimum:"1" doc:"The version that the caller takes for the current one. Another gives 409."`
}

// MovedPlayers is the answer to a PlayerMove.
type MovedPlayers struct {
	Version int `json:"version" doc:"The one that they are on now."`
	Moved   int `json:"moved"`
	Ended   int `json:"ended" doc:"How many live sessions were ended for it."`
}
