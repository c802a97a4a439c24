package saves

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"github.com/tilecast/tilecast/proto/api"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// A lease is one session's right to store progress. Only the newest changes what is current.

const (
	// grantLife allows for replicas whose clocks differ. An agent uses a grant within seconds.
	grantLife = 5 * time.Minute
	// lastSaveTime is ample for a session that was ended to hand in its last save.
	lastSaveTime = time.Minute
)

var (
	errBadGrant     = api.BadGrant.Errorf("the grant is not for these saves, or is used up or too old")
	errUnsentFirst  = api.UnsentFirst.Errorf("the node has a newer save of this player, which must be stored first")
	errUnknownLease = api.UnknownLease.Errorf("the node holds no such lease on these saves")
	errOwnerGone    = api.OwnerGone.Errorf("the player or the game has been deleted for good")
	errSuperseded   = api.VoidLease.Errorf("the saves have been taken over by a newer session, or changed by the player")
)

type lease struct {
	// key has the player who owns the saves now.
	key
	// claimed has the player as the node knows them.
	claimed key
	id      int64
	// sequence is that of its last save, or -1.
	sequence int64
	ended    bool
	state    ctlpb.LeaseState
	// kept takes its saves once it is superseded. It is current until there is one.
	kept set
}

// findLease returns a lease that was claimed for the key.
func findLease(ctx context.Context, q db.Querier, claimed key, id uint64) (lease, error) {
	l := lease{claimed: claimed, id: int64(id)}
	var newest sql.NullInt64
	err := q.QueryRowContext(ctx, `
		SELECT l.player, l.game, l.sequence, l.ended, l.kept, s.lease FROM save_leases l LEFT JOIN saves s USING (player, game)
		WHERE l.lease = $1 AND l.claimed_for = $2 AND l.game = $3`, l.id, claimed.player, claimed.game).
		Scan(&l.player, &l.game, &l.sequence, &l.ended, &l.kept, &newest)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return l, errUnknownLease
	case err != nil:
		return l, err
	case !newest.Valid:
		return l, errOwnerGone
	case newest.Int64 == l.id:
	case newest.Int64 == 0:
		l.state = ctlpb.LeaseState_LEASE_STATE_SAVES_CHANGED
	default:
		l.state = ctlpb.LeaseState_LEASE_STATE_TAKEN_OVER
	}
	return l, nil
}

func (l lease) isCurrent() bool { return l.state == ctlpb.LeaseState_LEASE_STATE_CURRENT }

// mustBeLive refuses all but the lease of a session that may go on.
func (l lease) mustBeLive() error {
	if l.ended || !l.isCurrent() {
		return errSuperseded
	}
	return nil
}

// openLease is the newest lease of a record, while its session has yet to store its last save.
type openLease struct {
	id        int64
	node      string
	grantedAt time.Time
}

// findOpenLease returns the zero value if there is none, and sql.ErrNoRows for a game that the player never began.
func findOpenLease(ctx context.Context, q db.Querier, k key) (open openLease, err error) {
	var grantedAt int64
	err = q.QueryRowContext(ctx, `
		SELECT coalesce(l.lease, 0), coalesce(l.node, ''), coalesce(l.granted_at, 0)
		FROM saves s LEFT JOIN save_leases l ON l.lease = s.lease AND NOT l.ended WHERE s.player = $1 AND s.game = $2`,
		k.player, k.game).Scan(&open.id, &open.node, &grantedAt)
	open.grantedAt = timeOf(grantedAt)
	return open, err
}

// Admit is for a player who asks for a seat. It refuses one who is past their quota, and a new game for which there is no room.
// If their last session has not stored its last save, it returns that lease, and the node that took it if known.
func (s *Store) Admit(ctx context.Context, player, game string, guest bool, network string) (node string, lease uint64, err error) {
	open, err := findOpenLease(ctx, s.config.DB, key{player, game})
	switch {
	case errors.Is(err, sql.ErrNoRows):
		err = cmp.Or(s.checkOwnRoom(ctx, player, s.limits.newGame), s.checkSharedRoom(ctx, guest, network))
	case err == nil && open.id == 0:
		// A game that is still running goes on.
		err = s.checkOwnRoom(ctx, player, 0)
	}
	return open.node, uint64(open.id), err
}

// takeLease supersedes the record's lease, and reports whether the last session that was played was cut off.
func (r record) takeLease(granted *ctlpb.Grant, unsent []uint64) (interrupted bool, err error) {
	if err := r.create(); err != nil {
		return false, err
	}
	before, err := findOpenLease(r.ctx, r.tx, r.key)
	if err != nil {
		return false, err
	}
	grantedAt := timeOf(granted.GetIssuedUnixMs())
	// A far later time comes from a clock that was wrong, and must not lock the player out.
	overtaken := before.grantedAt.After(grantedAt) && before.grantedAt.Sub(grantedAt) < grantLife
	switch {
	case overtaken, r.now.Sub(grantedAt).Abs() > grantLife:
		return false, errBadGrant
	case slices.Contains(unsent, uint64(before.id)):
		return false, errUnsentFirst
	}
	if err := r.addLease(granted); err != nil {
		return false, err
	}
	err = r.row(`UPDATE saves SET interrupted = interrupted OR $3`+isKey+` RETURNING interrupted`, before.node != "").Scan(&interrupted)
	if err != nil {
		return false, err
	}
	return interrupted, r.makeCurrent(granted)
}

