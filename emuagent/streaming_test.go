package emuagent_test

import (
	"bytes"
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/internal/keyscript"
	"github.com/tilecast/tilecast/internal/testenv/simnet"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/proto/tile"
	"github.com/tilecast/tilecast/webclient/headless"
)

func TestAutoTakesTheBestPathThatWorks(t *testing.T) {
	for want, udpBlocked := range map[headless.Transport]bool{headless.Direct: false, headless.WebSocket: true} {
		t.Run(string(want), func(t *testing.T) {
			inBed(t, func(t *testing.T, b *bed) {
				phone := b.phone(simnet.Link{Delay: fortyMS.Delay, UDPBlocked: udpBlocked})
				result := b.play(phone, headless.Config{Game: "flash", Keys: keys(t, "3000 down 5\n3100 tap 30 40")})
				b.wantExact(result)
				if result.Transport != want || result.Frames != 4 || result.FirstFrame > 3*time.Second {
					t.Errorf("%d frames by %s, the first after %v", result.Frames, result.Transport, result.FirstFrame)
				}
			})
		})
	}
}

func TestStillScreenSendsNoFrames(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		result := b.play(b.phone(fortyMS), headless.Config{Game: "flash", Duration: 30 * time.Second})
		if result.Frames != 1 || result.WireBytesDown > 30*500 || result.Reconnects != 0 {
			t.Errorf("%+v", result.Counters)
		}
	})
}

// presses is a script that changes a key ten times a second, from 2 s until shortly before the end.
func presses(t *testing.T, length time.Duration) keyscript.Script {
	var text strings.Builder
	for ms := int64(2000); ms < length.Milliseconds()-3000; ms += 200 {
		fmt.Fprintf(&text, "%d down left\n%d up left\n", ms, ms+100)
	}
	return keys(t, text.String())
}

func TestNoInputIsLostOrDoubledUnderLoss(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		phone := b.phone(fortyMS)
		time.AfterFunc(time.Second, func() { phone.SetLink(simnet.Link{Delay: fortyMS.Delay, Loss: 0.1}) })
		time.AfterFunc(22*time.Second, func() { phone.SetLink(fortyMS) })
		result := b.play(phone, headless.Config{Game: "probe", Duration: 25 * time.Second, Keys: presses(t, 25*time.Second)})
		b.wantExact(result)
		if state := probe.ReadPicture(result.Picture); state.Events != 200 || state.Held != 0 {
			t.Errorf("after 200 inputs the game shows %+v", state)
		}
	})
}

func TestFramesAreRepeatedOnlyAfterLoss(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		p := b.join("ann", "flash")
		wantRepeats := func(want bool) {
			t.Helper()
			before := p.repeats.Load()
			p.press(playpb.Key_KEY_5)
			if p.repeats.Load() > before != want {
				t.Errorf("%d pieces were repeated", p.repeats.Load()-before)
			}
		}
		wantRepeats(false)
		p.send(&playpb.Up{Kind: &playpb.Up_Report{Report: &playpb.Report{Loss: true}}})
		wantRepeats(true)
		time.Sleep(time.Minute)
		wantRepeats(false)
	})
}

// startDemo leaves the title screen, and later pauses the game so that there is a last frame.
func startDemo(p *pad, playFor time.Duration) {
	p.press(playpb.Key_KEY_SELECT)
	time.Sleep(playFor)
	p.input(&playpb.Input{Kind: &playpb.Input_Paused{Paused: true}})
}

func TestSlowLinkDropsFramesAndEndsExact(t *testing.T) {
	playsLong(t)
	inBed(t, func(t *testing.T, b *bed) {
		p := b.join("ann", "demo")
		time.Sleep(time.Second)
		p.host.SetLink(simnet.Link{Delay: fortyMS.Delay, BitsPerSecond: 48_000})
		startDemo(p, 30*time.Second)
		time.Sleep(10 * time.Second)
		_, drawn := b.library.counts()
		if sent := len(received(p, (*playpb.Down).GetFrame)); sent > drawn*9/10 || !p.shown().Equal(b.library.lastFrame()) {
			t.Errorf("%d of %d frames were sent, or the last is missing", sent, drawn)
		}
	})
}

