package mrp

import (
	"crypto/md5"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/arm"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/heap"
)

func TestEverySlotHasOneMeaning(t *testing.T) {
	for slot := range uint32(functionSlots) {
		_, isData := dataSlots[slot]
		isCall, isUnsupported := hostCalls[slot].run != nil, slot == 21 || slot >= 147
		if isData && isCall || (isData || isCall) == isUnsupported {
			t.Errorf("slot %d: data %v, call %v", slot, isData, isCall)
		}
	}
}

func TestDataSlots(t *testing.T) {
	r := booted(t, nil)
	slot := func(n uint32) uint32 { return r.memory.Word(functionTable + 4*n) }
	for n, want := range map[uint32]uint32{
		91: screenBuffer, 92: 240, 93: 320, 94: 16, 106: 1, 108: heapBase, 109: 2 << 20, 110: heapBase + 2<<20,
		111: 2<<20 - r.memory.Word(slot(136)), 146: r.memory.Word(slot(136)),
	} {
		wantEqual(t, "a data slot", r.memory.Word(slot(n)), want)
	}
	wantEqual(t, "names", []string{r.stringAt(slot(100)), r.stringAt(slot(101)), r.stringAt(slot(144))}, []string{"test.mrp", "start.mr", "_dsm"})
	r.wantBytes(slot(95)+30*16, wordBytes(240|320<<16, 153600, 1, screenBuffer))
	r.wantBytes(r.App.Image, wordBytes(functionTable, r.App.Context))
	for word, want := range map[uint32]uint32{2: varAppState, 5: varTimerState, 7: varInflateInput, 11: varSMSChanged, 12: internalTraps + 48} {
		wantEqual(t, "an internal slot", r.memory.Word(slot(23)+4*word), want)
	}
}

func TestAllocation(t *testing.T) {
	r := booted(t, nil)
	free := r.heap.Get(heap.FreeBytes)
	r.want(0, "malloc", 4<<20)
	block := r.call("realloc", 0, 0, 5)
	r.memory.Write(block, []byte("hello"))
	r.want(0, "realloc", block, 5, 4<<20)
	block = r.call("realloc", block, 5, 100)
	r.wantBytes(block, []byte("hello"))
	r.want(0, "realloc", block, 100, 0)
	r.call("free", r.call("malloc", 9), 9)
	r.want(free, "control", 0, 102)
}

func TestCopies(t *testing.T) {
	r := booted(t, nil)
	b, end := uint32(spare), uint32(len(r.memory.Bytes))
	for _, test := range []struct {
		want, name string
		args       []any
	}{
		{"abababcd", "memcpy", []any{b + 2, b, 6}},
		{"cd\x00\x00ghgh", "memmove", []any{b, "cd\x00\x00gh", 6}},
		{"\x00\x00abcdgh", "memcpy", []any{b, end - 1, 2}},
		{"axxxxxgh", "memset", []any{b + 1, 0x100 + int('x'), 5}},
		{"xy\x00bcdgh", "strcpy", []any{b, "xy"}},
		{"x\x00\x00bcdgh", "strncpy", []any{b, "x", 3}},
		{"xyabcdgh", "strncpy", []any{b, "xyz", 2}},
		{"ababcdghxy\x00", "strcat", []any{b, "xy"}},
		{"ababcdghx\x00", "strncat", []any{b, "xy", 1}},
	} {
		r.memory.SetString(spare, []byte("ababcdgh"))
		r.want(test.args[0], test.name, test.args...)
		r.wantBytes(spare, []byte(test.want))
	}
	r.want(0, "memset", 0, 1, 16)
	r.wantBytes(0, make([]byte, 16))
}

