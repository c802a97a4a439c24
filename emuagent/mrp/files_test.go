package mrp

import (
	"bytes"
	"slices"
	"testing"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/heap"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/pack/packtest"
	"github.com/tilecast/tilecast/proto/playpb"
)

func TestFileCalls(t *testing.T) {
	r := booted(t, nil)
	b := r.buffer(16)
	r.want(0, "open", `存档\A.sav`, 1)
	r.want(kindAbsent, "kind", "存档")
	r.want(-1, "length", `..\up`)
	wantEqual(t, "missed", take[emu.FileMissing](r), []emu.FileMissing{{Name: "存档/A.sav"}, {Name: "存档"}, {Name: "@c/up"}})

	r.want(ok, "mkdir", "存档")
	r.want(kindDirectory, "kind", "存档")
	r.want(1, "open", `存档\A.sav`, 12)
	r.want(5, "write", 1, "hello", 5)
	r.want(-1, "write", 1, "hello", -1)
	r.want(ok, "seek", 1, -4, 2)
	r.want(1001, "plat", 1231, 1)
	r.want(4, "read", 1, b, -1)
	r.want(0, "read", 1, b, 16)
	r.wantBytes(b, []byte("ello\x00"))
	r.want(ok, "close", 1)
	r.want(-1, "read", 1, b, 16)
	r.want(kindFile, "kind", "存档/a.SAV")
	r.want(5, "length", "存档/a.sav")
	wantEqual(t, "saves", r.Saves(), emu.Files{"存档/A.sav": []byte("hello")})

	r.want(ok, "rename", "存档/a.sav", "存档/二号")
	r.want(1, "findStart", "存档", b, 16)
	wantEqual(t, "the first name", r.stringAt(b), "二号")
	r.want(-1, "findNext", 1, b, 16)
	r.want(ok, "findStop", 1)
	r.want(1, "findStart", "", b, 4)
	wantEqual(t, "a name cut to fit", r.stringAt(b), "plu")
	r.want(-1, "rmdir", "存档")
	r.want(ok, "remove", "存档/二号")
	r.want(ok, "rmdir", "存档")
	wantEqual(t, "saves", r.Saves(), emu.Files{})
}

func TestWorkingDirectory(t *testing.T) {
	r := booted(t, nil)
	out := r.buffer(8)
	for _, step := range [][2]string{
		{"Y", "c:/mythroad/"}, {`B:\游戏`, "b:/游戏/"}, {"z", "c:/mythroad/"}, {"X", "x:/"}, {"a", "a:/"}, {"c:/mythroad/", "c:/mythroad/"},
	} {
		r.want(ok, "platEx", 1204, step[0], len(step[0]), 0, 0)
		r.want(ok, "platEx", 1204, "y", 1, out, out+4)
		wantEqual(t, "the directory", r.stringAt(r.memory.Word(out)), step[1])
		r.want(r.memory.Word(out+4), "strlen", r.memory.Word(out))
	}
}

func TestLayersOfFiles(t *testing.T) {
	sized := func(size int, names ...string) emu.Files {
		files := emu.Files{}
		for _, name := range names {
			files[name] = make([]byte, size)
		}
		return files
	}
	game := emu.Game{Package: buildGame(nil), Resources: sized(2, "a", "b", "test.mrp")}
	r := newRig(t, Config{System: sized(3, "a", "b", "c", "system/gb12_uc2.adl")}, game, sized(1, "a"))
	for name, size := range map[string]int{"a": 1, "test.mrp": len(game.Package), "b": 2, "c": 3, "system/gb12_uc2.adl": 3, "system/gb12.uc2": 65535 * 18} {
		r.want(size, "length", name)
	}
	wantEqual(t, "saves", r.Saves(), sized(1, "a"))
}

func TestPackageWithABadNameStillFindsItself(t *testing.T) {
	for _, name := range []string{"", "..", "../x", "a:", "\xFF", "a\tb"} {
		r := newRig(t, Config{}, emu.Game{Package: packtest.Build(name, member(codeMember, string(codeImage(nil))))}, nil)
		r.want(kindFile, "kind", varPackageName)
	}
}

