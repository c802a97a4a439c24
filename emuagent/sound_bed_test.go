package emuagent_test

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent"
	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/internal/testenv/simnet"
	"github.com/tilecast/tilecast/internal/testenv/tone"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/proto/tile"
	"github.com/tilecast/tilecast/webclient/headless"
)

const (
	humHertz = 440
	humRate  = 32768
	humFrame = time.Second / 60
)

// hummer is a library of one game, which shows a dot and hums.
type hummer struct {
	// speed is that of its sound's clock, if not 1.
	speed float64
	// quietFrom is the game time at which it falls silent, if ever.
	quietFrom time.Duration
	// noSamples makes it a game that gives no continuous sound at all.
	noSamples bool
	// blinks has the dot change with every frame.
	blinks bool
}

func (h hummer) install(config *emuagent.Config) { config.Library = h }

func (h hummer) Open(context.Context, string) (emuagent.Package, error) {
	return emuagent.Package{Runtime: h, Game: emu.Game{}}, nil
}

func (hummer) Capabilities() emu.Capabilities { return emu.Capabilities{} }

func (h hummer) Start(_ emu.Game, _ emu.Files, emit func(emu.Event)) (emu.Machine, error) {
	return &hummingMachine{hummer: h, emit: emit, sine: tone.Sine{Hertz: humHertz}}, nil
}

func (hummer) Restore(emu.Game, []byte, func(emu.Event)) (emu.Machine, error) {
	return nil, errors.ErrUnsupported
}

type hummingMachine struct {
	hummer
	emit         func(emu.Event)
	sine         tone.Sine
	frames, made int
}

func (m *hummingMachine) Step(now time.Duration) (time.Duration, error) {
	if now < m.Now() {
		return m.Now(), nil
	}
	picture := tile.Picture{Width: 16, Height: 16, RGB565: make([]uint16, 16*16)}
	if m.blinks {
		picture.RGB565[0] = uint16(m.frames % 2)
	}
	m.emit(emu.Frame{Picture: picture, Time: m.Now()})
	m.frames++
	count := int(m.Now().Seconds()*humRate*cmp.Or(m.speed, 1)) - m.made
	m.made += count
	pcm := m.sine.Next(count, humRate, 2)
	if m.quietFrom > 0 && m.Now() > m.quietFrom {
		clear(pcm)
	}
	if !m.noSamples {
		m.emit(emu.Samples{PCM: pcm, Rate: humRate, Channels: 2})
	}
	return m.Now(), nil
}

func (m *hummingMachine) Now() time.Duration               { return time.Duration(m.frames) * humFrame }
func (*hummingMachine) Input(time.Duration, *playpb.Input) {}
func (*hummingMachine) Saves() emu.Files                   { return nil }
func (*hummingMachine) Snapshot() ([]byte, error)          { return nil, errors.ErrUnsupported }
func (*hummingMachine) Close()                             {}

// soundPaths are the ways that continuous sound can take.
var soundPaths = map[string]headless.Config{
	"track":     {},
	"channel":   {Sound: headless.SoundConfig{NoTrack: true}},
	"websocket": {Transport: headless.WebSocket},
}

// stretch is sound as it arrived.
type stretch struct {
	headless.Sound
	arrival time.Time
}

func (s stretch) length() time.Duration {
	return time.Duration(len(s.PCM)) * time.Second / time.Duration(s.Rate)
}

type recording []stretch

// record plays the hummer for so long.
func (b *bed) record(host *simnet.Host, config headless.Config, duration time.Duration) (heard recording, result headless.Result) {
	b.t.Helper()
	config.Game, config.Duration = "hummer", duration
	config.Sound.Hear = heard.add
	result = b.play(host, config)
	return heard, result
}

// add begins afresh with a track, since what came in the channel until then has a clock of its own.
func (r *recording) add(sound headless.Sound) {
	if len(*r) > 0 && (*r)[0].OnTrack != sound.OnTrack {
		if !sound.OnTrack {
			return
		}
		*r = nil
	}
	sound.PCM = slices.Clone(sound.PCM)
	*r = append(*r, stretch{sound, time.Now()})
}

func (r recording) length() (total time.Duration) {
	for _, s := range r {
		total += s.length()
	}
	return total
}

func (r recording) gaps() (count int) {
	for i := 1; i < len(r); i++ {
		if (r[i].Time - r[i-1].Time - r[i-1].length()).Abs() > time.Millisecond {
			count++
		}
	}
	return count
}

// longestWait is the most that any stretch would wait for its turn at a player who drops nothing.
func (r recording) longestWait() (longest time.Duration) {
	var freeAt time.Time
	for _, s := range r {
		wait := max(0, freeAt.Sub(s.arrival))
		longest, freeAt = max(longest, wait), s.arrival.Add(wait+s.length())
	}
	return longest
}

// wantHum checks the pitch and loudness of the last ten stretches.
func (r recording) wantHum(t *testing.T) {
	t.Helper()
	if len(r) < 10 {
		t.Fatalf("only %d stretches of sound came", len(r))
	}
	var pcm []int16
	for _, s := range r[len(r)-10:] {
		pcm = append(pcm, s.PCM...)
	}
	pitch, level := tone.Pitch(pcm, r[len(r)-1].Rate), tone.Level(pcm)/tone.Amplitude
	if pitch < humHertz*0.995 || pitch > humHertz*1.005 || level < 0.6 || level > 0.8 {
		t.Errorf("heard %.1f Hz at a level of %.2f, want %d Hz at 0.71", pitch, level, humHertz)
	}
}
