package mrp

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/shop"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/pack/packtest"
	"github.com/tilecast/tilecast/proto/playpb"
)

// shopper plays the shop game.
type shopper struct {
	*rig
	game emu.Game
}

func newShopper(t *testing.T, account emu.Account, saves emu.Files) *shopper {
	t.Helper()
	s := &shopper{game: emu.Game{Package: shop.Package()}}
	s.rig = newRig(t, Config{}, s.game, saves)
	s.SetAccount(0, account)
	s.wait(time.Second)
	return s
}

func (s *shopper) wait(d time.Duration) { s.mustRun(s.Now() + d) }

func (s *shopper) shown() shop.State { return shop.ReadPicture(s.frame().Picture) }

func (s *shopper) wantShown(want shop.State) {
	s.t.Helper()
	want.Valid = true
	wantEqual(s.t, "the shop", s.shown(), want)
}

// ask taps a key, and returns the one charge that follows.
func (s *shopper) ask(key playpb.Key) emu.Charge {
	s.t.Helper()
	s.events = nil
	s.send(down(key), up(key))
	return s.oneCharge()
}

func (s *shopper) oneCharge() emu.Charge {
	s.t.Helper()
	charges := take[emu.Charge](s.rig)
	if len(charges) != 1 {
		s.t.Fatalf("the charges are %+v, want one", charges)
	}
	return charges[0]
}

func (s *shopper) answer(charge emu.Charge, paid bool) {
	s.Settle(s.Now(), emu.Settlement{Number: charge.Number, Paid: paid})
	s.wait(2 * time.Second)
}

// move carries the game to a new machine.
func (s *shopper) move() {
	s.t.Helper()
	snapshot, err := s.SnapshotWithoutSaves()
	if err != nil {
		s.t.Fatal(err)
	}
	moved := &rig{t: s.t}
	m, err := New(Config{}).RestoreWithSaves(s.game, snapshot, s.Saves(), moved.record)
	if err != nil {
		s.t.Fatal(err)
	}
	moved.machine = m.(*machine)
	s.rig = moved
}

func TestPurchases(t *testing.T) {
	for name, c := range map[string]struct {
		key           playpb.Key
		charge        emu.Charge
		paid, refused shop.State
	}{
		"Registration": {
			shop.KeyRegister,
			emu.Charge{Kind: emu.Registration, PriceFen: shop.RegistrationFen, Title: shop.RegistrationTitle, Text: shop.RegistrationText},
			shop.State{Registered: true}, shop.State{Refusals: 1},
		},
		"Item": {
			shop.KeyItem, emu.Charge{Kind: emu.Item, PriceFen: shop.ItemFen, Title: shop.ItemTitle, Text: shop.ItemText},
			shop.State{Items: 1}, shop.State{Refusals: 1},
		},
		"RegistrationBySMS": {
			shop.KeyRegisterBySMS, emu.Charge{Kind: emu.Registration, SMSNumber: shop.SMSNumber, Messages: 2},
			shop.State{Registered: true}, shop.State{},
		},
		"ItemBySMS": {shop.KeyItemBySMS, emu.Charge{Kind: emu.Item, SMSNumber: shop.SMSNumber, Messages: 1}, shop.State{Items: 1}, shop.State{}},
		"Careless":  {shop.KeyCareless, emu.Charge{Kind: emu.Item, SMSNumber: shop.SMSNumber, Messages: 1}, shop.State{Items: 1}, shop.State{}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShopper(t, emu.Account{}, nil)
			for i, want := range []shop.State{c.refused, c.paid} {
				paid := i == 1
				c.charge.Number++
				wantEqual(t, "the charge", s.ask(c.key), c.charge)

				// Nothing but its own settlement moves a frozen game, however long that takes.
				uptime := s.ownTime()
				s.Settle(s.Now(), emu.Settlement{Number: c.charge.Number - 1, Paid: true})
				s.send(down(playpb.Key_KEY_UP), up(playpb.Key_KEY_UP))
				s.wait(time.Hour)
				wantEqual(t, "events while frozen", s.events, nil)
				s.move()
				s.wait(time.Second)
				wantEqual(t, "the charge after a move", s.oneCharge(), c.charge)

				s.Settle(s.Now(), emu.Settlement{Number: c.charge.Number, Paid: paid})
				s.move()
				s.wait(0)
				s.events = nil
				s.answer(c.charge, !paid)
				if paid {
					want.Refusals = c.refused.Refusals
				}
				s.wantShown(want)
				wantEqual(t, "further charges", take[emu.Charge](s.rig), nil)
				wantEqual(t, "whether there are saves", len(s.Saves()) > 0, paid && c.key != shop.KeyRegister)
				if passed := s.ownTime() - uptime; passed > 3*time.Second {
					t.Errorf("the game saw %v pass", passed)
				}
			}
		})
	}
}

