package saves

import (
	"database/sql"
	"net/http"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/catalog/internal/routetest"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// journaled is a seat whose autosave has a journal. The store does not read a journal, so any text serves.
type journaled struct {
	*seat
	player, game          string
	first, previous, link int64
}

func (s site) sitWithJournal(player, game, journal string) *journaled {
	j := &journaled{seat: s.sit(player, game), player: player, game: game}
	j.begin(journal)
	return j
}

func (j *journaled) begin(journal string) {
	save := j.next("a=1", "cave")
	j.link += 100
	j.first, j.previous = j.link, 0
	save.Snapshot.Journal, save.Link = []byte(journal), j.link
	j.call("PUT", "", save).Is(http.StatusOK)
}

func (j *journaled) piece(data string) *ctlpb.Piece {
	piece := &ctlpb.Piece{First: j.first, Previous: j.previous, Link: j.link, Next: j.link + 10, Data: []byte(data)}
	j.previous, j.link = j.link, piece.GetNext()
	return piece
}

func (j *journaled) item(data string) *ctlpb.Batch_Item {
	return &ctlpb.Batch_Item{Player: j.player, Game: j.game, Lease: j.stored.GetLease(), Piece: j.piece(data)}
}

func (j *journaled) saveWithPiece(files, data, chargeKey string) routetest.Answer {
	save := j.next(files, "")
	save.Piece, save.ChargeKey = j.piece(data), chargeKey
	return j.call("PUT", "", save)
}

// batch returns a y or an n for each item.
func (s site) batch(items ...*ctlpb.Batch_Item) (stored string) {
	body, err := proto.Marshal(&ctlpb.Batch{Items: items})
	must(s.T, err)
	var receipt ctlpb.BatchReceipt
	must(s.T, proto.Unmarshal(s.Do("POST /api/v1/node/journals", body).Is(http.StatusOK).Body.Bytes(), &receipt))
	for _, yes := range receipt.GetStored() {
		stored += map[bool]string{true: "y", false: "n"}[yes]
	}
	return stored
}

func (s *seat) foundWithJournal() string {
	return s.found() + " " + string(s.stored.GetSnapshot().GetJournal()) + " " + s.stored.GetSnapshot().GetChargeKey()
}

func TestAJournalGrowsByPiecesOfItsOwnLiveLease(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		ann, bob := s.sitWithJournal("ann", s.snake, "0"), s.sitWithJournal("bob", s.snake, "0")
		equal(t, "two seats", s.batch(ann.item("1"), bob.item("x")), "yy")

		// An answer is lost, so the piece comes again with more, and then the first request arrives late.
		short := ann.item("2")
		long := proto.CloneOf(short)
		ann.link++
		long.Piece.Data, long.Piece.Next = []byte("23"), ann.link
		equal(t, "repeats", s.batch(short)+s.batch(long)+s.batch(short), "yyy")
		ann.saveWithPiece("a=2", "4", "other").Is(http.StatusOK)
		atCharge := ann.item("!")
		atCharge.ChargeKey, short.ChargeKey = new("key"), new("stale")
		equal(t, "charge keys", s.batch(atCharge, short), "yy")

		stolen := bob.item("y")
		stolen.Player = "ann"
		equal(t, "another's lease, and a piece after a gap", s.batch(stolen, bob.item("z"), ann.item("5")), "nny")
		bob.saveWithPiece("a=2", "w", "").Fails(http.StatusConflict, "missing_contents", "")

		must(t, s.Prune(t.Context(), s.now()))
		equal(t, "ann's", s.sit("ann", s.snake).foundWithJournal(), "a=2 @cave 01234!5 key")
		equal(t, "bob's", s.sit("bob", s.snake).foundWithJournal(), "a=1 @cave 0x ")
		equal(t, "after a takeover", s.batch(ann.item("6")), "n")
		ann.saveWithPiece("a=3", "7", "").Fails(http.StatusConflict, "missing_contents", "")
	})
}

func TestPiecesGoWithTheirJournalAndTheirPlayer(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		ann := s.sitWithJournal("ann", s.snake, "0")
		s.batch(ann.item("1"))
		late := ann.item("2")
		ann.begin("a")
		equal(t, "a piece of the journal before", s.batch(late, ann.item("b")), "ny")
		must(t, s.Prune(t.Context(), s.now()))
		equal(t, "pieces after pruning", s.rows("save_pieces"), 1)
		equal(t, "found", s.sit("ann", s.snake).foundWithJournal(), "a=1 @cave ab ")
		must(t, s.DeletePlayer(t.Context(), "ann"))
		equal(t, "rows after the deletion", s.rows("save_pieces")+s.rows("save_journals"), 0)
	})
}

