package android

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/androidbed"
)

func vmNames(bed *androidbed.Bed) []string { return slices.Sorted(maps.Keys(bed.VMs())) }

func TestEachKindOfDeviceServesAndIsLeftAsItWasFound(t *testing.T) {
	t.Parallel()
	bed := androidbed.New(t)
	bed.AddPhone("192.0.2.7:5555", false)
	bed.AddVM("Pixel | 9")
	off, on := bed.AddVM("--off"), bed.AddVM("Ready 2")
	on.TurnOn()
	v := version(t, "g", Parameters{}, "one", "two")
	devices := Devices{Serials: []string{"192.0.2.7"}, ReadyMade: []string{"--off", "Ready 2"}, Template: "Pixel | 9", Clones: 2}
	pool := startPool(t, bed, Config{Devices: devices}, v)
	pool.awaitReady(v, 10)
	busy := map[*session]bool{}
	for range devices.Count() {
		busy[pool.play(v).worker.session] = true
	}
	if len(busy) != 5 || len(bed.VMs()) != 5 {
		t.Errorf("five players are on %d devices, and Genymotion has %v", len(busy), vmNames(bed))
	}

	pool.stop()
	if got := vmNames(bed); !slices.Equal(got, []string{"--off", "Pixel | 9", "Ready 2"}) || off.IsOn() || !on.IsOn() {
		t.Errorf("Genymotion is left with %v; the one that was off is on: %v; the one that was on: %v", got, off.IsOn(), on.IsOn())
	}
}

func TestWhatACrashLeftIsCleanedUp(t *testing.T) {
	t.Parallel()
	bed := androidbed.New(t)
	phone := bed.AddPhone("R5CT1", true)
	bed.AddVM("template")
	bed.AddVM("tilecast-aaaaaaaa-1")
	before := version(t, "g", Parameters{}, "three")
	config := Config{Devices: Devices{Serials: []string{"R5CT1"}, Template: "template", Clones: 2}, Dir: t.TempDir()}
	crashed := startPool(t, bed, config, before)
	crashed.awaitReady(before, 3)
	// With no tool to run, it leaves what a killed process would.
	mend := bed.Fail("", 3, "")
	crashed.stop()
	mend()
	left := bed.VMs()
	if len(left) != 4 || phone.Apps()[three] != 1 {
		t.Fatalf("the crash left %v and %v", vmNames(bed), phone.Apps())
	}

	after := version(t, "g", Parameters{}, "one")
	config.Clones = 1
	pool := startPool(t, bed, config, after)
	pool.awaitReady(after, 2)
	wantApps(t, phone, map[string]int{one: 1})
	testenv.Await(t, "the stray clone to go", func() bool { return len(bed.VMs()) == 3 })
	for name, vm := range bed.VMs() {
		if vm.IsOn() && vm == left[name] {
			t.Errorf("%s was not made anew", name)
		}
	}
	pool.stop()
	if got := vmNames(bed); !slices.Equal(got, []string{"template", "tilecast-aaaaaaaa-1"}) || phone.Reverses() != 0 {
		t.Errorf("Genymotion is left with %v, and the phone with %d ports", got, phone.Reverses())
	}
}

func TestADeviceThatGoesAwayIsRecovered(t *testing.T) {
	t.Parallel()
	bed := androidbed.New(t)
	phone, vm := bed.AddPhone("192.0.2.7:5555", false), bed.AddVM("ready")
	v := version(t, "g", Parameters{}, "one")
	pool := startPool(t, bed, Config{Devices: Devices{Serials: []string{phone.Serial}, ReadyMade: []string{"ready"}}}, v)
	pool.awaitReady(v, 2)

	phone.TurnOff()
	pool.awaitProblem("device 192.0.2.7:5555: waiting for it: adb connect: failed to connect")
	if seats := pool.Status().Seats; seats != 1 {
		t.Errorf("one device gives %d seats", seats)
	}
	phone.TurnOn()
	vm.TurnOff()
	testenv.Await(t, "both apps", func() bool { return phone.PID(one) != 0 && vm.PID(one) != 0 })
	pool.awaitReady(v, 2)
	pool.awaitNoProblem()
	pool.play(v).press()
	pool.play(v).press()
}

