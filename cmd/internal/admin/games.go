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

type gamesCommands struct {
	List     listGamesCommand    `cmd:"" default:"withargs" help:"List the games, hidden ones too."`
	Show     showGameCommand     `cmd:"" help:"Describe a game."`
	Import   importGamesCommand  `cmd:"" help:"Upload games from files, zips and folders."`
	Edit     editGameCommand     `cmd:"" help:"Change a game's texts, order or settings."`
	Publish  publishGameCommand  `cmd:"" help:"Show a game to players."`
	Hide     hideGameCommand     `cmd:"" help:"Hide a game from players."`
	Cover    coverGameCommand    `cmd:"" help:"Upload a cover, or go back to the game's own."`
	Update   updateGameCommand   `cmd:"" help:"Upload a new version of a game."`
	Versions listVersionsCommand `cmd:"" help:"List a game's versions."`
	Rollback rollBackGameCommand `cmd:"" help:"Make another version current."`
	Delete   deleteGameCommand   `cmd:"" help:"Delete a game, and after 30 days every player's saves of it."`
	Restore  restoreGameCommand  `cmd:"" help:"Bring a deleted game back, with its saves."`
}

func gameStatus(g api.AdminGame) string {
	switch {
	case !g.PurgeAt.IsZero():
		return "deleted, kept until " + localTime(g.PurgeAt)
	case g.Published:
		return "published"
	default:
		return "hidden"
	}
}

func showGame(a *Client, method, path string, body any) error {
	return show(a, gameFields, method, path, body)
}

func settingsText(settings api.GameSettings) string {
	text, _ := json.Marshal(settings) // It has just been decoded.
	return string(text)
}

func gameFields(g api.AdminGame) [][]string {
	order, cover := "", "from the game"
	if g.Order > 0 {
		order = fmt.Sprint(g.Order)
	}
	if g.CoverUploaded {
		cover = "uploaded"
	}
	return [][]string{
		{"id", g.ID}, {"title", g.Title}, {"vendor", g.Vendor}, {"description", g.Description},
		{"tags", strings.Join(g.Tags, ", ")}, {"status", gameStatus(g)}, {"order", order}, {"cover", cover},
		{"version", fmt.Sprint(g.Version)}, {"package", g.Package}, {"size", kilobytes(g.Bytes) + " KB"},
		{"resources", fmt.Sprint(g.Resources)}, {"settings", settingsText(g.Settings)},
		{"verdict", g.Verdict}, {"reason", g.Reason}, {"added", localTime(g.CreatedAt)},
	}
}

type listGamesCommand struct {
	searchFlags
	Tag     []string `placeholder:"TAG" help:"Only games with this tag."`
	Verdict string   `placeholder:"WORD" help:"Only games with this verdict, such as plays or fault."`
	Hidden  bool     `help:"Only hidden games."`
	Deleted bool     `help:"List the deleted games that can still be restored."`
}

func (c listGamesCommand) Run(a *Client) error {
	query := url.Values{"q": {c.Search}, "tag": c.Tag, "verdict": {c.Verdict}}
	if c.Hidden {
		query.Set("published", "false")
	}
	if c.Deleted {
		query.Set("deleted", "true")
	}
	return listing[api.AdminGame]{
		path: "/games", query: query, key: "games", limit: c.Limit,
		heading: []string{"ID", "TITLE", "STATUS", "VERSION", "VERDICT", "TAGS"},
		row: func(g api.AdminGame) []string {
			return []string{g.ID, g.Title, gameStatus(g), fmt.Sprint(g.Version), cmp.Or(g.Verdict, "-"), strings.Join(g.Tags, ", ")}
		},
	}.show(a)
}

type gameArgument struct {
	ID string `arg:"" help:"The game's id, as in the list."`
}

func (g gameArgument) path() string { return adminPath("games", g.ID) }

type showGameCommand struct{ gameArgument }

func (c showGameCommand) Run(a *Client) error {
	return showGame(a, http.MethodGet, c.path(), nil)
}

type editGameCommand struct {
	gameArgument
	Title       *string       `placeholder:"TEXT" help:"The title."`
	Vendor      *string       `placeholder:"TEXT" help:"The vendor."`
	Description *string       `placeholder:"TEXT" help:"The description."`
	Tags        *tagList      `placeholder:"A,B" help:"All of its tags. Empty removes them."`
	Order       *int          `placeholder:"N" help:"Its position in the library, from 1. 0 is none."`
	Settings    *settingsJSON `placeholder:"JSON" help:"All of its settings, as in a parameter file. This makes a new version."`
}

