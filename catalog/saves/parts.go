package saves

import (
	"context"
	"database/sql"
	"slices"

	"github.com/tilecast/tilecast/proto/api"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// A large save comes in parts, so that it passes a proxy's limit. They wait in the database, since each may reach another replica.

const isUpload = ` WHERE lease = $1 AND is_save = $2`

var errPartsLost = api.PartsLost.Errorf("the parts do not add up; send them again")

func (s *Store) putPart(ctx context.Context, request nodeRequest, _ *api.ProgressPath) (proto.Message, error) {
	var part ctlpb.Part
	if err := decode(request.body, &part); err != nil {
		return nil, err
	}
	if int64(part.GetOffset())+int64(len(part.GetData())) > maxProgressBytes {
		return nil, tooLarge("a save may take %d MiB", maxProgressBytes>>20)
	}
	return &ctlpb.Receipt{}, s.config.DB.Tx(ctx, func(tx *sql.Tx) error {
		l, err := findLease(ctx, tx, request.claimed, part.GetLease())
		if err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `DELETE FROM save_parts`+isUpload+` AND start + length(data) > $3`, l.id, part.GetIsSave(), part.GetOffset())
		if err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `INSERT INTO save_parts (lease, is_save, start, sent_at, data) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`,
			l.id, part.GetIsSave(), part.GetOffset(), s.now().UnixMilli(), notNull(part.GetData()))
		return err
	})
}

// joinParts takes an upload out of the database. The node still has it, should the save then fail.
func (s *Store) joinParts(ctx context.Context, claimed key, id uint64, upload *ctlpb.Upload) (whole []byte, err error) {
	err = s.config.DB.Tx(ctx, func(tx *sql.Tx) error {
		l, err := findLease(ctx, tx, claimed, id)
		if err != nil {
			return err
		}
		parts, err := db.Collect(ctx, tx, func(rows *sql.Rows, data *[]byte) error { return rows.Scan(data) },
			`SELECT data FROM save_parts`+isUpload+` ORDER BY start`, l.id, upload.GetIsSave())
		if err != nil {
			return err
		}
		whole = slices.Concat(parts...)
		if ctlpb.Digest(whole) != upload.GetDigest() {
			return errPartsLost
		}
		_, err = tx.ExecContext(ctx, `DELETE FROM save_parts`+isUpload, l.id, upload.GetIsSave())
		return err
	})
	return whole, err
}
