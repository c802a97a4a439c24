package emuagent_test

import (
	"context"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/internal/testenv/simnet"
	"github.com/tilecast/tilecast/internal/transport"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/signaling/alloc"
	"github.com/tilecast/tilecast/webclient/headless"
)

func TestHeldGameIsFrozenAndResumesWithKeysReleased(t *testing.T) {
	onEachPath(t, func(t *testing.T, b *bed, path transport.Path) {
		first := b.connect("ann", "probe", path)
		first.hello(first.seat.Ticket)
		first.hold(playpb.Key_KEY_LEFT)
		first.input(&playpb.Input{Kind: &playpb.Input_TouchDown{TouchDown: &playpb.Point{X: 7, Y: 9}}})
		first.input(&playpb.Input{Kind: &playpb.Input_Paused{Paused: true}})
		first.vanish()
		time.Sleep(transport.SilenceTimeout)
		b.wantSeats(held)
		time.Sleep(4 * time.Minute)

		second := b.join("ann", "probe")
		time.Sleep(time.Second)
		state, welcome := second.probe(), lastReceived(second, (*playpb.Down).GetWelcome)
		if !welcome.GetResumed() || welcome.GetGameTimeMs() > 10_000 || state.Boots != 1 {
			t.Errorf("welcome {%v} after %d boots", welcome, state.Boots)
		}
		if state.Held != 0 || state.Touch != probe.TouchUp || state.Paused {
			t.Errorf("the game still sees the old connection's input: %+v", state)
		}
		second.hold(playpb.Key_KEY_UP)
		if lastReceived(second, (*playpb.Down).GetFrame).GetInput() != 1 {
			t.Error("the frame does not echo the new connection's first input")
		}
	})
}

func TestHoldEndsWithProgressStored(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		first := b.join("ann", "probe")
		first.press(probe.KeySave)
		first.vanish()
		time.Sleep(5 * time.Minute)
		b.wantSeats(held)
		time.Sleep(transport.SilenceTimeout)
		b.wantSeats(idle)
		if stored := b.store.get("ann/probe"); len(stored.GetFiles()) == 0 || stored.GetSnapshot().GetPackage() != "probe" {
			t.Fatalf("stored %d files, and a snapshot of %q", len(stored.GetFiles()), stored.GetSnapshot().GetPackage())
		}
		second := b.join("ann", "probe")
		if state := second.probe(); !second.resumed() || state.Boots != 1 || state.Saves != 1 {
			t.Errorf("resumed %t, at %+v", second.resumed(), state)
		}
	})
}

func TestClientResumesUnaidedAfterOutages(t *testing.T) {
	for _, transport := range []headless.Transport{headless.Direct, headless.WebSocket} {
		for _, outage := range []time.Duration{8 * time.Second, 35 * time.Second, 4 * time.Minute} {
			t.Run(fmt.Sprint(transport, " ", outage), func(t *testing.T) {
				inBed(t, func(t *testing.T, b *bed) {
					phone := b.phone(fortyMS)
					time.AfterFunc(2*time.Second, func() { phone.SetLink(simnet.Link{Down: true}) })
					time.AfterFunc(2*time.Second+outage, func() { phone.SetLink(fortyMS) })
					script := keys(t, fmt.Sprintf("1500 down left\n%d down up", (outage+18*time.Second).Milliseconds()))
					result := b.play(phone, headless.Config{Game: "probe", Transport: transport, Keys: script, Duration: outage + 20*time.Second})
					b.wantExact(result)
					state := probe.ReadPicture(result.Picture)
					if result.Reconnects != 1 || result.Restarts != 0 || state.Held != probe.KeysOf(playpb.Key_KEY_UP) {
						t.Errorf("%+v, ending at %+v", result.Counters, state)
					}
				})
			})
		}
	}
}

func TestSamePlayerTakesTheGameOver(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		first := b.join("ann", "probe")
		first.press(playpb.Key_KEY_UP)
		second := b.join("ann", "probe")
		first.wantEnd(playpb.EndReason_END_REASON_TAKEN_OVER)
		if !second.resumed() || second.probe().Events != 2 {
			t.Errorf("resumed %t, at %+v", second.resumed(), second.probe())
		}
		b.wantSeats(busy, idle)

		b.join("ann", "flash")
		second.wantEnd(playpb.EndReason_END_REASON_TAKEN_OVER)
		b.wantSeats(busy, idle)
		if b.store.get("ann/probe").GetSnapshot() == nil {
			t.Error("the game that was left is not stored")
		}
	})
}

func TestReconnectionLeavesASeatThatAnotherClientUses(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		reconnect := func(client string) error {
			_, err := b.post(b.phone(fortyMS), "ann", api.SessionRequest{Game: "flash", Client: client, Reconnect: true})
			return err
		}
		p := b.join("ann", "probe")
		if err := reconnect("an older page"); !api.Replaced.Is(err) {
			t.Errorf("the older page got %v", err)
		}
		p.hold(playpb.Key_KEY_UP)
		if !p.probe().Held.Has(playpb.Key_KEY_UP) {
			t.Error("the game in use stopped")
		}
		p.vanish()
		time.Sleep(transport.SilenceTimeout)
		if err := reconnect("an older page"); err != nil {
			t.Errorf("once the seat is held: %v", err)
		}
		if err := reconnect("an older page"); err != nil {
			t.Errorf("a second try of the same page: %v", err)
		}
	})
}