type tagList []string

func (t *tagList) UnmarshalText(text []byte) error {
	*t = append(tagList{}, strings.FieldsFunc(string(text), func(r rune) bool { return r == ',' || r == '，' })...)
	return nil
}

type settingsJSON json.RawMessage

func (s *settingsJSON) UnmarshalText(text []byte) error {
	*s = slices.Clone(text)
	if json.Unmarshal(text, new(map[string]any)) != nil {
		return errors.New(`expected a JSON object, such as {"heap_kb": 4096}`)
	}
	return nil
}

func (c editGameCommand) Run(a *Client) error {
	if c == (editGameCommand{gameArgument: c.gameArgument}) {
		return errors.New("nothing to change; give --title, --vendor, --description, --tags, --order or --settings")
	}
	return showGame(a, http.MethodPatch, c.path(), api.GameEdit{
		Title: c.Title, Vendor: c.Vendor, Description: c.Description, Tags: (*[]string)(c.Tags), Order: c.Order,
		Settings: (*json.RawMessage)(c.Settings),
	})
}

type publishGameCommand struct{ gameArgument }

func (c publishGameCommand) Run(a *Client) error {
	return showGame(a, http.MethodPatch, c.path(), api.GameEdit{Published: new(true)})
}

type hideGameCommand struct{ gameArgument }

func (c hideGameCommand) Run(a *Client) error {
	return showGame(a, http.MethodPatch, c.path(), api.GameEdit{Published: new(false)})
}

type coverGameCommand struct {
	gameArgument
	File   string `arg:"" optional:"" help:"A PNG, JPEG, GIF or WebP picture."`
	Remove bool   `help:"Go back to the picture taken from the running game."`
}

func (c coverGameCommand) Run(a *Client) error {
	if c.Remove == (c.File != "") {
		return errors.New("give either a picture or --remove")
	}
	if c.Remove {
		return showGame(a, http.MethodDelete, c.path()+"/cover", nil)
	}
	picture, err := readUpload(c.File)
	if err != nil {
		return err
	}
	return showGame(a, http.MethodPut, c.path()+"/cover", picture)
}

type updateGameCommand struct {
	gameArgument
	File string `arg:"" help:"A game file, with what lies beside it, or a zip."`
}

func (c updateGameCommand) Run(a *Client) error {
	game, err := readGame(c.File)
	if err != nil {
		return err
	}
	return showGame(a, http.MethodPost, c.path()+"/versions", game)
}

type listVersionsCommand struct{ gameArgument }

func (c listVersionsCommand) Run(a *Client) error {
	answer, err := a.call(http.MethodGet, c.path(), nil)
	if err != nil {
		return err
	}
	var game api.AdminGame
	if err := json.Unmarshal(answer, &game); err != nil {
		return err
	}
	return listing[api.GameVersion]{
		path: c.path() + "/versions", key: "versions",
		heading: []string{"VERSION", "ADDED", "PACKAGE", "KB", "RESOURCES", "VERDICT", "SETTINGS"},
		row: func(v api.GameVersion) []string {
			number := fmt.Sprint(v.Version)
			if v.Version == game.Version {
				number += " (current)"
			}
			return []string{
				number, localTime(v.CreatedAt), fmt.Sprintf("%.12s", v.Package), kilobytes(v.Bytes), fmt.Sprint(v.Resources),
				cmp.Or(v.Verdict, "-"), settingsText(v.Settings),
			}
		},
	}.show(a)
}

type rollBackGameCommand struct {
	gameArgument
	Version *int `arg:"" optional:"" help:"By default, the one before the current."`
}

func (c rollBackGameCommand) Run(a *Client) error {
	return showGame(a, http.MethodPost, c.path()+"/rollback", api.Rollback{Version: c.Version})
}

type deleteGameCommand struct {
	gameArgument
	consentFlag
}

func (c deleteGameCommand) Run(a *Client) error {
	if err := c.consent("the game, and after 30 days every player's saves of it"); err != nil {
		return err
	}
	return a.remove(c.path(), "deleted "+c.ID+"; for 30 days, tilecast admin games restore brings it back")
}

type restoreGameCommand struct{ gameArgument }

func (c restoreGameCommand) Run(a *Client) error {
	return showGame(a, http.MethodPost, c.path()+"/restore", nil)
}
