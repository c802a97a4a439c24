package saves

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/tilecast/tilecast/proto/api"

	"github.com/tilecast/tilecast/catalog"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// Versions and snapshots name their files in manifests. The bytes are stored by digest: once for a record,
// or once for the game if they are an asset.

const (
	maxFiles     = 4096
	maxNameBytes = 512
)

var errMissingContents = api.MissingContents.Errorf("the store lacks a file that was left out; send them all")

// damaged is the error for stored bytes that no longer match their digest.
func damaged(what string) error {
	return api.DamagedSave.Errorf("%s is damaged on the server; an older version may be whole", what)
}

// file is one line of a manifest.
type file struct {
	Name   string `json:"name"`
	Digest string `json:"digest"`
	Bytes  int    `json:"bytes"`
}

// manifest lists files in the order of their names. It is stored as JSON, and nil as empty text.
type manifest []file

func (m manifest) Value() (driver.Value, error) {
	if m == nil {
		return "", nil
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	// Escapes would make a name six times its length.
	encoder.SetEscapeHTML(false)
	err := encoder.Encode([]file(m))
	return text.String(), err
}

func (m *manifest) Scan(column any) error {
	var text sql.NullString
	if err := text.Scan(column); err != nil || text.String == "" {
		return err
	}
	if json.Unmarshal([]byte(text.String), (*[]file)(m)) != nil {
		// No content has this digest, so only what needs these files fails, as for any other damage.
		*m = manifest{{Name: "list", Digest: "damaged"}}
	}
	return nil
}

func checkFiles[T any](files map[string]T) error {
	if len(files) > maxFiles {
		return tooLarge("a game may save %d files", maxFiles)
	}
	for name := range files {
		if len(name) > maxNameBytes || name == "." || !fs.ValidPath(name) {
			return api.BadRequest.Errorf("%.100q is not a relative name of at most %d bytes", name, maxNameBytes)
		}
	}
	return nil
}

func scanSize(rows *sql.Rows, f *file) error { return rows.Scan(&f.Digest, &f.Bytes) }

func sizesOf(files []file) map[string]int {
	sizes := make(map[string]int, len(files))
	for _, f := range files {
		sizes[f.Digest] = f.Bytes
	}
	return sizes
}

// ownContents returns the size of each content that is stored for this record, by digest.
func (r record) ownContents() (map[string]int, error) {
	stored, err := collect(r, scanSize, `SELECT digest, bytes FROM save_contents`+isKey)
	return sizesOf(stored), err
}

// storeContents stores the bytes that came with a save, whose digests have been checked.
// It returns the size of every content that a manifest may now name.
func (r record) storeContents(contents map[string][]byte) (map[string]int, error) {
	for _, digest := range slices.Sorted(maps.Keys(contents)) {
		if err := r.storeContent(digest, contents[digest]); err != nil {
			return nil, err
		}
	}
	sizes, err := r.ownContents()
	if err != nil {
		return nil, err
	}
	assets, err := r.storedAssets()
	maps.Copy(sizes, assets)
	return sizes, err
}

// storeContent writes bytes again that are there already, which mends any damage.
func (r record) storeContent(digest string, data []byte) error {
	isAsset, err := catalog.IsAsset(r.ctx, r.tx, r.game, digest)
	switch {
	case err != nil:
		return err
	case isAsset:
		return catalog.StoreAsset(r.ctx, r.tx, r.game, digest, data)
	}
	return r.exec(`INSERT INTO save_contents (player, game, digest, bytes, data) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (player, game, digest) DO UPDATE SET data = excluded.data`, digest, len(data), notNull(data))
}

// notNull is for drivers, which store a nil slice as NULL.
func notNull(data []byte) []byte {
	if data == nil {
		return []byte{}
	}
	return data
}

// newManifest lists files, given their digests by name and what storeContents returned.
func newManifest(digests map[string]string, sizes map[string]int) (manifest, error) {
	files := manifest{}
	for _, name := range slices.Sorted(maps.Keys(digests)) {
		size, stored := sizes[digests[name]]
		if !stored {
			return nil, errMissingContents
		}
		files = append(files, file{name, digests[name], size})
	}
	return files, nil
}

// readFiles adds a manifest's bytes to a Progress, and returns their digests by name.
func (r record) readFiles(files manifest, into *ctlpb.Progress) (map[string]string, error) {
	if into.Contents == nil {
		into.Contents = map[string][]byte{}
	}
	digests := make(map[string]string, len(files))
	for _, f := range files {
		digests[f.Name] = f.Digest
		if _, read := into.Contents[f.Digest]; read {
			continue
		}
		data, err := r.readContent(f)
		if err != nil {
			return nil, err
		}
		into.Contents[f.Digest] = data
	}
	return digests, nil
}

func (r record) readContent(f file) (data []byte, err error) {
	err = r.row(`SELECT data FROM save_contents`+isKey+` AND digest = $3`, f.Digest).Scan(&data)
	switch {
	case err == nil && ctlpb.Digest(data) == f.Digest:
		return data, nil
	case err != nil && !errors.Is(err, sql.ErrNoRows):
		return nil, err
	}
	if data, err = r.readAsset(f.Digest); data == nil && err == nil {
		return nil, damaged("the saved file " + f.Name)
	}
	return data, err
}

// tier orders the sets of a record. The first tier that names a content pays for it.
type tier int

const (
	currentTier tier = iota
	// Offers are bounded by their number, and count against no quota.
	_
	keptTier
	tiers
)

// settle deletes the contents that no manifest names any more, and notes what the record takes.
func (r record) settle() error {
	type holder struct {
		tier  tier
		files manifest
		bytes int
	}
	// Most manifests are copies of one another, and are read once.
	holders, err := collect(r, func(rows *sql.Rows, h *holder) error { return rows.Scan(&h.tier, &h.files, &h.bytes) }, `
		SELECT CASE WHEN kept = 0 THEN 0 WHEN kept IN (SELECT number FROM save_kept`+isKey+` AND offered) THEN 1 ELSE 2 END,
			manifest, CAST(sum(length(manifest) + bytes) AS BIGINT)
		FROM (SELECT kept, manifest, 0 AS bytes FROM save_versions`+isKey+`
			UNION ALL SELECT kept, manifest, bytes FROM save_snapshots`+isKey+`) AS holders
		GROUP BY 1, 2 ORDER BY 1`)
	if err != nil {
		return err
	}
	unnamed, err := r.ownContents()
	if err != nil {
		return err
	}
	var used [tiers]int
	for _, h := range holders {
		for _, f := range h.files {
			h.bytes += unnamed[f.Digest]
			delete(unnamed, f.Digest)
		}
		used[h.tier] += h.bytes
	}
	for digest := range unnamed {
		if err := r.exec(`DELETE FROM save_contents`+isKey+` AND digest = $3`, digest); err != nil {
			return err
		}
	}
	return r.exec(`UPDATE saves SET bytes = $3, kept_bytes = $4`+isKey, used[currentTier], used[keptTier])
}
