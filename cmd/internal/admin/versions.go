package admin

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tilecast/tilecast/proto/api"
)

// harmFlag belongs to the commands that may make another version current.
type harmFlag struct {
	Yes bool `help:"Go on although the version crashes, draws nothing, is another game or kind, or drops files."`
}

func (f harmFlag) query() url.Values {
	if f.Yes {
		return url.Values{"confirm": {"true"}}
	}
	return url.Values{}
}

// inFlags has the refusal of a harmful version name the flag, in place of the API's parameter.
func inFlags(err error) error {
	refusal, ok := errors.AsType[*api.Error](err)
	if !ok || refusal.Change == nil {
		return err
	}
	message := strings.TrimSuffix(refusal.Message, "confirm=true") + "--yes"
	if slices.Equal(refusal.Change.Harms, []api.Harm{api.HarmDropsFiles}) {
		message += "; `games update --keep-files` keeps them"
	}
	return errors.New(message)
}

// changeVersion shows the game after a request that may have given it another version, and says who is not on that.
func changeVersion(a *Client, method, path string, body any) error {
	return inFlags(show(a, func(g api.UploadedGame) [][]string {
		fields := gameFields(g.AdminGame, a.strandedGames())
		for _, note := range g.Notes {
			fields = append(fields, []string{"note", note})
		}
		return append(fields, []string{"players", a.playersBehind(g.ID)})
	}, method, path, body))
}

// playersBehind is a remark on a change that has been made, so its failure is not the command's.
func (a *Client) playersBehind(game string) string {
	page, _ := get[api.VersionPlayerPage](a, adminPath("games", game)+"/players")
	behind := 0
	for _, count := range page.Versions {
		if count.Version != page.Current {
			behind += count.Players
		}
	}
	if behind == 0 {
		return ""
	}
	return fmt.Sprintf("%d on other versions, until `tilecast admin games move %s`", behind, game)
}

func changeFields(c api.VersionChange) [][]string {
	both := func(label string, of func(api.VersionOutline) string) []string {
		if from, to := of(c.From), of(c.To); from != to {
			return []string{label, cmp.Or(from, "-") + " -> " + cmp.Or(to, "-")}
		}
		return []string{label, of(c.To)}
	}
	files := func(label string, f api.FileNames) []string {
		if f.Count == 0 {
			return []string{label, ""}
		}
		return []string{label, fmt.Sprintf("%d: %s", f.Count, strings.Join(f.Names, ", "))}
	}
	main, harms := "the same", "none"
	if c.MainChanged {
		main = "another"
	}
	if len(c.Harms) > 0 {
		harms = strings.Trim(fmt.Sprint(c.Harms), "[]")
	}
	return [][]string{
		both("version", func(v api.VersionOutline) string { return fmt.Sprint(v.Version) }),
		both("title", func(v api.VersionOutline) string { return v.Title }),
		both("calls itself", func(v api.VersionOutline) string { return v.OwnTitle }),
		both("kind", func(v api.VersionOutline) string { return v.Kind }),
		both("size", func(v api.VersionOutline) string { return kilobytes(v.Bytes) + " KB" }),
		both("settings", func(v api.VersionOutline) string { return settingsText(v.Settings) }),
		both("verdict", func(v api.VersionOutline) string { return v.Verdict }),
		{"reason", c.To.Reason}, {"main file", main},
		files("files added", c.Added), files("files changed", c.Changed), files("files dropped", c.Dropped),
		{"notes", strings.Join(c.Notes, "; ")}, {"harms", harms},
	}
}

type updateGameCommand struct {
	gameArgument
	File      string `arg:"" help:"A game file, with what lies beside it, or an archive."`
	KeepFiles bool   `help:"Keep the game's resources, where the upload has none of the same name."`
	DryRun    bool   `help:"Only try it, and say what would change."`
	harmFlag
}

