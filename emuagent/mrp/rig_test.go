package mrp

import (
	"bytes"
	"encoding/binary"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/arm"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/gbk"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/pack/packtest"
	"github.com/tilecast/tilecast/proto/playpb"
)

// A few ARM instructions, enough to write games that are lists of host calls.
const (
	pushFrame  = 0xE92D4010 // push {r4, lr}
	popFrame   = 0xE8BD8010 // pop {r4, pc}
	loopAlways = 0xEAFFFFFE // b .
)

// program holds what a game does for each code that its helper is called with.
type program map[uint32][]uint32

func setRegister(register int, value uint32) []uint32 {
	return []uint32{0xE59F0000 | uint32(register)<<12, 0xEA000000, value} // ldr r, [pc]; b over the value
}

func slotOf(name string) uint32 {
	slot := slices.IndexFunc(hostCalls[:], func(c hostCall) bool { return c.name == name })
	if slot < 0 {
		panic("no host call is named " + name)
	}
	return uint32(slot)
}

// hostCallCode calls through the function table, with up to four arguments.
func hostCallCode(name string, args ...uint32) []uint32 {
	var code []uint32
	for register, value := range args {
		code = append(code, setRegister(register, value)...)
	}
	return slices.Concat(code, setRegister(12, functionTable+4*slotOf(name)), []uint32{0xE59CC000, 0xE12FFF3C}) // ldr ip, [ip]; blx ip
}

func storeResult(address uint32) []uint32 {
	return append(setRegister(12, address), 0xE58C0000) // str r0, [ip]
}

func storeCode(address, value uint32) []uint32 {
	return slices.Concat(setRegister(0, value), storeResult(address))
}

func flushCode() []uint32 { return hostCallCode("flushScreen", 0, 0, 1000, 1000) }

func repeatCode(times uint32, body []uint32) []uint32 {
	back := uint32(-len(body)-3) & 0xFFFFFF
	return slices.Concat(setRegister(4, times), body, []uint32{0xE2544001, 0x1A000000 | back}) // subs r4, #1; bne
}

func busyCode(instructions uint32) []uint32 { return repeatCode(instructions/2, nil) }

func wordBytes(words ...uint32) []byte {
	var b []byte
	for _, word := range words {
		b = binary.LittleEndian.AppendUint32(b, word)
	}
	return b
}

// codeImage registers a helper that runs the program.
func codeImage(p program) []byte {
	rest := slices.Concat(setRegister(1, 20), hostCallCode("register"), []uint32{popFrame})
	code := slices.Concat([]uint32{pushFrame, 0xE28F0000 | uint32(4*len(rest)-4)}, rest, []uint32{pushFrame}) // adr r0, helper
	for _, when := range slices.Sorted(maps.Keys(p)) {
		code = slices.Concat(code, []uint32{0xE3510000 | when, 0x1A000000 | uint32(len(p[when]))}, p[when], []uint32{popFrame}) // cmp r1; bne
	}
	return append([]byte("MRPGCMAP"), wordBytes(append(code, popFrame)...)...)
}

func buildGame(p program, more ...packtest.Member) []byte {
	return packtest.Build("test.mrp", append([]packtest.Member{{Name: codeMember, Data: packtest.Gzip(codeImage(p))}}, more...)...)
}

// rig is a machine whose host calls a test can make itself.
type rig struct {
	*machine
	t      testing.TB
	events []emu.Event
}

func newRig(t testing.TB, config Config, game emu.Game, saves emu.Files) *rig {
	t.Helper()
	if game.Package == nil {
		game.Package = buildGame(nil)
	}
	r := &rig{t: t}
	started, err := New(config).Start(game, saves, r.record)
	if err != nil {
		t.Fatal(err)
	}
	r.machine = started.(*machine)
	return r
}

func (r *rig) record(event emu.Event) {
	if frame, isFrame := event.(emu.Frame); isFrame {
		frame.Picture = frame.Picture.CopyTo(emu.Frame{}.Picture)
		event = frame
	}
	r.events = append(r.events, event)
}

