package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tilecast/tilecast/proto/api"

	"github.com/alecthomas/kong"

	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/internal/terminal"
)

type adminCommand struct {
	Server     string `placeholder:"URL" help:"The server's address."`
	AdminToken string `placeholder:"TOKEN" help:"An operator's token. Prefer the environment, which other users cannot read."`
	JSON       bool   `help:"Print the result as one JSON object."`
	trustFlags

	Games       gamesCommands       `cmd:"" help:"Add, list and change games."`
	Nodes       nodesCommands       `cmd:"" help:"List, describe and drain nodes."`
	Assignments assignmentsCommands `cmd:"" help:"Choose which games go to which nodes."`
	Scaling     scalingCommands     `cmd:"" help:"Show the autoscaler and its decisions."`
	Sessions    sessionsCommands    `cmd:"" help:"List and end live sessions."`
	Users       usersCommands       `cmd:"" help:"List and change accounts."`
	Tokens      tokensCommands      `cmd:"" help:"List, make and revoke tokens."`
	Audit       auditCommand        `cmd:"" help:"List what operators did, newest first."`
}

// AfterApply gives the subcommands their client.
func (c *adminCommand) AfterApply(ctx context.Context, con console, command *kong.Context) error {
	// Were these flags marked as required, the help would repeat them for every subcommand.
	if c.Server == "" || c.AdminToken == "" {
		return errors.New("give --server and --admin-token, or set TILECAST_SERVER and TILECAST_ADMIN_TOKEN")
	}
	server, err := httpapi.ParseServer(c.Server)
	if err != nil {
		return fmt.Errorf("--server: %w", err)
	}
	command.Bind(&adminClient{ctx: ctx, con: con, http: c.client(), server: server, token: strings.TrimSpace(c.AdminToken), asJSON: c.JSON})
	return nil
}

// adminClient calls the admin API and prints its answers, for the length of one command.
type adminClient struct {
	ctx    context.Context
	con    console
	http   *http.Client
	server *url.URL
	token  string
	asJSON bool
}

// adminPath is a path below /api/v1/admin. It keeps an id from being read as more than one part.
func adminPath(list, id string) string { return "/" + list + "/" + url.PathEscape(id) }

// upload is a body that goes as the multipart field "file".
type upload struct {
	name string
	data []byte
}

func encodeAdminBody(body any) (contentType string, data []byte, err error) {
	switch body := body.(type) {
	case nil:
		return "", nil, nil
	case upload:
		var encoded bytes.Buffer
		form := multipart.NewWriter(&encoded)
		// Writes to a buffer cannot fail.
		part, _ := form.CreateFormFile("file", terminal.Printable(body.name))
		_, _ = part.Write(body.data)
		_ = form.Close()
		return form.FormDataContentType(), encoded.Bytes(), nil
	default:
		data, err = json.Marshal(body)
		return "application/json", data, err
	}
}

// call returns the answer's JSON, which is {} for an answer with no body.
func (a *adminClient) call(method, path string, body any) (json.RawMessage, error) {
	ctx, cancel := context.WithTimeout(a.ctx, transferLimit)
	defer cancel()
	contentType, data, err := encodeAdminBody(body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, method, a.server.String()+"/api/v1/admin"+path, bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+a.token)
	if contentType != "" {
		request.Header.Set("Content-Type", contentType)
	}
	// A redirect would turn a change into a GET, which would seem to succeed.
	client := http.Client{Transport: a.http.Transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return nil, fmt.Errorf("%w; is tilecast running at --server?", err)
	}
	defer response.Body.Close()
	if refusal, refused := errors.AsType[*api.Error](httpapi.ResponseError(response)); refused {
		return nil, explain(refusal)
	}
	answer := json.RawMessage("{}")
	if response.StatusCode != http.StatusNoContent && response.StatusCode != http.StatusAccepted {
		if err := json.NewDecoder(response.Body).Decode(&answer); err != nil {
			return nil, fmt.Errorf("the answer is not tilecast's (%w); check --server", err)
		}
	}
	return answer, nil
}

// explain adds the fix where a flag is the cause. A message may quote a file's name.
func explain(refusal *api.Error) error {
	refusal.Message = terminal.Printable(refusal.Message)
	switch {
	case refusal.Status == http.StatusUnauthorized, refusal.Code == "forbidden":
		return fmt.Errorf("%w; give an operator's token as --admin-token or TILECAST_ADMIN_TOKEN", refusal)
	case refusal.Code == "":
		return fmt.Errorf("%w; check --server", refusal)
	default:
		return refusal
	}
}

// print writes the result as JSON, or else the words.
func (a *adminClient) print(result any, words string) error {
	if a.asJSON {
		return json.NewEncoder(a.con.out).Encode(result)
	}
	_, err := fmt.Fprint(a.con.out, terminal.PrintableLines(words))
	return err
}

func (a *adminClient) remove(path, done string) error {
	answer, err := a.call(http.MethodDelete, path, nil)
	if err != nil {
		return err
	}
	return a.print(answer, terminal.Printable(done)+"\n")
}

// record is something that can be shown by itself, as rows of a label and a value.
type record interface{ fields() [][]string }

// showRecord makes a request and prints its answer. With --json that is the server's own, whole.
func showRecord[R record](a *adminClient, method, path string, body any) error {
	answer, err := a.call(method, path, body)
	if err != nil {
		return err
	}
	var r R
	if err := json.Unmarshal(answer, &r); err != nil {
		return err
	}
	var given [][]string
	for _, field := range r.fields() {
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

func (l listing[Item]) fetch(a *adminClient) (items []json.RawMessage, total int, err error) {
	query := url.Values{}
	for name := range l.query {
		if l.query.Get(name) != "" {
			query[name] = l.query[name]
		}
	}
	items = []json.RawMessage{}
	for page := httpapi.Page(1); page != 0; {
		query.Set("page", fmt.Sprint(page))
		answer, err := a.call(http.MethodGet, l.path+"?"+query.Encode(), nil)
		if err != nil {
			return nil, 0, err
		}
		var paging httpapi.Paging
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

func (l listing[Item]) show(a *adminClient) error {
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
