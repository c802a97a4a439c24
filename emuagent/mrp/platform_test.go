package mrp

import (
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/proto/playpb"
)

func TestExtensionCodes(t *testing.T) {
	r := booted(t, nil)
	for code, want := range map[int]int{1001: -1, 1106: ignored, 1205: 1001, 1206: 1000, 1211: 1000, 1214: ok, 1218: 1001, 1231: -1, 4001: ignored} {
		r.want(want, "plat", code, 0)
	}
	for code, want := range map[int]int{1222: ok, 1223: ok, 1305: ok, 2010: ignored, 2101: ignored, 3001: ignored} {
		r.want(want, "platEx", code, 0, 0, 0, 0)
	}
	out := r.buffer(8)
	r.want(ok, "platEx", 1201, 0, 0, out, out+4)
	r.wantBytes(r.memory.Word(out), []byte{16, 16, 8, 16})
	r.want(9999, "control", 0, 7, 9999)
	r.want(0, "control", 0, 407, 1)
	r.call("control", 0, 300, 0)
	r.wantBytes(varSoundOn, []byte{0})
}

func TestExtraRAMIsLentFromTheHeap(t *testing.T) {
	r := booted(t, nil)
	out := r.buffer(8)
	free := r.call("control", 0, 102)
	r.want(-1, "platEx", 1014, 0, 4<<20, out, out+4)
	r.want(ok, "platEx", 1014, 0, 8000, out, out+4)
	r.wantBytes(out, wordBytes(out+8, 8000))
	r.want(free-8000, "control", 0, 102)
	r.want(ok, "platEx", 1015, out+8, 4, 0, 0)
	r.want(free, "control", 0, 102)
}

func TestWhatThePhoneSaysOfItself(t *testing.T) {
	date := time.Date(2009, time.December, 31, 23, 59, 58, 0, time.FixedZone("", 8*3600))
	r := newRig(t, Config{}, emu.Game{Settings: emu.Settings{Date: date}}, nil)
	r.mustRun(3 * time.Second)
	r.want(13000, "uptime")
	r.call("dateTime", spare)
	r.wantBytes(spare, []byte{2010 & 0xFF, 2010 >> 8, 1, 1, 0, 0, 1})
	r.call("screenInfo", spare)
	r.wantBytes(spare, wordBytes(240, 320, 16))
	r.call("userInfo", spare)
	r.wantBytes(spare+16, []byte("46000"))
	r.wantBytes(spare+48, wordBytes(101080182, 0))
	if handle := int32(r.call("windowCreate")); handle <= 0 {
		t.Errorf("a window has the handle %d", handle)
	}
}

func TestTheNetworkIsRefused(t *testing.T) {
	r := booted(t, program{codeInit: hostCallCode("netInit")})
	wantEqual(t, "notices at boot", take[emu.Notice](r), nil)
	r.send(down(playpb.Key_KEY_1))
	refuseAll := func() {
		for _, name := range []string{"netInit", "resolve", "socket", "connect", "send", "sendto", "recv", "recvfrom"} {
			r.want(-1, name, 0, 0, 0)
		}
	}
	want := []emu.Notice{{Kind: playpb.NoticeKind_NOTICE_KIND_NETWORK_REFUSED}}
	for range 2 {
		refuseAll()
		refuseAll()
		wantEqual(t, "notices", take[emu.Notice](r), want)
		r.mustRun(r.Now() + noticeGap)
	}
}
