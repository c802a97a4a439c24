package fleet

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

func TestSessionsAndNodesShowWhatSeatsReport(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBed(t, idleSeat, playing("ann", "relay", 3000), script{player: "bo", state: ctlpb.SeatState_SEAT_STATE_HELD})
		b.pass(time.Minute)
		want := api.LiveSession{
			Player: "ann", PlayerName: "ANN", Game: "snake", GameTitle: "SNAKE", Node: "a1", NodeName: "box", Seat: 1,
			State: "busy", Path: "relay", RoundTripMS: 40, BytesPerSecond: 3000,
		}
		if got := get[api.LiveSessionList](b, "/sessions").Sessions; len(got) != 2 || got[0] != want || got[1].State != "held" {
			t.Errorf("sessions = %+v", got)
		}
		if got := get[api.AgentList](b, "/nodes").Nodes[0]; fmt.Sprint(got.Seats) != "[idle busy held]" || got.BytesPerSecond != 3000 {
			t.Errorf("the agent is %+v", got)
		}

		for _, want := range []int{http.StatusAccepted, http.StatusNotFound} {
			if got := b.call(http.MethodDelete, "/sessions/ann").Code; got != want {
				t.Errorf("ending a session = %d, want %d", got, want)
			}
		}
	})
}

func TestANewPlayerDoesNotInheritTheSeatsRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBed(t, playing("ann", "direct", 50_000))
		b.pass(time.Minute)
		b.put(0, playing("bo", "direct", 1000))
		for _, want := range []int{0, 0, 1000, 1000} {
			if got := get[api.LiveSessionList](b, "/sessions").Sessions[0].BytesPerSecond; got != want {
				t.Errorf("rate = %d, want %d", got, want)
			}
			b.pass(tickEvery)
		}
	})
}

func TestSessionsComeInPages(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBed(t, slices.Repeat([]script{playing("p", "direct", 0)}, 130)...)
		first, second := get[api.LiveSessionList](b, "/sessions"), get[api.LiveSessionList](b, "/sessions?page=2")
		if len(first.Sessions) != 100 || first.NextPage != 2 || first.Total != 130 || second.Sessions[0].Seat != 100 || second.NextPage != 0 {
			t.Errorf("pages of %d and %d, of %d", len(first.Sessions), len(second.Sessions), first.Total)
		}
		for _, path := range []string{"/sessions?page=0", "/nodes?page=x", "/activity?minutes=0", "/activity?minutes=1441"} {
			if got := b.call(http.MethodGet, path).Code; got != http.StatusBadRequest {
				t.Errorf("GET %s = %d", path, got)
			}
		}
	})
}

func TestHistoryKeepsADayOfPeaksAndMeans(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// The whole of Run would read the database 45,000 times.
		b := openBed(t, dbtest.Open(t, dbtest.SQLiteURL(t)), playing("ann", "direct", 2000), idleSeat)
		go eachTick(t.Context(), b.sample)
		synctest.Wait()
		b.pass(25 * time.Hour)
		b.put(1, playing("bo", "direct", 6000))
		b.pass(time.Minute)
		b.put(1, idleSeat)
		b.pass(3*time.Minute - tickEvery)

		if held := len(b.traffic.history.periods); held > int(historyLength/finestStep)+1 {
			t.Errorf("%d periods are held", held)
		}
		day := get[api.Activity](b, "/activity?minutes=1440")
		if len(day.History) > maxPoints+1 || day.StepSeconds != 240 || day.Time.Sub(day.History[0].Time) < 23*time.Hour {
			t.Errorf("a day is %d points of %d s from %v", len(day.History), day.StepSeconds, day.History[0].Time)
		}
		// Bo played for a quarter of the last point.
		if last := day.History[len(day.History)-1]; last.Players != 2 || last.BytesPerSecond != 2000+6000/4 {
			t.Errorf("the last point is %+v", last)
		}
		hour := get[api.Activity](b, "/activity")
		if last := hour.History[len(hour.History)-1]; hour.StepSeconds != 10 || last.Players != 1 || last.BytesPerSecond != 2000 {
			t.Errorf("the hour ends in %+v, in steps of %d s", last, hour.StepSeconds)
		}
		if hour.Nodes != 1 || hour.Seats.Busy != 1 || hour.Seats.Idle != 1 || hour.BytesPerSecond != 2000 {
			t.Errorf("now: %d nodes, seats %v, %d B/s", hour.Nodes, hour.Seats, hour.BytesPerSecond)
		}
	})
}

func TestMetricsCountNoByteTwiceWhenAnAgentDialsAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBed(t, playing("ann", "websocket", 100), playing("bo", "made up", 0), idleSeat)
		b.pass(10 * time.Second)
		b.change(func() { b.unlinked = true })
		b.pass(tickEvery)
		b.change(func() { b.unlinked = false })
		b.pass(tickEvery + 10*time.Second)
		b.wantMetrics("nodes 1", `seats{state="busy"} 2`, `seats{state="held"} 0`, `seats{state="idle"} 1`, "sent_bytes_total 2000",
			`sessions{path="direct"} 0`, `sessions{path="websocket"} 1`)
		if strings.Contains(b.metrics(), "made up") {
			t.Error("a node's own word became a label")
		}
	})
}

func TestTheQueueShowsNowAndAtItsLongest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBed(t, idleSeat)
		for _, length := range []int{7, 3} {
			b.change(func() { b.queue = length })
			b.pass(tickEvery)
		}
		if now := get[api.Activity](b, "/activity"); now.Queue != 3 || now.History[0].Queue != 7 {
			t.Errorf("the queue is %d, after %+v", now.Queue, now.History)
		}
		b.wantMetrics("line 3")
	})
}

func TestSoundAddsUpOverConnections(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		seat := playing("ann", "direct", 0)
		// These packets were sent before anybody watched.
		seat.sound = &ctlpb.SoundStats{PacketsSent: 1000, PacketsLost: 10}
		b := newBed(t, seat)
		for _, seat.sound = range []*ctlpb.SoundStats{
			{PacketsSent: 1100, PacketsLost: 15, Nacks: 4},
			{PacketsSent: 1200, PacketsLost: 13, Nacks: 4},
			nil,
			{PacketsSent: 50, PacketsLost: 1, Nacks: 2, JitterMs: 8},
		} {
			b.put(0, seat)
			b.pass(10 * time.Second)
		}
		if got := get[api.LiveSessionList](b, "/sessions").Sessions[0].Sound; got != (api.SoundStats{PacketsSent: 50, PacketsLost: 1, NACKs: 2, JitterMS: 8}) {
			t.Errorf("the session's sound is %+v", got)
		}
		b.wantMetrics("sound_packets_sent_total 250", "sound_packets_lost_total 6", "sound_nacks_total 6", "sound_jitter_seconds 0.008")
	})
}

// An Android agent lists only as many idle seats as it has devices, so a seat's index changes.
func TestASeatKeepsItsNumberAndTrafficWhenOthersAreLeftOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBed(t, idleSeat, playing("ann", "direct", 9000), playing("bo", "direct", 1000))
		b.pass(time.Minute)
		b.change(func() { b.hidesIdle = true })
		if got := get[api.LiveSessionList](b, "/sessions").Sessions[1]; got.Seat != 2 || got.BytesPerSecond != 1000 {
			t.Errorf("the second session is %+v", got)
		}
	})
}
