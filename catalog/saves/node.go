package saves

import (
	"context"
	"database/sql"
	"errors"
	"maps"
	"math"
	"net/http"
	"slices"
	"strconv"

	"github.com/tilecast/tilecast/proto/api"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/catalog/blob"
	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/httpapi"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// maxProgressBytes bounds one save, whole or in parts.
const maxProgressBytes = 64 << 20

const protobuf = "application/protobuf"

// nodeRequest is what every node route has.
type nodeRequest struct {
	// claimed is the player and game of its path, if that has them.
	claimed key
	body    []byte
}

type slotPath struct {
	api.ProgressPath
	api.SlotPath
}

type keptPath struct {
	api.ProgressPath
	Reason reason `path:"reason" enum:"load,restart,rewind"`
}

// nodeRoute adds a route that takes and gives protobuf. Its answer acknowledges only what is committed.
func nodeRoute[Path any](
	r httpapi.Router, route, id, summary string, handle func(context.Context, nodeRequest, *Path) (proto.Message, error),
) {
	op := httpapi.Op{
		Route: route, ID: id, Summary: summary, Consumes: protobuf, Produces: protobuf,
		Description: "The body and the answer are messages of proto/ctlpb/progress.proto, which describes these routes.",
	}
	httpapi.Raw(r, op, func(w http.ResponseWriter, r *http.Request, path *Path) error {
		body, err := httpapi.ReadBody(w, r, maxProgressBytes)
		if api.BadRequest.Is(err) {
			// The connection failed, not the save.
			return api.CutShort.Errorf("%v", err)
		}
		if err != nil {
			return err
		}
		request := nodeRequest{body: body}
		if named, ok := any(path).(interface{ Progress() api.ProgressPath }); ok {
			request.claimed = key{db.Text(named.Progress().Player), db.Text(named.Progress().Game)}
		}
		answer, err := handle(r.Context(), request, path)
		if err != nil {
			return err
		}
		if body, err = proto.Marshal(answer); err != nil {
			return err
		}
		w.Header().Set("Content-Type", protobuf)
		w.Header().Set("Cache-Control", "no-store")
		// With the length, the agent notices a body that is cut short.
		w.Header().Set("Content-Length", strconv.Itoa(len(body)))
		_, _ = w.Write(body)
		return nil
	})
}

func decode(body []byte, into proto.Message) error {
	if err := proto.Unmarshal(body, into); err != nil {
		return api.BadRequest.Errorf("the body is not a %s: %v", into.ProtoReflect().Descriptor().Name(), err)
	}
	return nil
}

// readProgress returns a sound Progress, from the request or from the parts that went ahead of it.
func (s *Store) readProgress(ctx context.Context, request nodeRequest) (*ctlpb.Progress, error) {
	progress := new(ctlpb.Progress)
	if err := decode(request.body, progress); err != nil {
		return nil, err
	}
	if progress.GetUpload() != nil {
		whole, err := s.joinParts(ctx, request.claimed, progress.GetLease(), progress.GetUpload())
		if err != nil {
			return nil, err
		}
		if err := decode(whole, progress); err != nil {
			return nil, err
		}
	}
	return progress, validate(progress)
}

func validate(progress *ctlpb.Progress) error {
	if progress.GetSequence() > math.MaxInt64 {
		return api.BadRequest.Errorf("the sequence is out of range")
	}
	snapshot := progress.GetSnapshot()
	if snapshot != nil && (!blob.IsDigest(snapshot.GetPackage()) || len(snapshot.GetData()) == 0) {
		return api.BadRequest.Errorf("a snapshot needs data, and the digest of its package")
	}
	if piece := progress.GetPiece(); piece != nil && (snapshot != nil || !isSound(piece)) {
		return api.BadRequest.Errorf("a piece of a journal needs data and rising links, and comes in place of a snapshot")
	}
	if !isChargeKey(snapshot.GetChargeKey()) || !isChargeKey(progress.GetChargeKey()) || len(progress.GetDelivered()) > maxDelivered {
		return api.BadRequest.Errorf("a save may have a charge key of %d bytes of text, and deliver %d purchases", maxChargeKey, maxDelivered)
	}
	if len(progress.GetContents()) > 2*maxFiles {
		return tooLarge("a game may save %d files", maxFiles)
	}
	for digest, data := range progress.GetContents() {
		if ctlpb.Digest(data) != digest {
			return api.BadRequest.Errorf("a file does not match its digest")
		}
	}
	return errors.Join(checkFiles(progress.GetFiles()), checkFiles(snapshot.GetFiles()))
}

// underLease changes the record that a lease is on.
func (s *Store) underLease(ctx context.Context, claimed key, id uint64, ceiling int64, work func(record, lease) error) (*ctlpb.Receipt, error) {
	var receipt ctlpb.Receipt
	err := s.config.DB.Tx(ctx, func(tx *sql.Tx) error {
		l, err := findLease(ctx, tx, claimed, id)
		if err != nil {
			return err
		}
		receipt.State = l.state
		r := s.record(ctx, tx, l.key)
		return s.withinQuota(r, ceiling, func() error { return work(r, l) })
	})
	return &receipt, err
}

// readClaim returns a Claim, with its grant if that is genuine and for the saves in the path.
func (s *Store) readClaim(request nodeRequest) (*ctlpb.Claim, *ctlpb.Grant, error) {
	claim := new(ctlpb.Claim)
	if err := decode(request.body, claim); err != nil {
		return nil, nil, err
	}
	granted, err := s.config.GrantKey.Verify(claim.GetGrant())
	if err != nil || request.claimed != (key{granted.GetPlayer(), granted.GetGame()}) {
		return nil, nil, errBadGrant
	}
	return claim, granted, nil
}

func (s *Store) reinstate(ctx context.Context, request nodeRequest, _ *api.ProgressPath) (proto.Message, error) {
	_, granted, err := s.readClaim(request)
	if err != nil {
		return nil, err
	}
	if exists, err := s.config.Catalog.Exists(ctx, granted.GetGame()); err != nil {
		return nil, err
	} else if !exists {
		return nil, errBadGrant
	}
	return &ctlpb.Receipt{}, s.transact(ctx, request.claimed, func(r record) error { return r.reinstateLease(granted) })
}

func (s *Store) claim(ctx context.Context, request nodeRequest, _ *api.ProgressPath) (proto.Message, error) {
	claim, granted, err := s.readClaim(request)
	if err != nil {
		return nil, err
	}
	var stored *ctlpb.Progress
	err = s.transact(ctx, request.claimed, func(r record) error {
		assets, err := r.storedAssets()
		if err != nil {
			return err
		}
		stored = &ctlpb.Progress{Lease: granted.GetLease(), Assets: slices.Sorted(maps.Keys(assets))}
		if stored.Interrupted, err = r.takeLease(granted, claim.GetUnsent()); err != nil {
			return err
		}
		stored.Account, err = r.ledger.Account(ctx, r.tx, r.player, r.game)
		if err != nil {
			return err
		}
		return s.readGame(r, stored)
	})
	return stored, err
}

// readGame puts the current files and autosave in a Progress. It passes over what is damaged, so that the player can go on.
func (s *Store) readGame(r record, into *ctlpb.Progress) error {
	passOver := func(err error) bool {
		if api.DamagedSave.Is(err) {
			s.config.Log.Error("passing over a damaged save", "player", r.player, "game", r.game, "error", err)
			into.Interrupted = true
		}
		return api.DamagedSave.Is(err)
	}
	if err := r.readSnapshot(autosaveSlot, into); err != nil && !passOver(err) {
		return err
	}
	versions, err := r.versions(current)
	for _, v := range versions {
		into.Files, err = r.readFiles(v.files, into)
		if !passOver(err) {
			return err
		}
	}
	if api.DamagedSave.Is(err) {
		return nil
	}
	return err
}

func (s *Store) putProgress(ctx context.Context, request nodeRequest, _ *api.ProgressPath) (proto.Message, error) {
	save, err := s.readProgress(ctx, request)
	if err != nil {
		return nil, err
	}
	// A running game may go past the quota, since a save that is refused stays on its node. Admit then refuses the next session.
	return s.underLease(ctx, request.claimed, save.GetLease(), 2*s.limits.player, func(r record, l lease) error { return r.storeSave(l, save) })
}

func (s *Store) check(ctx context.Context, request nodeRequest, _ *api.ProgressPath) (proto.Message, error) {
	var progress ctlpb.Progress
	if err := decode(request.body, &progress); err != nil {
		return nil, err
	}
	l, err := findLease(ctx, s.config.DB, request.claimed, progress.GetLease())
	return &ctlpb.Receipt{State: l.state}, err
}

// putExtra stores a snapshot that the player asked for, and that may be refused for want of room.
func (s *Store) putExtra(ctx context.Context, request nodeRequest, write func(record, *ctlpb.Progress) error) (proto.Message, error) {
	save, err := s.readProgress(ctx, request)
	if err != nil {
		return nil, err
	}
	if save.GetSnapshot() == nil {
		return nil, api.BadRequest.Errorf("this needs a snapshot")
	}
	if err := s.checkRoomForExtra(ctx, request.claimed); err != nil {
		return nil, err
	}
	return s.underLease(ctx, request.claimed, save.GetLease(), s.limits.player, func(r record, l lease) error {
		if err := l.mustBeLive(); err != nil {
			return err
		}
		return write(r, save)
	})
}

func (s *Store) putKept(ctx context.Context, request nodeRequest, path *keptPath) (proto.Message, error) {
	return s.putExtra(ctx, request, func(r record, save *ctlpb.Progress) error {
		_, err := r.keep(path.Reason, func(kept set) error { return r.writeGame(kept, save) })
		return err
	})
}

func (s *Store) putSlot(ctx context.Context, request nodeRequest, path *slotPath) (proto.Message, error) {
	slot := path.Slot
	return s.putExtra(ctx, request, func(r record, save *ctlpb.Progress) error {
		sizes, err := r.storeContents(save.GetContents())
		if err != nil {
			return err
		}
		if _, err := r.keepSlots(formerSlot, slot); err != nil {
			return err
		}
		if err := r.writeSnapshot(current, slot, save.GetSnapshot(), sizes); err != nil {
			return err
		}
		if err := errors.Join(r.notePassword(save), r.deliver(save)); err != nil {
			return err
		}
		return s.checkSlotsFit(r)
	})
}

func (s *Store) getSlot(ctx context.Context, request nodeRequest, path *slotPath) (proto.Message, error) {
	slot := path.Slot
	var asked, stored ctlpb.Progress
	if err := decode(request.body, &asked); err != nil {
		return nil, err
	}
	l, err := findLease(ctx, s.config.DB, request.claimed, asked.GetLease())
	if err != nil {
		return nil, err
	}
	if err := l.mustBeLive(); err != nil {
		return nil, err
	}
	if err := s.view(ctx, l.key, func(r record) error { return r.readSnapshot(slot, &stored) }); err != nil {
		return nil, err
	}
	if stored.GetSnapshot() == nil {
		return nil, api.EmptySlot.Errorf("slot %d is empty", slot)
	}
	return &stored, nil
}
