package usage

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

func TestASessionCountsOnceUnderTwoLeaders(t *testing.T) {
	eachSite(t, func(t *testing.T, old *site) {
		const columns = "player seconds bytes path ending"
		next, session := newSite(t, old.db), grantAt(noon.Add(-time.Hour), "ann", "snake")
		old.Report(session, &ctlpb.Usage{})
		old.wantRows("", columns, "ann 0 0  running")
		old.Report(session, played(10, ""))
		next.Report(session, played(30, ""))
		next.wantRows("", columns, "ann 30 3000 direct running")
		old.wantRows("", columns, "ann 30 3000 direct running")

		next.Report(session, played(40, "quit"))
		next.must(next.store(t.Context()))
		old.Report(session, played(35, ""))
		old.wantRows("", columns, "ann 40 4000 direct quit")
		equal(t, "the sum", old.usage("").UsageSum, api.UsageSum{Players: 1, NewPlayers: 1, Plays: api.Plays{Sessions: 1, Seconds: 40}})
	})
}

func TestASilentSessionIsLostUntilItIsHeardOf(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		silent, heard := grantAt(noon.Add(-time.Hour), "ann", "snake"), grantAt(noon, "bob", "snake")
		s.Report(silent, played(20, ""))
		s.Report(heard, played(5, ""))
		s.must(s.tidy(t.Context()))
		s.time = s.time.Add(2 * lostAfter)
		s.Report(heard, played(5, ""))
		s.must(s.tidy(t.Context()))
		s.wantRows("", "seconds ending", "20 lost; 5 running")
		s.Report(silent, played(90, "idle"))
		s.wantRows("", "seconds ending", "90 idle; 5 running")
	})
}

func TestRecordsWaitForTheDatabase(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		for i := range 2*batchSize + 1 {
			s.play(time.Duration(i)*time.Second, "ann", "snake", 10)
		}
		away, cancel := context.WithCancel(t.Context())
		cancel()
		if s.store(away) == nil {
			t.Fatal("stored with no database")
		}
		equal(t, "sessions", s.usage("").Sessions, 2*batchSize+1)
	})
}

func TestANodeCannotReportTheImpossible(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		s.Report(grantAt(noon.Add(-time.Minute), "ann", "snake"), &ctlpb.Usage{PlayedMs: 1 << 63, BytesSent: 1 << 63, Path: "=1+1", Ending: "\x00"})
		s.wantRows("", "seconds bytes path ending", "120 9223372036854775807 other other")
	})
}

func TestFailedStarts(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		noSeat, inQueue := api.NoSeat.Errorf(""), api.NoSeat.Errorf("")
		inQueue.Position = 3
		answers := func(reconnect bool, errs ...error) {
			for _, err := range errs {
				s.NoteAnswer("ann", "snake", reconnect, err)
				s.time, reconnect = s.time.Add(triesApart/2), true
			}
			s.time = s.time.Add(triesApart)
		}
		answers(false, noSeat, noSeat, noSeat, noSeat)
		answers(false, inQueue, inQueue, inQueue, inQueue, nil)
		answers(false, api.SavesWaiting.Errorf(""), nil)
		answers(false, api.Replaced.Errorf(""))
		answers(true, api.Unavailable.Errorf(""))
		answers(false, inQueue, inQueue)
		answers(false, context.DeadlineExceeded)
		for _, figures := range []*ctlpb.Usage{{Ending: "not_connected"}, {Ending: "taken_over"}, played(1, fault), played(50, fault)} {
			s.Report(grantAt(s.time, "bob", "snake"), figures)
			s.time = s.time.Add(time.Second)
		}
		s.wantRows("", "ending failed", "no_seat true; left_queue true; internal true; not_connected true; taken_over false; fault true; fault false")
		usage := s.usage("")
		equal(t, "the sum", usage.UsageSum, api.UsageSum{Players: 1, NewPlayers: 1, Plays: api.Plays{Sessions: 1, Seconds: 51, FailedStarts: 5}})
		equal(t, "causes", fmt.Sprint(usage.Failures), "[{fault 1} {internal 1} {left_queue 1} {no_seat 1} {not_connected 1}]")
	})
}

