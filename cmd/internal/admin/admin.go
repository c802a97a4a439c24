// Package admin holds the subcommands of `tilecast admin`, which call the admin API and print its answers.
package admin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/tilecast/tilecast/internal/apiclient"
	"github.com/tilecast/tilecast/internal/terminal"
	"github.com/tilecast/tilecast/proto/api"
)

// requestTimeout leaves time to upload a large game over a slow link.
const requestTimeout = 15 * time.Minute

// Commands are the subcommands, for kong. Each needs a *Client bound.
type Commands struct {
	Games       gamesCommands       `cmd:"" help:"Add, list and change games."`
	Nodes       nodesCommands       `cmd:"" help:"List, describe and drain nodes."`
	Assignments assignmentsCommands `cmd:"" help:"Choose which games go to which nodes."`
	Scaling     scalingCommands     `cmd:"" help:"Show the autoscaler and its decisions."`
	Sessions    sessionsCommands    `cmd:"" help:"List and end live sessions."`
	Usage       usageCommands       `cmd:"" help:"Show or export who played what."`
	Recordings  recordingsCommands  `cmd:"" help:"List and download the recordings of games that crashed."`
	Users       usersCommands       `cmd:"" help:"List and change accounts."`
	Logins      loginsCommands      `cmd:"" help:"Make login links for your own users."`
	Billing     billingCommands     `cmd:"" help:"Credit wallets, make redeem codes, and see or refund purchases."`
	Tokens      tokensCommands      `cmd:"" help:"List, make and revoke tokens."`
	Audit       auditCommand        `cmd:"" help:"List what operators did, newest first."`
}

// Client calls the admin API and prints its answers, for the length of one command.
type Client struct {
	Context  context.Context
	API      *apiclient.Client
	Out, Err io.Writer
	// JSON prints results as JSON, and not in words.
	JSON bool
}

// adminPath is a path below /api/v1/admin. It keeps an id from being read as more than one part.
func adminPath(list, id string) string { return "/" + list + "/" + url.PathEscape(id) }

// call returns the answer's JSON, which is {} for an answer with no body.
func (a *Client) call(method, path string, body any) (json.RawMessage, error) {
	ctx, cancel := context.WithTimeout(a.Context, requestTimeout)
	defer cancel()
	answer := json.RawMessage("{}")
	if err := a.API.Call(ctx, method, "/api/v1/admin"+path, body, &answer); err != nil {
		return nil, explain(err)
	}
	return answer, nil
}

// explain adds the fix where a flag is the cause.
func explain(err error) error {
	refusal, refused := errors.AsType[*api.Error](err)
	switch {
	case !refused:
		return fmt.Errorf("%w; is tilecast running at --server?", err)
	case refusal.Status == http.StatusUnauthorized, api.Forbidden.Is(refusal):
		return fmt.Errorf("%w; give an operator's token as --admin-token or TILECAST_ADMIN_TOKEN", refusal)
	case refusal.Code == "":
		return fmt.Errorf("%w; check --server", refusal)
	default:
		return refusal
	}
}

// print writes the result as JSON, or else the words.
func (a *Client) print(result any, words string) error {
	if a.JSON {
		return json.NewEncoder(a.Out).Encode(result)
	}
	_, err := fmt.Fprint(a.Out, terminal.PrintableLines(words))
	return err
}

func (a *Client) remove(path, done string) error {
	answer, err := a.call(http.MethodDelete, path, nil)
	if err != nil {
		return err
	}
	return a.print(answer, terminal.Printable(done)+"\n")
}

// show makes a request and prints its answer, as rows of a label and a value. With --json that is the server's own, whole.
func show[R any](a *Client, fields func(R) [][]string, method, path string, body any) error {
	answer, err := a.call(method, path, body)
	if err != nil {
		return err
	}
	var r R
	if err := json.Unmarshal(answer, &r); err != nil {
		return err
	}
	var given [][]string
	for _, field := range fields(r) {
		if field[1] != "" {
			given = append(given, field)
		}
	}
	return a.print(answer, terminal.Table(given))
}

// listing describes a paged list of the API.
type listing[Item any] struct {
	path  string
	query url.Values
	// key is the list's name in the answer.
	key string
	// limit is 0 for every item.
	limit   uint32
	heading []string
	row     func(Item) []string
}

func (l listing[Item]) fetch(a *Client) (items []json.RawMessage, total int, err error) {
	query := url.Values{}
	for name := range l.query {
		if l.query.Get(name) != "" {
			query[name] = l.query[name]
		}
	}
	query.Set("per_page", fmt.Sprint(min(cmp.Or(l.limit, api.MaxPageSize), api.MaxPageSize)))
	items = []json.RawMessage{}
	for page := 1; page != 0; {
		query.Set("page", fmt.Sprint(page))
		answer, err := a.call(http.MethodGet, l.path+"?"+query.Encode(), nil)
		if err != nil {
			return nil, 0, err
		}
		var paging api.Paging
		var parts map[string]json.RawMessage
		var more []json.RawMessage
		if err := cmp.Or(json.Unmarshal(answer, &paging), json.Unmarshal(answer, &parts), json.Unmarshal(parts[l.key], &more)); err != nil {
			return nil, 0, fmt.Errorf("the answer is not a list of %s (%w); check --server", l.key, err)
		}
		items, total, page = append(items, more...), paging.Total, paging.NextPage
		if l.limit > 0 && len(items) >= int(l.limit) {
			return items[:l.limit], total, nil
		}
	}
	return items, total, nil
}

func (l listing[Item]) show(a *Client) error {
	items, total, err := l.fetch(a)
	if err != nil {
		return err
	}
	rows := [][]string{l.heading}
	for _, raw := range items {
		var item Item
		if err := json.Unmarshal(raw, &item); err != nil {
			return err
		}
		rows = append(rows, l.row(item))
	}
	words := terminal.Table(rows)
	switch {
	case total == 0:
		words = "no " + l.key + "\n"
	case l.limit > 0 && len(items) < total:
		words += fmt.Sprintf("%d of %d; --limit 0 shows all\n", len(items), total)
	}
	return a.print(map[string]any{l.key: items, "total": total}, words)
}

// searchFlags belong to the lists that can be long.
type searchFlags struct {
	Search string `placeholder:"TEXT" help:"Only what holds this text, in any case."`
	Limit  uint32 `placeholder:"N" default:"${limit=0}" help:"Show at most this many. 0 is all."`
}

// consentFlag belongs to the commands that destroy players' saves.
type consentFlag struct {
	Yes bool `help:"Do it, although it deletes saves."`
}

func (f consentFlag) consent(loss string) error {
	if f.Yes {
		return nil
	}
	return fmt.Errorf("this deletes %s; add --yes to go on", loss)
}

func localTime(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Local().Format(time.DateTime)
}

func kilobytes(bytes int) string { return fmt.Sprintf("%.1f", float64(bytes)/1000) }
