package journal

import (
	"bytes"
	"errors"
	"flag"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/mrp/demo"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/probe"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/shop"
	"github.com/tilecast/tilecast/internal/keyscript"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/proto/playpb"
)

// desk has a game that is being recorded.
type desk struct {
	*Recorder
	t      testing.TB
	game   emu.Game
	writer *Writer
}

func newDesk(t testing.TB, data []byte) desk {
	d := desk{Recorder: NewRecorder(func(emu.Event) {}), t: t, game: emu.Game{Package: data}}
	machine, err := runtime.Start(d.game, nil, d.Observe)
	testenv.Must(t, err)
	t.Cleanup(machine.Close)
	d.Attach(machine, runtime.Capabilities())
	d.writer = NewWriter(runtime, d.Recorder)
	return d
}

func (d desk) runTo(now time.Duration) {
	for next := now; next <= now; {
		var err error
		next, err = d.Step(now)
		testenv.Must(d.t, err)
	}
}

func (d desk) press(key playpb.Key) {
	d.Input(d.now, &playpb.Input{Kind: &playpb.Input_KeyDown{KeyDown: key}})
	d.Input(d.now, &playpb.Input{Kind: &playpb.Input_KeyUp{KeyUp: key}})
	d.runTo(d.now + time.Second)
}

func (d desk) state() State {
	state, err := Capture(runtime, d.machine)
	testenv.Must(d.t, err)
	return state
}

func TestRecoveryGivesTheVeryStateByPatchesAndAReplay(t *testing.T) {
	d := newDesk(t, demo.Package("demo"))
	d.runTo(time.Second)
	base, keys, patches := d.state(), keyscript.Random(1).Start(), 0
	d.writer.Begin(base)
	for second := 2; second <= 8; second++ {
		for end := time.Duration(second) * time.Second; keys.Due() < end; {
			d.runTo(max(d.now, keys.Due()))
			d.Input(d.now, keys.Take())
		}
		d.runTo(time.Duration(second) * time.Second)
		var encoded []byte
		if second%3 == 0 {
			if encoded = d.writer.Patch(d.state()); encoded == nil {
				t.Fatal("a patch was too large")
			}
			patches++
			d.Forget(d.writer.Oldest())
		} else {
			encoded = d.writer.Extend()
		}
		want := d.state()
		got, err := Recover(t.Context(), runtime, d.game, base, encoded, want.Files)
		if err != nil || got.Failure != nil || !bytes.Equal(got.Snapshot, want.Snapshot) || !maps.EqualFunc(got.Files, want.Files, bytes.Equal) {
			t.Fatalf("after %d s and %d patches, the state is another: %v, %v", second, patches, err, got.Failure)
		}
	}
}

func TestPatchesCarryFilesAndFitOnlyTheirSnapshot(t *testing.T) {
	d := newDesk(t, probe.Package())
	d.runTo(time.Second)
	base := d.state()
	untouched := bytes.Clone(base.Files[probe.SaveFile])
	d.writer.Begin(base)
	d.press(probe.KeySave)
	want := d.state()
	encoded := d.writer.Patch(want)
	got, err := Recover(t.Context(), runtime, d.game, base, encoded, want.Files)
	if err != nil || !bytes.Equal(got.Files[probe.SaveFile], want.Files[probe.SaveFile]) || !bytes.Equal(base.Files[probe.SaveFile], untouched) {
		t.Errorf("the files are %q, from %q: %v", got.Files, base.Files, err)
	}
	if _, err := Recover(t.Context(), runtime, d.game, newDesk(t, demo.Package("flash")).state(), encoded, nil); !errors.Is(err, ErrDamaged) {
		t.Errorf("on another snapshot: %v", err)
	}
}

