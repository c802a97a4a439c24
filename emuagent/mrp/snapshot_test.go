package mrp

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"image"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/internal/cputime"
	"github.com/tilecast/tilecast/proto/playpb"
)

func restore(t testing.TB, game emu.Game, snapshot []byte) *rig {
	t.Helper()
	r := &rig{t: t}
	restored, err := New(Config{}).Restore(game, snapshot, r.record)
	if err != nil {
		t.Fatal(err)
	}
	r.machine = restored.(*machine)
	return r
}

func (r *rig) mustSnapshot() []byte {
	r.t.Helper()
	snapshot, err := r.Snapshot()
	if err != nil {
		r.t.Fatal(err)
	}
	return snapshot
}

// sectionsOf takes a sound snapshot apart.
func sectionsOf(t testing.TB, snapshot []byte) (sections [][]byte) {
	decompressor, err := zstd.NewReader(nil)
	if err != nil {
		t.Fatal(err)
	}
	defer decompressor.Close()
	body, err := decompressor.DecodeAll(snapshot[snapshotHeaderSize:len(snapshot)-crc32.Size], nil)
	if err != nil {
		t.Fatal(err)
	}
	for len(body) > 0 {
		end := 4 + binary.LittleEndian.Uint32(body)
		sections, body = append(sections, body[4:end]), body[end:]
	}
	return sections
}

// The files of version 1 are never made again. They hold the probe game of that time on a screen
// of 176x220, at 1 s. It has saved once and loops music, it has a text entry and a file open, the
// left key is held, and the answer "存档" is queued for 2 s.
func goldenFiles(t testing.TB) (emu.Game, []byte) {
	return emu.Game{Package: readFile(t, "testdata/v1.mrp")}, readFile(t, "testdata/v1.snapshot")
}

func TestVersion1StillOpens(t *testing.T) {
	game, snapshot := goldenFiles(t)
	r := restore(t, game, snapshot)
	r.mustRun(time.Second)
	if len(r.events) != 4 {
		t.Fatalf("%d events came first, want the picture, the volume, the music and the prompt", len(r.events))
	}
	picture, music := r.events[0].(emu.Frame).Picture, r.events[2].(emu.Sound)
	wantEqual(t, "the screen", image.Pt(picture.Width, picture.Height), image.Pt(176, 220))
	wantEqual(t, "held", probe.ReadPicture(picture).Held.Has(playpb.Key_KEY_LEFT), true)
	wantEqual(t, "the music", string(music.Clip[:4]), "MThd")
	wantEqual(t, "the prompt", r.events[3].(emu.Prompt).Control.GetTitle(), "Name 名字")

	r.mustRun(3 * time.Second)
	r.send(up(playpb.Key_KEY_LEFT), down(probe.KeySave))
	if state := r.probeState(); state.Text != "存档" || state.Held != probe.KeysOf(probe.KeySave) {
		t.Errorf("the game went on to %+v", state)
	}
	wantEqual(t, "saves", r.Saves(), emu.Files{"probe.sav": wordBytes(1, 2)})
	r.want(1004, "plat", 1231, 1)
}

// Renaming a field of the state would silently drop it from old snapshots.
func TestEveryFieldOfVersion1IsStillRead(t *testing.T) {
	decoder := json.NewDecoder(bytes.NewReader(readFile(t, "testdata/v1-fields.json")))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(new(record)); err != nil {
		t.Error(err)
	}
}

func TestSnapshotAtBootKeepsTheClock(t *testing.T) {
	second := buildGame(program{codeInit: flushCode()})
	launch := slices.Concat(flushCode(), setName(varPackageName, "second.mrp"), storeCode(varAppState, appRestarting))
	game := emu.Game{Package: buildGame(program{codeInit: launch}), Resources: emu.Files{"second.mrp": second}}
	whole := newRig(t, Config{}, game, nil)
	whole.mustRun(time.Second)

	r := newRig(t, Config{}, game, nil)
	var last emu.Frame
	for next := time.Duration(0); next != emu.Never; {
		r = restore(t, game, r.mustSnapshot())
		var err error
		if next, err = r.Step(next); err != nil {
			t.Fatal(err)
		}
		for _, frame := range take[emu.Frame](r) {
			last = frame
		}
	}
	wantEqual(t, "the time of the second package's frame", last.Time, take[emu.Frame](whole)[1].Time)
}

func TestSharedFilesStayOutOfSnapshots(t *testing.T) {
	shared := emu.Files{"shared": []byte("the same for everyone")}
	game := emu.Game{Package: buildGame(nil), Resources: shared}
	r := newRig(t, Config{System: shared}, game, emu.Files{"own": []byte("a saved game")})
	file := r.call("open", "shared", 4)
	r.call("seek", file, 13, 0)
	snapshot := r.mustSnapshot()
	if body := slices.Concat(sectionsOf(t, snapshot)...); bytes.Contains(body, shared["shared"]) || !bytes.Contains(body, []byte("a saved game")) {
		t.Error("the snapshot does not hold just the saves")
	}
	r = restore(t, game, snapshot)
	r.want(8, "read", file, spare, 100)
	r.wantBytes(spare, []byte("everyone"))
}

func TestSnapshotWithoutSavesFollowsEachWrite(t *testing.T) {
	game := emu.Game{Package: buildGame(nil)}
	r := newRig(t, Config{}, game, emu.Files{"own": []byte("a saved game")})
	file := r.call("open", "own", 4)
	for _, text := range []string{"A", "B"} {
		r.want(1, "write", file, text, 1)
		snapshot, err := r.SnapshotWithoutSaves()
		if err != nil {
			t.Fatal(err)
		}
		if bytes.Contains(slices.Concat(sectionsOf(t, snapshot)...), []byte("saved game")) {
			t.Error("the snapshot holds the saves")
		}
		restored, err := New(Config{}).RestoreWithSaves(game, snapshot, r.Saves(), r.record)
		if err != nil {
			t.Fatal(err)
		}
		wantEqual(t, "saves", restored.Saves(), r.Saves())
		restored.Close()
	}
}

