package catalog

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/gamepack"
	"github.com/tilecast/tilecast/proto/api"
)

// entry is a row of games, with the version in which new sessions begin.
type entry struct {
	api.Game
	published        bool
	order            int
	uploadedCover    string
	imported         string
	listed           listed
	created, updated time.Time
	// purgeAt is when a deleted game goes for good. It is zero for any other.
	purgeAt time.Time
	current version
}

// version is a row of game_versions.
type version struct {
	api.GameVersion

	parameters gamepack.Parameters
	main       string
	kind       string
	cover      string
	saveNames  []string
}

func (e entry) isPublished() bool { return e.published && !e.isDeleted() }

func (e entry) cover() string { return cmp.Or(e.uploadedCover, e.current.cover) }

// shownBelow gives the game its kind, and the path of its cover, which changes when the picture does.
func (e entry) shownBelow(prefix string) api.Game {
	e.Kind, e.Unlisted = e.current.kind, e.ID == gamepack.TestGame
	if digest := e.cover(); digest != "" {
		e.Cover = prefix + e.ID + "/cover?v=" + coverTag(digest)
	}
	return e.Game
}

func (e entry) forPlayers() api.Game { return e.shownBelow("/api/v1/games/") }

func (e entry) forOperators() api.AdminGame {
	return api.AdminGame{
		Game: e.shownBelow("/api/v1/admin/games/"), GameVersion: e.current.GameVersion,
		Published: e.isPublished(), Order: e.order, CoverUploaded: e.uploadedCover != "",
		CreatedAt: e.created, UpdatedAt: e.updated, PurgeAt: e.purgeAt,
	}
}

const (
	versionColumns = `v.number, v.package, v.main, v.kind, v.bytes, v.resources, v.parameters, v.verdict, v.reason, v.cover,
		v.save_names, v.created_at, v.charges`
	selectEntries = `SELECT g.id, g.bundled, g.published OR g.was_published, g.position, g.title, g.vendor, g.description, g.tags, g.cover,
		g.imported, g.listed, g.created_at, g.updated_at, g.purge_at, ` + versionColumns + `
		FROM games g JOIN game_versions v ON v.game = g.id AND v.number = g.version `
)

func scanEntry(rows *sql.Rows, e *entry) error {
	var tags string
	var listed []byte
	var created, updated, purgeAt int64
	err := scanWithVersion(rows, &e.current, &e.ID, &e.Bundled, &e.published, &e.order, &e.Title, &e.Vendor, &e.Description,
		&tags, &e.uploadedCover, &e.imported, &listed, &created, &updated, &purgeAt)
	if err == nil && len(listed) > 0 {
		err = json.Unmarshal(listed, &e.listed)
	}
	e.Tags, e.created, e.updated = splitLines(tags), timeOf(created), timeOf(updated)
	if purgeAt != 0 {
		e.purgeAt = timeOf(purgeAt)
	}
	return err
}

func scanVersion(rows *sql.Rows, v *version) error { return scanWithVersion(rows, v) }

// scanWithVersion reads a row that ends in versionColumns.
func scanWithVersion(rows *sql.Rows, v *version, before ...any) error {
	var text, charges []byte
	var saveNames string
	var created int64
	err := rows.Scan(append(before, &v.Version, &v.Package, &v.main, &v.kind, &v.Bytes, &v.Resources, &text, &v.Verdict, &v.Reason,
		&v.cover, &saveNames, &created, &charges)...)
	if err == nil && len(charges) > 0 {
		err = json.Unmarshal(charges, &v.Charges)
	}
	if err != nil {
		return err
	}
	v.parameters, err = gamepack.ParseParameters(text)
	v.Settings, v.saveNames, v.CreatedAt = v.parameters.API(), splitLines(saveNames), timeOf(created)
	return err
}

func timeOf(milliseconds int64) time.Time { return time.UnixMilli(milliseconds).UTC() }

func splitLines(text string) []string {
	if text == "" {
		return []string{}
	}
	return strings.Split(text, "\n")
}

// findEntry returns the oldest game that meets a condition, and a deleted one only if no other does.
func findEntry(ctx context.Context, q db.Querier, condition string, args ...any) (entry, error) {
	found, err := db.Collect(ctx, q, scanEntry, selectEntries+"WHERE "+condition+" ORDER BY g.purge_at, g.created_at, g.id LIMIT 1", args...)
	if err != nil {
		return entry{}, err
	}
	if len(found) == 0 {
		return entry{}, ErrUnknownGame
	}
	return found[0], nil
}