func TestAJournalMovesWithItsAutosave(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		guest := s.sitWithJournal("guest", s.snake, "0")
		guest.saveWithPiece("a=2", "1", "key").Is(http.StatusOK)
		must(t, s.config.DB.Tx(t.Context(), func(tx *sql.Tx) error { return s.Adopt(t.Context(), tx, "guest", "ann") }))
		must(t, s.Prune(t.Context(), s.now()))
		equal(t, "adopted", s.sit("ann", s.snake).foundWithJournal(), "a=2 @cave 01 key")

		ann := s.sitWithJournal("ann", s.snake, "a")
		s.batch(ann.item("b"))
		s.Do("DELETE "+mySaves+"/"+s.snake, nil).Is(http.StatusNoContent)
		must(t, s.Prune(t.Context(), s.now()))
		s.undo(s.snake)
		equal(t, "after an undo", s.sit("ann", s.snake).foundWithJournal(), "a=1 @cave ab ")
	})
}

func TestTheAutosaveOfAGameThatCrashedIsKeptAtItsLastPatch(t *testing.T) {
	mark := &ctlpb.JournalEntry{Kind: &ctlpb.JournalEntry_Mark_{Mark: &ctlpb.JournalEntry_Mark{}}}
	patch, input := &ctlpb.JournalEntry{Kind: &ctlpb.JournalEntry_Patch{Patch: []byte("p")}}, &ctlpb.JournalEntry{Kind: &ctlpb.JournalEntry_Input{}}
	encode := func(entries ...*ctlpb.JournalEntry) string {
		encoded, _ := proto.Marshal(&ctlpb.Journal{Entries: entries})
		return string(encoded)
	}
	eachSite(t, func(t *testing.T, s site) {
		ann := s.sitWithJournal("ann", s.snake, encode(mark))
		s.batch(ann.item(encode(patch, mark, input, mark)))
		ann.save("a=1", "")
		s.undo(s.snake)
		equal(t, "kept", string(s.sit("ann", s.snake).stored.GetSnapshot().GetJournal()), encode(mark, patch, mark))
	})
}

func TestAJournalThatEndsBeforeTheNewestFilesIsPassedOver(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		ann := s.sitWithJournal("ann", s.snake, "0")
		s.batch(ann.item("1"))
		ann.saveWithPiece("a=2", "2", "").Is(http.StatusOK)
		must(t, s.config.DB.Write(t.Context(), `DELETE FROM save_pieces WHERE link = $1`, ann.first))
		equal(t, "found", s.sit("ann", s.snake).found(), "a=2")
	})
}

func TestRecordings(t *testing.T) {
	const recordings = "/api/v1/admin/recordings"
	eachSite(t, func(t *testing.T, s site) {
		list := func(query string) []api.Recording {
			return routetest.As[api.RecordingsPage](s.Get(recordings + query).Is(http.StatusOK)).Recordings
		}
		crash := func(player, game string) {
			seat := s.sit(player, game)
			recording := seat.next("a=1", "cave")
			recording.Fault = "it fell"
			recording.Snapshot.Journal, _ = proto.Marshal(&ctlpb.Journal{Entries: []*ctlpb.JournalEntry{{AtNs: 1}}})
			seat.call("PUT", "/recording", recording).Is(http.StatusOK)
		}
		for range recordingsOfPlayer + 1 {
			crash("ann", s.snake)
		}
		equal(t, "of one player", len(list("")), recordingsOfPlayer)
		got, err := ctlpb.DecodeRecording(s.Get(recordings + "/" + list("")[0].ID).Is(http.StatusOK).Body.Bytes())
		must(t, err)
		equal(t, "the download", spell(got.GetFiles())+" @"+string(got.GetSnapshot())+" "+got.GetFault(), "a=1 @cave it fell")

		// The password was typed in an earlier session, as a guest.
		typed := s.sit("guest", s.tetris)
		save := typed.next("a=secret", "cave")
		save.TypedPassword = true
		typed.call("PUT", "", save).Is(http.StatusOK)
		must(t, s.config.DB.Tx(t.Context(), func(tx *sql.Tx) error { return s.Adopt(t.Context(), tx, "guest", "bob") }))
		crash("bob", s.tetris)
		withheld := list("?game=" + s.tetris)
		equal(t, "withheld", len(withheld) == 1 && withheld[0].Withheld, true)
		s.Get(recordings+"/"+withheld[0].ID).Fails(http.StatusForbidden, "recording_withheld", "")

		must(t, s.DeletePlayer(t.Context(), "ann"))
		equal(t, "after an account's deletion", s.rows("save_recordings"), 1)
		s.seconds.Add(int64(recordingLife / time.Second))
		equal(t, "listed once expired", len(list("")), 0)
		s.Get(recordings+"/"+withheld[0].ID).Fails(http.StatusNotFound, "unknown_recording", "")
		must(t, s.Prune(t.Context(), s.now()))
		equal(t, "after pruning", s.rows("save_recordings"), 0)
	})
}
