package emuagent_test

import (
	"slices"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent"
	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/shop"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/webclient/headless"
)

// memoryLedger is the books of a memoryStore, for one player. A purchase's id is its key.
type memoryLedger struct {
	purchases  map[string]ctlpb.Settlement
	registered bool
	delivered  []string
}

func (l *memoryLedger) charge(charge *ctlpb.Charge, stored *ctlpb.Progress) (*ctlpb.Verdict, *api.Error) {
	key := charge.GetKey()
	settlement, known := l.purchases[key]
	switch {
	case charge.GetLease() != stored.GetLease():
		return nil, api.VoidLease.Errorf("the lease is over")
	case charge.GetDecline() && settlement == ctlpb.Settlement_SETTLEMENT_OPEN:
		settlement = ctlpb.Settlement_SETTLEMENT_DECLINED
	case !known && stored.GetSnapshot().GetChargeKey() != key:
		return nil, api.UnknownCharge.Errorf("the autosave stands elsewhere")
	}
	if l.purchases == nil {
		l.purchases = map[string]ctlpb.Settlement{}
	}
	l.purchases[key] = settlement
	l.registered = l.registered || charge.GetRegistration() && settlement == ctlpb.Settlement_SETTLEMENT_PAID
	return &ctlpb.Verdict{Purchase: key, Settlement: settlement, Registered: l.registered}, nil
}

func (s *memoryStore) pay(purchase string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ledger.purchases[purchase] = ctlpb.Settlement_SETTLEMENT_PAID
}

func (b *bed) wantBooks(purchases int, delivered ...string) {
	b.t.Helper()
	b.store.mu.Lock()
	defer b.store.mu.Unlock()
	if l := b.store.ledger; len(l.purchases) != purchases || !slices.Equal(l.delivered, delivered) {
		b.t.Errorf("the books are %+v, want %d purchases and %v delivered", l, purchases, delivered)
	}
}

func refuseCharges(on bool) *playpb.Up {
	return &playpb.Up{Kind: &playpb.Up_RefuseCharges{RefuseCharges: &playpb.RefuseCharges{On: on}}}
}

func (p *pad) checkout() *playpb.Checkout { return lastReceived(p, (*playpb.Down).GetCheckout) }

// askFor presses a key of the shop, and returns the purchase that opens.
func (p *pad) askFor(key playpb.Key) string {
	p.bed.t.Helper()
	p.press(key)
	if p.checkout().GetPurchase() == "" {
		p.bed.t.Fatalf("the checkout is {%v}", p.checkout())
	}
	return p.checkout().GetPurchase()
}

func (p *pad) answered() {
	p.send(&playpb.Up{Kind: &playpb.Up_CheckoutAnswered{CheckoutAnswered: &playpb.CheckoutAnswer{Number: p.checkout().GetNumber()}}})
}

func (p *pad) decline(number uint32) {
	p.send(&playpb.Up{Kind: &playpb.Up_CheckoutDeclined{CheckoutDeclined: &playpb.CheckoutAnswer{Number: number}}})
}

// wantShop also wants no open checkout.
func (p *pad) wantShop(want shop.State) {
	p.bed.t.Helper()
	time.Sleep(4 * time.Second)
	want.Valid = true
	if got := shop.ReadPicture(p.shown()); got != want || p.checkout().GetNumber() != 0 {
		p.bed.t.Errorf("the shop shows %+v at checkout {%v}, want %+v", got, p.checkout(), want)
	}
}

func TestOnlyTheLedgerSettlesAChargeAsPaid(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		p := b.join("ann", "shop")
		purchase := p.askFor(shop.KeyItem)
		p.answered()
		p.press(playpb.Key_KEY_SELECT)
		p.decline(p.checkout().GetNumber() + 1)
		if c := p.checkout(); c.GetText() != shop.ItemText || shop.ReadPicture(p.shown()).Items != 0 {
			t.Fatalf("the checkout is {%v}, and the shop shows %+v", c, shop.ReadPicture(p.shown()))
		}
		b.store.pay(purchase)
		// The payment came first.
		p.decline(p.checkout().GetNumber())
		p.wantNotice(playpb.NoticeKind_NOTICE_KIND_PURCHASED)
		p.wantShop(shop.State{Items: 1})
		b.wantBooks(1, purchase)

		p.askFor(shop.KeyItem)
		p.decline(p.checkout().GetNumber())
		p.wantShop(shop.State{Items: 1, Refusals: 1})
		p.quit()
		b.wantBooks(2, purchase)
		if key := b.store.get("ann/shop").GetSnapshot().GetChargeKey(); key != "" {
			t.Errorf("the autosave still stands at %q", key)
		}
	}, func(config *emuagent.Config) { config.SnapshotEvery = 0 })
}

