package emuagent_test

import (
	"bytes"
	"context"
	"path/filepath"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/proto/playpb"
)

func TestSavesAreStoredSoonAfterTheyChange(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		p := b.join("ann", "probe")
		time.Sleep(3 * time.Second)
		before, putsBefore := b.store.get("ann/probe"), b.store.countPuts()
		p.press(probe.KeySave)
		p.press(probe.KeySave)
		time.Sleep(30 * time.Second)
		after := b.store.get("ann/probe")
		if before.GetFiles()[probe.SaveFile] == after.GetFiles()[probe.SaveFile] {
			t.Error("the file did not change in the store")
		}
		if puts := b.store.countPuts() - putsBefore; puts != 1 || !bytes.Equal(before.GetSnapshot().GetData(), after.GetSnapshot().GetData()) {
			t.Errorf("two quick writes took %d requests, or a snapshot", puts)
		}
		if state := b.join("bob", "probe").probe(); state.Saves != 0 {
			t.Errorf("another player has the save: %+v", state)
		}
	})
}

func TestAGameWhoseAutosaveIsDamagedBootsAndHasItKept(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		first := b.join("ann", "probe")
		first.press(probe.KeySave)
		first.quit()
		stored := b.store.get("ann/probe")
		stored.Snapshot.Data = stored.GetSnapshot().GetData()[:100]
		b.store.put("ann/probe", stored)

		second := b.join("ann", "probe")
		second.wantNotice(playpb.NoticeKind_NOTICE_KIND_AUTOSAVE_LOST)
		if state := second.probe(); second.resumed() || state.Boots != 2 || state.Saves != 1 {
			t.Errorf("resumed %t, at %+v", second.resumed(), state)
		}
		second.quit()
		if !b.store.get("ann/probe").GetUnrestorable() {
			t.Error("the store was not asked to keep the autosave")
		}
	})
}

func TestSlots(t *testing.T) {
	save := func(n uint32) *playpb.Up {
		return &playpb.Up{Kind: &playpb.Up_SaveSlot{SaveSlot: &playpb.Slot{Number: n}}}
	}
	load := func(n uint32) *playpb.Up {
		return &playpb.Up{Kind: &playpb.Up_LoadSlot{LoadSlot: &playpb.Slot{Number: n}}}
	}
	inBed(t, func(t *testing.T, b *bed) {
		p := b.join("ann", "probe")
		p.press(probe.KeySave)
		p.hold(playpb.Key_KEY_LEFT)
		p.send(save(2))
		p.wantNotice(playpb.NoticeKind_NOTICE_KIND_SLOT_SAVED)
		p.press(probe.KeySave)
		p.press(probe.KeyLoopMIDI)

		for _, hopeless := range []*playpb.Up{load(1), load(0), save(4)} {
			p.send(save(3))
			p.send(hopeless)
			p.wantNotice(playpb.NoticeKind_NOTICE_KIND_SLOT_FAILED)
		}
		if state := p.probe(); state.Saves != 2 {
			t.Errorf("a failed request changed the game: %+v", state)
		}

		p.send(load(2))
		p.wantNotice(playpb.NoticeKind_NOTICE_KIND_SLOT_LOADED)
		if state := p.probe(); state.Saves != 1 || state.Held != 0 {
			t.Errorf("after loading: %+v", state)
		}
		if b.store.get("ann/probe/kept/load").GetSnapshot() == nil {
			t.Error("the game from before was not kept")
		}
		if sound := lastReceived(p, (*playpb.Down).GetSound); len(sound.GetDigest()) != 0 {
			t.Error("music from after the save plays on")
		}
	})
}

func TestRestartBootsFromSaves(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		p := b.join("ann", "probe")
		p.press(probe.KeySave)
		p.press(probe.KeyMenu)
		p.send(&playpb.Up{Kind: &playpb.Up_Restart{Restart: &playpb.Restart{}}})
		if state := p.probe(); state.Boots != 2 || state.Saves != 1 || state.Events != 0 {
			t.Errorf("after a restart: %+v", state)
		}
		if prompt := lastReceived(p, (*playpb.Down).GetPrompt); prompt.GetKind() != playpb.PromptKind_PROMPT_KIND_UNSPECIFIED {
			t.Errorf("the old game's prompt is still open: %v", prompt)
		}
	})
}

