package emuagent_test

import (
	"testing"
	"time"

	"github.com/tilecast/tilecast/internal/link"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/webclient/headless"
)

func TestSlowFetchIsNotTakenForADeadLink(t *testing.T) {
	for _, transport := range []headless.Transport{headless.Direct, headless.WebSocket} {
		t.Run(string(transport), func(t *testing.T) {
			inBed(t, func(t *testing.T, b *bed) {
				b.library.delay("flash", link.SilenceLimit+2*time.Second)
				b.wantExact(b.play(b.phone(fortyMS), headless.Config{Game: "flash", Transport: transport, Duration: 10 * time.Second}))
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

func TestPlaceOutlastsASlowFetchOfItsVersion(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		b.leaveInOldVersion()
		b.library.delay("probe", time.Hour)
		b.join("ann", "flash").wantEnd(playpb.EndReason_END_REASON_FAULT)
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