func TestDataSaverKeepsItsBudgetAndEndsExact(t *testing.T) {
	playsLong(t)
	const budget, length = 1500, 20 * time.Second
	inBed(t, func(t *testing.T, b *bed) {
		p := b.join("ann", "demo")
		p.press(playpb.Key_KEY_SELECT)
		time.Sleep(5 * time.Second)
		rate := func() int64 {
			before := p.wireBytes.Load()
			time.Sleep(length)
			return (p.wireBytes.Load() - before) / int64(length.Seconds())
		}
		p.send(&playpb.Up{Kind: &playpb.Up_DataSaver{DataSaver: &playpb.DataSaver{BytesPerSecond: budget}}})
		saving := rate()
		p.send(&playpb.Up{Kind: &playpb.Up_DataSaver{DataSaver: &playpb.DataSaver{}}})
		// One second's saved-up budget and the frame that overdraws it come on top.
		if free := rate(); saving > budget*115/100 || saving < budget*80/100 || free < 2*budget {
			t.Errorf("%d B/s with a budget of %d, and %d without", saving, budget, free)
		}
		p.send(&playpb.Up{Kind: &playpb.Up_DataSaver{DataSaver: &playpb.DataSaver{BytesPerSecond: budget}}})
		startDemo(p, 3*time.Second)
		time.Sleep(10 * time.Second)
		if !p.shown().Equal(b.library.lastFrame()) {
			t.Error("the last frame is missing")
		}
	})
}

func TestCutsceneSkipping(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		framesDuring := func(p *pad, act func()) int {
			before := len(received(p, (*playpb.Down).GetFrame))
			act()
			return len(received(p, (*playpb.Down).GetFrame)) - before
		}
		second := func() { time.Sleep(time.Second) }

		plain := b.join("bob", "cutscene")
		plain.press(playpb.Key_KEY_SELECT)
		if frames := framesDuring(plain, second); frames < 19 {
			t.Errorf("with no play area, a scene sent %d frames in a second", frames)
		}
		plain.quit()

		p := b.join("ann", "skipped")
		if frames := framesDuring(p, second); frames < 19 {
			t.Errorf("play sent %d frames in a second", frames)
		}
		playing := p.shown()
		p.hold(playpb.Key_KEY_SELECT)
		if p.shown().RGB565[0] == playing.RGB565[0] {
			t.Error("the scene's first frame was not sent")
		}
		if frames := framesDuring(p, second); frames != 0 {
			t.Errorf("the scene sent %d more frames", frames)
		}
		if frames := framesDuring(p, func() { p.hold(playpb.Key_KEY_5) }); frames < 1 || frames > 2 {
			t.Errorf("an input in the scene brought %d frames", frames)
		}
		time.Sleep(probe.CutsceneLength)
		if frames := framesDuring(p, second); frames < 19 || p.shown().RGB565[0] != playing.RGB565[0] {
			t.Errorf("play after the scene sent %d frames in a second", frames)
		}

		// A scene that stops is shown as it stands.
		p.press(playpb.Key_KEY_SELECT)
		p.press(playpb.Key_KEY_SELECT)
		p.input(&playpb.Input{Kind: &playpb.Input_Paused{Paused: true}})
		second()
		if !p.shown().Equal(b.library.lastFrame()) {
			t.Error("the last frame of a stopped scene is missing")
		}
	})
}

func TestPictureResetStartsTheStreamAgain(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		p := b.join("ann", "flash")
		p.hold(playpb.Key_KEY_5)
		p.send(&playpb.Up{Kind: &playpb.Up_PictureReset{PictureReset: &playpb.Reset{}}})
		picture, err := tile.NewDecoder(nil).Decode(lastReceived(p, (*playpb.Down).GetFrame).GetData())
		if err != nil || !picture.Equal(b.library.lastFrame()) {
			t.Errorf("a new decoder cannot show the frame after a reset: %v", err)
		}
	})
}

func TestClipIsSentOnceAndLateJoinerHearsTheLoop(t *testing.T) {
	wholeClip := func(p *pad) (clip []byte) {
		for _, part := range received(p, (*playpb.Down).GetClip) {
			clip = append(clip, part.GetData()...)
		}
		return clip
	}
	inBed(t, func(t *testing.T, b *bed) {
		p := b.join("ann", "probe")
		p.press(probe.KeyLoopMIDI)
		p.press(probe.KeyStopSound)
		p.press(probe.KeyLoopMIDI)
		sounds, part := received(p, (*playpb.Down).GetSound), lastReceived(p, (*playpb.Down).GetClip)
		if clip := wholeClip(p); !bytes.HasPrefix(clip, []byte("MThd")) || len(clip) != int(part.GetSize()) {
			t.Fatalf("%d bytes were sent of a clip of %d", len(clip), part.GetSize())
		}
		if len(sounds) != 3 || len(sounds[1].GetDigest()) != 0 || !sounds[2].GetLoop() || sounds[2].GetOffsetMs() != 0 ||
			!bytes.Equal(sounds[2].GetDigest(), part.GetDigest()) {
			t.Fatalf("play, stop and play came as %v", sounds)
		}

		time.Sleep(10 * time.Second)
		late := b.join("ann", "probe")
		sound := lastReceived(late, (*playpb.Down).GetSound)
		if !bytes.Equal(wholeClip(late), wholeClip(p)) || !sound.GetLoop() || sound.GetOffsetMs() < 10_000 {
			t.Errorf("the late joiner got {%v}", sound)
		}
	})
}

