package emuagent_test

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/shop"
	"github.com/tilecast/tilecast/internal/db/dbtest"
	"github.com/tilecast/tilecast/internal/testenv/simnet"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/playpb"
)

// inParty is a bed in which ann can invite.
func inParty(t *testing.T, test func(*testing.T, *bed), options ...func(*emuagent.Config)) {
	t.Helper()
	inPreparedBed(t, func(b *bed) {
		b.db = dbtest.Open(b.t, dbtest.SQLiteURL(b.t))
		b.must(b.db.Write(b.t.Context(), `INSERT INTO accounts (id, role, name, password, disabled, throwaway, created_at, seen_at)
			VALUES ('ann', 'player', '', '', FALSE, FALSE, 0, 0)`))
	}, test, options...)
}

func (b *bed) invite(role string) (made api.NewInvite) {
	b.t.Helper()
	b.must(b.clientOf(b.phone(fortyMS), "ann").Call(b.t.Context(), http.MethodPost, "/api/v1/me/session/invites", api.InviteRequest{Role: role}, &made))
	return made
}

func (b *bed) askToJoin(host *simnet.Host, player string, invite api.NewInvite) (way api.Session, err error) {
	err = b.clientOf(host, player).Call(b.t.Context(), http.MethodPost, "/api/v1/joins", api.JoinRequest{Code: invite.Code}, &way)
	return way, err
}

func (b *bed) follow(player string, invite api.NewInvite) *pad {
	b.t.Helper()
	host := b.phone(fortyMS)
	way, err := b.askToJoin(host, player, invite)
	b.must(err)
	p := b.openSocket(host, way)
	p.hello(way.Ticket)
	return p
}

func (p *pad) party() *playpb.Party { return lastReceived(p, (*playpb.Down).GetParty) }

func (p *pad) wantPads(want ...uint32) {
	p.bed.t.Helper()
	var got []uint32
	for _, listed := range p.party().GetParticipants() {
		got = append(got, listed.GetPad())
	}
	if !slices.Equal(got, want) {
		p.bed.t.Errorf("the party holds the pads %v, want %v", got, want)
	}
}

func (p *pad) wantWait(want playpb.WaitReason) {
	p.bed.t.Helper()
	if got := lastReceived(p, (*playpb.Down).GetWait).GetReason(); got != want {
		p.bed.t.Errorf("the wait is %v, want %v", got, want)
	}
}

func (p *pad) handTo(other *pad) {
	p.send(&playpb.Up{Kind: &playpb.Up_HandOver{HandOver: &playpb.HandOver{Participant: other.party().GetYou()}}})
}

func TestEachPlayerDrivesTheirOwnPad(t *testing.T) {
	inParty(t, func(t *testing.T, b *bed) {
		ann := b.join("ann", "any")
		playing := b.invite(api.InvitePlayer)
		viewer, bob, cat := b.follow("dan", b.invite(api.InviteViewer)), b.follow("bob", playing), b.follow("cat", playing)
		wantDown := func(first, second int) {
			t.Helper()
			if got := readTicker(viewer.shown()).down; got != [2]int{first, second} {
				t.Errorf("the pads have %v keys down, want %d and %d", got, first, second)
			}
		}
		ann.wantPads(1, 0, 2, 0)
		ann.hold(playpb.Key_KEY_UP)
		bob.hold(playpb.Key_KEY_UP)
		bob.input(&playpb.Input{Port: 0, Kind: &playpb.Input_KeyDown{KeyDown: playpb.Key_KEY_PAD_A}})
		cat.hold(playpb.Key_KEY_LEFT)
		viewer.input(&playpb.Input{Port: 77, Kind: &playpb.Input_KeyDown{KeyDown: playpb.Key_KEY_LEFT}})
		wantDown(1, 2)

		bob.quit()
		ann.wantPads(1, 0, 2)
		wantDown(1, 0)
		b.wantSeats(busy, idle)
	}, ticker{period: 50 * time.Millisecond}.install)
}

func TestTheHostHandsTheKeypadOverAndTakesItBack(t *testing.T) {
	inParty(t, func(t *testing.T, b *bed) {
		ann := b.join("ann", "probe")
		bob, viewer := b.follow("bob", b.invite(api.InvitePlayer)), b.follow("cat", b.invite(api.InviteViewer))
		wantHeld := func(keys ...playpb.Key) {
			t.Helper()
			if got := viewer.probe().Held; got != probe.KeysOf(keys...) {
				t.Errorf("the keys %b are down, want %v", got, keys)
			}
		}
		ann.hold(playpb.Key_KEY_UP)
		bob.handTo(bob)
		ann.handTo(viewer)
		bob.hold(playpb.Key_KEY_DOWN)
		wantHeld(playpb.Key_KEY_UP)

		ann.handTo(bob)
		ann.hold(playpb.Key_KEY_LEFT)
		bob.hold(playpb.Key_KEY_RIGHT)
		wantHeld(playpb.Key_KEY_RIGHT)
		ann.handTo(ann)
		wantHeld()

		ann.handTo(bob)
		bob.hold(playpb.Key_KEY_RIGHT)
		bob.vanish()
		time.Sleep(10 * time.Second)
		ann.wantPads(1, 0)
		wantHeld()
		if theirs, hers := viewer.party().GetParticipants()[0], ann.party().GetParticipants()[1]; theirs.GetName() != "ann" || theirs.GetPlayer() != "" || hers.GetPlayer() != "cat" {
			t.Errorf("a viewer is told {%v}, and the host {%v}", theirs, hers)
		}
	})
}

