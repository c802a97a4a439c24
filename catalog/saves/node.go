package saves

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"math"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"

	"github.com/go-chi/chi/v5"
	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/catalog"
	"github.com/tilecast/tilecast/catalog/blob"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// An agent gives a save up for good on a 400, 404, 409 or 413. So these routes answer so only when
// another try could not succeed, and where they can keep the files without the place, they do.

const (
	// maxProgressBytes is also the most that an agent reads.
	maxProgressBytes = 64 << 20
	maxFiles         = 4096
	maxNameBytes     = 512
	maxKeyBytes      = 200

	// placeSlot holds where the player left off.
	placeSlot = 0
)

var errVoidLease = httpapi.Errorf(http.StatusConflict, "void_lease", "the saves have been taken over by a newer visit, or changed by the player")

func nodeKey(r *http.Request) (key, error) {
	var k key
	for name, into := range map[string]*string{"player": &k.player, "game": &k.game} {
		*into = chi.URLParam(r, name)
		// The router leaves a parameter escaped if it had to match on the escaped path.
		if plain, err := url.PathUnescape(*into); err == nil && r.URL.RawPath != "" {
			*into = plain
		}
		if *into == "" || len(*into) > maxKeyBytes || db.Text(*into) != *into {
			return key{}, httpapi.BadRequest("the %s's id must be text of 1 to %d bytes", name, maxKeyBytes)
		}
	}
	return k, nil
}

func slotOf(r *http.Request) (int, error) {
	slot, err := strconv.Atoi(chi.URLParam(r, "slot"))
	if err != nil || slot < 1 || slot > ctlpb.Slots {
		return 0, httpapi.BadRequest("slots are numbered from 1 to %d", ctlpb.Slots)
	}
	return slot, nil
}

func readProgress(w http.ResponseWriter, r *http.Request) (key, *ctlpb.Progress, error) {
	k, err := nodeKey(r)
	if err != nil {
		return k, nil, err
	}
	body, err := httpapi.ReadBody(w, r, maxProgressBytes)
	if refusal, ok := errors.AsType[*httpapi.Error](err); ok && refusal.Status == http.StatusBadRequest {
		// The connection failed, not the save.
		return k, nil, httpapi.Errorf(http.StatusRequestTimeout, "cut_short", "%v", err)
	}
	if err != nil {
		return k, nil, err
	}
	var progress ctlpb.Progress
	if err := proto.Unmarshal(body, &progress); err != nil {
		return k, nil, httpapi.BadRequest("the body is not a Progress: %v", err)
	}
	if progress.GetSequence() > math.MaxInt64 {
		return k, nil, httpapi.BadRequest("the sequence is out of range")
	}
	return k, &progress, nil
}

func writeProgress(w http.ResponseWriter, progress *ctlpb.Progress) error {
	body, err := proto.Marshal(progress)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/protobuf")
	w.Header().Set("Cache-Control", "no-store")
	// With the length, the agent notices a body that is cut short.
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	_, _ = w.Write(body)
	return nil
}

func (s *Store) claim(w http.ResponseWriter, r *http.Request) error {
	ctx := r.Context()
	k, err := nodeKey(r)
	if err != nil {
		return err
	}
	if exists, err := s.config.Catalog.Exists(ctx, k.game); err != nil {
		return err
	} else if !exists {
		return catalog.ErrUnknownGame
	}
	// Random, since a count would start again after a deletion, or a restore from a backup.
	lease := 1 + rand.Int64N(math.MaxInt64)
	stored := &ctlpb.Progress{Lease: uint64(lease)}
	err = s.config.DB.Tx(ctx, func(tx *sql.Tx) (err error) {
		if err := s.setLease(ctx, tx, k, lease); err != nil {
			return err
		}
		if stored.Files, err = k.readCurrent(ctx, tx); err != nil {
			return err
		}
		stored.Snapshot, err = k.snapshot(ctx, tx, placeSlot)
		return err
	})
	if err != nil {
		return err
	}
	return writeProgress(w, stored)
}

func (s *Store) setLease(ctx context.Context, tx *sql.Tx, k key, lease int64) error {
	_, err := tx.ExecContext(ctx, `
		INSERT INTO saves (player, game, lease, sequence, played_at) VALUES ($1, $2, $3, -1, $4)
		ON CONFLICT (player, game) DO UPDATE SET lease = $3, sequence = -1, played_at = $4`, k.player, k.game, lease, s.now().UnixMilli())
	return err
}

// checkLease returns the last sequence that was stored under the lease, or -1.
func (k key) checkLease(ctx context.Context, q db.Querier, lease uint64) (sequence int64, err error) {
	err = q.QueryRowContext(ctx, `SELECT sequence FROM saves`+isKey+` AND lease = $3 AND lease <> 0`, k.player, k.game, int64(lease)).Scan(&sequence)
	if errors.Is(err, sql.ErrNoRows) {
		return 0, errVoidLease
	}
	return sequence, err
}