// booted returns a game that has been initialised and waits.
func booted(t testing.TB, p program, more ...packtest.Member) *rig {
	t.Helper()
	r := newRig(t, Config{}, emu.Game{Package: buildGame(p, more...)}, nil)
	r.mustRun(time.Millisecond)
	return r
}

// run does all that is due by now.
func (r *rig) run(now time.Duration) error {
	for {
		if next, err := r.Step(now); err != nil || next > now {
			return err
		}
	}
}

func (r *rig) mustRun(now time.Duration) {
	r.t.Helper()
	if err := r.run(now); err != nil {
		r.t.Fatal(err)
	}
}

// send gives inputs now, and lets the game take them.
func (r *rig) send(inputs ...*playpb.Input) {
	r.t.Helper()
	for _, input := range inputs {
		r.Input(r.Now(), input)
	}
	r.mustRun(r.Now() + 10*time.Millisecond)
}

func down(key playpb.Key) *playpb.Input {
	return &playpb.Input{Kind: &playpb.Input_KeyDown{KeyDown: key}}
}
func up(key playpb.Key) *playpb.Input { return &playpb.Input{Kind: &playpb.Input_KeyUp{KeyUp: key}} }
func paused(is bool) *playpb.Input    { return &playpb.Input{Kind: &playpb.Input_Paused{Paused: is}} }

// wide marks a string that is passed as UCS-2.
type wide string

// put places a value in the heap: a string as GBK, a wide as UCS-2, or bytes.
func (r *rig) put(value any) uint32 {
	switch value := value.(type) {
	case string:
		return r.allocCopy(append(gbk.Encode(value), 0))
	case wide:
		return r.allocCopy(append(gbk.EncodeWide(string(value)), 0, 0))
	case []byte:
		return r.allocCopy(value)
	case int:
		return uint32(value)
	default:
		return value.(uint32)
	}
}

func (r *rig) buffer(size int) uint32 { return r.put(make([]byte, size)) }

func (r *rig) stringAt(address uint32) string { return gbk.Decode(r.memory.String(address)) }

// call makes a host call as the game would. See put for the arguments.
func (r *rig) call(name string, args ...any) uint32 {
	words := make([]uint32, len(args))
	for i, arg := range args {
		words[i] = r.put(arg)
	}
	return r.callSlot(slotOf(name), words)
}

func (r *rig) callSlot(slot uint32, args []uint32) uint32 {
	const stack = stackTop - 256
	copy(r.cpu.R[:4], args)
	r.memory.SetWords(stack, args[min(4, len(args)):]...)
	r.cpu.R[arm.SP], r.cpu.R[arm.LR] = stack, returnTrap
	running := r.App.Running
	r.App.Running, r.budget = &callback{}, sliceBudget
	r.callHost(traps + 4*slot)
	r.App.Running = running
	r.showTopControl()
	return r.cpu.R[0]
}

// want makes a host call and checks its result.
func (r *rig) want(result any, name string, args ...any) {
	r.t.Helper()
	if got := r.call(name, args...); got != r.put(result) || r.err != nil {
		r.t.Errorf("%s%v = %d (error %v), want %v", name, args, int32(got), r.err, result)
	}
}

func (r *rig) wantBytes(address uint32, want []byte) {
	r.t.Helper()
	if got := r.memory.Readable(address, uint32(len(want))); !bytes.Equal(got, want) {
		r.t.Errorf("memory holds %q, want %q", got, want)
	}
}

// take returns the events of a type since the last take.
func take[E emu.Event](r *rig) []E {
	var taken []E
	for _, event := range r.events {
		if e, is := event.(E); is {
			taken = append(taken, e)
		}
	}
	r.events = nil
	return taken
}

func wantEqual[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func wantError(t testing.TB, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) || strings.Contains(err.Error(), "\n") {
			t.Errorf("the error is %v, want one line with %q", err, word)
		}
	}
}
