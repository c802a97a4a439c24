package emuagent_test

import (
	"slices"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent"
	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/shop"
	"github.com/tilecast/tilecast/proto/playpb"
)

func (p *pad) seek(number int) (agoMS []uint32) {
	p.send(&playpb.Up{Kind: &playpb.Up_Seek{Seek: &playpb.Moment{Number: uint32(number)}}})
	return lastReceived(p, (*playpb.Down).GetMoments).GetAgoMs()
}

func (p *pad) rewind(number int) {
	p.send(&playpb.Up{Kind: &playpb.Up_Rewind{Rewind: &playpb.Moment{Number: uint32(number)}}})
}

// saveFor presses the probe's save key once a second.
func (p *pad) saveFor(seconds int) {
	for range seconds {
		p.press(probe.KeySave)
		time.Sleep(time.Second - 2*settle)
	}
}

func TestRewindGoesOnFromThePictureThatWasChosen(t *testing.T) {
	for name, snapshotEvery := range map[string]time.Duration{"by the journal": 0, "by snapshots": -1} {
		t.Run(name, func(t *testing.T) {
			inBed(t, func(t *testing.T, b *bed) {
				p := b.join("ann", "probe")
				p.saveFor(90)
				// A pause costs no moments.
				p.input(&playpb.Input{Kind: &playpb.Input_Paused{Paused: true}})
				time.Sleep(2 * time.Minute)
				ago := p.seek(0)
				if oldest := slices.Max(ago); !slices.IsSorted(ago) || len(ago) < 12 || oldest < 60_000 || oldest > 72_000 {
					t.Fatalf("the moments are %v ms ago", ago)
				}
				p.seek(8)
				chosen := p.probe()
				if want := 90 - int(ago[7])/1000; chosen.Saves < want-1 || chosen.Saves > want+1 {
					t.Errorf("%d ms ago the game showed %+v", ago[7], chosen)
				}

				p.rewind(8)
				p.input(&playpb.Input{Kind: &playpb.Input_Paused{Paused: false}})
				p.wantNotice(playpb.NoticeKind_NOTICE_KIND_REWOUND)
				if further := p.seek(0); len(further) < len(ago)-7 {
					t.Errorf("of %d earlier moments %d are left", len(ago)-7, len(further))
				}
				p.rewind(0)
				p.press(probe.KeySave)
				p.quit()
				if after := b.join("ann", "probe").probe(); after.Saves != chosen.Saves+1 || after.Held != 0 || after.Paused {
					t.Errorf("from %+v and one save, the game came to %+v", chosen, after)
				}
				if b.store.get("ann/probe/kept/rewind") == nil {
					t.Error("the rewind cannot be undone")
				}
			}, func(config *emuagent.Config) { config.SnapshotEvery = snapshotEvery })
		})
	}
}

func TestARewindThatIsGivenUpOrFailsChangesNothing(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		p := b.join("ann", "probe")
		p.saveFor(10)
		for i, end := range []func(){
			func() { p.rewind(0) },
			func() { p.rewind(99) },
			func() { p = b.join("ann", "probe") },
			func() {
				b.store.setDown(true)
				defer b.store.setDown(false)
				p.rewind(3)
				if notices := received(p, (*playpb.Down).GetNotice); !slices.ContainsFunc(notices, func(n *playpb.Notice) bool {
					return n.GetKind() == playpb.NoticeKind_NOTICE_KIND_REWIND_FAILED
				}) {
					t.Errorf("the notices are %v", notices)
				}
			},
		} {
			p.seek(3)
			sought := p.probe().Saves
			end()
			back := p.probe().Saves
			p.press(probe.KeySave)
			if sought >= back || back != 10+i || p.probe().Saves != back+1 {
				t.Errorf("end %d: the game showed %d saves, then %d, then %d", i, sought, back, p.probe().Saves)
			}
		}
	})
}

func TestASeekWaitsForTheRewindBeforeIt(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		p := b.join("ann", "probe")
		p.saveFor(10)
		b.store.delay.Store(int64(2 * time.Second))
		defer b.store.delay.Store(0)
		before := p.seek(2)
		p.rewind(2)
		p.seek(0)
		time.Sleep(3 * time.Second)
		if after := lastReceived(p, (*playpb.Down).GetMoments).GetAgoMs(); len(after) >= len(before) {
			t.Errorf("the moments went from %v to %v", before, after)
		}

		p.rewind(1)
		p.seek(0)
		p = b.join("ann", "probe")
		time.Sleep(5 * time.Second)
		p.hold(playpb.Key_KEY_UP)
		if p.probe().Held == 0 {
			t.Error("an earlier connection's seek stopped the game")
		}
	})
}

func TestAPauseOutlastsASlowRewindLoadOrRestart(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		p := b.join("ann", "probe")
		slot := &playpb.Slot{Number: 1}
		p.send(&playpb.Up{Kind: &playpb.Up_SaveSlot{SaveSlot: slot}})
		p.saveFor(5)
		b.store.delay.Store(int64(2 * settle))
		defer b.store.delay.Store(0)
		for _, step := range []struct {
			request func()
			done    playpb.NoticeKind
		}{
			{func() { p.seek(1); p.rewind(1) }, playpb.NoticeKind_NOTICE_KIND_REWOUND},
			{func() { p.send(&playpb.Up{Kind: &playpb.Up_LoadSlot{LoadSlot: slot}}) }, playpb.NoticeKind_NOTICE_KIND_SLOT_LOADED},
			{func() { p.send(&playpb.Up{Kind: &playpb.Up_Restart{Restart: &playpb.Restart{}}}) }, playpb.NoticeKind_NOTICE_KIND_RESTARTED},
		} {
			step.request()
			p.input(&playpb.Input{Kind: &playpb.Input_Paused{Paused: true}})
			time.Sleep(3 * time.Second)
			p.wantNotice(step.done)
			if !p.probe().Paused {
				t.Errorf("after %v the game runs behind the menu", step.done)
			}
			p.input(&playpb.Input{Kind: &playpb.Input_Paused{Paused: false}})
		}
	})
}

func TestRewindNeverGoesPastAPayment(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		p := b.join("ann", "shop")
		time.Sleep(5 * time.Second)
		if len(p.seek(0)) == 0 {
			t.Fatal("there is no moment before the purchase")
		}
		p.rewind(0)
		b.store.pay(p.askFor(shop.KeyItem))
		p.answered()
		time.Sleep(5 * time.Second)
		oldest := len(p.seek(0))
		p.rewind(oldest)
		p.wantNotice(playpb.NoticeKind_NOTICE_KIND_REWOUND)
		p.wantShop(shop.State{Items: 1})
	})
}

func TestTheOperatorCanTurnRewindOff(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		b.library.games["strict"] = emu.Game{Package: probe.Package(), Settings: emu.Settings{NoRewind: true}}
		p := b.join("ann", "strict")
		p.saveFor(10)
		moments := p.seek(2)
		p.rewind(2)
		p.wantNotice(playpb.NoticeKind_NOTICE_KIND_REWIND_FAILED)
		if moments != nil || p.probe().Saves != 10 || lastReceived(p, (*playpb.Down).GetWelcome).GetCanRewind() {
			t.Errorf("the moments %v were offered, or the game went back to %+v", moments, p.probe())
		}
	})
}
