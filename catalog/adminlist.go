package catalog

import (
	"cmp"
	"context"
	"database/sql"
	"strings"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/proto/api"
)

// The operator's list: its filters and orders, and what there is to filter by.

// verdictUntried stands for no verdict in a filter.
const verdictUntried = "untried"

// ofCurrent gives a column of the current version of games g.
func ofCurrent(column string) string {
	return "(SELECT " + column + " FROM game_versions WHERE game = g.id AND number = g.version)"
}

var (
	verdictOfGame = "coalesce(nullif(" + ofCurrent("verdict") + ", ''), '" + verdictUntried + "')"
	kindOfGame    = ofCurrent("kind")

	// sortColumns are those of the parameter sort. A sort key has five bytes before its title.
	sortColumns = map[string]string{
		"title": "substr(g.sort_key, 6)", "added": "g.created_at", "updated": "g.updated_at", "size": ofCurrent("bytes"), "verdict": verdictOfGame,
	}
)

type adminQuery struct {
	api.GameQuery
	Published bool   `query:"published" doc:"Without it, both published and hidden games are listed."`
	Deleted   bool   `query:"deleted" doc:"Lists the deleted games in place of the others."`
	Verdict   string `query:"verdict" doc:"That of the current version, or untried."`
	Kind      string `query:"kind"`
	OrderBy   string `query:"order_by" enum:"title,-title,added,-added,updated,-updated,size,-size,verdict,-verdict" doc:"A minus turns it round. The default is the library's order."`
}

func (in adminQuery) filter(ctx context.Context) (filter, error) {
	f, err := readFilter(ctx, in.GameQuery)
	if _, r := httpapi.Exchange(ctx); r.URL.Query().Get("published") != "" {
		f.and("g.published = %s", in.Published)
	}
	f.and("(g.purge_at <> 0) = %s", in.Deleted)
	if in.Verdict != "" {
		f.and(verdictOfGame+" = %s", db.Text(in.Verdict))
	}
	if in.Kind != "" {
		f.and(kindOfGame+" = %s", db.Text(in.Kind))
	}
	if name, isReversed := strings.CutPrefix(in.OrderBy, "-"); isReversed {
		f.first = sortColumns[name] + " DESC, "
	} else if name != "" {
		f.first = sortColumns[name] + ", "
	}
	return f, err
}

func (c *Catalog) listAll(ctx context.Context, in *adminQuery) (page api.AdminGamePage, err error) {
	f, err := in.filter(ctx)
	if err != nil {
		return page, err
	}
	page.Games, page.Paging, err = list(ctx, c.db, f, in.PageQuery, entry.forOperators)
	return page, err
}

func (c *Catalog) listIDs(ctx context.Context, in *adminQuery) (api.GameIDs, error) {
	f, err := in.filter(ctx)
	if err != nil {
		return api.GameIDs{}, err
	}
	ids, err := db.Column[string](ctx, c.db, "SELECT id FROM games g"+f.where()+" ORDER BY g.sort_key, g.id", f.args...)
	return api.GameIDs{Games: append([]string{}, ids...)}, err
}

// listFacets counts verdicts and kinds without their own filter, so that each count is what choosing it would list.
func (c *Catalog) listFacets(ctx context.Context, in *adminQuery) (facets api.GameFacets, err error) {
	anyVerdict, anyKind := *in, *in
	anyVerdict.Verdict, anyKind.Kind = "", ""
	var errs [3]error
	facets.Verdicts, errs[0] = c.countBy(ctx, verdictOfGame, anyVerdict)
	facets.Kinds, errs[1] = c.countBy(ctx, kindOfGame, anyKind)
	facets.Tags, errs[2] = c.countBy(ctx, "g.tags", *in)
	facets.Tags = countTags(facets.Tags)
	return facets, cmp.Or(errs[:]...)
}

func (c *Catalog) countBy(ctx context.Context, column string, in adminQuery) ([]api.Tag, error) {
	f, err := in.filter(ctx)
	if err != nil {
		return nil, err
	}
	counts, err := db.Collect(ctx, c.db, scanCount,
		"SELECT name, count(*) FROM (SELECT "+column+" AS name FROM games g"+f.where()+") named GROUP BY name ORDER BY count(*) DESC, name", f.args...)
	return append([]api.Tag{}, counts...), err
}

func scanCount(rows *sql.Rows, count *api.Tag) error { return rows.Scan(&count.Name, &count.Games) }
