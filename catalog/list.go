package catalog

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/gamepack"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/proto/api"
)

const (
	maxQuery      = 200
	maxQueryWords = 10
)

// filter is a condition on games g, with its parameters.
type filter struct {
	conditions []string
	args       []any
	// first is what orders the games before the library's order does, with a comma after it.
	first string
}

// and takes a condition with a %s for each argument.
func (f *filter) and(condition string, args ...any) {
	var placeholders []any
	for _, arg := range args {
		f.args = append(f.args, arg)
		placeholders = append(placeholders, "$"+strconv.Itoa(len(f.args)))
	}
	f.conditions = append(f.conditions, fmt.Sprintf(condition, placeholders...))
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

// readFilter takes the repeated and the empty parameters from the URL, since huma drops a list whose first value is empty.
func readFilter(ctx context.Context, in api.GameQuery) (f filter, err error) {
	_, r := httpapi.Exchange(ctx)
	query := r.URL.Query()
	text, err := checkText("a search", in.Text, maxQuery)
	if err != nil {
		return f, err
	}
	words, tags := strings.Fields(searchForm(text)), query["tag"]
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
		f.among(in.IDs)
	}
	return f, nil
}

// page picks the ids first, so that the games which it skips are never read whole.
func (f *filter) page(ctx context.Context, q db.Querier, page api.PageQuery) ([]entry, error) {
	return db.Collect(ctx, q, scanEntry, fmt.Sprintf(
		"%s WHERE g.id IN (SELECT id FROM games g %s ORDER BY %s LIMIT %d OFFSET %d) ORDER BY %[3]s",
		selectEntries, f.where(), f.first+"g.sort_key, g.id", page.Size(), page.Offset()), f.args...)
}

func list[T any](ctx context.Context, d *db.DB, f filter, page api.PageQuery, show func(entry) T) ([]T, api.Paging, error) {
	entries, err := f.page(ctx, d, page)
	if err != nil {
		return nil, api.Paging{}, err
	}
	paging, err := page.Holding(len(entries), func() (total int, err error) {
		err = d.QueryRowContext(ctx, "SELECT count(*) FROM games g"+f.where(), f.args...).Scan(&total)
		return total, err
	})
	games := make([]T, len(entries))
	for i, e := range entries {
		games[i] = show(e)
	}
	return games, paging, err
}

func (c *Catalog) listPublished(ctx context.Context, in *api.GameQuery) (page api.GamePage, err error) {
	// Anybody may ask, so no request may cost much.
	if in.Size() > api.PageSize {
		return page, api.BadRequest.Errorf("per_page may be at most %d in this list", api.PageSize)
	}
	f, err := readFilter(ctx, *in)
	if err != nil {
		return page, err
	}
	f.and("g.published")
	if len(in.IDs) == 0 {
		f.and("g.id <> %s", gamepack.TestGame)
	}
	page.Games, page.Paging, err = list(ctx, c.db, f, in.PageQuery, entry.forPlayers)
	return page, err
}

// Games returns the published games among at most 100 ids.
func (c *Catalog) Games(ctx context.Context, ids []string) (map[string]api.Game, error) {
	var f filter
	f.among(ids)
	f.and("g.published")
	entries, err := f.page(ctx, c.db, api.PageQuery{Page: 1})
	games := map[string]api.Game{}
	for _, e := range entries {
		games[e.ID] = e.forPlayers()
	}
	return games, err
}

func (c *Catalog) getPublished(ctx context.Context, in *gamePath) (api.Game, error) {
	e, err := visibleEntry(ctx, c.db, in.ID)
	return e.forPlayers(), err
}

func (c *Catalog) getAny(ctx context.Context, in *gamePath) (api.AdminGame, error) {
	e, err := anyEntry(ctx, c.db, in.ID)
	return e.forOperators(), err
}

func (c *Catalog) listTags(ctx context.Context, _ *struct{}) (api.Tags, error) {
	sets, err := db.Collect(ctx, c.db, scanCount,
		`SELECT tags, count(*) FROM games WHERE published = $1 AND id <> $2 AND tags > '' GROUP BY tags`, true, gamepack.TestGame)
	return api.Tags{Tags: countTags(sets)}, err
}

// countTags takes each game's tags as they are stored, with how many games have just those.
func countTags(sets []api.Tag) []api.Tag {
	bySpelling := map[string]int{}
	for _, set := range sets {
		for _, name := range splitLines(set.Name) {
			bySpelling[name] += set.Games
		}
	}
	tags, indexes := []api.Tag{}, map[string]int{}
	for _, name := range slices.Sorted(maps.Keys(bySpelling)) {
		key := fold(name)
		if _, seen := indexes[key]; !seen {
			indexes[key], tags = len(tags), append(tags, api.Tag{Name: name})
		}
		tags[indexes[key]].Games += bySpelling[name]
	}
	slices.SortStableFunc(tags, func(a, b api.Tag) int { return b.Games - a.Games })
	return tags
}
