package api

import (
	"encoding/json"
	"time"
)

// Game is what players see of a game. Its texts are plain text, whatever they hold.
type Game struct {
	ID          string   `json:"id" doc:"Stable, and safe in a URL."`
	Title       string   `json:"title"`
	Vendor      string   `json:"vendor"`
	Description string   `json:"description"`
	Tags        []string `json:"tags"`
	Cover       string   `json:"cover,omitempty" doc:"The path of its picture. Absent until it has one."`
	Bundled     bool     `json:"bundled" doc:"Whether it comes with tilecast."`
	Unlisted    bool     `json:"unlisted,omitempty" doc:"Whether it is for tests. It is played by its id, and players' lists leave it out."`
	Kind        string   `json:"kind,omitempty" doc:"What runs its current version: mrp, nes, gb, gba, android or program. More may come."`
}

// GameQuery is the request for a list of games.
type GameQuery struct {
	PageQuery
	Text string   `query:"q" doc:"Up to 10 words, each found in the title, vendor, description or tags, or in the title's pinyin or its initials. Case, width and accents are ignored, and traditional characters count as simplified ones."`
	Tags []string `query:"tag,explode" doc:"A whole tag. It may be repeated."`
	IDs  []string `query:"ids" maxItems:"100" doc:"With commas between."`
}

// GamePage is one page of published games.
type GamePage struct {
	Games []Game `json:"games"`
	Paging
}

// Tag is a name, and how many games have it.
type Tag struct {
	Name  string `json:"name"`
	Games int    `json:"games"`
}

// Tags come with the commonest first.
type Tags struct {
	Tags []Tag `json:"tags"`
}

// GameSettings bear on how a game runs. One that is absent has its default.
type GameSettings struct {
	TimerFloorMS  int               `json:"timer_floor_ms,omitzero" doc:"The least delay of the game's timer, up to 1000. The default is 30."`
	HeapKB        int               `json:"heap_kb,omitzero" doc:"The game's memory, from 256 to 16384. The default is 2048."`
	Date          string            `json:"date,omitzero" doc:"The game's calendar at boot. The default is 2011-01-01."`
	Screen        string            `json:"screen,omitzero" doc:"240x320, which is the default, 176x220, 320x240 or 320x480."`
	SmallFont     int               `json:"small_font,omitzero" doc:"The height of the small font: 12, or by default 16."`
	PlayArea      Area              `json:"play_area,omitzero" doc:"Where play happens. Scenes that change the picture outside it are skipped."`
	NoRewind      bool              `json:"no_rewind,omitzero" doc:"Players cannot rewind."`
	NoFastForward bool              `json:"no_fast_forward,omitzero" doc:"Players cannot fast-forward."`
	Program       string            `json:"program,omitzero" doc:"The alias of the outside program that plays the game."`
	Options       map[string]string `json:"options,omitzero" doc:"For a console's core, a program or an Android app."`
	Activity      string            `json:"activity,omitzero" doc:"The activity that starts an Android app."`
	RemoveApps    []string          `json:"remove_apps,omitzero" doc:"System apps to remove from an Android device."`
}

// Area is a part of a game's screen, in pixels.
type Area struct {
	X      int `json:"x"`
	Y      int `json:"y"`
	Width  int `json:"width"`
	Height int `json:"height"`
}

// GameVersion is one deployment package of a game.
type GameVersion struct {
	Version   int          `json:"version" doc:"From 1."`
	Package   string       `json:"package" doc:"The package's digest."`
	Bytes     int          `json:"bytes"`
	Resources int          `json:"resources" doc:"The number of files besides the main one."`
	Settings  GameSettings `json:"settings"`
	Verdict   string       `json:"verdict,omitempty" doc:"As from tilecast check, such as plays, fault or not-tried. Absent until its trial."`
	Reason    string       `json:"reason,omitempty"`
	Charges   *GameCharges `json:"charges,omitempty" doc:"Absent until its trial."`
	CreatedAt time.Time    `json:"created_at"`
}

// GameVersionPage is one page of a game's versions, newest first.
type GameVersionPage struct {
	Current  int           `json:"current" doc:"The version in which new sessions begin."`
	Versions []GameVersion `json:"versions"`
	Paging
}

// AdminGame is what operators see of a game, with its current version.
type AdminGame struct {
	Game
	GameVersion
	Published     bool      `json:"published"`
	Order         int       `json:"order" doc:"From 1, lowest first. 0 is none, and comes last."`
	CoverUploaded bool      `json:"cover_uploaded"`
	CreatedAt     time.Time `json:"created_at" doc:"When the game was added, not its version."`
	UpdatedAt     time.Time `json:"updated_at"`
	PurgeAt       time.Time `json:"purge_at,omitzero" doc:"When a deleted game goes for good. Absent for any other."`
}

