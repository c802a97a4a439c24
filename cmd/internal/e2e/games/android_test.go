package games

import (
	"fmt"
	"image/png"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/androidbed"
	"github.com/tilecast/tilecast/proto/api"
)

const appOne, appTwo = "org.example.one", "org.example.two"

func androidZip(t *testing.T, parameters string, apks ...string) e2e.FormFile {
	t.Helper()
	files := map[string][]byte{"emulator/parameters.json": []byte(parameters), "emulator/roms/game.mrp": []byte("a resource")}
	for n, name := range apks {
		files[fmt.Sprintf("emulator/copy%d.apk", n+1)] = androidbed.APK(name)
	}
	zipped, err := e2e.ZipOf(files)
	testenv.Must(t, err)
	return zipped
}

// androidFleet is a control server with one Android game.
type androidFleet struct {
	e2e.Caller
	t    *testing.T
	game string
}

func startAndroidFleet(t *testing.T) androidFleet {
	admin := e2e.NewCaller(t, e2e.StartControl(t).URL, e2e.AdminToken)
	upload := androidZip(t, `{"title": "Emulator", "remove_apps": ["com.android.browser"]}`, "one", "two")
	return androidFleet{admin, t, e2e.CallJSON[struct{ ID string }](admin, "POST", "/api/v1/admin/games", upload).ID}
}

func (f androidFleet) awaitReport(what string, holds func(api.NodeSummary) bool) {
	f.t.Helper()
	testenv.Await(f.t, what, func() bool {
		return slices.ContainsFunc(e2e.CallJSON[struct{ Reports []api.NodeSummary }](f.Caller, "GET", "/api/v1/admin/reports", nil).Reports, holds)
	})
}

// awaitSeats returns the process id of the Android agent.
func (f androidFleet) awaitSeats(inUse int) (pid int) {
	f.t.Helper()
	f.awaitReport(fmt.Sprintf("%d of 2 Android seats are in use", inUse), func(node api.NodeSummary) bool {
		return slices.ContainsFunc(node.Agents, func(a api.AgentProcess) bool {
			pid = a.PID
			return a.Kind == "android" && a.Seats == 2 && a.InUse == inUse
		})
	})
	return pid
}

func (f androidFleet) awaitProblem(game, part string) {
	f.t.Helper()
	f.awaitReport("the console shows "+part, func(node api.NodeSummary) bool {
		return slices.ContainsFunc(node.Problems, func(p api.Problem) bool { return p.Game == game && strings.Contains(p.Error, part) })
	})
}

// look is the session of a new player who presses no key.
func (f androidFleet) look() (screen androidbed.Screen) {
	f.t.Helper()
	dir := e2e.FolderOf(f.t, map[string][]byte{"keys": []byte("0 tap 1 1\n")})
	picture := filepath.Join(dir, "last.png")
	e2e.WithEverMoreTime(func(seconds string) bool {
		out, err := e2e.Run(f.t, "play", "--server", f.Server, "--game", f.game, "--wait", "--seconds", seconds, "--keys", filepath.Join(dir, "keys"), "--png", picture)
		f.t.Log(out, err)
		return err == nil
	})
	file, err := os.Open(picture)
	testenv.Must(f.t, err)
	defer file.Close()
	shown, err := png.Decode(file)
	testenv.Must(f.t, err)
	return androidbed.ReadScreen(func(x, y int) bool {
		red, _, _, _ := shown.At(x, y).RGBA()
		return red == 0
	})
}

