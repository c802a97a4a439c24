package admin

import (
	"cmp"
	"fmt"
	"time"
)

type sessionsCommands struct {
	List listSessionsCommand `cmd:"" default:"withargs" help:"List who is playing what."`
	End  endSessionCommand   `cmd:"" help:"Store a player's game, and end it."`
}

type listSessionsCommand struct{}

type LiveSession struct {
	Player, Game, State, Path string
	Since                     time.Time
	PlayerName                string `json:"player_name"`
	GameTitle                 string `json:"game_title"`
	NodeName                  string `json:"node_name"`
	RoundTripMS               int    `json:"round_trip_ms"`
	BytesPerSecond            int    `json:"bytes_per_second"`
}

func (listSessionsCommand) Run(a *Client) error {
	return listing[LiveSession]{
		path: "/sessions", key: "sessions",
		heading: []string{"PLAYER", "NAME", "GAME", "NODE", "STATE", "SINCE", "PATH", "RTT MS", "KB/S"},
		row: func(s LiveSession) []string {
			link := []string{"-", "-", "-"}
			if s.Path != "" {
				link = []string{s.Path, fmt.Sprint(s.RoundTripMS), kilobytes(s.BytesPerSecond)}
			}
			return append([]string{
				s.Player, cmp.Or(s.PlayerName, "-"), cmp.Or(s.GameTitle, s.Game), s.NodeName, s.State, localTime(s.Since),
			}, link...)
		},
	}.show(a)
}

type endSessionCommand struct {
	Player string `arg:"" help:"The player's id, as in the list."`
}

func (c endSessionCommand) Run(a *Client) error {
	return a.remove(adminPath("sessions", c.Player), "ending the session of "+c.Player)
}
