package admin

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path/filepath"

	"github.com/tilecast/tilecast/internal/atomicfile"
	"github.com/tilecast/tilecast/proto/api"
)

type recordingsCommands struct {
	List     listRecordingsCommand    `cmd:"" default:"withargs" help:"List them, newest first. Each lasts 7 days."`
	Download downloadRecordingCommand `cmd:"" help:"Download one, for tilecast run GAME --replay FILE."`
}

type listRecordingsCommand struct {
	Game string `placeholder:"ID" help:"Only of this game."`
}

func (c listRecordingsCommand) Run(a *Client) error {
	return listing[api.Recording]{
		path: "/recordings", query: url.Values{"game": {c.Game}}, key: "recordings",
		heading: []string{"ID", "TIME", "GAME", "VERSION", "PLAYER", "KB", "FAULT"},
		row: func(r api.Recording) []string {
			size := fmt.Sprint((r.Bytes + 999) / 1000)
			if r.Withheld {
				size = "withheld"
			}
			return []string{r.ID, localTime(r.CrashedAt), r.GameTitle, fmt.Sprint(r.Version), r.Player, size, r.Fault}
		},
	}.show(a)
}

type downloadRecordingCommand struct {
	ID   string `arg:"" help:"The recording's id, as in the list."`
	File string `arg:"" optional:"" help:"The file to write. The default is ID.recording."`
}

func (c downloadRecordingCommand) Run(a *Client) error {
	response, err := a.API.Send(a.Context, http.MethodGet, "/api/v1/admin"+adminPath("recordings", c.ID), nil, nil)
	if err != nil {
		return explain(err)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	file := cmp.Or(c.File, filepath.Base(c.ID)+".recording")
	if err := atomicfile.Write(file, data); err != nil {
		return err
	}
	return a.print(map[string]string{"file": file}, "wrote "+file+"; replay it with: tilecast run GAME --replay "+file+"\n")
}