func TestAGameWaitsForWhoeverHoldsItsFirstPad(t *testing.T) {
	inParty(t, func(t *testing.T, b *bed) {
		ann := b.join("ann", "any")
		bob, viewer := b.follow("bob", b.invite(api.InvitePlayer)), b.follow("cat", b.invite(api.InviteViewer))
		ann.handTo(bob)
		if unseen := ann.ticksIn(4*time.Second, bob.vanish); unseen > 20 {
			t.Errorf("the game ran on for %d ticks", unseen)
		}
		ann.wantWait(playpb.WaitReason_WAIT_REASON_PLAYER_AWAY)
		viewer.wantWait(playpb.WaitReason_WAIT_REASON_PLAYER_AWAY)

		ann.handTo(ann)
		if ticks := ann.ticksIn(time.Second, func() {}); ticks < 9 {
			t.Errorf("%d ticks in the second after the host took the pad back", ticks)
		}
		ann.wantWait(playpb.WaitReason_WAIT_REASON_UNSPECIFIED)
	}, ticker{period: 100 * time.Millisecond}.install)
}

func TestOnlyTheHostTypes(t *testing.T) {
	inParty(t, func(t *testing.T, b *bed) {
		ann := b.join("ann", "probe")
		bob, viewer := b.follow("bob", b.invite(api.InvitePlayer)), b.follow("cat", b.invite(api.InviteViewer))
		answer := func(p *pad, text string) {
			id := lastReceived(ann, (*playpb.Down).GetPrompt).GetId()
			p.input(&playpb.Input{Kind: &playpb.Input_Answer{Answer: &playpb.Answer{Prompt: id, Accepted: true, Text: text}}})
		}
		ann.handTo(bob)
		bob.press(probe.KeyTextEntry)
		answer(bob, "bob")
		viewer.wantWait(playpb.WaitReason_WAIT_REASON_HOST_BUSY)
		answer(ann, "ann")
		if state := ann.probe(); state.Answers != 1 || state.Text != "ann" || len(received(bob, (*playpb.Down).GetPrompt)) > 0 {
			t.Errorf("the game shows %+v, or bob saw the entry", state)
		}

		bob.press(probe.KeyMenu)
		answer(viewer, "")
		if lastReceived(bob, (*playpb.Down).GetPrompt).GetTitle() != probe.MenuTitle || ann.probe().Answers != 1 {
			t.Error("the menu is not bob's to answer")
		}
		answer(bob, "")
		if ann.probe().Answers != 2 || len(received(viewer, (*playpb.Down).GetPrompt)) > 0 {
			t.Error("bob's answer did not count, or the viewer saw a prompt")
		}
	})
}

func TestOnlyTheHostSavesRestartsAndBuys(t *testing.T) {
	inParty(t, func(t *testing.T, b *bed) {
		ann := b.join("ann", "shop")
		bob := b.follow("bob", b.invite(api.InvitePlayer))
		ann.handTo(bob)
		bob.send(&playpb.Up{Kind: &playpb.Up_SaveSlot{SaveSlot: &playpb.Slot{Number: 1}}})
		bob.send(&playpb.Up{Kind: &playpb.Up_Restart{Restart: &playpb.Restart{}}})
		bob.send(refuseCharges(true))
		bob.press(shop.KeyItem)
		bob.decline(ann.checkout().GetNumber())
		if starts, _ := b.library.counts(); starts != 1 || b.store.get("ann/shop/slots/1") != nil || ann.checkout().GetPurchase() == "" {
			t.Errorf("%d starts, a slot, or no checkout: {%v}", starts, ann.checkout())
		}
		b.store.pay(ann.checkout().GetPurchase())
		ann.answered()
		bob.wantShop(shop.State{Items: 1})
		if bob.checkout() != nil || len(received(bob, (*playpb.Down).GetNotice)) > 0 {
			t.Error("bob saw the checkout or a notice")
		}
	})
}

