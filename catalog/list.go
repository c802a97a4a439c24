package catalog

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/tilecast/tilecast/proto/api"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/httpapi"
)

const (
	maxQuery      = 200
	maxQueryWords = 10
)

// filter is a condition on games g, with its parameters.
type filter struct {
	conditions []string
	args       []any
}

// and takes a condition with a %s for each argument.
func (f *filter) and(condition string, args ...any) {
	var places []any
	for _, arg := range args {
		f.args = append(f.args, arg)
		places = append(places, "$"+strconv.Itoa(len(f.args)))
	}
	f.conditions = append(f.conditions, fmt.Sprintf(condition, places...))
}

func (f *filter) among(ids []string) {
	var args []any
	for _, id := range ids {
		args = append(args, db.Text(strings.TrimSpace(id)))
	}
	f.and("g.id IN (NULL"+strings.Repeat(", %s", len(ids))+")", args...)
}

func (f *filter) where() string {
	return " WHERE " + cmp.Or(strings.Join(f.conditions, " AND "), "TRUE")
}

func readFilter(query url.Values) (filter, error) {
	var f filter
	text, err := checkText("a search", query.Get("q"), maxQuery)
	if err != nil {
		return f, err
	}
	words, tags := strings.Fields(fold(text)), query["tag"]
	if len(words) > maxQueryWords || len(tags) > maxTags {
		return f, api.BadRequest.Errorf("a search may have %d words and %d tags", maxQueryWords, maxTags)
	}
	for _, word := range words {
		f.and(`g.search LIKE %s ESCAPE '\'`, db.Containing(word))
	}
	for _, tag := range tags {
		if tag, err = checkText("a tag", tag, maxTag); err != nil {
			return f, err
		}
		if tag != "" {
			f.and(`g.tag_keys LIKE %s ESCAPE '\'`, db.Containing(tagKeys(tag)))
		}
	}
	if query.Has("ids") {
		ids := strings.Split(query.Get("ids"), ",")
		if len(ids) > httpapi.PageSize {
			return f, api.BadRequest.Errorf("ids may name %d games", httpapi.PageSize)
		}
		f.among(ids)
	}
	return f, nil
}

// page picks the ids first, so that the games which it skips are never read whole.
func (f *filter) page(ctx context.Context, q db.Querier, page httpapi.Page) ([]entry, error) {
	return db.Collect(ctx, q, scanEntry, fmt.Sprintf(
		"%s WHERE g.id IN (SELECT id FROM games g %s ORDER BY sort_key, id LIMIT %d OFFSET %d) ORDER BY g.sort_key, g.id",
		selectEntries, f.where(), httpapi.PageSize, page.Offset()), f.args...)
}

func writeList[T any](w http.ResponseWriter, r *http.Request, d *db.DB, f filter, show func(entry) T) error {
	page, err := httpapi.ReadPage(r)
	if err != nil {
		return err
	}
	entries, err := f.page(r.Context(), d, page)
	if err != nil {
		return err
	}
	// A page that is not full is the last, which saves most searches a second pass.
	total := page.Offset() + len(entries)
	if len(entries) == httpapi.PageSize || (len(entries) == 0 && page > 1) {
		if err := d.QueryRowContext(r.Context(), "SELECT count(*) FROM games g"+f.where(), f.args...).Scan(&total); err != nil {
			return err
		}
	}
	games := make([]T, len(entries))
	for i, e := range entries {
		games[i] = show(e)
	}
	httpapi.WriteJSON(w, http.StatusOK, struct {
		Games []T `json:"games"`
		httpapi.Paging
	}{games, page.Of(total)})
	return nil
}

func (c *Catalog) listPublished(w http.ResponseWriter, r *http.Request) error {
	f, err := readFilter(r.URL.Query())
	if err != nil {
		return err
	}
	f.and("g.published")
	return writeList(w, r, c.db, f, entry.forPlayers)
}

func (c *Catalog) listAll(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	f, err := readFilter(query)
	if err != nil {
		return err
	}
	if text := query.Get("published"); text != "" {
		published, err := strconv.ParseBool(text)
		if err != nil {
			return api.BadRequest.Errorf("published must be true or false")
		}
		f.and("g.published = %s", published)
	}
	switch deleted, err := strconv.ParseBool(cmp.Or(query.Get("deleted"), "false")); {
	case err != nil:
		return api.BadRequest.Errorf("deleted must be true or false")
	case deleted:
		f.and("NOT " + notDeleted)
	default:
		f.and(notDeleted)
	}
	if verdict := query.Get("verdict"); verdict != "" {
		f.and("EXISTS (SELECT 1 FROM game_versions WHERE game = g.id AND number = g.version AND verdict = %s)", db.Text(verdict))
	}
	return writeList(w, r, c.db, f, entry.forOperators)
}

// Games returns the published games among at most 100 ids.
func (c *Catalog) Games(ctx context.Context, ids []string) (map[string]Game, error) {
	var f filter
	f.among(ids)
	f.and("g.published")
	entries, err := f.page(ctx, c.db, 1)
	games := map[string]Game{}
	for _, e := range entries {
		games[e.ID] = e.forPlayers()
	}
	return games, err
}

func (c *Catalog) getPublished(w http.ResponseWriter, r *http.Request) error {
	e, err := publishedEntry(r.Context(), c.db, gameID(r))
	if err == nil {
		httpapi.WriteJSON(w, http.StatusOK, e.forPlayers())
	}
	return err
}

func (c *Catalog) getAny(w http.ResponseWriter, r *http.Request) error {
	e, err := anyEntry(r.Context(), c.db, gameID(r))
	return writeEntry(w, e, err)
}

// writeEntry answers an operator with the game, unless there is an error to return.
func writeEntry(w http.ResponseWriter, e entry, err error) error {
	if err == nil {
		httpapi.WriteJSON(w, http.StatusOK, e.forOperators())
	}
	return err
}

type tagCount struct {
	Name  string `json:"name"`
	Games int    `json:"games"`
}

func (c *Catalog) listTags(w http.ResponseWriter, r *http.Request) error {
	sets, err := db.Collect(r.Context(), c.db, func(rows *sql.Rows, set *tagCount) error { return rows.Scan(&set.Name, &set.Games) },
		`SELECT tags, count(*) FROM games WHERE published = $1 AND tags > '' GROUP BY tags`, true)
	if err != nil {
		return err
	}
	bySpelling := map[string]int{}
	for _, set := range sets {
		for _, name := range splitLines(set.Name) {
			bySpelling[name] += set.Games
		}
	}
	tags, places := []tagCount{}, map[string]int{}
	for _, name := range slices.Sorted(maps.Keys(bySpelling)) {
		key := fold(name)
		if _, seen := places[key]; !seen {
			places[key], tags = len(tags), append(tags, tagCount{Name: name})
		}
		tags[places[key]].Games += bySpelling[name]
	}
	slices.SortStableFunc(tags, func(a, b tagCount) int { return b.Games - a.Games })
	httpapi.WriteJSON(w, http.StatusOK, map[string]any{"tags": tags})
	return nil
}
