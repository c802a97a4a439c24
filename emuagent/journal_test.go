package emuagent_test

import (
	"bytes"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/emuagent"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/shop"
	"github.com/tilecast/tilecast/internal/keyscript"
	"github.com/tilecast/tilecast/internal/testenv/simnet"
	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/webclient/headless"
)

func (p *pad) welcome() *playpb.Welcome { return lastReceived(p, (*playpb.Down).GetWelcome) }

// loseFirstNode cuts it off until the test ends.
func (b *bed) loseFirstNode() {
	b.agentHost.SetLink(simnet.Link{Down: true})
	time.Sleep(5 * time.Second)
	b.t.Cleanup(func() {
		b.agentHost.SetLink(simnet.Link{})
		time.Sleep(time.Minute)
	})
}

// editJournal changes each entry of a stored autosave's journal.
func (b *bed) editJournal(path string, edit func(*ctlpb.JournalEntry)) {
	stored, journal := b.store.get(path), new(ctlpb.Journal)
	b.must(proto.Unmarshal(stored.GetSnapshot().GetJournal(), journal))
	for _, entry := range journal.GetEntries() {
		edit(entry)
	}
	stored.Snapshot.Journal, _ = proto.Marshal(journal)
	b.store.put(path, stored)
}

// drawnOtherwise makes a journal that of a runtime which draws other pictures.
func drawnOtherwise(entry *ctlpb.JournalEntry) {
	if mark := entry.GetMark(); mark != nil {
		mark.FramesChecksum = uint32(entry.GetAtNs())
	}
}

func TestAReplayedGameIsNotSaidToHaveLostPlay(t *testing.T) {
	inFleet(t, func(t *testing.T, b *bed) {
		b.addNode()
		b.join("ann", "probe").quit()
		first := b.join("ann", "probe")
		if w := first.welcome(); w.GetInterrupted() || w.GetReplayed() {
			t.Errorf("a session that she quit counts as cut off: {%v}", w)
		}
		first.press(probe.KeySave)
		first.press(probe.KeyMenu)
		time.Sleep(3 * time.Second)
		before := first.probe()
		b.loseFirstNode()
		second := b.join("ann", "probe")
		if w := second.welcome(); w.GetInterrupted() || !w.GetReplayed() || len(received(second, (*playpb.Down).GetNotice)) > 0 {
			t.Errorf("she is told {%v} and %v", w, received(second, (*playpb.Down).GetNotice))
		}
		if after := second.probe(); after != before || lastReceived(second, (*playpb.Down).GetPrompt).GetTitle() != probe.MenuTitle {
			t.Errorf("the game went from %+v to %+v, or its menu closed", before, after)
		}
	})
}

func TestACrowdThatReturnsToASlowNodeLosesNoPlay(t *testing.T) {
	crowd := make([]probe.State, runtime.GOMAXPROCS(0)+1)
	inFleet(t, func(t *testing.T, b *bed) {
		b.addNode()
		for i := range crowd {
			p := b.join(fmt.Sprint(i), "probe")
			p.saveFor(2)
			crowd[i] = p.probe()
		}
		time.Sleep(3 * time.Second)
		b.loseFirstNode()

		b.library.restoreDelay.Store(int64(12 * time.Second))
		var asking sync.WaitGroup
		var putOff atomic.Int32
		for i := range crowd {
			host := b.phone(fortyMS)
			asking.Go(func() {
				if _, err := b.allocate(host, fmt.Sprint(i), "probe", ""); api.Unavailable.Is(err) {
					putOff.Add(1)
				}
			})
		}
		asking.Wait()
		if putOff.Load() != 1 {
			t.Errorf("%d are told to ask again, where one has no core", putOff.Load())
		}
		b.library.restoreDelay.Store(0)
		for i, before := range crowd {
			if after := b.join(fmt.Sprint(i), "probe").probe(); after != before {
				t.Errorf("a game went from %+v to %+v", before, after)
			}
		}
	}, func(config *emuagent.Config) { config.Seats = len(crowd) })
}

