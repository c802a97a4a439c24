package emuagent_test

import (
	"testing"
	"time"

	"github.com/tilecast/tilecast/internal/transport"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/webclient/headless"
)

func TestSlowFetchIsNotTakenForADeadLink(t *testing.T) {
	for _, path := range []headless.Transport{headless.Direct, headless.WebSocket} {
		t.Run(string(path), func(t *testing.T) {
			inBed(t, func(t *testing.T, b *bed) {
				b.library.delay("flash", transport.SilenceTimeout+2*time.Second)
				b.wantExact(b.play(b.phone(fortyMS), headless.Config{Game: "flash", Transport: path, Duration: 10 * time.Second}))
			})
		})
	}
}

// leaveInOldVersion stores a place in the probe game as one in the game "flash", which has since been replaced.
func (b *bed) leaveInOldVersion() {
	p := b.join("ann", "probe")
	p.press(playpb.Key_KEY_UP)
	p.quit()
	b.store.put("ann/flash", b.store.get("ann/probe"))
}

func TestAnAutosaveOutlastsASlowFetchOfItsVersion(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		b.leaveInOldVersion()
		b.library.delay("probe", time.Hour)
		if _, err := b.allocate(b.phone(fortyMS), "ann", "flash", ""); err == nil {
			t.Error("she got a seat without her place")
		}
		b.library.delay("probe", 5*time.Second)
		if p := b.join("ann", "flash"); !p.resumed() || p.probe().Events != 2 {
			t.Errorf("resumed %t, at %+v", p.resumed(), p.probe())
		}
	})
}

func TestRestartFromAnOldVersionFetchesNothing(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		b.leaveInOldVersion()
		p := b.join("ann", "flash")
		b.library.delay("flash", time.Hour)
		p.send(&playpb.Up{Kind: &playpb.Up_Restart{Restart: &playpb.Restart{}}})
		if p.probe().Valid {
			t.Error("the old version is still shown")
		}
	})
}

func TestAnswerForADeadLinkReachesNobodyElse(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		b.library.delay("flash", 5*time.Second)
		go func() { _, _ = b.allocate(b.phone(fortyMS), "ann", "flash", "") }()
		time.Sleep(time.Second)
		b.must((*b.newestSocket.Load()).Close())
		time.Sleep(time.Second)
		// The new connection's Hello showed the seat as idle, so the server gives the same epoch out again.
		if bob := b.join("bob", "probe"); !bob.probe().Valid {
			t.Errorf("no game, and the end is {%v}", lastReceived(bob, (*playpb.Down).GetEnd))
		}
	})
}

func TestFloodOfRequestsLeavesTheAgentLinked(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		b.library.delay("probe", 5*time.Second)
		agentLink := b.newestSocket.Load()
		for range 40 {
			go func() { _, _ = b.allocate(b.phone(fortyMS), "ann", "probe", "") }()
			time.Sleep(10 * time.Millisecond)
		}
		time.Sleep(time.Second)
		if p := b.join("ann", "probe"); !p.probe().Valid || b.newestSocket.Load() != agentLink {
			t.Errorf("the agent had to dial again, or the last request got %+v", p.probe())
		}
	})
}

func TestAGameBootsOnlyOnceItsAutosavesVersionIsGoneForGood(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		b.join("ann", "probe").quit()
		stored := b.store.get("ann/probe")
		stored.Snapshot.Package = "lost"
		b.store.put("ann/probe", stored)
		if _, err := b.allocate(b.phone(fortyMS), "ann", "probe", ""); err == nil {
			t.Error("one failure cost her the autosave")
		}
		time.Sleep(time.Minute)
		p := b.join("ann", "probe")
		p.quit()
		if p.resumed() || !b.store.get("ann/probe").GetUnrestorable() {
			t.Error("the game did not boot, or its autosave is not kept")
		}
	})
}
