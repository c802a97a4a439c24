package catalog

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tilecast/tilecast/catalog/blob"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/gamepack"
	"github.com/tilecast/tilecast/proto/api"
)

// Versions go only with their game, so one that a snapshot or a running game needs is always there.

// candidate is a package on its way to become a version.
type candidate struct {
	Package
	encoded      []byte
	digest, main string
	inspection   Inspection
	// scan is nil unless it has had a trial.
	scan *scan
}

func newCandidate(p Package) *candidate {
	encoded := p.Encode()
	return &candidate{Package: p, encoded: encoded, digest: blob.Digest(encoded), main: blob.Digest(p.Main)}
}

// asVersion has no verdict.
func (given *candidate) asVersion(number int) version {
	return version{
		GameVersion: api.GameVersion{
			Version: number, Package: given.digest, Bytes: len(given.encoded), Resources: len(given.Resources),
			Settings: given.Parameters.API(), CreatedAt: timeOf(time.Now().UnixMilli()),
		},
		parameters: given.Parameters, main: given.main, kind: given.inspection.Kind,
	}
}

func badPackage(err error) error {
	if errors.Is(err, gamepack.ErrTooLarge) {
		return api.TooLarge.Errorf("%v", err)
	}
	return api.BadPackage.Errorf("%v", err)
}

// versionsOf lists a game's versions, newest first.
func versionsOf(ctx context.Context, q db.Querier, game string) ([]version, error) {
	return db.Collect(ctx, q, scanVersion, "SELECT "+versionColumns+" FROM game_versions v WHERE game = $1 ORDER BY number DESC", game)
}

func indexOfPackage(versions []version, digest string) int {
	return slices.IndexFunc(versions, func(v version) bool { return v.Package == digest })
}

// use makes the candidate the game's current version, and adds it if it is new. The caller writes the game.
func (e *entry) use(ctx context.Context, tx *sql.Tx, given *candidate) error {
	versions, err := versionsOf(ctx, tx, e.ID)
	if err != nil {
		return err
	}
	if i := indexOfPackage(versions, given.digest); i >= 0 {
		e.current = versions[i]
		return nil
	}
	// Until its own trial, it goes by what is known of the version before.
	next := given.asVersion(len(versions) + 1)
	next.cover, next.saveNames = e.current.cover, e.current.saveNames
	parameters, err := json.Marshal(given.Parameters)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `
		INSERT INTO game_versions (game, number, package, main, bytes, resources, parameters, verdict, reason, cover,
			save_names, try_after, created_at, kind)
		VALUES ($1, $2, $3, $4, $5, $6, $7, '', '', $8, $9, 0, $10, $11)`,
		e.ID, next.Version, next.Package, next.main, next.Bytes, next.Resources, string(parameters), next.cover,
		strings.Join(next.saveNames, "\n"), next.CreatedAt.UnixMilli(), next.kind)
	if err != nil {
		return err
	}
	e.current = next
	if given.inspection.Verdict == "" {
		return nil
	}
	return e.current.record(ctx, tx, e.ID, given.inspection, given.scan)
}

var errUnknownPackage = api.UnknownPackage.Errorf("no game has a package with this digest")

// Fetch returns a version of any game in its stored form, checked against the digest.
func (c *Catalog) Fetch(ctx context.Context, digest string) ([]byte, error) {
	used, err := c.isUsed(ctx, digest)
	if err != nil {
		return nil, err
	}
	if !used {
		return nil, errUnknownPackage
	}
	encoded, err := c.store.Get(ctx, digest)
	if err != nil {
		return nil, c.storeError(ctx, err)
	}
	return encoded, nil
}

func (c *Catalog) open(ctx context.Context, digest string) (Package, error) {
	encoded, err := c.Fetch(ctx, digest)
	if err != nil {
		return Package{}, err
	}
	return gamepack.Decode(encoded)
}

type packageRequest struct {
	Digest string `path:"digest" doc:"SHA-256 of the body, in hex."`
	// The guard reads these two.
	Node   string   `query:"node" doc:"The node's name. With neither this nor a label, only games for all nodes are given."`
	Labels []string `query:"label,explode" doc:"Each of its labels, as KEY=VALUE."`
}

func (c *Catalog) downloadPackage(w http.ResponseWriter, r *http.Request, in *packageRequest) error {
	encoded, err := c.fetchForNode(r.Context(), in.Digest)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("ETag", `"`+in.Digest+`"`)
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(encoded))
	return nil
}

func (c *Catalog) listVersions(ctx context.Context, in *struct {
	ID string `path:"id"`
	api.PageQuery
}) (page api.GameVersionPage, err error) {
	e, err := anyEntry(ctx, c.db, in.ID)
	if err != nil {
		return page, err
	}
	versions, err := versionsOf(ctx, c.db, e.ID)
	shown := make([]api.GameVersion, len(versions))
	for i, v := range versions {
		shown[i] = v.GameVersion
	}
	page.Current = e.current.Version
	page.Versions, page.Paging = api.Slice(shown, in.PageQuery)
	return page, err
}
