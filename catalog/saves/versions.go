package saves

import (
	"database/sql"
	"math"
	"slices"
	"time"
)

const (
	maxVersions = 8
	// keptEndings is how many of them stay for being what a session, an import or a restore left.
	keptEndings = 3
)

// origin is how a version came about.
type origin string

const (
	played   origin = "played"
	imported origin = "imported"
	restored origin = "restored"
)

// version is the game's own files at one time.
type version struct {
	number  int64
	set     set
	lease   int64
	origin  origin
	savedAt time.Time
	files   manifest
}

const selectVersions = `SELECT number, kept, lease, origin, saved_at, manifest FROM save_versions`

func scanVersion(rows *sql.Rows, v *version) error {
	var savedAt int64
	err := rows.Scan(&v.number, &v.set, &v.lease, &v.origin, &savedAt, &v.files)
	v.savedAt = timeOf(savedAt)
	return err
}

// versions lists those of a set, newest first.
func (r record) versions(of set) ([]version, error) {
	return collect(r, scanVersion, selectVersions+isKey+` AND kept = $3 ORDER BY number DESC`, of)
}

// addVersion makes a version the newest of its set, unless that has the same files. It gives it its number.
func (r record) addVersion(next version) error {
	versions, err := r.versions(next.set)
	if err != nil {
		return err
	}
	var newest version
	if len(versions) > 0 {
		newest = versions[0]
	}
	if slices.Equal(newest.files, next.files) {
		return nil
	}
	if next.number, err = r.nextNumber(); err != nil {
		return err
	}
	err = r.exec(`INSERT INTO save_versions (player, game, number, kept, lease, origin, saved_at, manifest) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		next.number, next.set, next.lease, next.origin, next.savedAt.UnixMilli(), next.files)
	versions = slices.Insert(versions, 0, next)
	if err != nil || len(versions) <= maxVersions {
		return err
	}
	return r.exec(`DELETE FROM save_versions`+isKey+` AND number = $3`, versions[leastMissed(versions)].number)
}

func (r record) dropOlderVersions() error {
	return r.exec(`DELETE FROM save_versions` + isKey + ` AND kept = 0 AND number < (SELECT max(number) FROM save_versions` + isKey + ` AND kept = 0)`)
}

// leastMissed picks the version whose loss leaves the smallest gap for its age. So those that stay
// spread out into the past, however often a game writes. The newest, the oldest and the last endings stay.
func leastMissed(versions []version) int {
	pick, smallest, endings := 0, math.Inf(1), 0
	for i := 1; i < len(versions)-1; i++ {
		newer, v, older := versions[i-1], versions[i], versions[i+1]
		if v.lease != newer.lease || v.origin != played {
			endings++
			if endings <= keptEndings {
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