func TestAGuestsRecordsFollowThem(t *testing.T) {
	for account, want := range map[string]string{"ann": "ann; ann; ann", "bob": "bob; ann; bob"} {
		t.Run(account, func(t *testing.T) {
			eachSite(t, func(t *testing.T, s *site) {
				s.play(3*day, "guest", "snake", 10)
				s.play(2*day, "ann", "snake", 10)
				s.must(s.tidy(t.Context()))
				s.play(time.Second, "guest", "snake", 1)
				s.logIn("guest", account)
				s.wantRows("", "player", want)
				s.deleteAccount("guest")
				s.wantRows("", "player", want)
				usage, same := s.usage(""), account == "ann"
				players := map[bool]int{true: 1, false: 2}[same]
				equal(t, "players", [2]int{usage.Players, usage.NewPlayers}, [2]int{players, players})
				equal(t, "returned", usage.Day1, api.Return{NewPlayers: players, Returned: 2 - players})
			})
		})
	}
}

func (s *site) rowsOf(table string) (count int) {
	s.must(s.db.QueryRowContext(s.t.Context(), `SELECT count(*) FROM `+table).Scan(&count))
	return count
}

func TestADeletedAccountLeavesOnlyFigures(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		live := grantAt(noon.Add(-time.Minute), "ann", "snake")
		s.play(time.Hour, "ann", "snake", 10)
		s.Report(live, played(5, ""))
		s.exec(`UPDATE accounts SET subject = 'u-7' WHERE id = 'ann'`)
		s.wantRows("", "player player_name external_id", "ann Ann u-7; ann Ann u-7")
		s.deleteAccount("ann")
		s.Report(live, played(7, "logged_out"))
		s.play(0, "bob", "snake", 1)
		s.deleteAccount("bob")
		s.wantRows("", "player player_name external_id seconds", "   10;    7;    1")
		equal(t, "players", s.usage("").Players, 2)
		equal(t, "accounts", s.rowsOf("usage_players WHERE account IS NOT NULL"), 0)
	})
}

func TestRecordsExpire(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		old := grantAt(noon.Add(-2*day), "ann", "snake")
		s.Report(old, played(1, "quit"))
		s.play(2*day, "guest", "snake", 2)
		s.play(2*day, "bob", "snake", 3)
		s.play(time.Hour, "bob", "snake", 4)
		s.must(s.tidy(t.Context()))
		s.deleteAccount("guest")
		s.deleteAccount("bob")
		s.time = noon.Add(s.life() - day)
		s.must(s.Prune(t.Context(), s.time))
		s.Report(old, played(1, "quit"))
		s.play(0, "ann", "snake", 5)
		s.wantRows("", "seconds", "4; 5")
		equal(t, "players kept", s.rowsOf("usage_players"), 2)
		equal(t, "the sum", s.usage("from=2027-01-01").UsageSum, api.UsageSum{Players: 2, Plays: api.Plays{Sessions: 2, Seconds: 9}})
	})
}

func TestTheExportKeepsTextAndTheZone(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		s.addAccount("eve", `=cmd|"x",y`)
		s.addGame("snake", "贪吃蛇", true)
		s.play(20*time.Hour+time.Millisecond, "ann", "snake", 1)
		s.play(20*time.Hour, "eve", "snake", 2)
		s.wantRows("time_zone=Asia/Shanghai&to=2027-03-14", "day start", "2027-03-14 2027-03-14T23:59:59+08:00")
		s.exec(`DELETE FROM games`)
		s.wantRows("time_zone=%2B08:00&from=2027-03-15", "start player_name game_title", `2027-03-15T00:00:00+08:00 '=cmd|"x",y 贪吃蛇`)
	})
}

func TestLoadTestsAreNoPlayers(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.exec(`UPDATE accounts SET throwaway = TRUE WHERE id = 'guest'`)
		s.play(time.Hour, "guest", "snake", 10)
		s.wantRows("", "seconds load_test", "10 true")
		equal(t, "the sum", s.usage("").UsageSum, api.UsageSum{})
	})
}

func TestTheTestGameIsInNoFigure(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.play(49*time.Hour, "ann", "flash", 10)
		s.wantRows("", "game seconds", "flash 10")
		equal(t, "the sum", s.usage("").UsageSum, api.UsageSum{})
		s.play(time.Hour, "ann", "snake", 10)
		equal(t, "the new players", s.usage("").NewPlayers, 1)
	})
}