func TestARestartOfTheDeviceIsNoticedByItsPort(t *testing.T) {
	t.Parallel()
	v := version(t, "g", Parameters{}, "one")
	bed, phone, pool := startPhone(t, v)
	pool.awaitReady(v, 1)
	phone.TurnOn()
	testenv.Await(t, "the app", func() bool { return phone.PID(one) != 0 })
	pool.awaitReady(v, 1)
	if ports := bed.Calls("reverse tcp:0"); ports != 2 {
		t.Errorf("the port was reversed %d times", ports)
	}
}

func TestAFrozenDeviceOffersNoSeat(t *testing.T) {
	t.Parallel()
	v := version(t, "g", Parameters{}, "one")
	bed, _, pool := startPhone(t, v)
	pool.awaitReady(v, 1)
	// The app's connection stays open.
	mend := bed.Fail("-s R5CT1", 1, "adb: device offline")
	pool.awaitReady(v, 0)
	pool.awaitProblem("device offline")
	mend()
	pool.awaitReady(v, 1)
}

func TestACloneThatDoesNotBootIsMadeAgain(t *testing.T) {
	t.Parallel()
	bed := androidbed.New(t)
	bed.AddVM("template")
	bed.Fail("getprop", 0, "")
	pool := startPool(t, bed, Config{Devices: Devices{Template: "template", Clones: 1}, BootTimeout: time.Millisecond})
	pool.awaitProblem("it did not boot in 1ms: its Android is still starting")
	testenv.Await(t, "a second clone", func() bool { return bed.Calls("admin clone") > 1 })
}

func TestFailuresOfTheToolsAreNamedPlainly(t *testing.T) {
	t.Parallel()
	clone, phone := Devices{Template: "template", Clones: 1}, Devices{Serials: []string{"R5CT1"}}
	for _, c := range []struct {
		devices      Devices
		command      string
		exit         int
		output, want string
	}{
		{clone, "admin clone", 14, "A license is required", "needs a paid Genymotion licence; without one, use ready-made devices"},
		{clone, "admin list", 9, "", "the Genymotion licence is not activated"},
		{clone, "admin start", 13, "", "cannot be started, or the command needs a paid Genymotion licence"},
		{clone, "admin start", 3, "no room\r\non disk", "gmtool admin start failed (exit code 3: no room on disk)"},
		{Devices{Template: "typo", Clones: 1}, "-none-", 0, "", `the template "typo": there is no such Genymotion device`},
		{Devices{Template: "running", Clones: 1}, "-none-", 0, "", "it is running; stop it"},
		{Devices{ReadyMade: []string{"typo"}}, "-none-", 0, "", "device typo: there is no such Genymotion device"},
		{Devices{Serials: []string{"typo"}}, "-none-", 0, "", "device 'typo' not found"},
		{phone, "getprop", 1, "adb: device unauthorized.", "allow debugging on its screen"},
		{phone, "reverse", 1, "adb: error: more than one device/emulator", "needs Android 9"},
		{phone, " install ", 0, "Failure [INSTALL_FAILED_NO_MATCHING_ABIS]", "adb install: Failure [INSTALL_FAILED_NO_MATCHING_ABIS]"},
	} {
		t.Run(c.want, func(t *testing.T) {
			t.Parallel()
			bed := androidbed.New(t)
			bed.AddPhone("R5CT1", true)
			bed.AddVM("template")
			bed.AddVM("running").TurnOn()
			bed.Fail(c.command, c.exit, c.output)
			pool := startPool(t, bed, Config{Devices: c.devices}, version(t, "g", Parameters{}, "one"))
			pool.awaitProblem(c.want)
			if pool.Status().Seats != 0 {
				t.Error("it offers a seat")
			}
		})
	}
}

func TestAMissingToolIsReported(t *testing.T) {
	t.Parallel()
	bed := androidbed.New(t)
	testenv.Must(t, os.Remove(bed.ADB))
	startPool(t, bed, Config{Devices: Devices{Serials: []string{"R5CT1"}}}).awaitProblem(bed.ADB)
}

func TestDevicesAreChecked(t *testing.T) {
	for want, devices := range map[string]Devices{
		"need a template":  {Clones: 1},
		"number of clones": {Template: "t"},
		"from 0 to 64":     {Template: "t", Clones: 64, Serials: []string{"a"}},
		"must stay off":    {Template: "t", Clones: 1, ReadyMade: []string{"t"}},
		"named twice":      {Serials: []string{"192.0.2.7", "192.0.2.7:5555"}},
		"not the name":     {Serials: []string{" "}},
	} {
		if err := devices.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gives %v, and not %q", devices, err, want)
		}
	}
}