func TestANodePlaysAnAndroidGameOnItsClones(t *testing.T) {
	t.Parallel()
	bed, fleet := androidbed.New(t), startAndroidFleet(t)
	bed.AddVM("Pixel 9")
	buyLicence := bed.Fail("admin clone", 14, "")
	node := e2e.StartNode(t, fleet.Server, "a", "--adb", bed.ADB, "--gmtool", bed.GMTool, "--genymotion-template", "Pixel 9", "--android-beat", "50ms")
	fleet.awaitProblem("", "needs a paid Genymotion licence")
	if _, err := e2e.Run(t, "play", "--server", fleet.Server, "--game", fleet.game); err == nil {
		t.Error("a player was seated with no device up")
	}
	buyLicence()
	fleet.awaitSeats(0)
	var clone *androidbed.Device
	for name, vm := range bed.VMs() {
		if name != "Pixel 9" {
			clone = vm
		}
	}
	if slices.Contains(clone.SystemApps(), "com.android.browser") {
		t.Error("the browser is still there")
	}

	hasData := func(app string) bool {
		files, _ := os.ReadDir(clone.DataDir(app))
		return len(files) > 0
	}
	players := map[string]<-chan e2e.PlayReport{}
	for range 2 {
		ended := e2e.PlayUntilEnded(t, fleet.Server, fleet.game)
		testenv.Await(t, "a further app gets a key", func() bool {
			return slices.ContainsFunc([]string{appOne, appTwo}, func(app string) bool {
				isNew := players[app] == nil && hasData(app)
				if isNew {
					players[app] = ended
				}
				return isNew
			})
		})
	}
	agent := fleet.awaitSeats(2)
	_, err := e2e.Run(t, "play", "--server", fleet.Server, "--game", fleet.game)
	testenv.WantError(t, err, "all seats are taken")

	clone.Kill(appOne)
	if report := <-players[appOne]; report.End != "fault" || !strings.Contains(report.EndDetail, "crashed") {
		t.Errorf("the player of the app that was killed gets %q: %s", report.End, report.EndDetail)
	}
	if got, want := fleet.look(), (androidbed.Screen{Version: 1, Resources: 1}); got != want {
		t.Errorf("the next player sees %+v, want %+v", got, want)
	}

	fleet.Must("POST", "/api/v1/admin/games/"+fleet.game+"/versions", androidZip(t, "{}", "one-2", "two-2"))
	testenv.Await(t, "a player gets the new version", func() bool { return fleet.look().Version == 2 })
	if len(players[appTwo]) > 0 || !hasData(appTwo) || clone.Apps()[appTwo] != 1 {
		t.Error("the upgrade did not let a game finish")
	}

	// This player would come back to the new agent, and take a seat.
	clone.Kill(appTwo)
	<-players[appTwo]
	e2e.SignalPID(agent, os.Kill)
	testenv.Await(t, "the new agent deletes the old clone", func() bool { return !clone.IsOn() })
	testenv.Await(t, "it has its seats", func() bool { return fleet.awaitSeats(0) != agent })
	if got := fleet.look(); got.Version != 2 || got.Presses != 0 {
		t.Errorf("after a crash of the agent, a player sees %+v", got)
	}
	node.Stop()
	if len(bed.VMs()) != 1 {
		t.Errorf("the node left %v", bed.VMs())
	}
}

func TestPlayersOfAFullAndroidGameWaitThoughAnotherHasRoom(t *testing.T) {
	t.Parallel()
	bed := androidbed.New(t)
	bed.AddVM("Pixel 9")
	admin := e2e.NewCaller(t, e2e.StartControl(t).URL, e2e.AdminToken)
	add := func(apk string) androidFleet {
		return androidFleet{admin, t, e2e.CallJSON[struct{ ID string }](admin, "POST", "/api/v1/admin/games", androidZip(t, "{}", apk)).ID}
	}
	popular, other := add("one"), add("two")
	e2e.StartNode(t, admin.Server, "a", "--adb", bed.ADB, "--gmtool", bed.GMTool, "--genymotion-device", "Pixel 9", "--android-beat", "50ms")
	popular.awaitSeats(0)
	first := e2e.PlayUntilEnded(t, admin.Server, popular.game)
	popular.awaitSeats(1)
	_, err := e2e.Run(t, "play", "--server", admin.Server, "--game", popular.game)
	testenv.WantError(t, err, "all seats are taken")
	device := bed.VMs()["Pixel 9"]
	testenv.Await(t, "the first player presses a key", func() bool {
		files, _ := os.ReadDir(device.DataDir(appOne))
		return len(files) > 0
	})
	device.Kill(appOne)
	<-first
	popular.look()
	other.look()
}