func TestARefusalKeepsWhatWasPaidAndPlayed(t *testing.T) {
	s := newShopper(t, emu.Account{}, nil)
	s.send(down(playpb.Key_KEY_UP), up(playpb.Key_KEY_UP))
	charge := s.ask(shop.KeyItemBySMS)
	s.Settle(s.Now(), emu.Settlement{Number: charge.Number, Paid: true})
	s.wait(10 * time.Millisecond)
	s.answer(s.ask(shop.KeyCareless), false)
	s.send(down(playpb.Key_KEY_UP))
	s.wantShown(shop.State{Items: 1, Moves: 2})
	wantEqual(t, "saves", s.Saves(), emu.Files{shop.SaveFile: wordBytes(1)})
}

// This game sends from its timer, 200 ms after any event, and then gives the goods.
func TestARefusalGoesBackPastASecondPress(t *testing.T) {
	const goods = screenBuffer
	tick := slices.Concat(hostCallCode("sendSms", 0, 0, 0), storeCode(goods, 1))
	r := booted(t, program{codeTimer: tick}, packtest.Member{Name: "game.ext", Data: []byte(smsMark)})
	r.send(down(playpb.Key_KEY_1), up(playpb.Key_KEY_1))
	r.mustRun(checkpointGap - 100*time.Millisecond)
	r.call("timerStart", 200)
	r.mustRun(checkpointGap + 50*time.Millisecond)
	r.send(down(playpb.Key_KEY_2))
	r.mustRun(time.Second)
	r.Settle(r.Now(), emu.Settlement{Number: 1})
	r.mustRun(time.Minute)
	r.wantBytes(goods, wordBytes(0))
	wantEqual(t, "leaks", take[emu.RefusalLeaked](&rig{events: r.events}), nil)
	wantEqual(t, "charges", len(take[emu.Charge](r)), 1)
}

func TestAGameThatSendsByItselfAsksOnce(t *testing.T) {
	for name, pressFirst := range map[string]bool{"Idle": false, "WhilePlaying": true} {
		t.Run(name, func(t *testing.T) {
			s := newShopper(t, emu.Account{}, nil)
			s.send(down(shop.KeyCarelessLater), up(shop.KeyCarelessLater))
			s.wait(shop.Delay - 200*time.Millisecond)
			if pressFirst {
				s.send(down(playpb.Key_KEY_UP), up(playpb.Key_KEY_UP))
			}
			s.wait(time.Second)
			s.answer(s.oneCharge(), false)
			for range 20 {
				s.send(down(playpb.Key_KEY_UP), up(playpb.Key_KEY_UP))
				s.wait(300 * time.Millisecond)
			}
			wantEqual(t, "leaks", len(take[emu.RefusalLeaked](&rig{events: s.events})), 1)
			wantEqual(t, "further charges", take[emu.Charge](s.rig), nil)
			if got := s.shown(); got.Moves != 20 || got.Refusals < 10 {
				t.Errorf("the game did not go on: %+v", got)
			}
		})
	}
}

func TestAResendOnEachFailureAsksOnce(t *testing.T) {
	r := booted(t, program{codeEvent: slices.Concat(hostCallCode("sleep", 100), hostCallCode("sendSms", 0, 0, 16))})
	r.post(eventSMSResult, failed, 0)
	r.mustRun(time.Second)
	r.Settle(r.Now(), emu.Settlement{Number: 1})
	r.mustRun(time.Minute)
	wantEqual(t, "charges", len(take[emu.Charge](r)), 1)
}