func TestFullSavesAreAnnouncedOnce(t *testing.T) {
	r := newRig(t, Config{SaveQuota: 4}, emu.Game{}, nil)
	file := r.call("open", "a", 10)
	r.want(-1, "write", file, "hello", 5)
	r.want(-1, "write", file, "hello", 5)
	r.want(4, "write", file, "hello", 4)
	wantEqual(t, "notices", take[emu.Notice](r), []emu.Notice{{Kind: playpb.NoticeKind_NOTICE_KIND_SAVES_FULL}})
}

func TestReadMember(t *testing.T) {
	zipped := string(packtest.Gzip([]byte("zipped")))
	r := booted(t, nil, member("a", zipped), member("a", "second"), member("bomb", string(packtest.Gzip(make([]byte, 3<<20)))))
	length := r.buffer(4)
	wantMember := func(name string, mode int, want string) {
		t.Helper()
		r.wantBytes(r.call("readMember", name, length, mode), []byte(want))
		r.wantBytes(length, wordBytes(uint32(len(want))))
	}
	wantMember("a", 0, "zipped")
	wantMember("a", 3, "zipped")
	r.want(1, "readMember", "a", 0, 1)
	r.want(0, "readMember", "b", length, 0)
	r.want(0, "readMember", "bomb", length, 0)

	inMemory := packtest.BuildBare(member("abc", zipped))
	r.call("controlBuf", 0, 2, inMemory, len(inMemory))
	r.want(ok, "registerRomPackage", inMemory, len(inMemory), 1)
	r.want(-1, "registerRomPackage", inMemory, len(inMemory), romPackages)
	for _, name := range []string{"$", "*B"} {
		r.memory.SetString(varPackageName, []byte(name))
		wantMember("abc", 0, "zipped")
		wantMember("abc", 2, zipped)
		r.want(0, "readMember", "a", length, 0)
	}
}

func TestInflateCall(t *testing.T) {
	r := booted(t, nil)
	text := bytes.Repeat([]byte("text"), 50)
	zipped := packtest.Gzip(text)
	r.memory.SetWords(varInflateInput, r.put(zipped), spare, 10)
	r.want(ok, "inflate")
	r.wantBytes(spare, text)
	r.wantBytes(varInflatePosition, wordBytes(uint32(len(zipped)-8), 200))
	r.memory.SetWords(varInflateOutput, uint32(len(r.memory.Bytes)-199), 10)
	r.want(-1, "inflate")
}

// The Flash engine does this, to need no room in the heap for a member.
func TestAMemberInflatesIntoALentScreenBuffer(t *testing.T) {
	r := booted(t, nil, packtest.Member{Name: "film", Data: packtest.Gzip([]byte("a few frames"))})
	name, length := r.put("film"), r.buffer(4)
	r.memory.SetWords(screenBuffer, r.heap.Get(heap.Head), 16)
	r.memory.SetWords(varHeap+heap.Head, screenBuffer-r.heap.Get(heap.Base))
	r.want(screenBuffer, "readMember", name, length, 0)
	r.wantBytes(screenBuffer, []byte("a few frames"))
	r.call("free", screenBuffer, 12)
	if block := r.call("malloc", 8); block < heapBase {
		t.Errorf("the next block is at %#x", block)
	}
}

func TestFileCallsUseTheStack(t *testing.T) {
	const setBelowStack, getBelowStack = 0xE50D0008, 0xE51D0008 // str r0, [sp, #-8]; ldr r0, [sp, #-8]
	for _, name := range []string{"kind", "open", "close", "read", "length", "findStop"} {
		r := booted(t, program{codeInit: slices.Concat(
			setRegister(0, 190), []uint32{setBelowStack}, hostCallCode(name, 0, 0, 0), []uint32{getBelowStack}, storeResult(spare),
		)})
		if unset := int32(r.memory.Word(spare)); unset < 2*320*480 {
			t.Errorf("after %s, a variable that was never set is %d, which is less than a screen buffer", name, unset)
		}
	}
}
