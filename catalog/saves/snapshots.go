package saves

import (
	"database/sql"
	"errors"
	"time"

	"github.com/tilecast/tilecast/proto/ctlpb"
)

// autosaveSlot holds where the player left off. Their own slots count from 1.
const autosaveSlot = 0

// slotEntry says that a set has a snapshot in a slot.
type slotEntry struct {
	set     set
	slot    int
	savedAt time.Time
}

// slotEntries lists the snapshots of every set.
func (r record) slotEntries() ([]slotEntry, error) {
	scan := func(rows *sql.Rows, e *slotEntry) error {
		var savedAt int64
		err := rows.Scan(&e.set, &e.slot, &savedAt)
		e.savedAt = timeOf(savedAt)
		return err
	}
	return collect(r, scan, `SELECT kept, slot, saved_at FROM save_snapshots`+isKey+` ORDER BY kept, slot`)
}

func (r record) hasSnapshot(slot int) (found bool, err error) {
	err = r.row(`SELECT EXISTS (SELECT 1 FROM save_snapshots`+isKey+` AND kept = 0 AND slot = $3)`, slot).Scan(&found)
	return found, err
}

// readSnapshot puts a current snapshot and its files in a Progress. For an empty slot it does nothing.
func (r record) readSnapshot(slot int, into *ctlpb.Progress) error {
	var snapshot ctlpb.Snapshot
	var files manifest
	var digest string
	err := r.row(`SELECT package, manifest, digest, data, charge_key, journal FROM save_snapshots`+isKey+` AND kept = 0 AND slot = $3`, slot).
		Scan(&snapshot.Package, &files, &digest, &snapshot.Data, &snapshot.ChargeKey, &snapshot.Journal)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return nil
	case err != nil:
		return err
	case digest != "" && digest != ctlpb.Digest(snapshot.GetData()):
		return damaged("the snapshot")
	}
	if slot == autosaveSlot {
		if err := r.addPieces(&snapshot); err != nil {
			return err
		}
	}
	snapshot.WithoutSaves = files != nil
	if snapshot.Files, err = r.readFiles(files, into); err == nil {
		into.Snapshot = &snapshot
	}
	return err
}

// writeSnapshot fills a slot, or empties it for nil. It takes the sizes that storeContents returned.
func (r record) writeSnapshot(in set, slot int, snapshot *ctlpb.Snapshot, sizes map[string]int) (err error) {
	if snapshot == nil {
		return r.exec(`DELETE FROM save_snapshots`+isKey+` AND kept = $3 AND slot = $4`, in, slot)
	}
	var files manifest
	if snapshot.GetWithoutSaves() {
		if files, err = newManifest(snapshot.GetFiles(), sizes); err != nil {
			return err
		}
	}
	data, journal := snapshot.GetData(), notNull(snapshot.GetJournal())
	return r.exec(`
		INSERT INTO save_snapshots (player, game, kept, slot, package, saved_at, manifest, digest, bytes, data, charge_key, journal)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)
		ON CONFLICT (player, game, kept, slot) DO UPDATE SET package = excluded.package, saved_at = excluded.saved_at,
			manifest = excluded.manifest, digest = excluded.digest, bytes = excluded.bytes, data = excluded.data,
			charge_key = excluded.charge_key, journal = excluded.journal`,
		in, slot, snapshot.GetPackage(), r.now.UnixMilli(), files, ctlpb.Digest(data), len(data)+len(journal), data, snapshot.GetChargeKey(), journal)
}

// writeGame stores a save's files and autosave in a set. An autosave that is older than the files
// would take them back with it, so a save without one empties that slot.
func (r record) writeGame(in set, save *ctlpb.Progress) error {
	sizes, err := r.writeFiles(in, save)
	if err != nil {
		return err
	}
	if in == current {
		if err := r.beginJournal(save); err != nil {
			return err
		}
	}
	return r.writeSnapshot(in, autosaveSlot, save.GetSnapshot(), sizes)
}

// writeFiles stores a save's files, and what it delivers. It returns the sizes that storeContents did.
func (r record) writeFiles(in set, save *ctlpb.Progress) (map[string]int, error) {
	sizes, err := r.storeContents(save.GetContents())
	if err != nil {
		return nil, err
	}
	files, err := newManifest(save.GetFiles(), sizes)
	if err != nil {
		return nil, err
	}
	if err := r.addVersion(version{set: in, lease: int64(save.GetLease()), origin: played, savedAt: r.now, files: files}); err != nil {
		return nil, err
	}
	if err := r.notePassword(save); err != nil {
		return nil, err
	}
	return sizes, r.deliver(save)
}