func TestADamagedCheckpointIsRefused(t *testing.T) {
	s := newShopper(t, emu.Account{}, nil)
	s.ask(shop.KeyItemBySMS)
	sections := sectionsOf(t, s.mustSnapshot())
	memory := 1 + (2 + channelCount) + 1
	for name, damaged := range map[string][][]byte{
		"cut short":    sections[:len(sections)-1],
		"small memory": slices.Replace(slices.Clone(sections), memory, memory+1, wordBytes(4096)),
		"huge memory":  slices.Replace(slices.Clone(sections), memory, memory+1, wordBytes(1<<31)),
	} {
		snapshot, _ := seal(versionWithSaves, s.digest(), damaged)
		_, err := New(Config{}).Restore(s.game, snapshot, nil)
		t.Run(name, func(t *testing.T) { wantError(t, err, "damaged") })
	}
}

func TestCheckpointsAreKeptOnlyWhileOfUse(t *testing.T) {
	other := booted(t, nil)
	other.send(down(playpb.Key_KEY_UP))
	wantEqual(t, "checkpoints of a game without SMS", len(other.checkpoints), 0)

	s := newShopper(t, emu.Account{}, nil)
	for range 5 {
		s.send(down(playpb.Key_KEY_UP), up(playpb.Key_KEY_UP))
		s.wait(checkpointGap)
	}
	wantEqual(t, "checkpoints in play", len(s.checkpoints), maxCheckpoints)
	s.wait(checkpointLife)
	s.send(paused(true))
	wantEqual(t, "checkpoints later", len(s.checkpoints), 0)
}

func TestClosingDuringACheckout(t *testing.T) {
	for _, key := range []playpb.Key{shop.KeyItem, shop.KeyItemBySMS, shop.KeyCareless} {
		for paid, want := range map[bool]emu.Files{false: {}, true: {shop.SaveFile: wordBytes(1)}} {
			s := newShopper(t, emu.Account{}, nil)
			if charge := s.ask(key); paid {
				s.Settle(s.Now()+time.Second, emu.Settlement{Number: charge.Number, Paid: true})
			}
			s.Close()
			wantEqual(t, fmt.Sprint("saves after ", key), s.Saves(), want)
		}
	}
}

func TestARegistrationBelongsToItsAccount(t *testing.T) {
	newShopper(t, emu.Account{Registered: true}, nil).wantShown(shop.State{Registered: true})

	s := newShopper(t, emu.Account{}, nil)
	s.answer(s.ask(shop.KeyRegisterBySMS), true)
	newShopper(t, emu.Account{}, s.Saves()).wantShown(shop.State{Registered: true})

	s.move()
	s.SetAccount(s.Now(), emu.Account{})
	s.wait(time.Second)
	wantEqual(t, "the charge for an account that does not own it", s.ask(shop.KeyRegister).Kind, emu.Registration)
}

func TestThePluginsRequests(t *testing.T) {
	r := booted(t, nil)
	charge := func(want, kind, fen uint32, title wide) {
		request := r.put(wordBytes(kind, fen, 0, r.put(title), 0))
		r.want(want, "platEx", billingCode, wordBytes(0x30, request, heapBase))
	}
	r.want(-1, "platEx", billingCode, wordBytes(0x35, 0, 0))
	charge(failed, 1, 1<<31, "a negative price")
	charge(ok, 1, 400, "注册")
	charge(failed, 1, 200, "a second at once")
	r.mustRun(time.Second)
	wantEqual(t, "charges", take[emu.Charge](r), []emu.Charge{{Number: 1, Kind: emu.Registration, PriceFen: 400, Title: "注册"}})
}

func TestOnlyCodedPartsAndResendsAreFree(t *testing.T) {
	r := booted(t, program{codeEvent: hostCallCode("sendSms", spare, spare+16, 0)})
	r.memory.SetString(spare, []byte("106633552"))
	r.memory.SetString(spare+16, []byte("10"))
	for number := uint32(1); number <= 2; number++ {
		r.send(down(playpb.Key_KEY_1))
		wantEqual(t, "charges", take[emu.Charge](r), []emu.Charge{{Number: number, Kind: emu.Item, SMSNumber: "106633552", Messages: 1}})
		r.Settle(r.Now(), emu.Settlement{Number: number, Paid: true})
	}
}

