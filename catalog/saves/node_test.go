package saves

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/internal/grant"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

func TestProgressComesBack(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		first := s.sit("ann", s.snake)
		equal(t, "at first", first.found(), "")
		first.save("a=1 empty= 存档/b=\x00\xff twin=1", "cave")
		equal(t, "another player's", s.sit("bob", s.snake).found(), "")
		equal(t, "another game's", s.sit("ann", s.tetris).found(), "")

		second := s.sit("ann", s.snake)
		equal(t, "the next session", second.found(), "a=1 empty= twin=1 存档/b=\x00\xff @cave")
		second.save("a=2", "")
		third := s.sit("ann", s.snake)
		equal(t, "after a save with no snapshot", third.found(), "a=2")
		third.save("", "")
		equal(t, "after the game removed its files", s.sit("ann", s.snake).found(), "")
	})
}

func TestASaveNamesWhatTheStoreHasWithoutSendingIt(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		seat := s.sit("ann", s.snake).save("big=same score=1", "cave")
		changed := seat.next("big=same score=2", "castle")
		delete(changed.GetContents(), changed.GetFiles()["big"])
		seat.call("PUT", "", changed).Is(http.StatusOK)

		// Nor can one player name another's contents.
		bob := s.sit("bob", s.snake)
		borrowed := bob.next("big=same", "")
		borrowed.Contents = nil
		bob.call("PUT", "", borrowed).Fails(http.StatusConflict, "missing_contents", "")
		equal(t, "stored", s.sit("ann", s.snake).found(), "big=same score=2 @castle")
	})
}

func TestASaveInPartsIsStoredWholeOrNotAtAll(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		seat := s.sit("ann", s.snake)
		whole, err := proto.Marshal(seat.next("a="+strings.Repeat("x", 300), "cave"))
		must(t, err)
		send := func(from, to int) {
			seat.call("PUT", "/parts", &ctlpb.Part{Lease: seat.stored.GetLease(), IsSave: true, Offset: uint32(from), Data: whole[from:to]}).Is(http.StatusOK)
		}
		finish := &ctlpb.Progress{Lease: seat.stored.GetLease(), Upload: &ctlpb.Upload{IsSave: true, Digest: ctlpb.Digest(whole)}}
		send(0, 100)
		send(200, len(whole))
		seat.call("PUT", "", finish).Fails(http.StatusConflict, "parts_lost", "")

		send(0, 150)
		send(150, len(whole))
		seat.call("PUT", "", finish).Is(http.StatusOK)
		equal(t, "parts left", s.rows("save_parts"), 0)
		seat.call("PUT", "/parts", &ctlpb.Part{Lease: seat.stored.GetLease(), Offset: maxProgressBytes, Data: whole}).Fails(http.StatusRequestEntityTooLarge, "too_large", "64 MiB")
		equal(t, "stored", s.sit("ann", s.snake).found(), "a="+strings.Repeat("x", 300)+" @cave")
	})
}

func TestANodeReachesOnlyWhatItWasGranted(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		granted, old := s.grant("ann", s.snake), s.grant("ann", s.snake)
		ann, bob := s.sitWith(granted).save("a=1", "cave"), s.sit("bob", s.snake)
		ann.saveSlot(1, "a=1", "boss").Is(http.StatusOK)
		old.IssuedUnixMs -= 2 * grantLife.Milliseconds()
		overtaken := s.grant("ann", s.snake)
		overtaken.IssuedUnixMs = granted.GetIssuedUnixMs() - 1

		thief := s.emptySeat("ann", s.snake)
		for _, signed := range [][]byte{
			nil, grant.NewKey().Sign(s.grant("ann", s.snake)), s.config.GrantKey.Sign(s.grant("bob", s.snake)),
			s.config.GrantKey.Sign(s.grant("ann", s.tetris)), s.config.GrantKey.Sign(old), s.config.GrantKey.Sign(granted), s.config.GrantKey.Sign(overtaken),
		} {
			thief.call("POST", "/claim", &ctlpb.Claim{Grant: signed}).Fails(http.StatusForbidden, "bad_grant", "")
		}
		for _, thief.stored = range []*ctlpb.Progress{nil, bob.stored} {
			for _, route := range []string{"PUT ", "PUT /slots/1", "POST /slots/1", "PUT /kept/load", "POST /check"} {
				method, path, _ := strings.Cut(route, " ")
				thief.call(method, path, thief.next("a=stolen", "stolen")).Fails(http.StatusForbidden, "unknown_lease", "")
			}
		}

		last := ann.next("a=2", "castle")
		last.Last = true
		for range 2 {
			ann.call("PUT", "", last).Is(http.StatusOK)
		}
		ann.try("a=after the end", "").Fails(http.StatusForbidden, "unknown_lease", "")
		ann.call("POST", "/slots/1", last).Fails(http.StatusConflict, "void_lease", "")
		equal(t, "stored", s.sit("ann", s.snake).found()+", kept: "+s.kept(s.snake), "a=2 @castle, kept: ")
	})
}

