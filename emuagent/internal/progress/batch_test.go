package progress

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

func saveWithJournal(level, journal string) *ctlpb.Progress {
	save := saveOf(level, nil)
	save.Snapshot = &ctlpb.Snapshot{Data: []byte("cave"), Journal: []byte(journal)}
	return save
}

// takeBatches spells out the batches since the last call.
func (s *store) takeBatches() (spelled string) {
	synctest.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, batch := range s.batches {
		spelled += fmt.Sprintf("%dx%.8s ", len(batch.GetItems()), batch.GetItems()[0].GetPiece().GetData())
	}
	s.batches = nil
	return spelled
}

func TestJournalsOfAllSeatsShareARequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, dir := &store{}, spoolDir(t)
		u := s.uploader(t, dir)
		var leases []*Lease
		for seat := range 40 {
			leases = append(leases, claim(t, u, Key{fmt.Sprint(seat), "snake"}))
			leases[seat].Put(saveWithJournal("level 1", "0"))
		}
		extend := func(journal string) {
			synctest.Wait()
			for _, l := range leases {
				l.Extend(saveWithJournal("level 1", journal))
			}
			time.Sleep(550 * time.Millisecond)
		}
		for end := 2; end <= 7; end++ {
			extend("0123456"[:end])
		}
		if got := s.takeBatches(); got != "40x123 40x456 " {
			t.Errorf("the batches were %s", got)
		}
		extend("0123456" + strings.Repeat("x", firstPartBytes/30))
		time.Sleep(batchEvery)
		if got := s.takeBatches(); got != "29xxxxxxxxx 11xxxxxxxxx " {
			t.Errorf("large pieces went as %s", got)
		}
		if _, _, backlog := s.look(); backlog != "[] [] false" {
			t.Errorf("the backlog is %s", backlog)
		}
	})
}

func TestFilesGoAtOnceWithAPieceAndAWholeSaveGoesToTheDisk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, dir := &store{}, spoolDir(t)
		first := s.uploader(t, dir)
		l := claim(t, first, ann)
		l.Put(saveWithJournal("level 1", "0"))
		synctest.Wait()
		l.Extend(saveWithJournal("level 2", "01"))
		if save, _, _ := s.look(); levelIn(save) != "level 2" || save.GetSnapshot() != nil || string(save.GetPiece().GetData()) != "1" {
			t.Errorf("the store got {%v}", save)
		}

		s.answer(&api.Error{Status: 502})
		l.Extend(saveWithJournal("level 2", "012"))
		time.Sleep(batchEvery)
		synctest.Wait()
		wantFiles(t, dir, spoolSuffix, 1)
		_ = first.Close()
		s.answer(nil)
		s.uploader(t, dir)
		if save, _, _ := s.look(); string(save.GetSnapshot().GetJournal()) != "012" || levelIn(save) != "level 2" {
			t.Errorf("after a restart, the store got {%v}", save)
		}
	})
}