// addLease uses a grant up.
func (r record) addLease(granted *ctlpb.Grant) error {
	err := r.exec(`INSERT INTO save_leases (player, game, claimed_for, lease, node, granted_at, sequence, ended, kept)
		VALUES ($1, $2, $1, $3, $4, $5, -1, FALSE, 0)`, int64(granted.GetLease()), granted.GetNode(), granted.GetIssuedUnixMs())
	if db.IsDuplicate(err) {
		return errBadGrant
	}
	return err
}

func (r record) makeCurrent(granted *ctlpb.Grant) error {
	network := ""
	if granted.GetGuest() {
		network = granted.GetNetwork()
	}
	return r.exec(`UPDATE saves SET lease = $3, played_at = $4, guest = $5, network = $6`+isKey,
		int64(granted.GetLease()), r.now.UnixMilli(), granted.GetGuest(), network)
}

// reinstateLease brings back a lease that the database has lost, as by a restore or a failover. It is the current
// one again unless something has happened to the saves since its grant. Then its saves are offered.
func (r record) reinstateLease(granted *ctlpb.Grant) error {
	// An older one may have ended in good order, and been pruned.
	if r.now.Sub(timeOf(granted.GetIssuedUnixMs())) > keptFor {
		return errBadGrant
	}
	var overtaken bool
	err := r.row(`SELECT EXISTS (SELECT 1 FROM save_leases`+isKey+` AND granted_at > $3)
		OR EXISTS (SELECT 1 FROM save_kept`+isKey+` AND kept_at > $3)`,
		granted.GetIssuedUnixMs()).Scan(&overtaken)
	if err != nil {
		return err
	}
	if err := r.create(); err != nil {
		return err
	}
	if err := r.addLease(granted); err != nil || overtaken {
		return err
	}
	return r.makeCurrent(granted)
}

// revokeLease leaves the record with no lease. What the session still sends goes to the kept version.
func (r record) revokeLease(kept set) error {
	if err := r.exec(`UPDATE save_leases SET kept = $3 WHERE lease = (SELECT lease FROM saves`+isKey+`)`, kept); err != nil {
		return err
	}
	return r.exec(`UPDATE saves SET lease = 0` + isKey)
}

// storeSave stores what a lease sent, unless that has been done.
func (r record) storeSave(l lease, save *ctlpb.Progress) (err error) {
	sequence := int64(save.GetSequence())
	switch {
	case sequence <= l.sequence:
		return nil
	case l.ended:
		return errUnknownLease
	case save.GetUnchanged():
	case save.GetPiece() != nil:
		err = r.storeWithPiece(l, save)
	case l.isCurrent():
		err = r.storeCurrent(l, save)
	default:
		l.kept, err = r.storeLate(l, save)
	}
	if err != nil {
		return err
	}
	return r.exec(`UPDATE save_leases SET sequence = $4, ended = $5, kept = $6`+isKey+` AND lease = $3`, l.id, sequence, save.GetLast(), l.kept)
}

// storeLate makes an offer of a superseded lease's save, and returns the kept version that has it.
// The last save of a session that the player's own change ended belongs with what that change kept.
func (r record) storeLate(l lease, save *ctlpb.Progress) (set, error) {
	var offered, recent bool
	err := r.row(`SELECT offered, kept_at > $4 FROM save_kept`+isKey+` AND number = $3`,
		l.kept, r.keptAt.Add(-lastSaveTime).UnixMilli()).Scan(&offered, &recent)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return current, err
	}
	if offered || recent {
		return l.kept, r.writeGame(l.kept, save)
	}
	return r.keep(cameLate, func(kept set) error { return r.writeGame(kept, save) })
}

// storeCurrent keeps the stored autosave first, unless the save goes on from it.
func (r record) storeCurrent(l lease, save *ctlpb.Progress) error {
	var why reason
	switch {
	case save.GetUnrestorable() && l.sequence < 0:
		why = unrestorable
	case save.GetSnapshot() == nil:
		why = gameEnded
	}
	if why != "" {
		has, err := r.hasSnapshot(autosaveSlot)
		if has && why == gameEnded {
			err = r.foldJournal(upToLastPatch)
		}
		if has && err == nil {
			_, err = r.keepSlots(why, autosaveSlot)
		}
		if err != nil {
			return err
		}
	}
	if err := r.exec(`UPDATE saves SET played_at = $3, interrupted = FALSE`+isKey, r.now.UnixMilli()); err != nil {
		return err
	}
	return r.writeGame(current, save)
}
