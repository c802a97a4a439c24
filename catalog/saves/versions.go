package saves

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/tilecast/tilecast/catalog/blob"
	"github.com/tilecast/tilecast/internal/db"
)

const (
	maxVersions = 8
	// keptEndings is how many of them are kept for being what a visit, an import or a restore left.
	keptEndings = 3
)

// origin is how a version came about.
type origin string

const (
	played   origin = "played"
	imported origin = "imported"
	restored origin = "restored"
)

// file is one line of a version's manifest.
type file struct {
	Name   string `json:"name"`
	Digest string `json:"digest"`
	Bytes  int    `json:"bytes"`
}

// fileSet is a game's own files, ready to store.
type fileSet struct {
	manifest []file
	contents map[string][]byte // by digest
}

func newFileSet(files map[string][]byte) fileSet {
	set := fileSet{manifest: []file{}, contents: map[string][]byte{}}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		digest := blob.Digest(files[name])
		set.manifest = append(set.manifest, file{name, digest, len(files[name])})
		set.contents[digest] = files[name]
	}
	return set
}

type version struct {
	number   int64
	lease    int64
	origin   origin
	savedAt  time.Time
	manifest []file
}

// versions lists them newest first, so the first is the current one.
func (k key) versions(ctx context.Context, q db.Querier) ([]version, error) {
	scan := func(rows *sql.Rows, v *version) error {
		var savedAt int64
		var manifest []byte
		if err := rows.Scan(&v.number, &v.lease, &v.origin, &savedAt, &manifest); err != nil {
			return err
		}
		v.savedAt = timeOf(savedAt)
		return json.Unmarshal(manifest, &v.manifest)
	}
	return db.Collect(ctx, q, scan,
		`SELECT number, lease, origin, saved_at, manifest FROM save_versions`+isKey+` ORDER BY number DESC`, k.player, k.game)
}

// read returns a version's files by name.
func (k key) read(ctx context.Context, tx *sql.Tx, v version) (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, f := range v.manifest {
		var data []byte
		err := tx.QueryRowContext(ctx, `SELECT data FROM save_contents`+isKey+` AND digest = $3`, k.player, k.game, f.Digest).Scan(&data)
		if err != nil {
			return nil, fmt.Errorf("reading the saved file %q: %w", f.Name, err)
		}
		files[f.Name] = data
	}
	return files, nil
}

func (k key) readCurrent(ctx context.Context, tx *sql.Tx) (map[string][]byte, error) {
	versions, err := k.versions(ctx, tx)
	if len(versions) == 0 {
		return map[string][]byte{}, err
	}
	return k.read(ctx, tx, versions[0])
}

// write makes the files the current version, unless they are already. next lacks only its number and manifest.
func (k key) write(ctx context.Context, tx *sql.Tx, files fileSet, next version) error {
	versions, err := k.versions(ctx, tx)
	if err != nil {
		return err
	}
	var current version
	if len(versions) > 0 {
		current = versions[0]
	}
	if slices.Equal(current.manifest, files.manifest) {
		return nil
	}
	stored := digestsOf(versions)
	for digest, data := range files.contents {
		if stored[digest] {
			continue
		}
		_, err := tx.ExecContext(ctx, `INSERT INTO save_contents (player, game, digest, bytes, data) VALUES ($1, $2, $3, $4, $5)`,
			k.player, k.game, digest, len(data), notNull(data))
		if err != nil {
			return err
		}
	}
	next.number, next.manifest = current.number+1, files.manifest
	manifest, err := json.Marshal(next.manifest)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx,
		`INSERT INTO save_versions (player, game, number, lease, origin, saved_at, manifest) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		k.player, k.game, next.number, next.lease, next.origin, next.savedAt.UnixMilli(), string(manifest))
	if versions = slices.Insert(versions, 0, next); err != nil || len(versions) <= maxVersions {
		return err
	}
	return k.drop(ctx, tx, versions, leastMissed(versions))
}

// notNull is for drivers, which store a nil slice as NULL.
func notNull(data []byte) []byte {
	if data == nil {
		return []byte{}
	}
	return data
}

func digestsOf(versions []version) map[string]bool {
	digests := map[string]bool{}
	for _, v := range versions {
		for _, f := range v.manifest {
			digests[f.Digest] = true
		}
	}
	return digests
}

// drop deletes one of the versions, with the contents that no other has.
func (k key) drop(ctx context.Context, tx *sql.Tx, versions []version, i int) error {
	needed := digestsOf(slices.Concat(versions[:i], versions[i+1:]))
	for _, f := range versions[i].manifest {
		if needed[f.Digest] {
			continue
		}
		if _, err := tx.ExecContext(ctx, `DELETE FROM save_contents`+isKey+` AND digest = $3`, k.player, k.game, f.Digest); err != nil {
			return err
		}
	}
	_, err := tx.ExecContext(ctx, `DELETE FROM save_versions`+isKey+` AND number = $3`, k.player, k.game, versions[i].number)
	return err
}

// leastMissed picks the version whose loss leaves the smallest gap for its age. So those that stay
// spread out into the past, however often a game writes. The newest, the oldest and the last endings stay.
func leastMissed(versions []version) int {
	pick, smallest, endings := 0, math.Inf(1), 0
	for i := 1; i < len(versions)-1; i++ {
		newer, v, older := versions[i-1], versions[i], versions[i+1]
		if v.lease != newer.lease || v.origin != played {
			if endings++; endings <= keptEndings {
				continue
			}
		}
		// The extra second keeps versions of one moment, or of replicas whose clocks differ, comparable.
		gap, age := newer.savedAt.Sub(older.savedAt).Abs()+time.Second, versions[0].savedAt.Sub(older.savedAt).Abs()+time.Second
		if share := float64(gap) / float64(age); share <= smallest {
			pick, smallest = i, share
		}
	}
	return pick
}