func (c updateGameCommand) Run(a *Client) error {
	sources, err := FindGames(a.Err, []string{c.File})
	if err != nil {
		return err
	}
	if len(sources) > 1 {
		return fmt.Errorf("%s is a folder of several games; name one", c.File)
	}
	query := c.query()
	game, err := formOf(sources[0], query)
	if err != nil {
		return err
	}
	if c.KeepFiles {
		query.Set("keep_files", "true")
	}
	if c.DryRun {
		return show(a, changeFields, http.MethodPost, c.path()+"/preview?"+query.Encode(), game)
	}
	return changeVersion(a, http.MethodPost, c.path()+"/versions?"+query.Encode(), game)
}

type listVersionsCommand struct{ gameArgument }

func (c listVersionsCommand) Run(a *Client) error {
	game, err := get[api.VersionPlayerPage](a, c.path()+"/players")
	if err != nil {
		return err
	}
	players := map[int]int{}
	for _, count := range game.Versions {
		players[count.Version] = count.Players
	}
	return listing[api.GameVersion]{
		path: c.path() + "/versions", key: "versions",
		heading: []string{"VERSION", "ADDED", "PACKAGE", "KB", "RESOURCES", "VERDICT", "PLAYERS", "SETTINGS"},
		row: func(v api.GameVersion) []string {
			number := fmt.Sprint(v.Version)
			if v.Version == game.Current {
				number += " (current)"
			}
			return []string{
				number, localTime(v.CreatedAt), fmt.Sprintf("%.12s", v.Package), kilobytes(v.Bytes), fmt.Sprint(v.Resources),
				cmp.Or(v.Verdict, "-"), fmt.Sprint(players[v.Version]), settingsText(v.Settings),
			}
		},
	}.show(a)
}

type rollBackGameCommand struct {
	gameArgument
	Version *int `arg:"" optional:"" help:"By default, the one before the current."`
	DryRun  bool `help:"Only say what would change."`
	harmFlag
}

func (c rollBackGameCommand) Run(a *Client) error {
	if !c.DryRun {
		return changeVersion(a, http.MethodPost, c.path()+"/rollback?"+c.query().Encode(), api.Rollback{Version: c.Version})
	}
	game, err := get[api.AdminGame](a, c.path())
	if err != nil {
		return err
	}
	wanted := cmp.Or(c.Version, new(game.Version-1))
	return show(a, changeFields, http.MethodGet, fmt.Sprintf("%s/versions/%d/preview", c.path(), *wanted), nil)
}

type listPlayersCommand struct {
	gameArgument
	On    uint32 `placeholder:"VERSION" help:"Only those on this version."`
	Limit uint32 `placeholder:"N" help:"Show at most this many. 0 is all."`
}

func (c listPlayersCommand) Run(a *Client) error {
	return listing[api.VersionPlayer]{
		path: c.path() + "/players", query: url.Values{"version": {fmt.Sprint(c.On)}}, key: "players", limit: c.Limit,
		heading: []string{"PLAYER", "NAME", "VERSION", "SAVED"},
		row: func(p api.VersionPlayer) []string {
			return []string{p.Player, cmp.Or(p.Name, "(guest)"), fmt.Sprint(p.Version), localTime(p.SavedAt)}
		},
	}.show(a)
}

type movePlayersCommand struct {
	gameArgument
	Players []string `arg:"" optional:"" name:"player" help:"Their names or ids, as from players. By default, all who are on another version."`
	From    uint16   `placeholder:"VERSION" help:"Only those on this version."`
}

func (c movePlayersCommand) Run(a *Client) (err error) {
	for i, player := range c.Players {
		if c.Players[i], err = a.userID(player); err != nil {
			return err
		}
	}
	raw, err := a.call(http.MethodPost, c.path()+"/players/move", api.PlayerMove{From: int(c.From), Players: c.Players})
	if err != nil {
		return err
	}
	var answer api.MovedPlayers
	if err := json.Unmarshal(raw, &answer); err != nil {
		return err
	}
	return a.print(raw, fmt.Sprintf("%d moved to version %d; live sessions ended: %d\n", answer.Moved, answer.Version, answer.Ended))
}
