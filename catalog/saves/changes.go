package saves

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"

	"github.com/tilecast/tilecast/proto/api"

	"github.com/tilecast/tilecast/catalog"
	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// What players do to their own saves. Each change leaves a kept version, by which it can be undone.

var errNoFiles = api.NoSaves.Errorf("the game has saved no files yet")

func errUnknownVersion(number int64) error {
	return api.UnknownVersion.Errorf("version %d of the saves is not kept", number)
}

// findVersion returns the numbered version, the newest in a kept version of that number, or the current one for 0.
func (r record) findVersion(number int64) (version, error) {
	found, err := collect(r, scanVersion, selectVersions+isKey+` AND (kept = $3 OR kept = 0 AND number = $3) ORDER BY number DESC LIMIT 1`, number)
	switch {
	case err != nil:
		return version{}, err
	case len(found) > 0:
		return found[0], nil
	case number == 0:
		return version{}, errNoFiles
	}
	return version{}, errUnknownVersion(number)
}

// readVersion returns the files of the version that findVersion gives.
func (s *Store) readVersion(ctx context.Context, k key, number int64) (files map[string][]byte, err error) {
	err = s.view(ctx, k, func(r record) error {
		v, err := r.findVersion(number)
		if err != nil {
			return err
		}
		var read ctlpb.Progress
		digests, err := r.readFiles(v.files, &read)
		files = read.Read(digests)
		return err
	})
	return files, err
}

// choice is a request that names a game and a version of its saves.
type choice struct {
	api.SavesPath
	Body api.SaveChoice
}

func (s *Store) restore(ctx context.Context, in *choice) (api.Saves, error) {
	number := in.Body.Version
	own, err := s.ownGame(ctx, in.Game)
	if err != nil {
		return api.Saves{}, err
	}
	roomErr := s.checkRoomForExtra(ctx, own.key)
	var wholeGame bool
	err = s.edit(ctx, own.key, func(r record) (err error) {
		wholeGame, err = r.restore(number, roomErr)
		return err
	})
	if err != nil {
		return api.Saves{}, err
	}
	if wholeGame {
		s.endGame(ctx, own.key)
	}
	return s.details(ctx, own)
}

// restore makes an older or a kept version current, and reports whether that changed more than slots.
// An undo only swaps two sets. An older version takes more room, and so fails with roomErr if that is set.
func (r record) restore(number int64, roomErr error) (wholeGame bool, err error) {
	kept, err := r.keptVersions()
	if err != nil {
		return false, err
	}
	if slices.ContainsFunc(kept, func(k keptVersion) bool { return k.set == set(number) }) {
		return r.bringBack(set(number))
	}
	v, err := r.findVersion(number)
	if err := cmp.Or(err, roomErr); err != nil {
		return false, err
	}
	if _, err := r.readFiles(v.files, &ctlpb.Progress{}); err != nil {
		return false, err
	}
	return true, r.replaceFiles(beforeRestore, []version{{origin: restored, savedAt: r.now, files: v.files}})
}

// decline answers an offer with no. It stays a kept version, in case the player thinks again.
func (s *Store) decline(ctx context.Context, in *choice) (api.Saves, error) {
	number := in.Body.Version
	own, err := s.ownGame(ctx, in.Game)
	if err != nil {
		return api.Saves{}, err
	}
	err = s.edit(ctx, own.key, func(r record) error {
		return r.row(`UPDATE save_kept SET kept_at = CASE WHEN offered THEN $4 ELSE kept_at END, offered = FALSE`+
			isKey+` AND number = $3 RETURNING number`,
			number, r.keptAt.UnixMilli()).Scan(&number)
	})
	if errors.Is(err, sql.ErrNoRows) {
		return api.Saves{}, errUnknownVersion(number)
	}
	if err != nil {
		return api.Saves{}, err
	}
	return s.details(ctx, own)
}

// replace makes files that the caller has imported current.
func (s *Store) replace(ctx context.Context, k key, files map[string][]byte, from origin) error {
	caller := access.From(ctx)
	if err := s.checkSharedRoom(ctx, caller.Role == access.Guest, caller.Network); err != nil {
		return err
	}
	assets, err := catalog.AssetDigests(ctx, s.config.DB, k.game)
	if err != nil {
		return err
	}
	var given ctlpb.Progress
	digests, bytes := given.AddContents(files), 0
	for name, data := range files {
		bytes += len(name) + len(digests[name])
		if !assets[digests[name]] {
			bytes += len(data)
		}
	}
	err = s.edit(ctx, k, func(r record) error {
		if err := r.create(); err != nil {
			return err
		}
		if err := s.countImport(r, caller, bytes); err != nil {
			return err
		}
		sizes, err := r.storeContents(given.GetContents())
		if err != nil {
			return err
		}
		listed, err := newManifest(digests, sizes)
		if err != nil {
			return err
		}
		return r.replaceFiles(beforeImport, []version{{origin: from, savedAt: r.now, files: listed}})
	})
	if err == nil {
		s.endGame(ctx, k)
	}
	return err
}

func (s *Store) endGame(ctx context.Context, k key) {
	if s.config.EndGame != nil {
		s.config.EndGame(ctx, k.player, k.game)
	}
}

// deleteOwn works for a hidden game too, whose saves still take the player's room.
func (s *Store) deleteOwn(ctx context.Context, in *api.SavesPath) error {
	k, err := ownKey(ctx, in.Game)
	if err != nil {
		return err
	}
	err = s.edit(ctx, k, func(r record) error {
		kept, err := r.keepAll(beforeDelete)
		if err != nil {
			return err
		}
		return r.revokeLease(kept)
	})
	if err := unlessNeverBegun(err); err != nil {
		return err
	}
	s.endGame(ctx, k)
	return nil
}

func (s *Store) deleteSlot(ctx context.Context, in *struct {
	api.SavesPath
	api.SlotPath
}) error {
	k, err := ownKey(ctx, in.Game)
	if err != nil {
		return err
	}
	err = s.edit(ctx, k, func(r record) error {
		_, err := r.keepSlots(formerSlot, in.Slot)
		return err
	})
	return unlessNeverBegun(err)
}

// unlessNeverBegun makes it no error to delete from a game that has no record.
func unlessNeverBegun(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	return err
}