func TestViewersShareTheirFramesAndAStalledOneSlowsNobody(t *testing.T) {
	inParty(t, func(t *testing.T, b *bed) {
		ann, invite := b.join("ann", "demo"), b.invite(api.InviteViewer)
		var viewers []*pad
		for i := range 4 {
			viewers = append(viewers, b.follow(fmt.Sprint("viewer", i), invite))
		}
		ann.press(playpb.Key_KEY_SELECT)
		time.Sleep(6 * time.Second)
		viewers[0].host.SetLink(simnet.Link{Delay: fortyMS.Delay, BitsPerSecond: 16_000})
		viewers[1].vanish()
		count := func(p *pad) int { return len(received(p, (*playpb.Down).GetFrame)) }
		_, drawn := b.library.counts()
		host, viewer := count(ann), count(viewers[2])
		time.Sleep(10 * time.Second)
		_, after := b.library.counts()
		if drawn = after - drawn; drawn < 195 || count(ann)-host < drawn-2 || count(viewers[2])-viewer < drawn-2 {
			t.Errorf("of %d frames the host got %d, and a viewer %d", drawn, count(ann)-host, count(viewers[2])-viewer)
		}

		ann.input(&playpb.Input{Kind: &playpb.Input_Paused{Paused: true}})
		viewers[0].host.SetLink(fortyMS)
		time.Sleep(20 * time.Second)
		for _, p := range []*pad{ann, viewers[0], viewers[2], viewers[3]} {
			if !p.shown().Equal(b.library.lastFrame()) {
				t.Error("a last picture is not the game's")
			}
		}
		if !bytes.Equal(lastReceived(viewers[2], (*playpb.Down).GetFrame).GetData(), lastReceived(viewers[3], (*playpb.Down).GetFrame).GetData()) {
			t.Error("two viewers who keep up have an encoder each")
		}
	})
}

func TestJoinersWaitForTheHostAndLeaveWithThem(t *testing.T) {
	inParty(t, func(t *testing.T, b *bed) {
		ann := b.join("ann", "probe")
		viewer := b.follow("bob", b.invite(api.InviteViewer))
		ann.vanish()
		time.Sleep(time.Minute)
		viewer.wantWait(playpb.WaitReason_WAIT_REASON_HOST_AWAY)

		ann = b.join("ann", "probe")
		ann.press(playpb.Key_KEY_UP)
		viewer.wantWait(playpb.WaitReason_WAIT_REASON_UNSPECIFIED)
		if viewer.probe().Events != 2 {
			t.Errorf("the viewer sees %+v", viewer.probe())
		}
		ann.wantPads(1, 0)
		ann.quit()
		viewer.wantEnd(playpb.EndReason_END_REASON_HOST_LEFT)
	})
}

func TestAnEndedInviteVoidsItsTickets(t *testing.T) {
	inParty(t, func(t *testing.T, b *bed) {
		b.join("ann", "probe")
		ended, other := b.invite(api.InviteViewer), b.invite(api.InviteViewer)
		bob, cat, host := b.follow("bob", ended), b.follow("cat", other), b.phone(fortyMS)
		way, err := b.askToJoin(host, "dan", ended)
		b.must(err)
		dan := b.openSocket(host, way)
		b.must(b.clientOf(host, "ann").Call(t.Context(), http.MethodDelete, "/api/v1/me/session/invites/"+ended.ID, nil, nil))
		time.Sleep(settle)
		bob.wantEnd(playpb.EndReason_END_REASON_REMOVED)
		dan.wantClosed()
		cat.wantPads(1, 0)
	})
}

func TestASessionTakes32(t *testing.T) {
	inParty(t, func(t *testing.T, b *bed) {
		ann, invite := b.join("ann", "flash"), b.invite(api.InviteViewer)
		for i := range 31 {
			b.follow(fmt.Sprint("viewer", i), invite)
		}
		if _, err := b.askToJoin(b.phone(fortyMS), "one more", invite); !api.SessionFull.Is(err) {
			t.Errorf("the 33rd got %v", err)
		}
		again := b.follow("viewer0", invite)
		ann.press(playpb.Key_KEY_5)
		if len(ann.party().GetParticipants()) != 32 || !again.shown().Equal(b.library.lastFrame()) {
			t.Errorf("a party of %d, or one who came again sees nothing", len(ann.party().GetParticipants()))
		}
	})
}

func TestAGameRunsOnWhileTheStoreIsSlow(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		p := b.join("ann", "probe")
		b.store.delay.Store(int64(2 * time.Second))
		p.send(&playpb.Up{Kind: &playpb.Up_SaveSlot{SaveSlot: &playpb.Slot{Number: 1}}})
		p.send(&playpb.Up{Kind: &playpb.Up_LoadSlot{LoadSlot: &playpb.Slot{Number: 1}}})
		p.press(playpb.Key_KEY_UP)
		if p.probe().Events != 2 {
			t.Errorf("during the save the game shows %+v", p.probe())
		}
		time.Sleep(6 * time.Second)
		p.wantNotice(playpb.NoticeKind_NOTICE_KIND_SLOT_LOADED)
		if p.probe().Events != 0 {
			t.Errorf("after the load the game shows %+v", p.probe())
		}

		p.send(&playpb.Up{Kind: &playpb.Up_SaveSlot{SaveSlot: &playpb.Slot{Number: 2}}})
		p.quit()
		time.Sleep(5 * time.Second)
		p.wantNotice(playpb.NoticeKind_NOTICE_KIND_SLOT_SAVED)
		b.store.delay.Store(0)
	})
}
