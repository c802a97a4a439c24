package emuagent_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/webclient/headless"
)

// taps presses and releases keys in turn, with one change at each interval, from 2 s to 19 s.
func taps(every time.Duration, names ...string) string {
	var text strings.Builder
	for i, at := 0, 2*time.Second; at < 19*time.Second; i, at = i+1, at+every {
		fmt.Fprintf(&text, "%d %s %s\n", at.Milliseconds(), []string{"down", "up"}[i/len(names)%2], names[i%len(names)])
	}
	return text.String()
}

func TestAKeyIsAnsweredAtOnceAndTheSpeedStays(t *testing.T) {
	playsLong(t)
	const roundTrip = 40 * time.Millisecond
	for _, c := range []struct {
		name                string
		period, every       time.Duration
		keys                []string
		median, slowestWait time.Duration
	}{
		{"taps", 100 * time.Millisecond, 237 * time.Millisecond, []string{"5"}, 0, 0},
		{"a slow timer", 200 * time.Millisecond, 437 * time.Millisecond, []string{"5"}, 0, 80 * time.Millisecond},
		{"a console", 16 * time.Millisecond, 37 * time.Millisecond, []string{"5"}, 0, 0},
		{"mashing", 100 * time.Millisecond, 13 * time.Millisecond, []string{"1", "2", "3"}, 60 * time.Millisecond, 100 * time.Millisecond},
	} {
		inBed(t, func(t *testing.T, b *bed) {
			config := headless.Config{Game: "any", Transport: headless.Direct, Duration: 20 * time.Second, Keys: keys(t, taps(c.every, c.keys...))}
			result := b.play(b.phone(fortyMS), config)
			median, slowest := headless.Percentile(result.Latencies, 50)-roundTrip, slices.Max(result.Latencies)-roundTrip
			if median > c.median+time.Millisecond || slowest > c.slowestWait+time.Millisecond {
				t.Errorf("%s: keys waited %v, and at most %v", c.name, median, slowest)
			}
			played := time.Duration(readTicker(result.Picture).ticks) * c.period
			if off := played - (result.LastFrame - result.FirstFrame); off.Abs() > 10*time.Millisecond {
				t.Errorf("%s: the game is %v ahead", c.name, off)
			}
		}, ticker{period: c.period}.install)
	}
}

func (p *pad) ticksIn(duration time.Duration, act func()) int {
	before, end := readTicker(p.shown()).ticks, time.Now().Add(duration)
	act()
	time.Sleep(time.Until(end))
	return readTicker(p.shown()).ticks - before
}

func TestAnEvenPaceLeavesEveryTickAtItsTime(t *testing.T) {
	for even, want := range map[bool]int{false: 1, true: 0} {
		inBed(t, func(t *testing.T, b *bed) {
			p := b.join("ann", "any")
			p.send(&playpb.Up{Kind: &playpb.Up_Pace{Pace: &playpb.Pace{Even: even}}})
			for p.ticksIn(time.Millisecond, func() {}) == 0 {
			}
			early := p.ticksIn(45*time.Millisecond, func() { go p.hold(playpb.Key_KEY_5) })
			time.Sleep(settle)
			if early != want {
				t.Errorf("even %t: %d early ticks", even, early)
			}
		}, ticker{period: 100 * time.Millisecond}.install)
	}
}

func speed(times uint32) *playpb.Up {
	return &playpb.Up{Kind: &playpb.Up_Speed{Speed: &playpb.Speed{Times: times}}}
}

func TestFastForward(t *testing.T) {
	playsLong(t)
	for _, forbidden := range []bool{false, true} {
		inBed(t, func(t *testing.T, b *bed) {
			p := b.join("ann", "any")
			wantSpeed := func(want int) {
				t.Helper()
				if forbidden {
					want = 1
				}
				if ticks := p.ticksIn(10*time.Second, func() {}); math.Abs(float64(ticks-100*want)) > 2 {
					t.Errorf("%d ticks in 10 s, want a speed of %d", ticks, want)
				}
			}
			for _, c := range [][2]int{{2, 2}, {4, 4}, {1000, 4}, {0, 4}, {1, 1}, {4, 4}} {
				p.send(speed(uint32(c[0])))
				wantSpeed(c[1])
			}
			p = b.join("ann", "any")
			wantSpeed(1)
			if lastReceived(p, (*playpb.Down).GetWelcome).GetCanFastForward() == forbidden {
				t.Error("the welcome says otherwise")
			}
		}, ticker{100 * time.Millisecond, emu.Settings{NoFastForward: forbidden}}.install)
	}
}

func TestAFastConsoleSendsNoMorePicturesThanADisplayShows(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		p := b.join("ann", "any")
		p.send(speed(4))
		before := len(received(p, (*playpb.Down).GetFrame))
		ticks := p.ticksIn(2*time.Second, func() {})
		if sent := len(received(p, (*playpb.Down).GetFrame)) - before; math.Abs(float64(ticks-480)) > 8 || sent < 110 || sent > 140 {
			t.Errorf("%d ticks in 2 s gave %d pictures", ticks, sent)
		}
	}, ticker{period: time.Second / 60}.install)
}

func TestAGameWaitsWhileTheDataSaverHoldsItsPictureBack(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		p := b.join("ann", "demo")
		p.send(&playpb.Up{Kind: &playpb.Up_DataSaver{DataSaver: &playpb.DataSaver{BytesPerSecond: 500}}})
		p.press(playpb.Key_KEY_SELECT)
		var waits, unseen, most int
		for range 300 {
			sent := len(received(p, (*playpb.Down).GetFrame))
			_, before := b.library.counts()
			time.Sleep(100 * time.Millisecond)
			_, after := b.library.counts()
			if unseen += after - before; len(received(p, (*playpb.Down).GetFrame)) > sent {
				unseen = 0
			}
			most = max(most, unseen)
			if lastReceived(p, (*playpb.Down).GetWait).GetReason() == playpb.WaitReason_WAIT_REASON_DATA_SAVER {
				waits++
			}
		}
		// The game draws 20 frames a second.
		if most == 0 || most > 14 || waits == 0 {
			t.Errorf("up to %d frames went unseen, and the player was told so for %d tenths of a second", most, waits)
		}
	})
}

func TestAGameWaitsWhileItsPlayersLinkIsDown(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		p := b.join("ann", "any")
		seen := readTicker(p.shown()).ticks
		p.vanish()
		time.Sleep(10 * time.Second)
		if unseen := readTicker(b.join("ann", "any").shown()).ticks - seen; unseen > 20 {
			t.Errorf("the game ran on for %d ticks", unseen)
		}
	}, ticker{period: 100 * time.Millisecond}.install)
}
