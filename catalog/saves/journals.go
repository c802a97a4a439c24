package saves

import (
	"context"
	"database/sql"
	"errors"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// The current autosave's journal grows in pieces, each of which names the link of the next.
// Before the autosave moves anywhere, they are folded into it.

const (
	// maxPieceBytes is what one piece may hold, and maxJournalBytes how much of them is read. A node takes a new snapshot long before.
	maxPieceBytes   = 16 << 20
	maxJournalBytes = 32 << 20
	maxBatchItems   = 4096
	piecesAtOnce    = 2000
)

var errNoJournal = api.MissingContents.Errorf("the store lacks the journal that this piece goes on from; send the snapshot")

func isSound(p *ctlpb.Piece) bool {
	follows := p.GetLink() == p.GetFirst() && p.GetPrevious() == 0 || p.GetFirst() <= p.GetPrevious() && p.GetPrevious() < p.GetLink()
	return follows && 0 < p.GetFirst() && p.GetLink() < p.GetNext() && 0 < len(p.GetData()) && len(p.GetData()) <= maxPieceBytes
}

// beginJournal is for a save that replaces the current autosave.
func (r record) beginJournal(save *ctlpb.Progress) error {
	if save.GetSnapshot() == nil || save.GetLink() <= 0 || save.GetLast() {
		return r.exec(`DELETE FROM save_journals` + isKey)
	}
	return r.exec(`INSERT INTO save_journals (player, game, lease, first, needed, charge_key) VALUES ($1, $2, $3, $4, $4, $5)
		ON CONFLICT (player, game) DO UPDATE SET lease = $3, first = $4, needed = $4, charge_key = $5`,
		int64(save.GetLease()), save.GetLink(), save.GetSnapshot().GetChargeKey())
}

// fits reports whether a lease is live, and the store has all of its journal that comes before a piece.
func fits(ctx context.Context, q db.Querier, claimed key, lease int64, piece *ctlpb.Piece) (fits bool, err error) {
	err = q.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM save_leases l
		JOIN saves s ON s.player = l.player AND s.game = l.game AND s.lease = l.lease
		JOIN save_journals j ON j.player = l.player AND j.game = l.game AND j.lease = l.lease
		WHERE l.lease = $1 AND l.claimed_for = $2 AND l.game = $3 AND NOT l.ended AND j.first = $4
		AND (j.first = $6 OR EXISTS (SELECT 1 FROM save_pieces WHERE link = $5 AND lease = $1 AND next = $6)))`,
		lease, claimed.player, claimed.game, piece.GetFirst(), piece.GetPrevious(), piece.GetLink()).Scan(&fits)
	return fits, err
}

func addPiece(ctx context.Context, tx *sql.Tx, lease int64, piece *ctlpb.Piece) error {
	_, err := tx.ExecContext(ctx, `INSERT INTO save_pieces (link, lease, next, data) VALUES ($1, $2, $3, $4)
		ON CONFLICT (link, lease) DO UPDATE SET next = excluded.next, data = excluded.data WHERE save_pieces.next < excluded.next`,
		piece.GetLink(), lease, piece.GetNext(), piece.GetData())
	return err
}

// storeWithPiece stores a save whose autosave is the current one, with more journal.
func (r record) storeWithPiece(l lease, save *ctlpb.Progress) error {
	piece := save.GetPiece()
	if fits, err := fits(r.ctx, r.tx, l.claimed, l.id, piece); err != nil {
		return err
	} else if !fits {
		return errNoJournal
	}
	if err := addPiece(r.ctx, r.tx, l.id, piece); err != nil {
		return err
	}
	if err := r.exec(`UPDATE save_journals SET needed = $3, charge_key = $4`+isKey, piece.GetNext(), save.GetChargeKey()); err != nil {
		return err
	}
	_, err := r.writeFiles(current, save)
	return err
}

// putBatch looks first and writes then, since PostgreSQL would make batches that do both at once wait for one another.
// A piece whose lease is superseded in between still belongs to its journal, or to none.
func (s *Store) putBatch(ctx context.Context, request nodeRequest, _ *struct{}) (proto.Message, error) {
	var batch ctlpb.Batch
	if err := decode(request.body, &batch); err != nil {
		return nil, err
	}
	items := batch.GetItems()
	isBad := func(item *ctlpb.Batch_Item) bool {
		return !isSound(item.GetPiece()) || !isChargeKey(item.GetChargeKey())
	}
	if len(items) > maxBatchItems || slices.ContainsFunc(items, isBad) {
		return nil, api.BadRequest.Errorf("a batch may have %d pieces, each with data and rising links", maxBatchItems)
	}
	stored := make([]bool, len(items))
	err := s.config.DB.View(ctx, func(tx *sql.Tx) (err error) {
		for i := 0; err == nil && i < len(items); i++ {
			claimed := key{db.Text(items[i].GetPlayer()), db.Text(items[i].GetGame())}
			stored[i], err = fits(ctx, tx, claimed, int64(items[i].GetLease()), items[i].GetPiece())
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return &ctlpb.BatchReceipt{Stored: stored}, s.config.DB.Tx(ctx, func(tx *sql.Tx) (err error) {
		for i := 0; err == nil && i < len(items); i++ {
			if stored[i] {
				err = addItem(ctx, tx, items[i])
			}
		}
		return err
	})
}

func addItem(ctx context.Context, tx *sql.Tx, item *ctlpb.Batch_Item) error {
	lease, piece := int64(item.GetLease()), item.GetPiece()
	if err := addPiece(ctx, tx, lease, piece); err != nil || item.ChargeKey == nil {
		return err
	}
	_, err := tx.ExecContext(ctx, `UPDATE save_journals SET needed = $3, charge_key = $4 WHERE lease = $1 AND first = $2 AND needed < $3`,
		lease, piece.GetFirst(), piece.GetNext(), item.GetChargeKey())
	return err
}

// addPieces brings the current autosave, as its row has it, up to date.
func (r record) addPieces(autosave *ctlpb.Snapshot) error {
	var lease, link, needed int64
	err := r.row(`SELECT lease, first, needed, charge_key FROM save_journals`+isKey).Scan(&lease, &link, &needed, &autosave.ChargeKey)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	if err != nil {
		return err
	}
	type piece struct {
		next int64
		data []byte
	}
	pieces, err := db.Collect(r.ctx, r.tx, func(rows *sql.Rows, p *piece) error { return rows.Scan(&p.next, &p.data) }, `
		WITH RECURSIVE chain (link, next, bytes) AS (
			SELECT link, next, CAST(length(data) AS BIGINT) FROM save_pieces WHERE link = $2 AND lease = $1
			UNION ALL SELECT p.link, p.next, c.bytes + length(p.data) FROM chain c JOIN save_pieces p ON p.link = c.next AND p.lease = $1
			WHERE c.bytes < $3 AND c.next > c.link)
		SELECT next, (SELECT data FROM save_pieces p WHERE p.link = chain.link AND p.lease = $1) FROM chain ORDER BY link`,
		lease, link, maxJournalBytes)
	if err != nil {
		return err
	}
	for _, p := range pieces {
		autosave.Journal, link = append(autosave.Journal, p.data...), p.next
	}
	if link < needed {
		return damaged("the journal")
	}
	return nil
}

// foldJournal puts into the current autosave's row as much of its journal as trim leaves. No more can be added then.
func (r record) foldJournal(trim func([]byte) []byte) error {
	var autosave ctlpb.Snapshot
	err := r.row(`SELECT journal FROM save_snapshots JOIN save_journals USING (player, game)` + isKey + ` AND kept = 0 AND slot = 0`).
		Scan(&autosave.Journal)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := r.addPieces(&autosave); api.DamagedSave.Is(err) {
		// What is left is an earlier moment, at which the game may not have stood at that charge.
		autosave.ChargeKey = ""
	} else if err != nil {
		return err
	}
	journal := notNull(trim(autosave.GetJournal()))
	err = r.exec(`UPDATE save_snapshots SET journal = $3, bytes = length(data) + $4, charge_key = $5, saved_at = $6`+isKey+` AND kept = 0 AND slot = 0`,
		journal, len(journal), autosave.GetChargeKey(), r.now.UnixMilli())
	if err != nil {
		return err
	}
	return r.exec(`DELETE FROM save_journals` + isKey)
}

func wholeJournal(journal []byte) []byte { return journal }

// upToLastPatch is for a game that has exited or crashed. Its last second may lead nowhere else.
func upToLastPatch(encoded []byte) []byte {
	var journal ctlpb.Journal
	if proto.Unmarshal(encoded, &journal) != nil {
		return encoded
	}
	patches, rest := journal.Split()
	journal.Entries = journal.GetEntries()[:len(journal.GetEntries())-max(len(rest.GetEntries())-1, 0)]
	if len(patches) == 0 {
		return nil
	}
	trimmed, err := proto.Marshal(&journal)
	if err != nil {
		return encoded
	}
	return trimmed
}

// prunePieces deletes those of journals that have been replaced or folded, a few at a time so that saves do not queue behind it.
func (s *Store) prunePieces(ctx context.Context) error {
	for from := int64(0); ; {
		var to sql.NullInt64
		err := s.config.DB.QueryRowContext(ctx, `SELECT max(link) FROM (SELECT link FROM save_pieces WHERE link > $1 ORDER BY link LIMIT $2) AS some_pieces`,
			from, piecesAtOnce).Scan(&to)
		if err != nil || !to.Valid {
			return err
		}
		_, err = s.config.DB.ExecContext(ctx, `DELETE FROM save_pieces WHERE link > $1 AND link <= $2
			AND NOT EXISTS (SELECT 1 FROM save_journals j WHERE j.lease = save_pieces.lease AND j.first <= save_pieces.link)`, from, to.Int64)
		if err != nil {
			return err
		}
		from = to.Int64
	}
}