func TestRestoredGameEchoesOnlyTheNewSessionsInputs(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		first := b.join("ann", "probe")
		first.press(playpb.Key_KEY_UP)
		first.quit()
		second := b.join("ann", "probe")
		echoed := func() uint32 { return lastReceived(second, (*playpb.Down).GetFrame).GetInput() }
		before := echoed()
		second.hold(playpb.Key_KEY_UP)
		if before != 0 || echoed() != 1 {
			t.Errorf("frames echo input %d before the first, and %d after it", before, echoed())
		}
	})
}

func TestLoadAndRestartDoNothingUnlessTheyCanBeUndone(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		p := b.join("ann", "probe")
		p.send(&playpb.Up{Kind: &playpb.Up_SaveSlot{SaveSlot: &playpb.Slot{Number: 1}}})
		p.press(playpb.Key_KEY_UP)
		before := p.probe()
		b.store.setFull(true)
		p.send(&playpb.Up{Kind: &playpb.Up_LoadSlot{LoadSlot: &playpb.Slot{Number: 1}}})
		p.wantNotice(playpb.NoticeKind_NOTICE_KIND_SLOT_FAILED)
		p.send(&playpb.Up{Kind: &playpb.Up_Restart{Restart: &playpb.Restart{}}})
		p.wantNotice(playpb.NoticeKind_NOTICE_KIND_RESTART_FAILED)
		p.press(playpb.Key_KEY_UP)
		if after := p.probe(); after.Boots != 1 || after.Events != before.Events+2 {
			t.Errorf("the game went from %+v to %+v", before, after)
		}
		b.store.setFull(false)
	})
}

func withSpool(t *testing.T) func(*emuagent.Config) {
	dir := filepath.Join(t.TempDir(), "unsent")
	return func(config *emuagent.Config) { config.UnsentDir = dir }
}

func TestPlayerIsToldWhereTheirSaveIs(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		p := b.join("ann", "probe")
		b.store.setDown(true)
		p.press(probe.KeySave)
		time.Sleep(10 * time.Second)
		p.wantNotice(playpb.NoticeKind_NOTICE_KIND_SAVE_DELAYED)
		b.store.setDown(false)
		time.Sleep(5 * time.Second)
		p.wantNotice(playpb.NoticeKind_NOTICE_KIND_SAVE_STORED)

		b.store.setDown(true)
		p.quit()
		if end := lastReceived(p, (*playpb.Down).GetEnd); end.GetSave() != playpb.NoticeKind_NOTICE_KIND_SAVE_DELAYED {
			t.Errorf("the end says {%v}", end)
		}
	}, withSpool(t))
}

func TestASaveThatIsRefusedKeepsItsGameAndItsNode(t *testing.T) {
	inFleet(t, func(t *testing.T, b *bed) {
		b.stopAgent()
		agent := b.addNode()
		p := b.join("ann", "probe")
		b.store.setFull(true)
		p.press(probe.KeySave)
		time.Sleep(5 * time.Second)
		p.wantNotice(playpb.NoticeKind_NOTICE_KIND_SAVE_REFUSED)

		drain := func() error {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			return agent.Drain(ctx)
		}
		if drain() == nil || len(received(p, (*playpb.Down).GetMove)) > 0 {
			t.Error("a drain closed the only copy of the game")
		}
		p.quit()
		if drain() == nil || agent.Status().Unsent != 1 {
			t.Errorf("a drain ended with %+v", agent.Status())
		}
		b.store.setFull(false)
		if err := drain(); err != nil || !b.store.get("ann/probe").GetLast() {
			t.Errorf("with room, the drain gave %v", err)
		}
	}, withSpool(t))
}