func TestAReplayThatDiffersKeepsTheNewestFilesAndSaysSo(t *testing.T) {
	inFleet(t, func(t *testing.T, b *bed) {
		b.addNode()
		first := b.join("ann", "probe")
		time.Sleep(time.Second)
		first.press(probe.KeySave)
		time.Sleep(3 * time.Second)
		b.loseFirstNode()
		b.editJournal("ann/probe", drawnOtherwise)

		second := b.join("ann", "probe")
		second.wantNotice(playpb.NoticeKind_NOTICE_KIND_REPLAY_FAILED)
		if w, state := second.welcome(), second.probe(); !w.GetInterrupted() || !w.GetResumed() || state.Saves != 0 {
			t.Errorf("she is told {%v}, at %+v", w, state)
		}
		second.send(&playpb.Up{Kind: &playpb.Up_Restart{Restart: &playpb.Restart{}}})
		if state := second.probe(); state.Saves != 1 {
			t.Errorf("the game's files are those of %+v", state)
		}
	})
}

func TestAPurchaseOutlastsACrashAndIsPaidOnce(t *testing.T) {
	for name, test := range map[string]struct {
		// after is when the node dies, from the payment.
		after   time.Duration
		differs bool
	}{
		"before the delivery":           {0, false},
		"after it":                      {5 * time.Second, false},
		"before it, and with no replay": {0, true},
		"after it, and with no replay":  {5 * time.Second, true},
	} {
		t.Run(name, func(t *testing.T) {
			inFleet(t, func(t *testing.T, b *bed) {
				b.addNode()
				first := b.join("ann", "shop")
				time.Sleep(time.Second)
				purchase := first.askFor(shop.KeyItem)
				time.Sleep(3 * time.Second)
				b.store.pay(purchase)
				first.answered()
				time.Sleep(test.after)
				b.loseFirstNode()
				if test.differs {
					b.editJournal("ann/shop", func(entry *ctlpb.JournalEntry) {
						if mark := entry.GetMark(); mark != nil {
							mark.Frames = uint64(entry.GetAtNs())
						}
					})
				}
				second := b.join("ann", "shop")
				if second.welcome().GetReplayed() == test.differs {
					t.Errorf("she is told {%v}", second.welcome())
				}
				second.wantShop(shop.State{Items: 1})
				b.wantBooks(1, purchase)
			})
		})
	}
}

func TestLostTimeIsCounted(t *testing.T) {
	playsLong(t)
	inFleet(t, func(t *testing.T, b *bed) {
		b.addNode()
		time.AfterFunc(12300*time.Millisecond, func() { b.agentHost.SetLink(simnet.Link{Down: true}) })
		result := b.play(b.phone(simnet.Link{}), headless.Config{Game: "demo", Duration: 30 * time.Second, Keys: keyscript.Random(1)})
		if result.Reconnects != 1 || result.Restarts != 0 || result.LostMS <= 0 || result.LostMS > 2100 {
			t.Errorf("the player counted %+v", result.Counters)
		}
		b.agentHost.SetLink(simnet.Link{})
		time.Sleep(time.Minute)
	})
}

func TestTextThatMayBeAPasswordStaysOutOfJournalsAndRecordings(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		for player, secret := range map[string]bool{"ann": true, "bob": false} {
			p := b.join(player, "probe")
			p.press(probe.KeyTextEntry)
			answer := &playpb.Answer{Prompt: lastReceived(p, (*playpb.Down).GetPrompt).GetId(), Accepted: true, Text: "open sesame"}
			if secret {
				// The kind of a prompt that is not the open one is not known.
				answer.Prompt++
				p.input(&playpb.Input{Kind: &playpb.Input_Answer{Answer: answer}})
				answer = &playpb.Answer{Prompt: answer.GetPrompt() - 1}
			}
			p.input(&playpb.Input{Kind: &playpb.Input_Answer{Answer: answer}})
			time.Sleep(3 * time.Second)
			stored := b.store.get(player + "/probe")
			if bytes.Contains(stored.GetSnapshot().GetJournal(), []byte("open sesame")) == secret || stored.GetTypedPassword() != secret {
				t.Errorf("%s's journal is %q", player, stored.GetSnapshot().GetJournal())
			}
			p.hold(probe.KeyCrash)
			if recording := b.store.get(player + "/probe/recording"); recording.GetFault() == "" || (recording.GetSnapshot() == nil) != secret {
				t.Errorf("%s's recording has the fault %q, and %d bytes", player, recording.GetFault(), proto.Size(recording))
			}
		}
	})
}
