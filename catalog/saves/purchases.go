package saves

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"database/sql"
	"path"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/internal/zipfile"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// Where saves meet purchases.

// Ledger is the books. It works in the store's transactions, so that a save and what it delivers are committed together.
// *billing.Service describes the methods.
type Ledger interface {
	Account(ctx context.Context, tx *sql.Tx, player, game string) (*ctlpb.Account, error)
	Charge(ctx context.Context, tx *sql.Tx, player, game string, charge *ctlpb.Charge, isSaved bool) (*ctlpb.Verdict, error)
	Deliver(ctx context.Context, tx *sql.Tx, player, game string, purchases []string) error
	DateDeliveries(ctx context.Context, tx *sql.Tx, player, game string, savedAt time.Time) error
	LastDelivery(ctx context.Context, q db.Querier, player, game string) (at time.Time, lease int64, err error)
	Bought(ctx context.Context, q db.Querier, player, game string) (anything bool, lastItem time.Time, err error)
}

const (
	maxChargeKey = 64
	maxDelivered = 1000
)

func isChargeKey(key string) bool { return len(key) <= maxChargeKey && key == db.Text(key) }

// charge answers only a live lease, so a session that was taken over never hears "paid".
func (s *Store) charge(ctx context.Context, request nodeRequest, _ *api.ProgressPath) (proto.Message, error) {
	var charge ctlpb.Charge
	if err := decode(request.body, &charge); err != nil {
		return nil, err
	}
	if charge.GetKey() == "" || !isChargeKey(charge.GetKey()) {
		return nil, api.BadRequest.Errorf("a charge needs a key of at most %d bytes of text", maxChargeKey)
	}
	var verdict *ctlpb.Verdict
	err := s.config.DB.Tx(ctx, func(tx *sql.Tx) error {
		l, err := findLease(ctx, tx, request.claimed, charge.GetLease())
		if err != nil {
			return err
		}
		if err := l.mustBeLive(); err != nil {
			return err
		}
		isSaved, err := standsAt(ctx, tx, l.key, charge.GetKey())
		if err == nil {
			verdict, err = s.config.Ledger.Charge(ctx, tx, l.player, l.game, &charge, isSaved)
		}
		return err
	})
	return verdict, err
}

// standsAt reports whether the current autosave stands at a charge.
func standsAt(ctx context.Context, q db.Querier, k key, chargeKey string) (found bool, err error) {
	err = q.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM save_snapshots p LEFT JOIN save_journals j USING (player, game)`+isKey+`
		AND kept = 0 AND slot = 0 AND coalesce(j.charge_key, p.charge_key) = $3)`,
		k.player, k.game, chargeKey).Scan(&found)
	return found, err
}

// MayDeliver reports whether a save may still come that holds a charge's goods: the next session would begin
// at that charge, or the lease which heard that it was paid has not stored its last save.
func MayDeliver(ctx context.Context, q db.Querier, player, game, chargeKey string, lease int64) (may bool, err error) {
	may, err = standsAt(ctx, q, key{player, game}, chargeKey)
	if may || err != nil {
		return may, err
	}
	err = q.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM save_leases JOIN saves USING (player, game)
		WHERE save_leases.lease = $1 AND NOT ended)`, lease).Scan(&may)
	return may, err
}

func (r record) deliver(save *ctlpb.Progress) error {
	if len(save.GetDelivered()) == 0 {
		return nil
	}
	if err := r.ledger.Deliver(r.ctx, r.tx, r.player, r.game, save.GetDelivered()); err != nil {
		return err
	}
	return r.ledger.DateDeliveries(r.ctx, r.tx, r.player, r.game, r.now)
}

// markBeforePurchase marks all that was saved before the last item was bought and delivered.
func (r record) markBeforePurchase(d *api.Saves) error {
	_, lastItem, err := r.ledger.Bought(r.ctx, r.tx, r.player, r.game)
	if err != nil {
		return err
	}
	deliveredAt, buyingLease, err := r.ledger.LastDelivery(r.ctx, r.tx, r.player, r.game)
	if err != nil {
		return err
	}
	if deliveredAt.After(lastItem) {
		lastItem = deliveredAt
	}
	for i, slot := range d.Slots {
		d.Slots[i].BeforePurchase = slot.SavedAt.Before(lastItem)
	}
	for i, v := range d.Versions {
		d.Versions[i].BeforePurchase = v.SavedAt.Before(lastItem)
	}
	for i, kept := range d.Kept {
		d.Kept[i].BeforePurchase = kept.SavedAt.Before(lastItem)
		if reason(kept.Reason) != cameLate || d.Kept[i].BeforePurchase {
			continue
		}
		d.Kept[i].BeforePurchase, err = r.missedItem(set(kept.Version), lastItem, buyingLease)
		if err != nil {
			return err
		}
	}
	return nil
}

// missedItem is for a late save, whose time is only that of its arrival. It reports whether its session began
// before an item that another session was given.
func (r record) missedItem(late set, itemAt time.Time, buyingLease int64) (missed bool, err error) {
	err = r.row(`SELECT EXISTS (SELECT 1 FROM save_leases`+isKey+` AND granted_at < $4 AND lease <> $5
		AND (kept = $3 OR lease IN (SELECT lease FROM save_versions`+isKey+` AND kept = $3)))`,
		late, itemAt.UnixMilli(), buyingLease).Scan(&missed)
	return missed, err
}

// Goods lie in a game's ordinary files, and a zip of those would import anywhere. So a buyer's export is a zip with one
// entry: the ordinary export, encrypted with AES-GCM under a key that only this server can make, for that player and game.
const (
	boughtName     = "tilecast-bought.bin"
	maxBoughtBytes = 2 * maxSealedBytes
)

func (s *Store) buyerCipher(k key) (cipher.AEAD, error) {
	secret, err := hkdf.Key(sha256.New, s.config.GrantKey, nil, "tilecast bought 1\x00"+k.player+"\x00"+k.game, 32)
	if err != nil {
		return nil, err
	}
	return newCipher(secret)
}

// bindToBuyer returns an export as it is unless its owner has paid for something in the game.
func (s *Store) bindToBuyer(ctx context.Context, k key, export []byte) ([]byte, error) {
	bought, _, err := s.config.Ledger.Bought(ctx, s.config.DB, k.player, k.game)
	if err != nil || !bought {
		return export, err
	}
	gcm, err := s.buyerCipher(k)
	if err != nil {
		return nil, err
	}
	return writeZip(map[string][]byte{boughtName: gcm.Seal(nil, nil, export, nil)}, exportMark(k.game), s.now())
}

// openBought returns the export inside a buyer's, and any other zip as it is.
func openBought(archive *zip.Reader, buyer cipher.AEAD) (*zip.Reader, error) {
	i := slices.IndexFunc(archive.File, func(entry *zip.File) bool { return path.Base(entry.Name) == boughtName })
	if i < 0 {
		return archive, nil
	}
	sealed, err := readEntry(archive.File[i], maxBoughtBytes)
	if err != nil {
		return nil, err
	}
	export, err := buyer.Open(sealed[:0], nil, sealed, nil)
	if err != nil {
		return nil, api.OtherBuyer.Errorf("these saves hold purchases, so they import only into the account and the game that they came from")
	}
	return zipfile.OpenAt(bytes.NewReader(export), int64(len(export)))
}
