package saves

import (
	"strings"
	"testing"
	"time"

	"github.com/tilecast/tilecast/catalog"
	"github.com/tilecast/tilecast/internal/zipfile/ziptest"
)

var (
	cartridge = catalog.SaveInfo{SaveRules: catalog.SaveRules{Cartridge: &catalog.Cartridge{SaveSizes: []int{512}, HasClock: true}}}
	battery   = noise("battery", 512)
)

func exportWith(t *testing.T, game string, files map[string][]byte) []byte {
	data, err := writeZip(files, exportMark(game), time.Now())
	must(t, err)
	return data
}

func TestAConsoleSaveIsTakenUnderAnyName(t *testing.T) {
	footer, padding := noise("clock", 48), strings.Repeat("\xff", 1536)
	for name, c := range map[string]struct {
		data          []byte
		want, skipped string
	}{
		"bare":               {[]byte(battery), "game.srm=" + battery, ""},
		"with a footer":      {[]byte(battery + footer), "game.srm=" + battery + footer, ""},
		"padded":             {[]byte(battery + padding), "game.srm=" + battery + padding, ""},
		"of no known suffix": {ziptest.Make(t, "quest.dat", battery), "game.srm=" + battery, ""},
		"beside its ROM":     {ziptest.Make(t, "gb/Quest.SAV", battery, "gb/Quest.gb", "x", "__MACOSX/gb/._Quest.SAV", "x"), "game.srm=" + battery, "gb/Quest.gb"},
		"with its clock":     {ziptest.Make(t, "quest.srm", battery, "quest.rtc", "12345678"), "game.rtc=12345678 game.srm=" + battery, ""},
		"with another clock": {ziptest.Make(t, "quest.srm", battery, "quest.rtc", "1234"), "game.srm=" + battery, "quest.rtc"},
		"its own export": {
			exportWith(t, "id", map[string][]byte{"game.srm": []byte("1"), "game.rtc": []byte("2"), "old.sav": nil}), "game.rtc=2 game.srm=1", "old.sav",
		},
	} {
		in, err := readUpload(t, cartridge, c.data)
		if err != nil || spell(in.files) != c.want || strings.Join(in.report.Skipped, " ") != c.skipped {
			t.Errorf("%s: took %v and skipped %q, %v", name, in.report.Taken, in.report.Skipped, err)
		}
	}
}

func TestWhatCannotBeTheConsoleSaveIsRefused(t *testing.T) {
	photo := jpeg + battery[len(jpeg):]
	for _, c := range []struct {
		cause string
		data  []byte
	}{
		{"have 512 bytes", nil},
		{"have 512 bytes", []byte(battery[1:])},
		{"have 512 bytes", []byte(battery + battery)},
		{"have 512 bytes", ziptest.Make(t, "quest.sav", strings.Repeat("\x00", maxBatteryBytes+1))},
		{"a picture", []byte(photo)},
		{"a picture", ziptest.Make(t, "a.jpg", photo)},
		{"no .sav or .srm", ziptest.Make(t, "a.jpg", photo, "b.jpg", photo)},
		{"no .sav or .srm", ziptest.Make(t, "quest.rtc", "12345678")},
		{"several saves", ziptest.Make(t, "a.sav", battery, "b.srm", battery)},
		{"RAR archive", []byte("Rar!")},
		{"RetroArch", []byte("#RZIPv\x01#" + battery[8:])},
		{"export of another game", exportWith(t, "other", map[string][]byte{"game.srm": []byte(battery)})},
	} {
		if _, err := readUpload(t, cartridge, c.data); err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("got %v, want %q", err, c.cause)
		}
	}
	plain := catalog.SaveInfo{SaveRules: catalog.SaveRules{Cartridge: &catalog.Cartridge{}}}
	if _, err := readUpload(t, plain, []byte(battery)); err == nil || !strings.Contains(err.Error(), "no memory for saves") {
		t.Errorf("a cartridge with no battery: got %v", err)
	}
}