func (s *Store) check(w http.ResponseWriter, r *http.Request) error {
	k, progress, err := readProgress(w, r)
	if err != nil {
		return err
	}
	if _, err := k.checkLease(r.Context(), s.config.DB, progress.GetLease()); err != nil {
		return err
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}

func checkFiles(files map[string][]byte) error {
	if len(files) > maxFiles {
		return tooLarge("a game may save %d files", maxFiles)
	}
	for name := range files {
		if len(name) > maxNameBytes || name == "." || !fs.ValidPath(name) {
			return httpapi.BadRequest("%.100q is not a relative name of at most %d bytes", name, maxNameBytes)
		}
	}
	return nil
}

func isSound(snapshot *ctlpb.Snapshot) bool {
	return blob.IsDigest(snapshot.GetPackage()) && len(snapshot.GetData()) > 0
}

func (s *Store) putProgress(w http.ResponseWriter, r *http.Request) error {
	ctx := r.Context()
	k, progress, err := readProgress(w, r)
	if err != nil {
		return err
	}
	if err := checkFiles(progress.GetFiles()); err != nil {
		return err
	}
	place := progress.GetSnapshot()
	if place != nil && !isSound(place) {
		s.config.Log.Warn("storing a save without its place, which lacks data or a package", "player", k.player, "game", k.game)
		place = nil
	}
	files, sequence := newFileSet(progress.GetFiles()), int64(progress.GetSequence())
	return s.writeThenAnswer(w, r, func(tx *sql.Tx) error {
		if last, err := k.checkLease(ctx, tx, progress.GetLease()); err != nil || sequence <= last {
			return err
		}
		now := s.now()
		_, err := tx.ExecContext(ctx, `UPDATE saves SET sequence = $3, played_at = $4`+isKey, k.player, k.game, sequence, now.UnixMilli())
		if err != nil {
			return err
		}
		if err := k.write(ctx, tx, files, version{lease: int64(progress.GetLease()), origin: played, savedAt: now}); err != nil {
			return err
		}
		// An older place would take the files back with it.
		if place == nil {
			err = k.dropPlace(ctx, tx)
		} else {
			err = s.writeSnapshot(ctx, tx, k, placeSlot, place)
		}
		if err != nil {
			return err
		}
		return s.fit(ctx, tx, k.player)
	})
}

func (s *Store) putSlot(w http.ResponseWriter, r *http.Request) error {
	ctx := r.Context()
	slot, err := slotOf(r)
	if err != nil {
		return err
	}
	k, progress, err := readProgress(w, r)
	if err != nil {
		return err
	}
	if !isSound(progress.GetSnapshot()) {
		return httpapi.BadRequest("a slot needs a snapshot, with the digest of its package")
	}
	return s.writeThenAnswer(w, r, func(tx *sql.Tx) error {
		if _, err := k.checkLease(ctx, tx, progress.GetLease()); err != nil {
			return err
		}
		if err := s.writeSnapshot(ctx, tx, k, slot, progress.GetSnapshot()); err != nil {
			return err
		}
		if err := s.checkSlotsFit(ctx, tx, k.player); err != nil {
			return err
		}
		return s.fit(ctx, tx, k.player)
	})
}

// writeThenAnswer acknowledges only what is committed.
func (s *Store) writeThenAnswer(w http.ResponseWriter, r *http.Request, write func(*sql.Tx) error) error {
	err := s.config.DB.Tx(r.Context(), write)
	if err == nil {
		w.WriteHeader(http.StatusNoContent)
	}
	return err
}

func (s *Store) getSlot(w http.ResponseWriter, r *http.Request) error {
	slot, err := slotOf(r)
	if err != nil {
		return err
	}
	k, err := nodeKey(r)
	if err != nil {
		return err
	}
	snapshot, err := k.snapshot(r.Context(), s.config.DB, slot)
	if err != nil {
		return err
	}
	if snapshot == nil {
		return httpapi.Errorf(http.StatusNotFound, "empty_slot", "slot %d is empty", slot)
	}
	return writeProgress(w, &ctlpb.Progress{Snapshot: snapshot})
}

// snapshot returns nil for an empty slot.
func (k key) snapshot(ctx context.Context, q db.Querier, slot int) (*ctlpb.Snapshot, error) {
	var snapshot ctlpb.Snapshot
	err := q.QueryRowContext(ctx, `SELECT package, data FROM save_snapshots`+isKey+` AND slot = $3`, k.player, k.game, slot).
		Scan(&snapshot.Package, &snapshot.Data)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return &snapshot, err
}

func (s *Store) writeSnapshot(ctx context.Context, tx *sql.Tx, k key, slot int, snapshot *ctlpb.Snapshot) error {
	_, err := tx.ExecContext(ctx, `
		INSERT INTO save_snapshots (player, game, slot, package, saved_at, bytes, data) VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (player, game, slot) DO UPDATE SET
			package = excluded.package, saved_at = excluded.saved_at, bytes = excluded.bytes, data = excluded.data`,
		k.player, k.game, slot, snapshot.GetPackage(), s.now().UnixMilli(), len(snapshot.GetData()), snapshot.GetData())
	return err
}
