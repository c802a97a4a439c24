package api

import "time"

// LiveSession is a seat in use. It goes by its player, since the id that the player holds is a secret.
type LiveSession struct {
	Player         string     `json:"player" doc:"A player has at most one session."`
	PlayerName     string     `json:"player_name" doc:"Empty for a guest."`
	Game           string     `json:"game"`
	GameTitle      string     `json:"game_title" doc:"Empty for a game that has been deleted."`
	Node           string     `json:"node" doc:"The id of the agent."`
	NodeName       string     `json:"node_name"`
	Seat           int        `json:"seat" doc:"Its number in the agent, from 0."`
	State          SeatState  `json:"state" enum:"waiting,busy,held"`
	Since          time.Time  `json:"since" doc:"When the seat came into its state."`
	Path           string     `json:"path,omitempty" doc:"While busy: direct, relay or websocket."`
	RoundTripMS    uint32     `json:"round_trip_ms"`
	BytesPerSecond int        `json:"bytes_per_second" doc:"Picture and sound sent, over the last 10 seconds."`
	Sound          SoundStats `json:"sound,omitzero" doc:"Over this connection, while sound is on an RTP track."`
}

// LiveSessionList is a page of sessions.
type LiveSessionList struct {
	Sessions []LiveSession `json:"sessions"`
	Paging
}

// SoundStats is how an RTP track has fared.
type SoundStats struct {
	PacketsSent uint64 `json:"packets_sent"`
	PacketsLost uint64 `json:"packets_lost" doc:"By the player's reports."`
	NACKs       uint64 `json:"nacks" doc:"Requests to send again."`
	JitterMS    uint32 `json:"jitter_ms"`
}

// Activity is the fleet's totals, and their history.
type Activity struct {
	Time           time.Time       `json:"time"`
	Nodes          int             `json:"nodes" doc:"Those that are linked."`
	Draining       int             `json:"draining" doc:"Those of them that games or saves have yet to leave."`
	Drained        int             `json:"drained" doc:"Those of them that a drain has emptied."`
	Queue          int             `json:"line" doc:"Players who wait for a seat."`
	Seats          SeatCounts      `json:"seats"`
	BytesPerSecond int             `json:"bytes_per_second"`
	StepSeconds    int             `json:"step_seconds" doc:"The length of each point of the history."`
	History        []ActivityPoint `json:"history" doc:"Oldest first."`
}

// SeatCounts counts seats by their state.
type SeatCounts struct {
	Idle    int `json:"idle" doc:"On nodes that take players."`
	Waiting int `json:"waiting"`
	Busy    int `json:"busy"`
	Held    int `json:"held"`
}

// ActivityPoint is one step of the history.
type ActivityPoint struct {
	Time           time.Time `json:"time"`
	Players        int       `json:"players" doc:"The most who were connected at once."`
	Queue          int       `json:"line" doc:"The most who waited at once."`
	BytesPerSecond int       `json:"bytes_per_second" doc:"The mean."`
}
