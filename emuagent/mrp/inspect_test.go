package mrp

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"strings"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/gbk"
	"github.com/tilecast/tilecast/emuagent/mrp/internal/pack/packtest"
)

func member(name, data string) packtest.Member {
	return packtest.Member{Name: name, Data: []byte(data)}
}

func TestBadPackagesGetOneClearLine(t *testing.T) {
	game := buildGame(nil)
	of := func(members ...packtest.Member) []byte { return packtest.Build("x.mrp", members...) }
	for _, test := range []struct {
		data  []byte
		kind  error
		words string
	}{
		{nil, ErrNotMRP, "empty"},
		{[]byte("PK\x03\x04"), ErrNotMRP, "zip"},
		{[]byte("<html>"), ErrNotMRP, "MRPG"},
		{game[:6], ErrDamaged, "header"},
		{game[:100], ErrDamaged, "ends"},
		{game[:len(game)-1], ErrDamaged, "cut short"},
		{of(member(codeMember, "\x1F\x8B\x08\x00\x00\x00\x00\x00\x00\x00\xFF\xFF\xFF\xFF")), ErrDamaged, "does not inflate"},
		{of(member(codeMember, "MRPGCMAP")), ErrDamaged, "no code"},
		{of(member(codeMember, string(packtest.Gzip(make([]byte, 3<<20))))), ErrTooLarge, "2048 KiB"},
		{append(bytes.Clone(game), make([]byte, maxPackageBytes)...), ErrTooLarge, "16 MiB"},
		{of(member("start.mr", "x")), ErrScriptOnly, "native code"},
		{of(member("start.mr", "x"), member("1.txt", "x")), ErrScriptOnly, "e-book"},
		{of(member("pay.ext", "x")), ErrNoGame, "plugin"},
		{of(member("start.mr", "x"), member("pay.ext", "x")), ErrNoGame, "plugin"},
		{of(member("start.mr", "x"), member("gb16.uc2", "x")), ErrNoGame, "font"},
		{of(member("start.mr", "x"), member("a.bmp", "x"), member("a.txt", "x")), ErrNoGame, "resource pack"},
		{of(member("start.mr", strings.Repeat("x", maxStubBytes)), member("a.bmp", "x")), ErrScriptOnly, "native code"},
		{of(member("start.mr", "x"), member("game.ext", "x")), ErrScriptOnly, "no cfunction.ext"},
		{of(member("a.bmp", "x")), ErrNoGame, "resource pack"},
	} {
		_, quick := Inspect(test.data)
		_, deep := InspectDeeply(test.data)
		_, start := New(Config{}).Start(emu.Game{Package: test.data}, nil, nil)
		for _, err := range []error{quick, deep, start} {
			wantError(t, err, test.words)
			if !errors.Is(err, test.kind) {
				t.Errorf("%v is not %v", err, test.kind)
			}
		}
	}
}

func TestInspectDescribes(t *testing.T) {
	game := buildGame(nil,
		member(codeMember, "a second one, which is ignored"),
		member("game.ext", string(packtest.Gzip([]byte(`plugins\netpay.mrp`)))),
		member("other.ext", "gsidbak netpay"))
	copy(game[28:], " \xC0\xD7\xB5\xE7\n2\xC0")
	copy(game[88:], "Us")
	want := Info{Title: "雷电 2", Vendor: "Us", FileName: "test.mrp"}

	info, err := Inspect(game)
	wantEqual(t, fmt.Sprint("Inspect, with error ", err), info, want)
	want.UsesPlugin, want.SendsSMS = true, true
	info, err = InspectDeeply(game)
	wantEqual(t, fmt.Sprint("InspectDeeply, with error ", err), info, want)
}

func TestOnlyADeepLookFindsBadResources(t *testing.T) {
	large := member("large", string(packtest.Gzip(make([]byte, 14<<20))))
	for kind, game := range map[error][]byte{
		ErrDamaged:  buildGame(nil, member("a.bmp", string(large.Data[:100]))),
		ErrTooLarge: buildGame(nil, large, large, large, large, large),
	} {
		_, quick := Inspect(game)
		if _, deep := InspectDeeply(game); quick != nil || !errors.Is(deep, kind) {
			t.Errorf("the errors are %v and %v, want none and %v", quick, deep, kind)
		}
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	for words, settings := range map[string]emu.Settings{
		"screen of 128x160": {Screen: image.Pt(128, 160)},
		"heap of 1000":      {HeapBytes: 1000},
		"heap of -1":        {HeapBytes: -1},
		"16 MiB":            {HeapBytes: 1 << 30},
		"timer floor":       {TimerFloor: -time.Second},
		"year 1900":         {Date: time.Date(1900, 1, 1, 0, 0, 0, 0, time.UTC)},
	} {
		_, err := New(Config{}).Start(emu.Game{Package: buildGame(nil), Settings: settings}, nil, nil)
		wantError(t, err, words)
	}
}

func FuzzInspect(f *testing.F) {
	f.Add(buildGame(nil, member("start.mr", "x")))
	f.Add(packtest.BuildBare(member(codeMember, string(codeImage(nil)))))
	runtime := New(Config{})
	f.Fuzz(func(t *testing.T, data []byte) {
		_, quick := Inspect(data)
		_, deep := InspectDeeply(data)
		if quick != nil {
			wantError(t, deep, quick.Error())
			return
		}
		if _, err := runtime.Start(emu.Game{Package: data}, nil, nil); err != nil {
			t.Fatalf("Inspect accepted what Start refused: %v", err)
		}
	})
}

func TestOnlyANeededPackCounts(t *testing.T) {
	for text, want := range map[string]bool{"继续游戏需要下载资源包": true, "领取资源包！游戏需要下载凤凰传奇资源包": true, "领取超级资源包": false} {
		wantEqual(t, text, []bool{asksForPack(gbk.Encode(text)), asksForPack(gbk.EncodeWide(text))}, []bool{want, want})
	}
}
