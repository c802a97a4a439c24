package admin

import (
	"cmp"
	"fmt"

	"github.com/tilecast/tilecast/proto/api"
)

type sessionsCommands struct {
	List listSessionsCommand `cmd:"" default:"withargs" help:"List who is playing what."`
	End  endSessionCommand   `cmd:"" help:"Store a player's game, and end it."`
}

type listSessionsCommand struct{}

func (listSessionsCommand) Run(a *Client) error {
	return listing[api.LiveSession]{
		path: "/sessions", key: "sessions",
		heading: []string{"PLAYER", "NAME", "GAME", "NODE", "STATE", "SINCE", "PATH", "RTT MS", "KB/S"},
		row: func(s api.LiveSession) []string {
			link := []string{"-", "-", "-"}
			if s.Path != "" {
				link = []string{s.Path, fmt.Sprint(s.RoundTripMS), kilobytes(s.BytesPerSecond)}
			}
			return append([]string{
				s.Player, cmp.Or(s.PlayerName, "-"), cmp.Or(s.GameTitle, s.Game), s.NodeName, string(s.State), localTime(s.Since),
			}, link...)
		},
	}.show(a)
}

type endSessionCommand struct {
	Player string `arg:"" help:"The player's name or id, as in the list."`
}

func (c endSessionCommand) Run(a *Client) error {
	id, err := a.userID(c.Player)
	if err != nil {
		return err
	}
	return a.remove(adminPath("sessions", id), "ending the session of "+c.Player)
}
