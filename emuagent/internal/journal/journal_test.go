package journal

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/mrp"
	"github.com/tilecast/tilecast/emuagent/mrp/demo"
	"github.com/tilecast/tilecast/emuagent/mrp/demo/shop"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/proto/playpb"
)

var runtime = mrp.New(mrp.Config{Translation: mrp.TranslateNever})

// stop is a position, with the machine as it was there.
type stop struct {
	Position
	snapshot []byte
	files    emu.Files
	caughtUp bool
}

// record plays a game as an uneven host would: late, in jumps, and with inputs at times that it has already stepped to.
func record(t testing.TB, game emu.Game, seed uint64, length time.Duration) (*Recorder, []stop) {
	random := rand.New(rand.NewPCG(seed, 0))
	var now time.Duration
	var r *Recorder
	r = NewRecorder(func(event emu.Event) {
		if charge, isCharge := event.(emu.Charge); isCharge {
			r.Settle(now+time.Duration(random.IntN(2))*300*time.Millisecond, emu.Settlement{Number: charge.Number, Paid: random.IntN(2) == 0})
		}
	})
	machine, err := runtime.Start(game, nil, r.Observe)
	if err != nil {
		t.Fatal(err)
	}
	defer machine.Close()
	r.Attach(machine, runtime.Capabilities())
	var moments []stop
	mark := func() {
		snapshot, err := machine.Snapshot()
		if err != nil {
			t.Fatal(err)
		}
		moments = append(moments, stop{r.Mark(), snapshot, machine.Saves(), r.caughtUp})
	}
	mark()
	r.SetAccount(0, emu.Account{Elapsed: time.Hour})
	keys := []playpb.Key{shop.KeyItem, shop.KeyItemBySMS, shop.KeyRegister, playpb.Key_KEY_SELECT, playpb.Key_KEY_LEFT}
	for now < length {
		switch key := keys[random.IntN(len(keys))]; random.IntN(12) {
		case 0:
			r.Input(now, &playpb.Input{Kind: &playpb.Input_KeyDown{KeyDown: key}})
		case 1, 2:
			r.Input(now, &playpb.Input{Kind: &playpb.Input_KeyUp{KeyUp: key}})
		}
		now += time.Duration(random.IntN(3)) * 7 * time.Millisecond
		if _, err := r.Step(now); err != nil {
			t.Fatal(err)
		}
		if now > moments[len(moments)-1].Time+length/8 {
			mark()
		}
	}
	return r, moments
}

func replay(ctx context.Context, t testing.TB, game emu.Game, snapshot []byte, journal *ctlpb.Journal) (emu.Machine, error) {
	p := NewReplayer(nil)
	machine, err := runtime.Restore(game, snapshot, p.Observe)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(machine.Close)
	return machine, p.Play(ctx, machine, journal)
}

func TestAReplayReachesTheRecordedState(t *testing.T) {
	compared := 0
	for seed, data := range [][]byte{demo.Package("demo"), shop.Package(), shop.Package(), shop.Package()} {
		game := emu.Game{Package: data}
		r, moments := record(t, game, uint64(seed), 6*time.Second)
		for i, from := range moments {
			to := moments[min(i+3, len(moments)-1)]
			r.Forget(from.Position)
			machine, err := replay(t.Context(), t, game, from.snapshot, r.Between(from.Position, to.Position))
			if err != nil {
				t.Fatalf("seed %d, from %v to %v: %v", seed, from.Time, to.Time, err)
			}
			if !to.caughtUp {
				continue
			}
			compared++
			snapshot, err := machine.Snapshot()
			if err != nil || !maps.EqualFunc(machine.Saves(), to.files, bytes.Equal) || machine.Now() < to.Time {
				t.Fatalf("seed %d, from %v to %v: the replay is at %v, or has other files: %v", seed, from.Time, to.Time, machine.Now(), err)
			}
			// What it does next shows that its memory is right too.
			if _, err := replay(t.Context(), t, game, snapshot, r.Between(to.Position, moments[len(moments)-1].Position)); err != nil {
				t.Errorf("seed %d, on from %v: %v", seed, to.Time, err)
			}
		}
		if r.Between(moments[0].Position, moments[1].Position) != nil {
			t.Error("a forgotten position still has a journal")
		}
	}
	if compared < 10 {
		t.Errorf("only %d states were compared", compared)
	}
}

func TestAReplayThatGoesAnotherWayIsNoticed(t *testing.T) {
	game := emu.Game{Package: shop.Package()}
	r, moments := record(t, game, 1, 6*time.Second)
	for name, change := range map[string]func(*ctlpb.JournalEntry){
		"other inputs": func(e *ctlpb.JournalEntry) {
			if e.GetInput() != nil {
				e.Kind = &ctlpb.JournalEntry_Input{}
			}
		},
		"other settlements": func(e *ctlpb.JournalEntry) {
			if s := e.GetSettlement(); s != nil {
				s.Paid = !s.GetPaid()
			}
		},
		"other files": func(e *ctlpb.JournalEntry) {
			if m := e.GetMark(); m != nil && m.FilesChecksum != nil {
				*m.FilesChecksum++
			}
		},
		"more frames": func(e *ctlpb.JournalEntry) {
			if m := e.GetMark(); m.GetFrames() > 0 {
				m.Frames += 1e6
			}
		},
	} {
		journal := proto.CloneOf(r.Between(moments[0].Position, moments[len(moments)-1].Position))
		for _, entry := range journal.GetEntries() {
			change(entry)
		}
		if _, err := replay(t.Context(), t, game, moments[0].snapshot, journal); !errors.Is(err, ErrDiffers) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func FuzzPlay(f *testing.F) {
	game := emu.Game{Package: shop.Package()}
	r, moments := record(f, game, 1, time.Second)
	seed, _ := proto.Marshal(r.Between(moments[0].Position, moments[len(moments)-1].Position))
	f.Add(seed)
	f.Add(slices.Concat(seed, seed))
	f.Fuzz(func(t *testing.T, data []byte) {
		var journal ctlpb.Journal
		if proto.Unmarshal(data, &journal) != nil {
			return
		}
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer cancel()
		// The shop does not crash, so any other error is a panic.
		_, err := replay(ctx, t, game, moments[0].snapshot, &journal)
		if err != nil && !errors.Is(err, ErrDiffers) && !errors.Is(err, ErrDamaged) && !errors.Is(err, ctx.Err()) {
			t.Error(err)
		}
	})
}
