package android

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/external"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/androidbed"
	"github.com/tilecast/tilecast/proto/playpb"
)

const (
	one   = "org.example.one"
	two   = "org.example.two"
	three = "org.example.three"
)

// rig is a pool on the stand-ins.
type rig struct {
	*Pool
	t *testing.T
	// stop returns when the pool has cleaned up. The end of the test calls it too.
	stop func()
}

func startPool(t *testing.T, bed *androidbed.Bed, config Config, versions ...Version) *rig {
	t.Helper()
	r := &rig{t: t}
	var err error
	config.ADB, config.GMTool, config.Beat = bed.ADB, bed.GMTool, 30*time.Millisecond
	config.Log = slog.New(slog.NewTextHandler(t.Output(), nil))
	if config.Dir == "" {
		config.Dir = t.TempDir()
	}
	r.Pool, err = New(config)
	testenv.Must(t, err)
	r.Want(versions)
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- r.Run(ctx) }()
	r.stop = sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(r.stop)
	return r
}

// startPhone starts a pool on one device.
func startPhone(t *testing.T, versions ...Version) (*androidbed.Bed, *androidbed.Device, *rig) {
	t.Helper()
	bed := androidbed.New(t)
	return bed, bed.AddPhone("R5CT1", true), startPool(t, bed, Config{Devices: Devices{Serials: []string{"R5CT1"}}}, versions...)
}

func apks(names ...string) map[string][]byte {
	files := map[string][]byte{}
	for _, name := range names {
		files[name+".apk"] = androidbed.APK(name)
	}
	return files
}

// version's digest is the names of its APKs.
func version(t *testing.T, game string, parameters Parameters, names ...string) Version {
	t.Helper()
	app, err := NewApp(apks(names...), parameters)
	testenv.Must(t, err)
	return Version{game, strings.Join(names, ","), app}
}

func (r *rig) await(what string, holds func(Status) bool) {
	r.t.Helper()
	defer func() {
		if r.t.Failed() {
			r.t.Logf("status: %+v", r.Status())
		}
	}()
	testenv.Await(r.t, what, func() bool { return holds(r.Status()) })
}

func (r *rig) awaitReady(v Version, copies int) {
	r.t.Helper()
	r.await(fmt.Sprintf("%d of %s", copies, v.Digest), func(s Status) bool {
		return s.Games[v.Game].Digest == v.Digest && s.Games[v.Game].Ready == copies
	})
}

func (r *rig) awaitProblem(part string) (found Problem) {
	r.t.Helper()
	r.await("the problem "+part, func(s Status) bool {
		return slices.ContainsFunc(s.Problems, func(p Problem) bool { found = p; return strings.Contains(p.Text, part) })
	})
	return found
}

func (r *rig) awaitNoProblem() {
	r.t.Helper()
	r.await("no problem", func(s Status) bool { return len(s.Problems) == 0 })
}

func wantApps(t *testing.T, device *androidbed.Device, want map[string]int) {
	t.Helper()
	testenv.Await(t, fmt.Sprint("the apps ", want), func() bool { return maps.Equal(device.Apps(), want) })
}

// player has a game on a leased copy.
type player struct {
	*Lease
	t       *testing.T
	machine emu.Machine
	screen  androidbed.Screen
	inputs  uint32
}

// play returns once there is a picture.
func (r *rig) play(v Version) *player {
	r.t.Helper()
	lease, err := r.Take(r.t.Context(), v.Digest)
	testenv.Must(r.t, err)
	p := &player{Lease: lease, t: r.t}
	runtime, err := external.NewRuntime(r.t.Context(), external.Config{Source: lease.source(), StartTimeout: time.Minute, HangTimeout: time.Minute})
	if err == nil {
		p.machine, err = runtime.Start(emu.Game{Package: []byte(v.Digest)}, nil, func(event emu.Event) {
			if frame, ok := event.(emu.Frame); ok {
				p.screen = androidbed.ReadScreen(func(x, y int) bool { return frame.Picture.RGB565[y*frame.Picture.Width+x] == 0 })
			}
		})
	}
	testenv.Must(r.t, err)
	r.t.Cleanup(p.quit)
	p.stepUntil(func() bool { return p.screen.Version > 0 })
	return p
}

func (p *player) step() error {
	_, err := p.machine.Step(p.machine.Now() + 10*time.Millisecond)
	return err
}

func (p *player) stepUntil(done func() bool) {
	p.t.Helper()
	testenv.Await(p.t, "a picture", func() bool {
		testenv.Must(p.t, p.step())
		return done()
	})
}

// press returns once the app has counted it.
func (p *player) press() {
	p.t.Helper()
	before := p.screen.Presses
	p.machine.Input(p.machine.Now(), &playpb.Input{Number: p.inputs + 1, Kind: &playpb.Input_KeyDown{KeyDown: playpb.Key_KEY_SELECT}})
	p.machine.Input(p.machine.Now(), &playpb.Input{Number: p.inputs + 2, Kind: &playpb.Input_KeyUp{KeyUp: playpb.Key_KEY_SELECT}})
	p.inputs += 2
	p.stepUntil(func() bool { return p.screen.Presses > before })
}

func (p *player) quit() {
	p.machine.Close()
	p.End()
}