func TestAnOpenLeaseIsKnownUntilItsLastSave(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		open := func() string {
			node, lease, err := s.Admit(t.Context(), "ann", s.snake, false, "")
			must(t, err)
			return fmt.Sprint(node, " ", lease)
		}
		equal(t, "at first", open(), " 0")
		cutOff := s.sit("ann", s.snake).save("a=1", "cave")
		equal(t, "while she plays", open(), fmt.Sprint("a node ", cutOff.stored.GetLease()))
		claim := &ctlpb.Claim{Grant: s.config.GrantKey.Sign(s.grant("ann", s.snake)), Unsent: []uint64{cutOff.stored.GetLease()}}
		cutOff.call("POST", "/claim", claim).Fails(http.StatusConflict, "unsent_first", "")

		// Nobody comes to this seat, so the word is for the next.
		unused := s.sit("ann", s.snake)
		unused.call("PUT", "", &ctlpb.Progress{Lease: unused.stored.GetLease(), Sequence: 1, Last: true, Unchanged: true}).Is(http.StatusOK)
		next := s.sit("ann", s.snake)
		equal(t, "interrupted", fmt.Sprint(cutOff.stored.GetInterrupted(), next.stored.GetInterrupted()), "false true")
		end := next.next("a=1", "cave")
		end.Last = true
		next.call("PUT", "", end).Is(http.StatusOK)
		equal(t, "after the last", open(), " 0")
		last := s.sit("ann", s.snake)
		equal(t, "after a clean end", fmt.Sprint(last.found(), " ", last.stored.GetInterrupted()), "a=1 @cave false")
	})
}

func TestSavesAtOnceLeaveTheLastOneWhole(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		players := []string{"ann", "bob", "cy"}
		var group sync.WaitGroup
		for _, player := range players {
			seat := s.sit(player, s.snake)
			for n := range 20 {
				save := seat.next(fmt.Sprintf("a=%d b=b%[1]d", n+1), fmt.Sprint(n+1))
				group.Go(func() { equal(t, "status", seat.call("PUT", "", save).Code, http.StatusOK) })
			}
		}
		group.Wait()
		for _, player := range players {
			equal(t, player, s.sit(player, s.snake).found(), "a=20 b=b20 @20")
		}
	})
}

func TestAClaimSeesTheLastSaveThatWasAcknowledgedAsCurrent(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		s.now = time.Now
		for round := range 10 {
			old := s.sit("ann", s.snake).save("a=0", "0")
			var acknowledged atomic.Int64
			var group sync.WaitGroup
			group.Go(func() {
				for n := int64(1); stateIn(t, old.try(fmt.Sprint("a=", n), fmt.Sprint(n))) == ctlpb.LeaseState_LEASE_STATE_CURRENT; n++ {
					acknowledged.Store(n)
				}
			})
			for range round {
				s.details(s.snake)
			}
			found := s.sit("ann", s.snake).found()
			group.Wait()
			equal(t, "claimed", found, fmt.Sprintf("a=%d @%[1]d", acknowledged.Load()))
		}
	})
}