func TestACheckoutOutlivesItsConnectionAndItsNode(t *testing.T) {
	interruptions := map[string]func(*bed, *pad){
		"second device": func(*bed, *pad) {},
		"held":          func(_ *bed, p *pad) { p.vanish(); time.Sleep(time.Minute) },
		"hold ends":     func(_ *bed, p *pad) { p.vanish(); time.Sleep(10 * time.Minute) },
		"quit":          func(_ *bed, p *pad) { p.quit() },
		"drain": func(b *bed, _ *pad) {
			b.addNode()
			b.signaling.Drain(firstNode, true)
			time.Sleep(time.Second)
		},
		"crash": func(b *bed, p *pad) {
			stored := b.store.get("ann/shop")
			p.quit()
			b.store.put("ann/shop", stored)
		},
	}
	for name, interrupt := range interruptions {
		for _, key := range []playpb.Key{shop.KeyItem, shop.KeyItemBySMS} {
			t.Run(name+" "+key.String(), func(t *testing.T) {
				inFleet(t, func(t *testing.T, b *bed) {
					first := b.join("ann", "shop")
					purchase := first.askFor(key)
					interrupt(b, first)
					p := b.join("ann", "shop")
					if c := p.checkout(); c.GetPurchase() != purchase {
						t.Fatalf("came back to {%v}, want %s", c, purchase)
					}
					b.store.pay(purchase)
					p.wantShop(shop.State{Items: 1})
					b.wantBooks(1, purchase)
				})
			})
		}
	}
}

func TestTheSaveThatDeliversHoldsTheGoods(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		first := b.join("ann", "shop")
		purchase := first.askFor(shop.KeyItem)
		b.store.setFull(true)
		b.store.pay(purchase)
		first.wantShop(shop.State{Items: 1})
		time.Sleep(5 * time.Second)
		b.wantBooks(1)
		b.store.setFull(false)
		first.quit()
		b.wantBooks(1, purchase)

		second := b.join("ann", "shop")
		again := second.askFor(shop.KeyItem)
		b.store.pay(again)
		second.answered()
		time.Sleep(3 * time.Second)
		delivering := b.store.get("ann/shop")
		second.quit()
		b.store.put("ann/shop", delivering)
		b.join("ann", "shop").wantShop(shop.State{Items: 2})
		b.wantBooks(2, purchase, again)
	})
}

// fragileRuntime starts shops that fail when a key is pressed after a payment.
type fragileRuntime struct{ emu.Runtime }

func (r fragileRuntime) Start(game emu.Game, saves emu.Files, emit func(emu.Event)) (emu.Machine, error) {
	machine, err := r.Runtime.Start(game, saves, emit)
	if err != nil {
		return nil, err
	}
	return &fragileShop{Machine: machine, Seller: machine.(emu.Seller)}, nil
}

type fragileShop struct {
	emu.Machine
	emu.Seller
	paid bool
}

func (m *fragileShop) Settle(at time.Duration, settlement emu.Settlement) {
	m.paid = settlement.Paid
	m.Seller.Settle(at, settlement)
}

func (m *fragileShop) Input(at time.Duration, input *playpb.Input) {
	if m.paid && input.GetKeyDown() == playpb.Key_KEY_SELECT {
		panic("a bug")
	}
	m.Machine.Input(at, input)
}

func TestAGameThatFailsJustAfterAPaymentDeliversNothing(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		p := b.join("ann", "fragile")
		b.store.pay(p.askFor(shop.KeyItem))
		p.answered()
		p.send(&playpb.Up{Kind: &playpb.Up_SaveSlot{SaveSlot: &playpb.Slot{Number: 1}}})
		p.hold(playpb.Key_KEY_SELECT)
		p.wantEnd(playpb.EndReason_END_REASON_FAULT)
		b.wantBooks(1)
		if stored := b.store.get("ann/fragile"); stored.GetSnapshot() != nil || !stored.GetLast() {
			t.Error("the ledger would go on waiting for the goods")
		}
	})
}

func TestANodeThatDiesJustAfterAPaymentLosesNoGoods(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		first := b.join("ann", "shop")
		purchase := first.askFor(shop.KeyItem)
		b.store.pay(purchase)
		first.answered()
		first.wantNotice(playpb.NoticeKind_NOTICE_KIND_PURCHASED)
		stored := b.store.get("ann/shop")
		if key := stored.GetSnapshot().GetChargeKey(); key != purchase {
			t.Errorf("the autosave stands at %q, want %s", key, purchase)
		}
		b.wantBooks(1)
		first.quit()
		b.wantBooks(1, purchase)
		b.store.put("ann/shop", stored)
		b.join("ann", "shop").wantShop(shop.State{Items: 1})
	})
}

