package mrp

import (
	"bytes"
	"go/build"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/pack/packtest"
	"github.com/tilecast/tilecast/proto/playpb"
)

const smallQuota = 64 << 10

// awkward makes arguments that are likely to reach deep into a host call, or to break it.
type awkward struct {
	*rand.Rand
	pointers []uint32
}

func newAwkward(seed uint64, r *rig) awkward {
	end := uint32(len(r.memory.Bytes))
	a := awkward{rand.New(rand.NewPCG(seed, 0)), []uint32{end - 1, end - 3, end, 0xFFFF, screenBuffer, varCanvas, varHeap, varPackageName, spare}}
	for _, value := range []any{
		"a", "d/a", "test.mrp", "system/gb12.uc2", "../../x", "x:/", "Y", "$", "*A", codeMember, "%s%9999d%.*s%lln%", strings.Repeat("长", 500),
		wide("文字\n"), midi, packtest.Gzip(make([]byte, 5000)), packtest.BuildBare(member("a", "b")),
		wordBytes(screenBuffer, 0xFFFF_FFFF, 0x8000_7FFF), wordBytes(0x7FFF_8000, 0x0001_7FFF, 2), wordBytes(1),
	} {
		a.pointers = append(a.pointers, r.put(value))
	}
	return a
}

func (a awkward) next() uint32 {
	edges := []uint32{0x7FFF, 0x8000, 0x402, 0x2C02, 1 << 20, math.MaxInt32, 1 << 31, math.MaxUint32 - 7, math.MaxUint32}
	codes := []uint32{101, 1201, 1204, 1207, 1211, 1231, 1302, 1305, 400, 2011 + a.Uint32N(90), 2221 + a.Uint32N(40)}
	switch a.IntN(10) {
	case 0:
		return a.Uint32()
	case 1:
		return edges[a.IntN(len(edges))]
	case 2:
		return codes[a.IntN(len(codes))]
	case 3:
		return a.Uint32N(400)
	case 4, 5, 6:
		return a.Uint32N(13)
	default:
		return a.pointers[a.IntN(len(a.pointers))]
	}
}

// wantWithinLimits relies on Restore, which refuses a state that is past any limit.
func (r *rig) wantWithinLimits(game emu.Game) {
	r.t.Helper()
	total := 0
	for name, data := range r.Saves() {
		total += len(data)
		if total > smallQuota || strings.HasPrefix(name, "/") || slices.Contains(strings.Split(name, "/"), "..") {
			r.t.Fatalf("with %q, the saves have %d bytes", name, total)
		}
	}
	r.err = nil
	snapshot := r.mustSnapshot()
	if !bytes.Equal(restore(r.t, game, snapshot).mustSnapshot(), snapshot) {
		r.t.Fatal("the state did not survive a snapshot")
	}
}

func TestRandomHostCalls(t *testing.T) {
	game := emu.Game{Package: buildGame(nil), Settings: emu.Settings{HeapBytes: minHeapBytes}}
	original := bytes.Clone(game.Package)
	succeeded := map[string]bool{}
	for seed := range uint64(20) {
		r := newRig(t, Config{SaveQuota: smallQuota}, game, nil)
		r.sink = func(emu.Event) {}
		var random awkward
		args := make([]uint32, 12)
		for call := range uint64(5000) {
			if call%100 == 0 { // By now the calls have overwritten their own arguments.
				r.layOut()
				random = newAwkward(seed<<32|call, r)
			}
			for i := range args {
				args[i] = random.next()
			}
			slot := random.Uint32N(functionSlots + 2)
			if result := r.callSlot(slot, args); r.err == nil && result != failed {
				succeeded[hostCalls[slot].name] = true
			}
			r.err, r.memory.Fault = nil, nil // Goes on after a fault, to get further.
			r.App.Bill = nil                 // No callback is running that could wait for a settlement.
		}
		r.wantWithinLimits(game)
	}
	for _, name := range []string{"write", "rename", "findNext", "menuSetItem", "dialogRefresh", "playSound", "md5End"} {
		if !succeeded[name] {
			t.Errorf("the arguments never let %s succeed", name)
		}
	}
	if !bytes.Equal(game.Package, original) {
		t.Error("the shared package changed")
	}
}