// storedEntry finds a deleted game too.
func storedEntry(ctx context.Context, q db.Querier, id string) (entry, error) {
	return findEntry(ctx, q, "g.id = $1", db.Text(id))
}

// anyEntry finds a game that is published or hidden.
func anyEntry(ctx context.Context, q db.Querier, id string) (entry, error) {
	return findEntry(ctx, q, "g.id = $1 AND "+notDeleted, db.Text(id))
}

func publishedEntry(ctx context.Context, q db.Querier, id string) (entry, error) {
	return findEntry(ctx, q, "g.id = $1 AND g.published", db.Text(id))
}

// visibleEntry finds a hidden game too for an operator who is logged in, so that they can try it.
// A token does not count: a company's site may show its players what it reads with one.
func visibleEntry(ctx context.Context, q db.Querier, id string) (entry, error) {
	if caller := access.From(ctx); caller.Role == access.Operator && !caller.Token {
		return anyEntry(ctx, q, id)
	}
	return publishedEntry(ctx, q, id)
}

// write adds or replaces the game's row.
func (e *entry) write(ctx context.Context, tx *sql.Tx) error {
	e.updated = timeOf(time.Now().UnixMilli())
	e.created = cmp.Or(e.created, e.updated)
	var purgeAt int64
	if e.isDeleted() {
		purgeAt = e.purgeAt.UnixMilli()
	}
	listed, _ := json.Marshal(e.listed) // Texts always marshal.
	_, err := tx.ExecContext(ctx, `
		INSERT INTO games (id, bundled, published, version, position, title, vendor, description, tags, cover, imported,
			sort_key, search, tag_keys, created_at, updated_at, purge_at, was_published, listed)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19)
		ON CONFLICT (id) DO UPDATE SET published = $3, version = $4, position = $5, title = $6, vendor = $7, description = $8,
			tags = $9, cover = $10, imported = $11, sort_key = $12, search = $13, tag_keys = $14, updated_at = $16,
			purge_at = $17, was_published = $18, listed = $19`,
		e.ID, e.Bundled, e.isPublished(), e.current.Version, e.order, e.Title, e.Vendor, e.Description, strings.Join(e.Tags, "\n"),
		e.uploadedCover, e.imported, e.sortKey(), e.searchText(), tagKeys(e.Tags...), e.created.UnixMilli(), e.updated.UnixMilli(),
		purgeAt, e.published && e.isDeleted(), string(listed))
	return err
}

// change applies edit to a game in one transaction. It may call edit more than once.
func (c *Catalog) change(ctx context.Context, id string, edit func(tx *sql.Tx, e *entry) error) (e entry, err error) {
	err = c.db.Tx(ctx, func(tx *sql.Tx) (err error) {
		if e, err = anyEntry(ctx, tx, id); err != nil {
			return err
		}
		if err := edit(tx, &e); err != nil {
			return err
		}
		return e.write(ctx, tx)
	})
	return e, err
}

// Package returns the digest of the version in which the caller's new session begins. Only an operator gets a hidden game's.
func (c *Catalog) Package(ctx context.Context, game string) (digest string, err error) {
	find := publishedEntry
	if access.From(ctx).Role == access.Operator {
		find = anyEntry
	}
	e, err := find(ctx, c.db, game)
	return e.current.Package, err
}

// CurrentVersion returns its number, for a published or hidden game.
func (c *Catalog) CurrentVersion(ctx context.Context, game string) (int, error) {
	e, err := anyEntry(ctx, c.db, game)
	return e.current.Version, err
}

// Game returns a game that the caller may see.
func (c *Catalog) Game(ctx context.Context, id string) (api.Game, error) {
	e, err := visibleEntry(ctx, c.db, id)
	return e.forPlayers(), err
}

// Exists reports whether there is such a game. A deleted one counts until it is purged, so that its last saves are stored.
func (c *Catalog) Exists(ctx context.Context, id string) (bool, error) {
	_, err := storedEntry(ctx, c.db, id)
	if errors.Is(err, ErrUnknownGame) {
		return false, nil
	}
	return err == nil, err
}

// Title returns that of any game, even a deleted one, or "" if there is no such game.
func (c *Catalog) Title(ctx context.Context, id string) (string, error) {
	e, err := storedEntry(ctx, c.db, id)
	if errors.Is(err, ErrUnknownGame) {
		return "", nil
	}
	return e.Title, err
}