func TestBadSavesAreRefusedByName(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		seat := s.sit("ann", s.snake)
		seat.try("../a=1", "").Fails(http.StatusBadRequest, "bad_request", "relative name")
		seat.Do("PUT "+seat.path, []byte("\xff")).Fails(http.StatusBadRequest, "bad_request", "not a Progress")
		wrong := seat.next("a=1", "")
		wrong.Contents[wrong.GetFiles()["a"]] = []byte("2")
		seat.call("PUT", "", wrong).Fails(http.StatusBadRequest, "bad_request", "digest")
		for _, slot := range []int{0, ctlpb.Slots + 1} {
			seat.saveSlot(slot, "", "x").Fails(http.StatusBadRequest, "bad_request", "path.slot")
		}
		seat.saveSlot(1, "", "").Fails(http.StatusBadRequest, "bad_request", "needs a snapshot")

		cut := httptest.NewRecorder()
		s.router.ServeHTTP(cut, httptest.NewRequest(http.MethodPut, seat.path, iotest.ErrReader(io.ErrUnexpectedEOF)))
		equal(t, "a body that is cut short", cut.Code, http.StatusRequestTimeout)

		s.JSON("PATCH /api/v1/admin/games/"+s.snake, `{"published": false}`).Is(http.StatusOK)
		seat.save("a=hidden", "")
		must(t, s.DeletePlayer(t.Context(), "ann"))
		seat.try("a=back", "").Fails(http.StatusGone, "owner_gone", "")
		for _, table := range []string{"saves", "save_versions", "save_contents", "save_snapshots", "save_kept"} {
			equal(t, table, s.rows(table), 0)
		}
	})
}

func TestDamageIsNeverPassedOn(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		seat := s.sit("ann", s.snake).save("a=1", "").save("a=2", "cave")
		seat.saveSlot(1, "a=1", "boss").Is(http.StatusOK)
		_, err := s.config.DB.ExecContext(t.Context(), `UPDATE save_contents SET data = $1 WHERE digest = $2`, []byte("?"), ctlpb.Digest([]byte("2")))
		must(t, err)
		_, err = s.config.DB.ExecContext(t.Context(), `UPDATE save_snapshots SET data = $1 WHERE slot = 1`, []byte("?"))
		must(t, err)
		s.Get(mySaves+"/"+s.snake+"/export").Fails(http.StatusInternalServerError, "damaged_save", "file a is damaged")
		seat.call("POST", "/slots/1", seat.next("", "")).Fails(http.StatusInternalServerError, "damaged_save", "snapshot")

		seat.call("PUT", "", &ctlpb.Progress{Lease: seat.stored.GetLease(), Sequence: 99, Last: true, Unchanged: true}).Is(http.StatusOK)
		next := s.sit("ann", s.snake)
		equal(t, "the game goes on from", fmt.Sprint(next.found(), " ", next.stored.GetInterrupted()), "a=1 true")
		next.save("a=2", "castle")
		equal(t, "once the game has written it again", s.sit("ann", s.snake).found(), "a=2 @castle")
	})
}

func TestADamagedListOfFilesCostsOnlyItsVersion(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		s.sit("ann", s.snake).save("a=1", "").save("a=2", "")
		_, err := s.config.DB.ExecContext(t.Context(), `UPDATE save_versions SET manifest = '[?' WHERE number = 1`)
		must(t, err)
		equal(t, "current", s.sit("ann", s.snake).save("a=3", "").found(), "a=2")
		s.choose("restore", s.snake, 1).Fails(http.StatusInternalServerError, "damaged_save", "")
	})
}

func TestALeaseThatTheDatabaseLostIsReinstatedByItsGrant(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		for player, want := range map[string]string{"stays": "a=2 @cave, ", "moves": "a=1, late?"} {
			s := s.as(player)
			s.sit(player, s.snake).save("a=1", "")
			// The database is back at this moment, and has never heard of the next session.
			granted, lost := s.grant(player, s.snake), s.emptySeat(player, s.snake)
			lost.stored = &ctlpb.Progress{Lease: granted.GetLease()}
			if player == "moves" {
				s.sit(player, s.snake)
			}
			lost.try("a=2", "cave").Fails(http.StatusForbidden, "unknown_lease", "")
			lost.call("POST", "/reinstate", &ctlpb.Claim{Grant: grant.NewKey().Sign(granted)}).Fails(http.StatusForbidden, "bad_grant", "")
			claim := &ctlpb.Claim{Grant: s.config.GrantKey.Sign(granted)}
			lost.call("POST", "/reinstate", claim).Is(http.StatusOK)
			lost.save("a=2", "cave")
			lost.call("POST", "/reinstate", claim).Fails(http.StatusForbidden, "bad_grant", "")
			equal(t, player, s.sit(player, s.snake).found()+", "+s.kept(s.snake), want)
		}
	})
}