func TestRandomGuestCode(t *testing.T) {
	faults := 0
	const games = 150
	for seed := range uint64(games) {
		settings := emu.Settings{HeapBytes: minHeapBytes}
		random := newAwkward(seed, newRig(t, Config{}, emu.Game{Settings: settings}, nil))
		randomCode := func() (code []uint32) {
			for range random.IntN(12) {
				switch call := hostCalls[random.IntN(functionSlots)]; {
				case call.run != nil:
					code = append(code, hostCallCode(call.name, random.next(), random.next(), random.next(), random.next())...)
				case random.IntN(2) == 0:
					code = append(code, storeCode(variables+4*random.Uint32N(0x50), random.next())...)
				default:
					code = append(code, 0xE000_0000|random.Uint32()>>4)
				}
			}
			return append(code, hostCallCode("timerStart", 1)...)
		}
		game := emu.Game{Package: buildGame(program{codeInit: randomCode(), codeTimer: randomCode(), codeEvent: randomCode()}), Settings: settings}
		r := newRig(t, Config{SaveQuota: smallQuota}, game, nil)
		r.sink = func(emu.Event) {}
		r.Input(50*time.Millisecond, down(playpb.Key_KEY_SOFT_LEFT))
		for range 20 {
			if _, err := r.Step(time.Minute); err != nil {
				wantError(t, err, "the game")
				faults++
				break
			}
		}
		if seed%10 == 0 {
			r.wantWithinLimits(game)
		}
		r.Close()
	}
	if faults < games/10 || faults > games*9/10 {
		t.Errorf("%d of %d games ended, so the code is too tame or too wild", faults, games)
	}
}

func TestHeavyCallsUseUpTheSlice(t *testing.T) {
	const big = 1 << 20
	for name, test := range map[string]struct {
		args []any
		most int
	}{
		"memcpy":     {[]any{heapBase + big, heapBase, big}, 10},
		"memset":     {[]any{heapBase + big, 1, big}, 10},
		"strlen":     {[]any{bytes.Repeat([]byte{1}, big)}, 10},
		"crc32":      {[]any{heapBase, big}, 10},
		"md5Add":     {[]any{spare, heapBase, big}, 2},
		"readMember": {[]any{"zeros", 0, 0}, 1},
		"sprintf":    {[]any{spare, "%60000d"}, 5},
		"printf":     {[]any{""}, 150},
		"flush":      {[]any{screenBuffer, 0, 0, 0, 0}, 15},
		"fill":       {[]any{0, 0, 240, 320}, 32},
		"blit":       {[]any{heapBase, 0, 0, 240, 320, 8}, 4},
		"text":       {[]any{strings.Repeat("a", 4000), -32000, 0}, 2},
		"playSound":  {[]any{0, heapBase, big}, 2},
	} {
		r := booted(t, nil, member("zeros", string(packtest.Gzip(make([]byte, big)))))
		r.call(name, test.args...)
		if cost := sliceBudget - r.budget; cost*test.most < sliceBudget || r.err != nil {
			t.Errorf("%s costs %d, so more than %d fit in a slice (error %v)", name, cost, test.most, r.err)
		}
	}
}

func TestStrstrCannotTakeQuadraticTime(t *testing.T) {
	const period = "ab..............."
	long := strings.Repeat(period, 1000)
	r := booted(t, nil)
	text := r.put(period + period + "!" + long + "!")
	r.want(text+2*uint32(len(period))+1, "strstr", text, long+"!")
	r.want(0, "strstr", period, long)
	r.want(text, "strstr", text, "")

	r.call("strstr", strings.Repeat(long, 60), strings.Repeat(long, 30)+"!")
	wantError(t, r.err, "strstr", "too long")
}

// No host call can reach a file, a socket or a process if no code behind it imports the means.
// The package pages asks the system for memory, and for nothing else.
func TestRuntimeImportsNoWayOut(t *testing.T) {
	const self = "github.com/tilecast/tilecast/emuagent/mrp"
	for dirs := []string{"."}; len(dirs) > 0; dirs = dirs[1:] {
		pkg, err := build.ImportDir(dirs[0], 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, path := range pkg.Imports {
			root, _, _ := strings.Cut(path, "/")
			if slices.Contains([]string{"os", "net", "syscall", "unsafe", "plugin"}, root) || path == "path/filepath" || path == "io/ioutil" ||
				strings.HasPrefix(path, "golang.org/x/sys") && pkg.Name != "pages" {
				t.Errorf("%s imports %s", dirs[0], path)
			}
			if dir, inside := strings.CutPrefix(path, self); inside {
				dirs = append(dirs, "."+dir)
			}
		}
	}
}