func TestAndroidClonesDoNotOutliveACrashOfTheNode(t *testing.T) {
	t.Parallel()
	bed, fleet := androidbed.New(t), startAndroidFleet(t)
	bed.AddVM("Pixel 9")
	node := e2e.StartNode(t, fleet.Server, "a", "--adb", bed.ADB, "--gmtool", bed.GMTool, "--genymotion-template", "Pixel 9", "--android-beat", "50ms")
	agent := fleet.awaitSeats(0)
	mend := bed.Fail("gmtool", 4, "")
	node.Signal(os.Kill)
	e2e.SignalPID(agent, os.Kill)
	_ = node.Wait()
	if len(bed.VMs()) != 2 {
		t.Fatalf("the crash left %d devices", len(bed.VMs()))
	}
	mend()
	fleet.Must("DELETE", "/api/v1/admin/games/"+fleet.game, nil)
	// With no template either, no pool will ever run here again.
	data := node.Args[slices.Index(node.Args, "--data")+1]
	e2e.StartNode(t, fleet.Server, "a", "--data", data, "--gmtool", bed.GMTool)
	testenv.Await(t, "the clone is deleted", func() bool { return len(bed.VMs()) == 1 })
}

func TestAndroidPackagesThatCannotRunAreExplained(t *testing.T) {
	t.Parallel()
	fleet := startAndroidFleet(t)
	e2e.StartNode(t, fleet.Server, "a")
	fleet.awaitProblem(fleet.game, "this node has no Android devices")

	cutShort, err := e2e.ZipOf(map[string][]byte{"a.apk": androidbed.APK("one"), "b.apk": androidbed.APK("two")[:6000]})
	testenv.Must(t, err)
	for want, upload := range map[string]e2e.FormFile{
		"the first APK: it is not signed":  androidbed.APK("unsigned"),
		"copy2.apk: it is not signed":      androidZip(t, "{}", "two", "unsigned"),
		"b.apk: it is damaged":             cutShort,
		"are both the app org.example.one": androidZip(t, "{}", "one", "one"),
		"it has no activity":               androidZip(t, `{"activity": ".Typo"}`, "one"),
		"is not a package name":            androidZip(t, `{"remove_apps": ["my browser"]}`, "one"),
	} {
		if reply := fleet.Send("POST", "/api/v1/admin/games", upload); reply.Status/100 != 4 || !strings.Contains(string(reply.Body), want) {
			t.Errorf("got %v, want %q", reply, want)
		}
	}
	if reply := fleet.Send("POST", "/api/v1/admin/games", androidZip(t, `{"activity": ".Settings"}`, "hidden")); reply.Status != http.StatusCreated {
		t.Errorf("an app whose activity is named gets %v", reply)
	}
}

func TestBadAndroidFlagsStopANodeAtOnce(t *testing.T) {
	t.Parallel()
	bed, missing := androidbed.New(t), filepath.Join(t.TempDir(), "missing")
	for want, flags := range map[string][]string{
		"give the path as --adb":    {"--android-device", "a", "--adb", missing},
		"give its path as --gmtool": {"--genymotion-device", "a", "--gmtool", missing},
		"clones need a template":    {"--genymotion-clones", "2"},
		`"a" is named twice`:        {"--android-device", "a, b,a,"},
	} {
		_, err := e2e.Run(t, slices.Concat([]string{"node", "--server", "127.0.0.1:0", "--node-token", "t", "--data", t.TempDir(), "--adb", bed.ADB}, flags)...)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v gives %v", flags, err)
		}
	}
}