func TestHeldSeatYieldsWhenNoneIsIdle(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		ann := b.join("ann", "probe")
		ann.press(playpb.Key_KEY_UP)
		ann.vanish()
		time.Sleep(transport.SilenceTimeout)
		bob := b.join("bob", "probe")
		b.wantSeats(held, busy)

		if state := b.join("cat", "probe").probe(); state.Events != 0 {
			t.Errorf("the newcomer sees another's game: %+v", state)
		}
		bob.quit()
		if back := b.join("ann", "probe"); !back.resumed() || back.probe().Events != 2 {
			t.Errorf("resumed %t, at %+v", back.resumed(), back.probe())
		}
	})
}

func TestIdlePlayerIsWarnedThenHeld(t *testing.T) {
	playsLong(t)
	inBed(t, func(t *testing.T, b *bed) {
		p := b.join("ann", "probe")
		time.Sleep(14 * time.Minute)
		p.wantNotice(playpb.NoticeKind_NOTICE_KIND_IDLE)
		p.press(playpb.Key_KEY_UP)
		time.Sleep(14*time.Minute + 50*time.Second)
		b.wantSeats(busy)
		time.Sleep(10 * time.Second)
		p.wantEnd(playpb.EndReason_END_REASON_IDLE)
		b.wantSeats(held)
		if warnings := len(received(p, (*playpb.Down).GetNotice)); warnings != 2 {
			t.Errorf("%d warnings", warnings)
		}
	})
}

func TestGameGoesOnWhileTheServerIsUnreachable(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		p := b.join("ann", "probe")
		b.serverHost.SetLink(simnet.Link{Down: true})
		time.Sleep(time.Minute)
		p.hold(playpb.Key_KEY_UP)
		if b.signaling.Ready() || !p.probe().Held.Has(playpb.Key_KEY_UP) {
			t.Errorf("connected %t, picture %+v", b.signaling.Ready(), p.probe())
		}
		b.serverHost.SetLink(simnet.Link{})
		time.Sleep(20 * time.Second)
		b.wantSeats(busy, idle)
		if !b.join("ann", "probe").resumed() {
			t.Error("the server does not know the player's seat")
		}
	})
}

func TestEachEndIsToldAndStored(t *testing.T) {
	for reason, end := range map[playpb.EndReason]struct {
		cause      func(*bed, *pad)
		keepsPlace bool
	}{
		playpb.EndReason_END_REASON_QUIT:     {func(_ *bed, p *pad) { p.quit() }, true},
		playpb.EndReason_END_REASON_EXITED:   {func(_ *bed, p *pad) { p.hold(probe.KeyExit) }, false},
		playpb.EndReason_END_REASON_FAULT:    {func(_ *bed, p *pad) { p.hold(probe.KeyCrash) }, false},
		playpb.EndReason_END_REASON_OPERATOR: {func(b *bed, _ *pad) { b.signaling.Release(context.Background(), alloc.ReleaseOrder{Player: "ann"}) }, true},
		playpb.EndReason_END_REASON_SHUTDOWN: {func(b *bed, _ *pad) { b.stopAgent(); b.startAgent() }, true},
	} {
		t.Run(reason.String(), func(t *testing.T) {
			onEachPath(t, func(t *testing.T, b *bed, path transport.Path) {
				p := b.connect("ann", "probe", path)
				p.hello(p.seat.Ticket)
				p.press(probe.KeySave)
				end.cause(b, p)
				p.wantClosed()
				if detail := p.wantEnd(reason); (detail != "") != (reason == playpb.EndReason_END_REASON_FAULT) {
					t.Errorf("the detail is %q", detail)
				}
				b.wantSeats(idle, idle)
				next := b.join("ann", "probe")
				if next.resumed() != end.keepsPlace || next.probe().Saves != 1 {
					t.Errorf("the next session: resumed %t, at %+v", next.resumed(), next.probe())
				}
			})
		})
	}
}

func TestSavesWaitOnDiskWhileTheStoreIsDown(t *testing.T) {
	dir := t.TempDir()
	inBed(t, func(t *testing.T, b *bed) {
		p := b.join("ann", "probe")
		b.store.setDown(true)
		p.press(probe.KeySave)
		p.quit()
		b.wantSeats(idle)
		if _, err := b.allocate(b.phone(fortyMS), "ann", "probe", ""); err == nil {
			t.Error("she got a seat without her saves")
		}

		b.stopAgent()
		b.startAgent()
		b.store.setDown(false)
		time.Sleep(5 * time.Second)
		left, err := os.ReadDir(dir)
		b.must(err)
		if len(left) != 0 || b.store.get("ann/probe").GetSnapshot() == nil {
			t.Errorf("%d files are left on disk, or the autosave was not stored", len(left))
		}
		if state := b.join("ann", "probe").probe(); state.Saves != 1 {
			t.Errorf("the save is lost: %+v", state)
		}
	}, func(config *emuagent.Config) { config.UnsentDir = dir })
}