func TestARegistrationIsAskedForOnce(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		first := b.join("ann", "shop")
		first.press(shop.KeyRegisterFree)
		first.wantShop(shop.State{Registered: true})
		first.quit()
		b.store.put("ann/shop", nil)

		second := b.join("ann", "shop")
		purchase := second.askFor(shop.KeyRegisterBySMS)
		b.store.pay(purchase)
		second.wantShop(shop.State{Registered: true})
		second.quit()
		b.store.put("ann/shop", nil)

		third := b.join("ann", "shop")
		third.press(shop.KeyRegister)
		third.wantShop(shop.State{Registered: true})
		b.wantBooks(1, purchase)
	})
}

func TestAPlayerMayDeclineWhileTheStoreIsDown(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		p := b.join("ann", "shop")
		b.store.setDown(true)
		p.press(shop.KeyItem)
		if c := p.checkout(); !c.GetUnreachable() || c.GetPurchase() != "" {
			t.Errorf("the checkout is {%v}", c)
		}
		p.decline(p.checkout().GetNumber())
		p.wantShop(shop.State{Refusals: 1})

		p.press(shop.KeyItem)
		b.store.setDown(false)
		time.Sleep(2 * time.Second)
		if c := p.checkout(); c.GetUnreachable() || c.GetPurchase() == "" {
			t.Errorf("with the store back, the checkout is {%v}", c)
		}
	})
}

func TestSlotsAndRestartWaitForACheckout(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		p := b.join("ann", "shop")
		save := &playpb.Up{Kind: &playpb.Up_SaveSlot{SaveSlot: &playpb.Slot{Number: 1}}}
		p.send(save)
		purchase := p.askFor(shop.KeyItem)
		p.send(save)
		p.wantNotice(playpb.NoticeKind_NOTICE_KIND_SLOT_FAILED)
		p.send(&playpb.Up{Kind: &playpb.Up_Restart{Restart: &playpb.Restart{}}})
		p.wantNotice(playpb.NoticeKind_NOTICE_KIND_RESTART_FAILED)
		p.send(&playpb.Up{Kind: &playpb.Up_LoadSlot{LoadSlot: &playpb.Slot{Number: 1}}})
		p.wantNotice(playpb.NoticeKind_NOTICE_KIND_SLOT_FAILED)
		b.store.pay(purchase)
		p.wantShop(shop.State{Items: 1})
	})
}

func TestAGameThatInsistsCanBeRefusedForGood(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		p := b.join("ann", "shop")
		first := p.askFor(shop.KeyInsist)
		p.decline(p.checkout().GetNumber())
		if c := p.checkout(); c.GetPurchase() == first || c.GetPurchase() == "" {
			t.Fatalf("the second checkout is {%v}", c)
		}
		p.send(refuseCharges(true))
		p.decline(p.checkout().GetNumber())
		p.wantNotice(playpb.NoticeKind_NOTICE_KIND_PAYMENT_REFUSED)
		b.wantBooks(2)
		p.send(&playpb.Up{Kind: &playpb.Up_Restart{Restart: &playpb.Restart{}}})
		p.wantShop(shop.State{})
		p.send(refuseCharges(false))
		p.askFor(shop.KeyItem)
	})
}

func TestTimeAtACheckoutIsNotIdleForAsLongAsAPaymentTakes(t *testing.T) {
	playsLong(t)
	inBed(t, func(t *testing.T, b *bed) {
		p := b.join("ann", "shop")
		purchase := p.askFor(shop.KeyItem)
		time.Sleep(3 * time.Minute)
		b.store.pay(purchase)
		p.wantShop(shop.State{Items: 1})
		b.wantSeats(busy)
		p.askFor(shop.KeyItem)
		time.Sleep(31 * time.Minute)
		p.wantEnd(playpb.EndReason_END_REASON_IDLE)
	}, func(config *emuagent.Config) { config.IdleAfter = time.Minute })
}

func TestTheHeadlessPlayerDeclines(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		result := b.play(b.phone(fortyMS), headless.Config{Game: "shop", Keys: keys(t, "1000 down 2\n1100 up 2\n")})
		if state := shop.ReadPicture(result.Picture); state.Refusals != 1 || result.Checkouts != 1 || result.Purchases != 0 {
			t.Errorf("the shop shows %+v after %+v", state, result.Counters)
		}
	})
}
