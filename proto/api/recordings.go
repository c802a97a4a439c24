package api

import "time"

// Recording is the last seconds of a game that crashed: a snapshot, and the player's inputs since.
type Recording struct {
	ID        string    `json:"id"`
	Game      string    `json:"game"`
	GameTitle string    `json:"game_title"`
	Version   int       `json:"version" doc:"Of the game. A replay needs its file."`
	Player    string    `json:"player"`
	Fault     string    `json:"fault" doc:"What the runtime said of the crash."`
	CrashedAt time.Time `json:"crashed_at"`
	ExpiresAt time.Time `json:"expires_at"`
	Bytes     int       `json:"bytes"`
	Withheld  bool      `json:"withheld,omitempty" doc:"The player has typed a password into this game, so nothing but this entry is kept."`
}

// RecordingQuery asks for a page of recordings.
type RecordingQuery struct {
	PageQuery
	Game string `query:"game" doc:"Only those of the game with this id."`
}

// RecordingsPage is one page of recordings.
type RecordingsPage struct {
	Recordings []Recording `json:"recordings"`
	Paging
}
