package saves

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"mime"
	"net/http"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/internal/db"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// A recording is the end of a game that crashed. It is the operator's to see, and counts against no player.

const (
	recordingLife = 7 * day
	// The newest stay: of a player in a game, of a game, and as many of all as fit.
	recordingsOfPlayer = 2
	recordingsOfGame   = 20
	allRecordingBytes  = 256 << 20
	maxFaultBytes      = 500
)

func (r record) notePassword(save *ctlpb.Progress) error {
	if !save.GetTypedPassword() {
		return nil
	}
	return r.exec(`UPDATE saves SET typed_password = TRUE` + isKey + ` AND NOT typed_password`)
}

// moveRecordings is for a guest's record that becomes part of an account's.
func (r record) moveRecordings(to record) error {
	err := to.exec(`UPDATE saves SET typed_password = typed_password OR (SELECT typed_password FROM saves WHERE player = $3 AND game = $2)`+isKey, r.player)
	if err != nil {
		return err
	}
	return r.exec(`UPDATE save_recordings SET player = $3`+isKey, to.player)
}

// putRecording takes a lease that has ended too, since the game's last save goes first.
func (s *Store) putRecording(ctx context.Context, request nodeRequest, _ *api.ProgressPath) (proto.Message, error) {
	sent, err := s.readProgress(ctx, request)
	if err != nil {
		return nil, err
	}
	snapshot := sent.GetSnapshot()
	recording := &ctlpb.Recording{
		Game: request.claimed.game, Package: snapshot.GetPackage(), Snapshot: snapshot.GetData(), Files: sent.Read(snapshot.GetFiles()),
		Journal: new(ctlpb.Journal), Fault: db.Text(sent.GetFault()[:min(len(sent.GetFault()), maxFaultBytes)]),
	}
	if snapshot == nil && !sent.GetTypedPassword() || proto.Unmarshal(snapshot.GetJournal(), recording.Journal) != nil {
		return nil, api.BadRequest.Errorf("a recording needs a snapshot and its journal")
	}
	if s.config.DiskIsLow != nil && s.config.DiskIsLow() {
		return nil, tooLarge("the room on the disk is kept for saves")
	}
	file, err := recording.Encode()
	if err != nil {
		return nil, err
	}
	return &ctlpb.Receipt{}, s.config.DB.Tx(ctx, func(tx *sql.Tx) error {
		l, err := findLease(ctx, tx, request.claimed, sent.GetLease())
		if err != nil {
			return err
		}
		r := s.record(ctx, tx, l.key)
		if err := r.notePassword(sent); err != nil {
			return err
		}
		return r.addRecording(recording, file)
	})
}

func (r record) addRecording(recording *ctlpb.Recording, file []byte) error {
	var withheld bool
	if err := r.row(`SELECT typed_password FROM saves` + isKey).Scan(&withheld); err != nil {
		return err
	}
	if withheld {
		file = []byte{}
	}
	err := r.exec(`INSERT INTO save_recordings (player, game, id, package, crashed_at, fault, bytes, data) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		strings.ToLower(rand.Text()[:16]), recording.GetPackage(), r.now.UnixMilli(), recording.GetFault(), len(file), file)
	if err != nil {
		return err
	}
	for _, bound := range []struct {
		sum, among string
		most       int
	}{{"1", "PARTITION BY player, game", recordingsOfPlayer}, {"1", "PARTITION BY game", recordingsOfGame}, {"bytes", "", allRecordingBytes}} {
		_, err := r.tx.ExecContext(r.ctx, `DELETE FROM save_recordings WHERE id IN (SELECT id FROM
			(SELECT id, sum(`+bound.sum+`) OVER (`+bound.among+` ORDER BY crashed_at DESC, id) AS so_far FROM save_recordings) AS newest_first
			WHERE so_far > $1)`, bound.most)
		if err != nil {
			return err
		}
	}
	return nil
}

// oldestRecording is the time before which they have expired, though they may not be pruned yet.
func (s *Store) oldestRecording() int64 { return s.now().Add(-recordingLife).UnixMilli() }

func (s *Store) listRecordings(ctx context.Context, in *api.RecordingQuery) (page api.RecordingsPage, err error) {
	scan := func(rows *sql.Rows, r *api.Recording) error {
		var crashedAt int64
		err := rows.Scan(&r.ID, &r.Game, &r.GameTitle, &r.Version, &r.Player, &r.Fault, &crashedAt, &r.Bytes)
		r.CrashedAt, r.ExpiresAt, r.Withheld = timeOf(crashedAt), timeOf(crashedAt).Add(recordingLife), r.Bytes == 0
		return err
	}
	all, err := db.Collect(ctx, s.config.DB, scan, `
		SELECT r.id, r.game, g.title, (SELECT coalesce(max(number), 0) FROM game_versions v WHERE v.game = r.game AND v.package = r.package),
			r.player, r.fault, r.crashed_at, r.bytes
		FROM save_recordings r JOIN games g ON g.id = r.game WHERE r.crashed_at >= $1 AND $2 IN ('', r.game) ORDER BY r.crashed_at DESC, r.id`,
		s.oldestRecording(), db.Text(in.Game))
	page.Recordings, page.Paging = api.Slice(all, in.PageQuery)
	return page, err
}

func (s *Store) downloadRecording(w http.ResponseWriter, r *http.Request, in *struct {
	ID string `path:"id"`
}) error {
	var file []byte
	err := s.config.DB.QueryRowContext(r.Context(), `SELECT data FROM save_recordings WHERE id = $1 AND crashed_at >= $2`,
		db.Text(in.ID), s.oldestRecording()).Scan(&file)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return api.UnknownRecording.Errorf("there is no such recording; each lasts %d days", recordingLife/(24*time.Hour))
	case err != nil:
		return err
	case len(file) == 0:
		return api.RecordingWithheld.Errorf("the player has typed a password into this game, so its recording was not kept")
	}
	writeDownload(w, "application/octet-stream", in.ID+".recording", file)
	return nil
}

func writeDownload(w http.ResponseWriter, contentType, name string, data []byte) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	w.Header().Set("Content-Length", strconv.Itoa(len(data)))
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	_, _ = w.Write(data)
}