// AdminGamePage is one page of games, hidden ones too.
type AdminGamePage struct {
	Games []AdminGame `json:"games"`
	Paging
}

// UploadedGame is the answer to an upload.
type UploadedGame struct {
	AdminGame
	Duplicate bool           `json:"duplicate" doc:"Whether the catalog had it already."`
	Notes     []string       `json:"notes,omitempty" doc:"About files that may not have been taken as they were meant."`
	Files     []ImportedFile `json:"files,omitempty" doc:"For an archive with several files that look like games, what became of each. The rest of the answer is of the first game that was taken."`
}

// ImportedFile is what became of a file that looks like a game.
type ImportedFile struct {
	Path    string   `json:"path"`
	Outcome string   `json:"outcome" enum:"added,known,refused"`
	ID      string   `json:"id,omitempty"`
	Title   string   `json:"title,omitempty"`
	Verdict string   `json:"verdict,omitempty"`
	Reason  string   `json:"reason,omitempty" doc:"That of the verdict, or of the refusal."`
	Notes   []string `json:"notes,omitempty"`
}

// AsFile is the upload's outcome in short.
func (g UploadedGame) AsFile(path string) ImportedFile {
	file := ImportedFile{Path: path, Outcome: "added", ID: g.ID, Title: g.Title, Verdict: g.Verdict, Reason: g.Reason, Notes: g.Notes}
	if g.Duplicate {
		file.Outcome = "known"
	}
	return file
}

// RefusedFile is the outcome of a file that gave no game.
func RefusedFile(path string, cause error) ImportedFile {
	return ImportedFile{Path: path, Outcome: "refused", Reason: cause.Error()}
}

// GameEdit leaves alone what it does not name.
type GameEdit struct {
	Title       *string          `json:"title,omitempty" doc:"1 to 200 characters."`
	Vendor      *string          `json:"vendor,omitempty" doc:"Up to 200 characters."`
	Description *string          `json:"description,omitempty" doc:"Up to 4000 characters."`
	Tags        *[]string        `json:"tags,omitempty" doc:"Up to 20, of up to 40 characters."`
	Published   *bool            `json:"published,omitempty"`
	Order       *int             `json:"order,omitempty" minimum:"0" maximum:"1000000000" doc:"From 1, lowest first. 0 is none."`
	Settings    *json.RawMessage `json:"settings,omitempty" doc:"All of its GameSettings, in any spelling that a parameter file allows."`
	Was         *GameFields      `json:"was,omitempty" doc:"What the caller last saw. If the game differs in a field that this names, the answer is 409."`
}

// GameFields are those that an operator can edit.
type GameFields struct {
	Title       *string   `json:"title,omitempty"`
	Vendor      *string   `json:"vendor,omitempty"`
	Description *string   `json:"description,omitempty"`
	Tags        *[]string `json:"tags,omitempty"`
	Published   *bool     `json:"published,omitempty"`
	Order       *int      `json:"order,omitempty"`
}

// GamesEdit changes many games alike.
type GamesEdit struct {
	Games      []string `json:"games" maxItems:"10000" doc:"Their ids."`
	Published  *bool    `json:"published,omitempty"`
	AddTags    []string `json:"add_tags,omitempty" maxItems:"100"`
	RemoveTags []string `json:"remove_tags,omitempty" maxItems:"100"`
}

// ChangedGames is the answer to a change of many games.
type ChangedGames struct {
	Changed []string `json:"changed" doc:"The ids of those that were not so already."`
}

// GameIDs is a whole list of games.
type GameIDs struct {
	Games []string `json:"games"`
}

// GameFacets count the games of a list by what it can be filtered by, the commonest first.
type GameFacets struct {
	Verdicts []Tag `json:"verdicts" doc:"Whatever the query's verdict."`
	Kinds    []Tag `json:"kinds" doc:"Whatever the query's kind."`
	Tags     []Tag `json:"tags"`
}

// Rollback names the version of a game that becomes current.
type Rollback struct {
	Version *int `json:"version,omitempty" doc:"The default is the one before the current."`
}

// FileList is what an operator is about to upload, such as a folder of games.
type FileList struct {
	Files []ListedFile `json:"files" maxItems:"20000"`
}

// ListedFile is one file of a FileList.
type ListedFile struct {
	Path    string `json:"path" maxLength:"1024" doc:"Relative, with forward slashes."`
	Content []byte `json:"content,omitempty" doc:"All of a gamelist.xml, and of a .json file of up to 64 KiB, whose parameters may make a game of the file beside it. Of another file, the first 512 bytes tell a game under another suffix."`
}

// GameGroups are the games in a FileList.
type GameGroups struct {
	Games     [][]string        `json:"games" doc:"The paths of each game's files, with its main file first."`
	Gamelists map[string]string `json:"gamelists,omitempty" doc:"By a game's main file: what to send in place of the gamelist.xml among its files, which is its entry alone."`
}
