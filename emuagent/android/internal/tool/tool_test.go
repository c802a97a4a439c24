package tool

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/tilecast/tilecast/internal/testenv"
)

const (
	uuid    = "5ca1ab1e-0000-4000-8000-00000000000"
	vmTable = "A warning from Qt\r\n" +
		" State    |   ADB Serial    |                UUID                |      Name\r\n" +
		"----------+-----------------+------------------------------------+---------------\r\n" +
		"       On |  127.0.0.1:6555 |" + uuid + "1| Pixel 9\r\n" +
		"       On |  192.168.56.101 |" + uuid + "2| old | 手机\r\n" +
		" Starting |         0.0.0.0 |" + uuid + "3| c\r\n" +
		"      Off |  127.0.0.1:6562 |" + uuid + "4| d"
)

func TestTheListOfDevicesIsRead(t *testing.T) {
	want := []VM{
		{uuid + "1", "Pixel 9", false, "127.0.0.1:6555"}, {uuid + "2", "old | 手机", false, "192.168.56.101:5555"},
		{uuid + "3", "c", false, ""}, {uuid + "4", "d", true, ""},
	}
	if got := parseVMs(vmTable); !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestWhatADBPrintsIsRead(t *testing.T) {
	const daemon = "* daemon not running; starting now at tcp:5037\n* daemon started successfully\n"
	if got := parsePort(daemon + "36005\r\n"); got != 36005 {
		t.Errorf("the port is %d", got)
	}
	if got := parseApps("WARNING: linker: unused DT entry\r\npackage:android\r\npackage:a.b\r\n"); !slices.Equal(got, []string{"android", "a.b"}) {
		t.Errorf("the apps are %q", got)
	}
	for list, want := range map[string]bool{"UsbFfs tcp:1 tcp:2\n\n": true, "(reverse) tcp:1 tcp:2": true, "tcp:1 tcp:2": true, "host tcp:1 tcp:22": false, "": false} {
		if listsReverse(list, 1, 2) != want {
			t.Errorf("%q does not give %v", list, want)
		}
	}
	if tellsOfError("Starting: Intent { cmp=a.b/.ErrorScreen }\n") {
		t.Error("an activity's name is taken for an error")
	}
	if got := gist(daemon + "Exception:\n\tat a.b(C.java:1)\n  no\n"); got != "Exception: no" {
		t.Errorf("the gist is %q", got)
	}
}

func TestQuotedWordsReachAShellAsTheyAre(t *testing.T) {
	sh := testenv.Tool(t, "sh")
	for _, word := range []string{"", "a.b/a.Main$Screen", "it's", `a "b" \`, "a;echo b", "$(echo a)`echo b`", "*", "a\nb", "'", "~"} {
		if got, err := exec.Command(sh, "-c", "printf '[%s]' "+quote(word)).Output(); err != nil || string(got) != "["+word+"]" {
			t.Errorf("%q arrives as %s: %v", word, got, err)
		}
	}
}

func TestAToolThatHangsIsEnded(t *testing.T) {
	sleep := Program{Path: testenv.Tool(t, "sleep"), Scratch: t.TempDir()}
	_, _, err := sleep.run(t.Context(), time.Millisecond, "3600")
	testenv.WantError(t, err, "gave no answer in 1ms")
}

func FuzzOutput(f *testing.F) {
	for _, seed := range []string{vmTable, "package:a.b\n", "36005\n", "host-15 tcp:1 tcp:2\n", "Error type 3\n", "Success\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, output string) {
		for _, vm := range parseVMs(output) {
			if len(vm.UUID) != 36 || vm.UUID[0] == '-' || vm.Off && vm.Serial != "" || !strings.Contains(output, vm.Name) {
				t.Errorf("read %+v", vm)
			}
		}
		for _, name := range parseApps(output) {
			if name == "" || !strings.Contains(output, "package:"+name) {
				t.Errorf("read the app %q", name)
			}
		}
		if port := parsePort(output); port < 0 || port > 65535 {
			t.Errorf("read the port %d", port)
		}
		if listsReverse(output, 1, 2) && !strings.Contains(output, "tcp:1 tcp:2") || tellsOfError(output) && strings.TrimSpace(output) == "" {
			t.Error("read what is not there")
		}
		if text := gist(output); text == "" || strings.Contains(text, "\n") || !utf8.ValidString(text) || utf8.RuneCountInString(text) > maxGistRunes+3 {
			t.Errorf("the gist is %q", text)
		}
	})
}
