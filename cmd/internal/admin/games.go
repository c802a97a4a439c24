package admin

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tilecast/tilecast/internal/apiclient"
	"github.com/tilecast/tilecast/internal/gamepack"
	"github.com/tilecast/tilecast/internal/textfile"
	"github.com/tilecast/tilecast/proto/api"
)

type gamesCommands struct {
	List     listGamesCommand    `cmd:"" default:"withargs" help:"List the games, hidden ones too."`
	Show     showGameCommand     `cmd:"" help:"Describe a game."`
	Import   importGamesCommand  `cmd:"" help:"Upload games from files, zips and folders."`
	Edit     editGameCommand     `cmd:"" help:"Change a game's texts, order or settings."`
	Publish  publishGamesCommand `cmd:"" help:"Show games to players."`
	Hide     hideGamesCommand    `cmd:"" help:"Hide games from players."`
	Tag      tagGamesCommand     `cmd:"" help:"Add tags to games, or remove some."`
	Cover    coverGameCommand    `cmd:"" help:"Upload a cover, or go back to the game's own."`
	Update   updateGameCommand   `cmd:"" help:"Upload a new version of a game."`
	Versions listVersionsCommand `cmd:"" help:"List a game's versions."`
	Rollback rollBackGameCommand `cmd:"" help:"Make another version current."`
	Players  listPlayersCommand  `cmd:"" help:"List who is on which version of a game."`
	Move     movePlayersCommand  `cmd:"" help:"Move players to a game's current version, with their save files."`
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
	return show(a, func(g api.AdminGame) [][]string { return gameFields(g, a.strandedGames()) }, method, path, body)
}

// strandedGames are those on no node. They are a remark on an answer, which stands without them, as while no replica leads.
func (a *Client) strandedGames() map[string]bool {
	if a.JSON {
		return nil
	}
	stranded := map[string]bool{}
	list, _ := get[api.GameIDs](a, "/stranded-games")
	for _, id := range list.Games {
		stranded[id] = true
	}
	return stranded
}

// verdictText does not say that a game plays when nobody can start it.
func verdictText(g api.AdminGame, stranded map[string]bool) string {
	if stranded[g.ID] {
		return "on no node (trial: " + cmp.Or(g.Verdict, "-") + ")"
	}
	return g.Verdict
}

func get[Answer any](a *Client, path string) (answer Answer, err error) {
	raw, err := a.call(http.MethodGet, path, nil)
	if err == nil {
		err = json.Unmarshal(raw, &answer)
	}
	return answer, err
}

func settingsText(settings api.GameSettings) string {
	text, _ := json.Marshal(settings) // It has just been decoded.
	return string(text)
}

func gameFields(g api.AdminGame, stranded map[string]bool) [][]string {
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
		{"kind", g.Kind}, {"verdict", verdictText(g, stranded)}, {"reason", g.Reason}, {"added", localTime(g.CreatedAt)},
	}
}

type listGamesCommand struct {
	gameFilter
	Limit   uint32 `placeholder:"N" help:"Show at most this many. 0 is all."`
	Deleted bool   `help:"List the deleted games that can still be restored."`
	Sort    string `placeholder:"KEY" enum:",title,added,updated,size,verdict" default:"" help:"By title, added, updated, size or verdict, in place of the library's order."`
	Reverse bool   `help:"Turn the order of --sort round."`
}

func (c listGamesCommand) Run(a *Client) error {
	query := c.query()
	switch {
	case c.Reverse && c.Sort == "":
		return errors.New("--reverse needs --sort")
	case c.Reverse:
		query.Set("order_by", "-"+c.Sort)
	default:
		query.Set("order_by", c.Sort)
	}
	if c.Deleted {
		query.Set("deleted", "true")
	}
	stranded := a.strandedGames()
	return listing[api.AdminGame]{
		path: "/games", query: query, key: "games", limit: c.Limit,
		heading: []string{"ID", "TITLE", "STATUS", "VERSION", "VERDICT", "TAGS"},
		row: func(g api.AdminGame) []string {
			return []string{g.ID, g.Title, gameStatus(g), fmt.Sprint(g.Version), cmp.Or(verdictText(g, stranded), "-"), strings.Join(g.Tags, ", ")}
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
	harmFlag
}

type tagList []string

func (t *tagList) UnmarshalText(text []byte) error {
	*t = append(tagList{}, textfile.SplitList(string(text))...)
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
	if c == (editGameCommand{gameArgument: c.gameArgument, harmFlag: c.harmFlag}) {
		return errors.New("nothing to change; give --title, --vendor, --description, --tags, --order or --settings")
	}
	return changeVersion(a, http.MethodPatch, c.path()+"?"+c.query().Encode(), api.GameEdit{
		Title: c.Title, Vendor: c.Vendor, Description: c.Description, Tags: (*[]string)(c.Tags), Order: c.Order,
		Settings: (*json.RawMessage)(c.Settings),
	})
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
	data, err := gamepack.ReadUpTo(gamepack.Host{}, filepath.ToSlash(c.File), gamepack.MaxBytes)
	picture := apiclient.File{Name: textfile.DecodeName(filepath.Base(c.File)), Data: data}
	if err != nil {
		return err
	}
	return showGame(a, http.MethodPut, c.path()+"/cover", picture)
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