func TestAStateIsNeededForAPasswordOrACostlyReplay(t *testing.T) {
	for name, test := range map[string]struct {
		kind playpb.PromptKind
		cost time.Duration
		want bool
	}{
		"a name":        {playpb.PromptKind_PROMPT_KIND_TEXT_ENTRY, 0, false},
		"a password":    {playpb.PromptKind_PROMPT_KIND_PASSWORD_ENTRY, 0, true},
		"a costly game": {playpb.PromptKind_PROMPT_KIND_TEXT_ENTRY, mostCost, true},
	} {
		d := newDesk(t, probe.Package())
		d.writer.Begin(d.state())
		d.Observe(emu.Prompt{Control: &playpb.Prompt{Id: 1, Kind: test.kind}})
		d.Input(0, &playpb.Input{Kind: &playpb.Input_Answer{Answer: &playpb.Answer{Prompt: 1, Text: "x"}}})
		d.cost += test.cost
		if d.writer.NeedsState() != test.want {
			t.Errorf("%s: want %t", name, test.want)
		}
	}
}

func FuzzPatch(f *testing.F) {
	f.Add([]byte("the old bytes of a part, which fill more than a block"), []byte("the new bytes of a part, which fill more than a block"))
	seed, _ := proto.Marshal(&ctlpb.Patch{Changed: []*ctlpb.Patch_Part{diffPart("a", []byte("old"), []byte("newer"))}})
	f.Add([]byte("old"), seed)
	f.Fuzz(func(t *testing.T, old, other []byte) {
		all := parts{"a": bytes.Clone(old)}
		if !applyPatch(all, &ctlpb.Patch{Changed: []*ctlpb.Patch_Part{diffPart("a", old, other)}}) || !bytes.Equal(all["a"], other) {
			t.Errorf("%q became %q, not %q", old, all["a"], other)
		}
		var patch ctlpb.Patch
		all = parts{"a": bytes.Clone(old)}
		if proto.Unmarshal(other, &patch) == nil && applyPatch(all, &patch) && len(all["a"]) > len(old)+len(other) {
			t.Errorf("a patch of %d bytes made a part of %d", len(other), len(all["a"]))
		}
	})
}

var games = flag.String("games", "", "a folder of .mrp files for TestGamesReplay, in place of the shop")

// TestGamesReplay steps as a seat does: late, now and then ahead, and with inputs while work is still due.
func TestGamesReplay(t *testing.T) {
	packages, length := map[string][]byte{"shop": shop.Package()}, 6*time.Second
	if *games != "" {
		paths, _ := filepath.Glob(filepath.Join(*games, "*.mrp"))
		packages, length = map[string][]byte{}, 30*time.Second
		for _, path := range paths {
			packages[filepath.Base(path)], _ = os.ReadFile(path)
		}
	}
	for name, data := range packages {
		t.Run(name, func(t *testing.T) {
			d, keys, random := newDesk(t, data), keyscript.Random(1).Start(), rand.New(rand.NewPCG(1, 0))
			d.emit = func(event emu.Event) {
				if charge, isCharge := event.(emu.Charge); isCharge {
					d.Settle(d.now, emu.Settlement{Number: charge.Number, Paid: random.IntN(2) == 0})
				}
			}
			base := d.state()
			d.writer.Begin(base)
			d.SetAccount(0, emu.Account{Elapsed: time.Hour})
			for now, checks := time.Duration(0), 1; now < length; {
				for keys.Due() <= now {
					d.Input(now, keys.Take())
				}
				next, err := d.Step(now)
				if err != nil {
					t.Log("the game ended: ", err)
					return
				}
				now = max(now, min(next, keys.Due())) + time.Duration(random.IntN(3))*time.Millisecond
				if random.IntN(20) == 0 {
					d.writer.Extend()
				}
				if now < time.Duration(checks)*length/6 {
					continue
				}
				checks++
				if got, err := Recover(t.Context(), runtime, d.game, base, d.writer.Extend(), nil); err != nil || got.Failure != nil {
					t.Fatalf("at %v: %v, %v", now, err, got.Failure)
				}
				if state := d.state(); d.writer.Patch(state) == nil {
					base = state
					d.writer.Begin(base)
				}
			}
		})
	}
}
