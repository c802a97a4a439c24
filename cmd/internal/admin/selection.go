package admin

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tilecast/tilecast/internal/textfile"
	"github.com/tilecast/tilecast/proto/api"
)

// Commands that change many games at once.

type gameFilter struct {
	Search    *string  `placeholder:"TEXT" help:"Only games that hold this text, in any case."`
	Tag       []string `placeholder:"A,B" sep:"none" help:"Only games with these tags."`
	Verdict   *string  `placeholder:"WORD" help:"Only games with this verdict, such as plays, fault or untried."`
	Kind      *string  `placeholder:"KIND" help:"Only games of this kind, such as mrp or nes."`
	Hidden    bool     `xor:"state" help:"Only hidden games."`
	Published bool     `xor:"state" help:"Only published games."`
}

func (f gameFilter) query() url.Values {
	query := url.Values{}
	for name, value := range map[string]*string{"q": f.Search, "verdict": f.Verdict, "kind": f.Kind} {
		if value != nil {
			query.Set(name, *value)
		}
	}
	if f.Tag != nil {
		query["tag"] = textfile.SplitList(f.Tag...)
	}
	if f.Hidden || f.Published {
		query.Set("published", fmt.Sprint(f.Published))
	}
	return query
}

// gameSelection is games by their ids, or all that pass a filter.
type gameSelection struct {
	IDs []string `arg:"" optional:"" name:"id" help:"The games' ids. In their place, pick games with the flags of list."`
	gameFilter
	Every bool `help:"Every game."`
}

func (s gameSelection) isOne() bool { return len(s.IDs) == 1 && len(s.query()) == 0 && !s.Every }

func (s gameSelection) resolve(a *Client) ([]string, error) {
	// A script's variable that is empty must not pick every game.
	for _, values := range s.query() {
		if len(values) == 0 || slices.ContainsFunc(values, func(value string) bool { return strings.TrimSpace(value) == "" }) {
			return nil, errors.New("a filter is empty; give it a value, or leave it out")
		}
	}
	ways := []bool{len(s.IDs) > 0, len(s.query()) > 0, s.Every}
	switch {
	case len(slices.DeleteFunc(ways, func(given bool) bool { return !given })) != 1:
		return nil, errors.New("give the games' ids; or else filters such as --verdict and --tag, or --every")
	case len(s.IDs) > 0:
		return slices.Compact(slices.Sorted(slices.Values(s.IDs))), nil
	}
	list, err := get[api.GameIDs](a, "/game-ids?"+s.query().Encode())
	return list.Games, err
}

// change sends the body that it makes of the games' ids, and says how many that changed.
func (s gameSelection) change(a *Client, method, path string, body func(ids []string) any) error {
	ids, err := s.resolve(a)
	if err != nil {
		return err
	}
	raw, err := a.call(method, path, body(ids))
	if err != nil {
		return err
	}
	var answer api.ChangedGames
	if err := json.Unmarshal(raw, &answer); err != nil {
		return err
	}
	if len(ids) == 0 {
		return a.print(raw, "no game matches\n")
	}
	return a.print(raw, fmt.Sprintf("%d changed, %d already so\n", len(answer.Changed), len(ids)-len(answer.Changed)))
}

func (s gameSelection) setPublished(a *Client, published bool) error {
	if s.isOne() {
		return showGame(a, http.MethodPatch, adminPath("games", s.IDs[0]), api.GameEdit{Published: &published})
	}
	return s.change(a, http.MethodPatch, "/games", func(ids []string) any { return api.GamesEdit{Games: ids, Published: &published} })
}

type publishGamesCommand struct{ gameSelection }

func (c publishGamesCommand) Run(a *Client) error { return c.setPublished(a, true) }

type hideGamesCommand struct{ gameSelection }

func (c hideGamesCommand) Run(a *Client) error { return c.setPublished(a, false) }

type tagGamesCommand struct {
	gameSelection
	Add    []string `placeholder:"A,B" sep:"none" help:"Tags to add to those that each game has."`
	Remove []string `placeholder:"A,B" sep:"none" help:"Tags to remove."`
}

func (c tagGamesCommand) Run(a *Client) error {
	add, remove := textfile.SplitList(c.Add...), textfile.SplitList(c.Remove...)
	if len(add)+len(remove) == 0 {
		return errors.New("nothing to change; give --add or --remove")
	}
	return c.change(a, http.MethodPatch, "/games", func(ids []string) any { return api.GamesEdit{Games: ids, AddTags: add, RemoveTags: remove} })
}
