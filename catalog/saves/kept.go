package saves

import (
	"database/sql"
	"slices"
	"time"
)

// A kept version is progress that was set aside, and that the player can bring back.

const (
	// keptFor is how long one lasts. For an offer, that begins when the player has answered.
	keptFor = 14 * day
	// maxKept bounds those of one game. Past maxOffers, the oldest offer becomes an ordinary one.
	maxKept   = 200
	maxOffers = 8
)

// reason is why a version is kept.
type reason string

const (
	beforeLoad    reason = "load"
	beforeRestart reason = "restart"
	beforeRewind  reason = "rewind"
	beforeRestore reason = "restore"
	beforeImport  reason = "import"
	beforeDelete  reason = "delete"
	formerSlot    reason = "slot"
	// gameEnded is for the last autosave of a game that then exited or crashed.
	gameEnded reason = "ended"

	unrestorable reason = "unrestorable"
	cameLate     reason = "late"
	fromGuest    reason = "guest"
	// wasMoved is for the autosave of a player whom the operator moved to another version of the game.
	wasMoved reason = "moved"
)

// isOffered says that the player did not choose this, and so is asked which to go on from.
func (why reason) isOffered() bool {
	return why == unrestorable || why == cameLate || why == fromGuest || why == wasMoved
}

type keptVersion struct {
	set     set
	reason  reason
	offered bool
	keptAt  time.Time
}

// keptVersions lists them newest first.
func (r record) keptVersions() ([]keptVersion, error) {
	scan := func(rows *sql.Rows, k *keptVersion) error {
		var keptAt int64
		err := rows.Scan(&k.set, &k.reason, &k.offered, &keptAt)
		k.keptAt = timeOf(keptAt)
		return err
	}
	return collect(r, scan, `SELECT number, reason, offered, kept_at FROM save_kept`+isKey+` ORDER BY number DESC`)
}

// keep makes a kept version of what fill puts in it. If that is nothing, it makes none and returns current.
func (r record) keep(why reason, fill func(set) error) (set, error) {
	number, err := r.nextNumber()
	if err != nil {
		return current, err
	}
	kept := set(number)
	if err := fill(kept); err != nil {
		return current, err
	}
	if empty, err := r.isEmpty(kept); empty || err != nil {
		return current, err
	}
	err = r.exec(`INSERT INTO save_kept (player, game, number, reason, offered, kept_at) VALUES ($1, $2, $3, $4, $5, $6)`,
		kept, why, why.isOffered(), r.keptAt.UnixMilli())
	return kept, err
}

// trimKept holds the kept versions to their numbers. Former slots and rewinds go first, since a player may make them by the hundred.
func (r record) trimKept() error {
	err := r.exec(`UPDATE save_kept SET offered = FALSE, kept_at = $4`+isKey+` AND offered
		AND number NOT IN (SELECT number FROM save_kept`+isKey+` AND offered ORDER BY number DESC LIMIT $3)`, maxOffers, r.keptAt.UnixMilli())
	if err != nil {
		return err
	}
	spare, err := collect(r, scanKeptKey, `SELECT player, game, number FROM save_kept`+isKey+` AND NOT offered
		ORDER BY reason NOT IN ($3, $4), number`, formerSlot, beforeRewind)
	for ; err == nil && len(spare) > maxKept; spare = spare[1:] {
		err = r.dropKept(spare[0].set)
	}
	return err
}

// keepSlots moves the current snapshots of some slots to a kept version. The autosave takes a copy of the files along.
func (r record) keepSlots(why reason, slots ...int) (set, error) {
	if slices.Contains(slots, autosaveSlot) {
		if err := r.foldJournal(wholeJournal); err != nil {
			return current, err
		}
	}
	return r.keep(why, func(kept set) error {
		for _, slot := range slots {
			if err := r.exec(`UPDATE save_snapshots SET kept = $3`+isKey+` AND kept = 0 AND slot = $4`, kept, slot); err != nil {
				return err
			}
		}
		if !slices.Contains(slots, autosaveSlot) {
			return nil
		}
		versions, err := r.versions(current)
		if len(versions) == 0 {
			return err
		}
		versions[0].set = kept
		return r.addVersion(versions[0])
	})
}

// keepAll moves all of the current progress to a kept version.
func (r record) keepAll(why reason) (set, error) {
	if err := r.foldJournal(wholeJournal); err != nil {
		return current, err
	}
	return r.keep(why, func(kept set) error {
		if err := r.exec(`UPDATE save_versions SET kept = $3`+isKey+` AND kept = 0`, kept); err != nil {
			return err
		}
		return r.exec(`UPDATE save_snapshots SET kept = $3`+isKey+` AND kept = 0`, kept)
	})
}

// replaceFiles makes files current at the player's request, and keeps the game as it stood, with any slots that are named.
// The autosave and the lease go, since either would bring the old files back.
func (r record) replaceFiles(why reason, history []version, slots ...int) error {
	kept, err := r.keepSlots(why, append(slots, autosaveSlot)...)
	if err != nil {
		return err
	}
	if err := r.revokeLease(kept); err != nil {
		return err
	}
	for _, v := range slices.Backward(history) {
		v.set = current
		if err := r.addVersion(v); err != nil {
			return err
		}
	}
	return nil
}

// bringBack makes a kept version current, and keeps what that replaces. It reports whether that was more than slots.
func (r record) bringBack(kept set) (wholeGame bool, err error) {
	history, err := r.versions(kept)
	if err != nil {
		return false, err
	}
	entries, err := r.slotEntries()
	if err != nil {
		return false, err
	}
	var slots []int
	for _, e := range entries {
		if e.set == kept {
			slots = append(slots, e.slot)
		}
	}
	wholeGame = len(history) > 0 || slices.Contains(slots, autosaveSlot)
	if wholeGame {
		if len(history) == 0 {
			history = []version{{files: manifest{}}}
		}
		history[0].origin, history[0].savedAt = restored, r.now
		err = r.replaceFiles(beforeRestore, history, slots...)
	} else {
		_, err = r.keepSlots(formerSlot, slots...)
	}
	if err != nil {
		return false, err
	}
	if err := r.exec(`UPDATE save_snapshots SET kept = 0`+isKey+` AND kept = $3`, kept); err != nil {
		return false, err
	}
	return wholeGame, r.dropKept(kept)
}

func (r record) dropKept(kept set) error {
	for _, statement := range []string{
		`DELETE FROM save_versions` + isKey + ` AND kept = $3`,
		`DELETE FROM save_snapshots` + isKey + ` AND kept = $3`,
		`DELETE FROM save_kept` + isKey + ` AND number = $3`,
		`UPDATE save_leases SET kept = 0` + isKey + ` AND kept = $3`,
	} {
		if err := r.exec(statement, kept); err != nil {
			return err
		}
	}
	return nil
}