func TestUnsoundSnapshotsAreRefused(t *testing.T) {
	game, snapshot := goldenFiles(t)
	sections := sectionsOf(t, snapshot)
	refuses := func(snapshot []byte, words string) {
		t.Helper()
		_, err := New(Config{}).Restore(game, snapshot, nil)
		wantError(t, err, "cannot restore", words)
	}
	with := func(i int, section []byte) []byte {
		sealed, err := seal(versionWithSaves, sha256.Sum256(game.Package), slices.Replace(slices.Clone(sections), i, i+1, section))
		if err != nil {
			t.Fatal(err)
		}
		return sealed
	}
	for _, test := range [][3]string{
		{`"heap_bytes":`, `"heap_bytes":99`, "heap"},
		{`"width":176`, `"width":-1`, "screen"},
		{`"clock":`, `"clock":-`, "clock"},
		{`"running":null`, `"running":{"wake":99000000000}`, "callback"},
		{`"action":3`, `"action":9`, "inputs"},
		{`"taken":`, `"fresh_until":99000000000,"taken":`, "inputs"},
		{`"max_length":16`, `"max_length":9999`, "controls"},
		{`"volume":100`, `"volume":101`, "volume"},
		{`"drawn":`, `"screen":{"detection":{"found":4}},"drawn":`, "screen"},
		{`"name":"probe.sav"`, `"name":"../../probe.sav"`, "forbidden name"},
		{`"position":4`, `"position":-4`, "position"},
		{`"dirs":{}`, `"dirs":null`, "missing"},
		{`{`, `[`, "damaged"},
	} {
		refuses(with(0, []byte(strings.Replace(string(sections[0]), test[0], test[1], 1))), test[2])
	}
	refuses(with(2, sections[2][1:]), "section")
	refuses(with(3, make([]byte, maxSoundBytes+1)), "section")
	refuses(slices.Replace(bytes.Clone(snapshot), 8, 9, 3), "version 3")
}

// FuzzRestore mends the checksum, which would otherwise stop nearly every input.
func FuzzRestore(f *testing.F) {
	game, snapshot := goldenFiles(f)
	f.Add(snapshot[:len(snapshot)-crc32.Size])
	f.Fuzz(func(t *testing.T, data []byte) {
		data = binary.LittleEndian.AppendUint32(slices.Clip(data), crc32.ChecksumIEEE(data))
		if m, err := New(Config{}).Restore(game, data, func(emu.Event) {}); err == nil {
			exercise(t, m)
		}
	})
}

func FuzzRestoreRecord(f *testing.F) {
	game, snapshot := goldenFiles(f)
	sections := sectionsOf(f, snapshot)
	var rest []byte
	for _, section := range sections[1:] {
		rest = append(binary.LittleEndian.AppendUint32(rest, uint32(len(section))), section...)
	}
	f.Add(sections[0])
	f.Fuzz(func(t *testing.T, text []byte) {
		body := io.MultiReader(bytes.NewReader(wordBytes(uint32(len(text)))), bytes.NewReader(text), bytes.NewReader(rest))
		if m, _, err := New(Config{}).readBody(game, &sectionReader{body: body}, func(emu.Event) {}); err == nil {
			exercise(t, m)
		}
	})
}

// exercise uses every part of a machine, which may fault but must keep its limits.
func exercise(t *testing.T, m emu.Machine) {
	now := m.Now() + 5*time.Second
	for _, input := range []*playpb.Input{paused(true), paused(false), down(playpb.Key_KEY_SOFT_LEFT), down(probe.KeySave), down(probe.KeyMenu)} {
		m.Input(m.Now(), input)
	}
	for range 15 {
		if _, err := m.Step(now); err != nil {
			wantError(t, err, "the game")
		}
	}
	m.Close()
}

// BenchmarkSnapshot reports medians over the library, each game as it is after the time of -play.
func BenchmarkSnapshot(b *testing.B) {
	var games []emu.Game
	var machines []*rig
	for _, g := range library(b) {
		r := newRig(b, Config{}, g.game, nil)
		r.sink = func(emu.Event) {}
		keys := []playpb.Key{playpb.Key_KEY_SOFT_LEFT, playpb.Key_KEY_SELECT, playpb.Key_KEY_SELECT, playpb.Key_KEY_SELECT}
		for i, at := 0, 2*time.Second; at < *playTime; i, at = i+1, at+time.Second/2 {
			r.Input(at, down(keys[i%len(keys)]))
			r.Input(at+120*time.Millisecond, up(keys[i%len(keys)]))
		}
		if r.run(*playTime) == nil {
			games, machines = append(games, g.game), append(machines, r)
		}
	}
	var kilobytes, taking, restoring []float64
	for b.Loop() {
		for i, r := range machines {
			var snapshot []byte
			taking = append(taking, 1000*cputime.Of(func() { snapshot = r.mustSnapshot() }).Seconds())
			restoring = append(restoring, 1000*cputime.Of(func() { restore(b, games[i], snapshot) }).Seconds())
			kilobytes = append(kilobytes, float64(len(snapshot))/1000)
		}
	}
	b.ReportMetric(slices.Max(kilobytes), "max-KB")
	for unit, values := range map[string][]float64{"median-KB": kilobytes, "median-snapshot-ms": taking, "median-restore-ms": restoring} {
		slices.Sort(values)
		b.ReportMetric(values[len(values)/2], unit)
	}
}
