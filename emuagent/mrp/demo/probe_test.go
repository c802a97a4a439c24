package demo_test

import (
	"bytes"
	"errors"
	"image"
	"slices"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/proto/playpb"
)

func (p *phone) wantState(want probe.State) {
	p.t.Helper()
	want.Valid = true
	for _, got := range []probe.State{probe.ReadPicture(p.picture), probe.Read(p.picture.Image())} {
		if got != want {
			p.t.Fatalf("the probe shows\n got %+v\nwant %+v", got, want)
		}
	}
}

func TestProbeShowsKeysTouchAndPause(t *testing.T) {
	onEachScreen(t, func(t *testing.T, size image.Point) {
		p := boot(t, "probe", size, nil)
		p.wantState(probe.State{Boots: 1})
		keys := []playpb.Key{
			probe.KeyStopSound, playpb.Key_KEY_UP, playpb.Key_KEY_DOWN, playpb.Key_KEY_LEFT, playpb.Key_KEY_RIGHT,
			playpb.Key_KEY_SELECT, playpb.Key_KEY_SOFT_LEFT, playpb.Key_KEY_SOFT_RIGHT,
		}
		for i, key := range keys {
			p.send(down(key))
			p.wantState(probe.State{Boots: 1, Events: i + 1, Held: probe.KeysOf(keys[:i+1]...)})
		}
		for _, key := range keys {
			p.send(up(key))
			if probe.ReadPicture(p.picture).Held.Has(key) {
				t.Errorf("%v is still held", key)
			}
		}

		corner := size.Sub(image.Pt(1, 1))
		p.send(touchDown(image.Pt(3, 5)))
		p.wantState(probe.State{Boots: 1, Events: 17, Touch: probe.TouchDown, X: 3, Y: 5})
		p.send(touchMove(corner))
		p.wantState(probe.State{Boots: 1, Events: 18, Touch: probe.TouchMove, X: corner.X, Y: corner.Y})
		p.send(touchUp(image.Pt(0, 0)), pause(true))
		p.wantState(probe.State{Boots: 1, Events: 19, Touch: probe.TouchUp, Paused: true, Pauses: 1})
		p.send(pause(false))
		p.wantState(probe.State{Boots: 1, Events: 19, Touch: probe.TouchUp, Pauses: 1})
	})
}

func TestProbeReadsNoOtherPicture(t *testing.T) {
	for _, picture := range []image.Image{boot(t, "flash", portrait, nil).picture.Image(), &image.RGBA{}} {
		if got := probe.Read(picture); got != (probe.State{}) {
			t.Errorf("read %+v", got)
		}
	}
}

func TestProbePrompts(t *testing.T) {
	p := boot(t, "probe", portrait, nil)
	open := func(key playpb.Key, title, text string) *playpb.Prompt {
		t.Helper()
		p.press(key)
		prompt := last[emu.Prompt](p).Control
		if prompt.GetTitle() != title || prompt.GetText() != text {
			t.Errorf("%v opened %v", key, prompt)
		}
		return prompt
	}

	const longest = "云雀 0123456789abc"
	if entry := open(probe.KeyTextEntry, probe.EntryTitle, probe.EntryText); entry.GetMaxLength() != probe.EntryMaxLength {
		t.Errorf("the entry is %v", entry)
	}
	p.answer(&playpb.Answer{Accepted: true, Text: longest})
	p.wantState(probe.State{Boots: 1, Events: 3, Answers: 1, Accepted: true, Text: longest})

	if menu := open(probe.KeyMenu, probe.MenuTitle, ""); !slices.Equal(menu.GetItems(), probe.MenuItems()) {
		t.Errorf("the menu is %v", menu)
	}
	p.answer(&playpb.Answer{Accepted: true, Item: 2})
	p.wantState(probe.State{Boots: 1, Events: 6, Answers: 2, Accepted: true, Item: 2})

	open(probe.KeyDialog, probe.DialogTitle, probe.DialogText)
	p.answer(&playpb.Answer{})
	p.wantState(probe.State{Boots: 1, Events: 9, Answers: 3})
}

func TestProbeSoundAndVibration(t *testing.T) {
	p := boot(t, "probe", portrait, nil)
	p.press(probe.KeyLoopMIDI)
	music := last[emu.Sound](p)
	p.press(probe.KeyPlayWAV)
	beep := last[emu.Sound](p)
	if !bytes.HasPrefix(music.Clip, []byte("MThd")) || !music.Loop || !bytes.HasPrefix(beep.Clip, []byte("RIFF")) || beep.Loop {
		t.Errorf("music %.4q loops: %v; beep %.4q loops: %v", music.Clip, music.Loop, beep.Clip, beep.Loop)
	}
	p.press(probe.KeyStopSound)
	if sounds := all[emu.Sound](p); len(sounds) != 4 || sounds[2].Clip != nil || sounds[3].Clip != nil {
		t.Errorf("want two sounds and two silences among %d", len(sounds))
	}
	p.press(probe.KeyVibrate)
	if got := last[emu.Vibration](p).Duration; got != probe.Vibration {
		t.Errorf("vibrated for %v", got)
	}
}

func TestProbeIsRefusedSMSAndNetwork(t *testing.T) {
	p := boot(t, "probe", portrait, nil)
	p.press(probe.KeyNetwork)
	p.wantState(probe.State{Boots: 1, Events: 2, Result: -1})
	if got := last[emu.Notice](p).Kind; got != playpb.NoticeKind_NOTICE_KIND_NETWORK_REFUSED {
		t.Errorf("the notice is %v", got)
	}

	p = boot(t, "probe", portrait, nil)
	p.press(probe.KeySMS)
	p.machine.(emu.Seller).Settle(p.now, emu.Settlement{Number: last[emu.Charge](p).Number})
	p.wait(time.Second)
	p.wantState(probe.State{Boots: 1, Events: 2, Result: -1})
}

func TestProbeKeepsItsCounts(t *testing.T) {
	p := boot(t, "probe", portrait, nil)
	p.press(probe.KeySave)
	saves := p.machine.Saves()
	if len(saves) != 1 || string(saves[probe.SaveFile]) != "\x01\x00\x00\x00\x01\x00\x00\x00" {
		t.Errorf("saved %q", saves)
	}
	boot(t, "probe", portrait, saves).wantState(probe.State{Boots: 2, Saves: 1})
}

func TestProbeEnds(t *testing.T) {
	for key, exits := range map[playpb.Key]bool{probe.KeyExit: true, probe.KeyCrash: false} {
		p := boot(t, "probe", portrait, nil)
		p.machine.Input(p.now, down(key))
		p.run(time.Second)
		if p.err == nil || errors.Is(p.err, emu.ErrExited) != exits {
			t.Errorf("%v gave %v", key, p.err)
		}
	}
}