func TestComparisonsAndSearches(t *testing.T) {
	r := booted(t, nil)
	text := r.put("hello")
	r.want(1, "memcmp", []byte{0x80}, []byte{1}, 1)
	r.want(0, "memcmp", "abc", "abd", 2)
	r.want(1, "memcmp", "a", 0x7000_0000, 1)
	r.want(0, "memcmp", r.buffer(4), 0x7000_0000, 4)
	r.want(-1, "strcmp", "ab", "abc")
	r.want(0, "strcoll", "你", "你")
	r.want(0, "strncmp", "abc", "abd", 2)
	r.want(text+2, "memchr", text, int('l'), 5)
	r.want(0, "memchr", text, int('o'), 4)
	r.want(text+3, "strstr", text, "lo")
	r.want(0, "strstr", text, "lol")
	r.want(4, "strlen", "你好")
	r.want(0, "strlen", 0)
	r.want(4, "ucs2Len", wide("a\u0100"))
}

func TestNumbers(t *testing.T) {
	r := booted(t, nil)
	text, end := r.put("0x1fz"), r.buffer(4)
	r.want(-10, "atoi", "-010")
	r.want(31, "strtoul", text, end, 0)
	r.wantBytes(end, wordBytes(text+4))
	r.want(-3, "div", -7, 2)
	r.want(-1, "mod", -7, 2)
	r.want(-1<<31, "div", -1<<31, -1)
	r.want(0, "div", 1, 0)
	r.want(0, "mod", 1, 0)
	// The first outputs of SplitMix64 from 0. A restored game must get the same for ever.
	r.want(0x7B1DCDAF, "rand")
	r.want(0x21B965F4, "rand")
}

func TestFormatting(t *testing.T) {
	r := booted(t, nil)
	b := r.buffer(32)
	r.want(10, "sprintf", b, "%s%02d%c%d%d!", "你", 7, int('x'), 8, -90)
	wantEqual(t, "the text", r.stringAt(b), "你07x8-90!")
	r.call("printf", "关卡 %d\r\n", 3)
	r.call("printf", "%9999d", 3)
	wantEqual(t, "the log", take[emu.Log](r), []emu.Log{{Text: "关卡 3"}, {}})
}

func TestDigests(t *testing.T) {
	r := booted(t, nil)
	state, out, text := r.buffer(md5StateSize), r.buffer(16), strings.Repeat("digest", 20)
	r.call("md5Init", state)
	r.call("md5Add", state, text[:7], 7)
	r.call("md5Add", state, text[7:], len(text)-7)
	r.call("md5End", state, out)
	want := md5.Sum([]byte(text))
	r.wantBytes(out, want[:])

	r.call("crc32", "junk", 4)
	r.want(0, "crc32", 0, 0)
	r.call("crc32", "1234", 4)
	r.want(uint32(0xCBF43926), "crc32", "56789", 5)
}

func TestHotCallsDoNotAllocate(t *testing.T) {
	r := newRig(t, Config{}, emu.Game{}, nil)
	b, text, format := r.buffer(4096), r.put("分数 100"), r.put("%s%5d")
	file := r.call("open", "test.mrp", 1)
	r.App.Running = &callback{}
	for name, args := range map[string][]uint32{
		"malloc": {8}, "free": {b, 8}, "memcpy": {spare, b, 99}, "memset": {spare, 1, 99}, "memcmp": {spare, b, 9},
		"strcmp": {text, text}, "sprintf": {spare, format, text, 5}, "read": {file, spare, 1}, "seek": {file, 0, 0},
		"uptime": nil, "timerStart": {50}, "glyph": {'你', 0, spare, spare}, "drawChar": {'你'}, "point": nil,
		"fill": {0, 0, 9, 9}, "blit": {b, 0, 0, 9, 9, 6, 0, 0, 0, 9}, "text": {text, 0, 0, 0, 0, 0, 0},
	} {
		slot := slotOf(name)
		r.memory.SetWords(r.cpu.R[arm.SP], args[min(4, len(args)):]...)
		if n := testing.AllocsPerRun(10, func() { copy(r.cpu.R[:4], args); r.callHost(traps + 4*slot) }); n > 0 {
			t.Errorf("%s allocates %v times", name, n)
		}
	}
}