func TestPromptsNoticesAndVibrationReachThePlayer(t *testing.T) {
	inBed(t, func(t *testing.T, b *bed) {
		first := b.join("ann", "probe")
		first.press(probe.KeyVibrate)
		if ms := lastReceived(first, (*playpb.Down).GetVibration).GetMs(); int64(ms) != probe.Vibration.Milliseconds() {
			t.Errorf("a vibration of %d ms", ms)
		}
		first.send(refuseCharges(true))
		first.press(probe.KeySMS)
		first.wantNotice(playpb.NoticeKind_NOTICE_KIND_PAYMENT_REFUSED)
		first.press(probe.KeyTextEntry)

		// The prompt is still open for a new connection.
		p := b.join("ann", "probe")
		prompt := lastReceived(p, (*playpb.Down).GetPrompt)
		p.input(&playpb.Input{Kind: &playpb.Input_Answer{Answer: &playpb.Answer{Prompt: prompt.GetId(), Accepted: true, Text: "小明"}}})
		if prompt.GetTitle() != probe.EntryTitle || p.probe().Text != "小明" {
			t.Errorf("the prompt was {%v}, and the game shows %+v", prompt, p.probe())
		}
	})
}

var printDelays = flag.Bool("delays", false, "run TestDelay for long enough to print its figures")

// TestDelay is in virtual time, so its figures leave out CPU time, and do not depend on the machine.
func TestDelay(t *testing.T) {
	playsLong(t)
	length := 15 * time.Second
	if *printDelays {
		length = 5 * time.Minute
		fmt.Printf("%-34s %7s %7s %7s %7s %10s\n", "input to picture, 40 ms round trip", "inputs", "p50 ms", "p95 ms", "p99 ms", "wire B/s")
	}
	for _, c := range []struct {
		name, game string
		link       simnet.Link
	}{
		{"flash, no loss", "flash", fortyMS},
		{"flash, 1% loss", "flash", simnet.Link{Delay: fortyMS.Delay, Loss: 0.01}},
		{"flash, 2% loss", "flash", simnet.Link{Delay: fortyMS.Delay, Loss: 0.02}},
		{"flash, 5% loss", "flash", simnet.Link{Delay: fortyMS.Delay, Loss: 0.05}},
		{"flash, 200 kbit/s", "flash", simnet.Link{Delay: fortyMS.Delay, BitsPerSecond: 200_000}},
		{"demo, 200 kbit/s", "demo", simnet.Link{Delay: fortyMS.Delay, BitsPerSecond: 200_000}},
		{"demo, 64 kbit/s", "demo", simnet.Link{Delay: fortyMS.Delay, BitsPerSecond: 64_000}},
	} {
		inBed(t, func(t *testing.T, b *bed) {
			script := presses(t, length)
			if c.game == "demo" {
				script = keyscript.Random(1)
			}
			result := b.play(b.phone(c.link), headless.Config{Game: c.game, Transport: headless.Direct, Duration: length, Keys: script})
			if result.End == nil {
				// The goodbye itself may be lost, and the last picture with it.
				t.Logf("%s: no goodbye", c.name)
			} else {
				b.wantExact(result)
			}
			if len(result.Latencies) == 0 || result.Reconnects > 0 {
				t.Errorf("%s: %d inputs were answered, with %+v", c.name, len(result.Latencies), result.Counters)
			}
			if *printDelays {
				ms := func(percent int) float64 { return headless.Percentile(result.Latencies, percent).Seconds() * 1000 }
				fmt.Printf("%-34s %7d %7.1f %7.1f %7.1f %10.0f\n",
					c.name, len(result.Latencies), ms(50), ms(95), ms(99), float64(result.WireBytesDown)/length.Seconds())
			}
		})
	}
}
