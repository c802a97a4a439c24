package mrp

import (
	"encoding/binary"
	"fmt"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
)

var (
	midi = []byte("MThd and the rest of a score")
	wav  = []byte("RIFF....WAVE and samples")
)

// wantSounds checks the sounds since the last take, each as "channel magic loop start".
func (r *rig) wantSounds(want ...string) {
	r.t.Helper()
	var got []string
	for _, s := range take[emu.Sound](r) {
		line := fmt.Sprint(s.Channel, " off")
		if s.Clip != nil {
			line = fmt.Sprintf("%d %.3s %v %v", s.Channel, s.Clip, s.Loop, s.Start.Round(100*time.Millisecond))
		}
		got = append(got, line)
	}
	wantEqual(r.t, "sounds", got, want)
}

func TestPlayAndStop(t *testing.T) {
	r := booted(t, nil)
	r.want(ok, "stopSound", 0)
	r.want(ok, "playSound", 0, midi, len(midi), 1)
	r.want(ok, "playSound", 2, wav, len(wav), 0) // Mislabelled.
	r.want(ok, "playSound", 2, "ID3 and an MP3 file", 19, 0)
	r.want(ok, "playSound", 5, "#!AMR\n and speech", 17, 0)
	r.want(ok, "playSound", 2, 0, 100, 0)
	r.want(-1, "playSound", 7, midi, len(midi), 0)
	r.want(ok, "stopSound", 0)
	r.want(ok, "stopSound", 0)
	r.wantSounds("0 MTh true 0s", "2 RIF false 0s", "2 ID3 false 0s", "2 off", "0 off")
}

func TestMIDIInARIFFWrapperIsPlayed(t *testing.T) {
	r, wrapped := booted(t, nil), append([]byte("RIFF....RMIDdata...."), midi...)
	r.want(ok, "playSound", 0, wrapped, len(wrapped), 1)
	r.want(ok, "playSound", 1, "RIFF....AVI and a film", 22, 0)
	r.wantSounds("0 RIF true 0s")
}

func TestClipsAreCopiedAndLimited(t *testing.T) {
	r := booted(t, nil)
	data := r.put(midi)
	r.call("playSound", 0, data, len(midi), 0)
	r.memory.Write(data+4, []byte("!"))
	wantEqual(t, "the clip", take[emu.Sound](r)[0].Clip, midi)

	r.call("playSound", 1, data, maxClipBytes+1, 0)
	for kind := range soundTypes {
		r.call("playSound", kind, data, maxClipBytes, 0)
	}
	wantEqual(t, "clips played", len(take[emu.Sound](r)), maxSoundBytes/maxClipBytes-1)
}

func TestRawPCMBecomesWAV(t *testing.T) {
	r := booted(t, nil)
	r.call("playSound", typePCM, []byte{1, 2, 3, 4, 5}, 5, 0)
	file := take[emu.Sound](r)[0].Clip
	wantEqual(t, "chunks", string(file[:4])+string(file[8:16])+string(file[36:]), "RIFFWAVEfmt data\x04\x00\x00\x00\x01\x02\x03\x04")
	wantEqual(t, "size and rate", []uint32{binary.LittleEndian.Uint32(file[4:]), binary.LittleEndian.Uint32(file[24:])}, []uint32{40, 8000})
}

func TestPauseSilencesAndLoopsGoOnFromThere(t *testing.T) {
	r := booted(t, nil)
	r.call("playSound", 0, midi, len(midi), 1)
	r.call("playSound", 1, wav, len(wav), 0)
	r.events = nil
	r.Input(2*time.Second, paused(true))
	r.Input(5*time.Second, paused(false))
	r.mustRun(3 * time.Second)
	r.call("playSound", 2, wav, len(wav), 1)
	r.wantSounds("0 off", "1 off")
	r.mustRun(6 * time.Second)
	r.wantSounds("0 MTh true 3s", "2 RIF true 5s")
}

func TestDevices(t *testing.T) {
	r := newRig(t, Config{}, emu.Game{Resources: emu.Files{"a.mid": midi}}, nil)
	r.want(1001, "platEx", 2091)
	r.want(ok, "platEx", 2011)
	r.want(-1, "platEx", 2041, wordBytes(0, 1, 0), 12)
	r.want(-1, "platEx", 2021, "b.mid", 5)
	r.want(ok, "platEx", 2021, "a.mid", 5)
	r.want(ok, "platEx", 2041, wordBytes(0, 1, 0), 12)
	r.mustRun(2 * time.Second)
	r.want(ok, "platEx", 2051)
	r.want(1005, "platEx", 2091)
	r.mustRun(5 * time.Second)
	r.want(ok, "platEx", 2061)
	r.want(ok, "platEx", 2071)
	r.want(ok, "platEx", 2032, wav, len(wav))
	r.want(ok, "platEx", 2042, 0, 0)
	r.want(ok, "platEx", 2082)
	r.wantSounds("7 MTh true 0s", "7 off", "7 MTh true 3s", "7 off", "8 RIF false 5s", "8 off")
}

func TestOpenedChannels(t *testing.T) {
	r := booted(t, nil)
	sound := wordBytes(r.put(wav), uint32(len(wav)), 1)
	for handle := 1; handle <= openedChannels; handle++ {
		r.want(handle, "platEx", 2222, sound, 12)
	}
	r.want(-1, "platEx", 2222, sound, 12)
	for _, code := range []int{2232, 2242, 2232, 2252} {
		r.want(ok, "platEx", code, wordBytes(2), 4)
	}
	r.want(-1, "platEx", 2232, wordBytes(2), 4)
	r.want(2, "platEx", 2222, sound, 12)
	r.wantSounds("13 RIF true 0s", "13 off", "13 RIF true 0s", "13 off")
}

func TestVolumeAndVibration(t *testing.T) {
	r := booted(t, nil)
	for _, level := range []int{5, 2, 2, -1, 99} {
		r.want(ok, "plat", 1302, level)
	}
	wantEqual(t, "volumes", take[emu.Volume](r), []emu.Volume{{Percent: 40}, {Percent: 0}, {Percent: 100}})
	r.call("vibrate", 200)
	r.call("vibrate", 1<<30)
	r.call("stopVibrate")
	wantEqual(t, "vibrations", take[emu.Vibration](r), []emu.Vibration{{Duration: 200 * time.Millisecond}, {Duration: 5 * time.Second}, {}})
}
