package external_test

import (
	"context"
	"hash/crc32"
	"net"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/emu/emutest"
	"github.com/tilecast/tilecast/emuagent/external"
	"github.com/tilecast/tilecast/emuagent/sdk"
	"github.com/tilecast/tilecast/emuagent/trial"
	"github.com/tilecast/tilecast/internal/cputime"
	"github.com/tilecast/tilecast/internal/keyscript"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/sdkexample"
	"github.com/tilecast/tilecast/proto/playpb"
)

// longTimeout stands in for every limit that a test does not mean to reach.
const longTimeout = time.Minute

var penGame = emu.Game{Package: []byte("any file"), Options: map[string]string{"pad": "nes"}}

func newRuntime(t testing.TB, source external.Source) *external.Runtime {
	t.Helper()
	runtime, err := external.NewRuntime(t.Context(), external.Config{Source: source, StartTimeout: longTimeout, HangTimeout: longTimeout})
	testenv.Must(t, err)
	return runtime
}

func newListener(t *testing.T, config external.ListenerConfig) (l *external.Listener, address string) {
	t.Helper()
	socket, err := net.Listen("tcp", "127.0.0.1:0")
	testenv.Must(t, err)
	l = external.NewListener(socket, config)
	t.Cleanup(func() { l.Close() })
	return l, socket.Addr().String()
}

// connecting keeps two copies of a program connected, as an operator's supervisor would.
func connecting(t *testing.T, program string, args ...string) external.Source {
	listener, address := newListener(t, external.ListenerConfig{PingEvery: longTimeout})
	listener.Allow(external.Pass{Token: "secret", Game: "pen"})
	ctx, cancel := context.WithCancel(context.Background())
	var copies sync.WaitGroup
	t.Cleanup(func() { cancel(); copies.Wait() })
	for range 2 {
		copies.Go(func() {
			for ctx.Err() == nil {
				_ = exec.CommandContext(ctx, program, slices.Concat(args, []string{"-connect", address, "-token", "secret"})...).Run()
			}
		})
	}
	return listener.Source("pen")
}

func TestTheExamples(t *testing.T) {
	t.Parallel()
	goPen := sdkexample.Go(t)
	t.Run("Go", func(t *testing.T) { t.Parallel(); testExample(t, goPen, false) })
	t.Run("C", func(t *testing.T) {
		t.Parallel()
		cPen := sdkexample.C(t, "c/example.c")
		if got, want := outputOf(t, cPen), outputOf(t, goPen); !slices.Equal(got, want) || len(want) < 1000 {
			t.Errorf("the %d frames and sounds in C are not the %d in Go", len(got), len(want))
		}
		testExample(t, cPen, true)
	})
}

func testExample(t *testing.T, program string, freeSnapshots bool) {
	stepped := emu.Capabilities{Snapshots: true, Deterministic: true}
	for name, way := range map[string]struct {
		source   func(*testing.T) external.Source
		can      emu.Capabilities
		duration time.Duration
	}{
		"StartedAndStepped": {func(*testing.T) external.Source { return external.Command{Path: program} }, stepped, 3 * time.Second},
		"ConnectedAndFree": {
			func(t *testing.T) external.Source { return connecting(t, program, "-free") },
			emu.Capabilities{RunsFreely: true, Snapshots: freeSnapshots}, 300 * time.Millisecond,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			runtime := newRuntime(t, way.source(t))
			if got := runtime.Capabilities(); got != way.can {
				t.Fatalf("before any game, the runtime declares %+v, want %+v", got, way.can)
			}
			emutest.Run(t, emutest.Subject{
				Runtime: runtime, Game: penGame, Duration: way.duration, Samples: true, Pad: playpb.PadLayout_PAD_LAYOUT_NES,
				Keys:    []playpb.Key{playpb.Key_KEY_RIGHT, playpb.Key_KEY_UP, playpb.Key_KEY_PAD_A, playpb.Key_KEY_PAD_B},
				EndKeys: []playpb.Key{playpb.Key_KEY_SOFT_RIGHT},
			})
			_, err := runtime.Start(emu.Game{Package: penGame.Package, Options: map[string]string{"a": "", "pad": "wheel"}}, nil, nil)
			if err == nil || !strings.HasPrefix(err.Error(), "the option pad is phone or nes") {
				t.Errorf("the refusal is %v", err)
			}
		})
	}
}

// outputOf sums up each frame and stretch of sound under the usual random keys.
func outputOf(t *testing.T, program string) (sums []uint32) {
	observe := func(event emu.Event) {
		switch event := event.(type) {
		case emu.Frame:
			sums = append(sums, crc32.ChecksumIEEE(sdk.Bytes(event.Picture.XRGB)))
		case emu.Samples:
			sums = append(sums, crc32.ChecksumIEEE(sdk.Bytes(event.PCM)))
		}
	}
	config := trial.Config{Runtime: newRuntime(t, external.Command{Path: program}), Duration: 25 * time.Second, Keys: keyscript.Random(1), Observe: observe}
	if result, err := trial.Play(t.Context(), penGame, config); err != nil || result.DistinctFrames < 50 {
		t.Fatalf("%d distinct frames, %v, %v", result.DistinctFrames, result.Fault, err)
	}
	return sums
}

// BenchmarkStep is the round trip for a frame of 128x96 and its sound.
func BenchmarkStep(b *testing.B) {
	for name, program := range map[string]string{"Go": sdkexample.Go(b), "C": sdkexample.C(b, "c/example.c")} {
		b.Run(name, func(b *testing.B) {
			machine, err := newRuntime(b, external.Command{Path: program}).Start(penGame, nil, func(emu.Event) {})
			if err != nil {
				b.Fatal(err)
			}
			var now time.Duration
			b.ReportAllocs()
			agentCPU := cputime.Of(func() {
				for err == nil && b.Loop() {
					now, err = machine.Step(now)
				}
			})
			machine.Close()
			if err != nil {
				b.Fatal(err)
			}
			b.ReportMetric(float64(agentCPU)/float64(b.N), "agent-cpu-ns/op")
			b.ReportMetric(float64(machine.(emu.Metered).CPUTime())/float64(b.N), "program-cpu-ns/op")
		})
	}
}