func FuzzReadMessage(f *testing.F) {
	body := make([]byte, 79)
	body[39], body[40] = 2, 1
	f.Add([]byte("10668001"), []byte("KEY "+smsEncoding.EncodeToString(body)+"=="))
	f.Add([]byte("\xff\n"), []byte("10"))
	f.Fuzz(func(t *testing.T, number, text []byte) {
		if m, registration := readMessage(number, text); m.Parts < 1 || m.Parts > maxParts || registration && !m.Coded || strings.Contains(m.Number, "\n") {
			t.Errorf("the message is %+v", m)
		}
	})
}

func TestOurPluginAlwaysWins(t *testing.T) {
	foreign := emu.Files{"Plugins/NetPay.mrp": []byte("foreign"), "@b/mythroad/plugins/netpay.mrp": []byte("foreign")}
	for name, r := range map[string]*rig{
		"system":    newRig(t, Config{System: foreign}, emu.Game{}, nil),
		"resources": newRig(t, Config{}, emu.Game{Resources: foreign}, nil),
		"saves":     newRig(t, Config{}, emu.Game{}, foreign),
	} {
		saves := r.Saves()
		for _, path := range []string{pluginPath, `b:\mythroad\plugins\NETPAY.MRP`} {
			wantOurs := func(after string) {
				if got, _ := r.files.Contents(path); !bytes.Equal(got, plugin) {
					t.Errorf("with another in the %s, %s is not our plugin %s", name, path, after)
				}
			}
			wantOurs("at boot")
			r.want(ok, "remove", path)
			wantOurs("once removed")
			r.want(5, "write", r.call("open", path, 12), "other", 5)
			wantOurs("once written")
			r.call("write", r.call("open", "new", 12), "other", 5)
			r.want(ok, "rename", "new", path)
			wantOurs("once replaced")
		}
		wantEqual(t, "saves", r.Saves(), saves)
	}
}

func TestAForeignPluginInASnapshotIsReplaced(t *testing.T) {
	const module, request, goods = heapBase + 1<<20, spare + 64, spare + 128
	callModule := func(field uint32, args ...uint32) (code []uint32) {
		for register, value := range args {
			code = append(code, setRegister(register, value)...)
		}
		return slices.Concat(code, setRegister(12, module+field), []uint32{0xE59CC000, 0xE12FFF3C}) // ldr ip, [ip]; blx ip
	}
	const callback, foreign = spare + 256, spare + 512
	game := emu.Game{Package: buildGame(program{
		codeTimer: callModule(moduleTrampoline, 0x30, request, callback),
		codeEvent: callModule(moduleHelper, 0, codeEvent, bufferEvent),
	})}
	r := newRig(t, Config{}, game, nil)
	r.mustRun(time.Millisecond)
	const returns = 0xE12FFF1E                                                                                 // bx lr
	r.memory.SetWords(callback, slices.Concat([]uint32{0xE2800001}, storeResult(goods), []uint32{returns})...) // add r0, #1
	r.memory.Write(foreign, append(wordBytes(0, 0, returns), "netpay.ext"...))
	r.memory.Write(module, slices.Concat([]byte(moduleMagic), wordBytes(foreign+8, foreign+8, foreign, 64)))
	r.memory.SetWords(module+moduleTrampoline, foreign+8, 1)
	r.memory.SetWords(request, 1, 200)

	// Its payment page is open, and gets no key but "Back".
	r = restore(t, game, r.mustSnapshot())
	r.send(down(playpb.Key_KEY_SOFT_LEFT))
	r.wantBytes(bufferEvent, wordBytes(eventKeyDown, keySoftRight))

	r.memory.SetWords(module+moduleSuspended, 0)
	r.call("timerStart", 50)
	r.mustRun(time.Second)
	wantEqual(t, "charges", take[emu.Charge](r), []emu.Charge{{Number: 1, Kind: emu.Item, PriceFen: 200}})
	r.Settle(r.Now(), emu.Settlement{Number: 1, Paid: true})
	r.mustRun(2 * time.Second)
	r.wantBytes(goods, wordBytes(1))
}
