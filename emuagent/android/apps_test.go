package android

import (
	"errors"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/androidbed"
)

func TestTheNextPlayerFindsNoDataOfTheLast(t *testing.T) {
	t.Parallel()
	v := version(t, "g", Parameters{}, "one")
	bed, phone, pool := startPhone(t, v)
	pool.awaitReady(v, 1)
	first := pool.play(v)
	first.press()
	if _, err := pool.Take(t.Context(), v.Digest); !errors.Is(err, ErrNoCopy) || pool.Status().Seats != 1 {
		t.Errorf("with its one copy in use, the pool has %d seats, and Take gives %v", pool.Status().Seats, err)
	}
	if files, _ := os.ReadDir(phone.DataDir(one)); len(files) != 1 {
		t.Fatalf("the app has written %v", files)
	}

	// On old versions of Android, pm fails with exit code 0.
	mend := bed.Fail("pm clear", 0, "Failed")
	first.quit()
	pool.awaitProblem("org.example.one on R5CT1: pm clear: Failed")
	if status := pool.Status(); status.Seats != 0 || status.Games["g"].Healthy != 0 || bed.Calls("am start") != 1 {
		t.Errorf("a copy that was not cleared was started or offered: %+v", status)
	}
	mend()
	pool.awaitReady(v, 1)
	pool.awaitNoProblem()

	second, installs := pool.play(v), bed.Calls(" install ")
	second.press()
	second.quit()
	pool.awaitReady(v, 1)
	if third := pool.play(v); second.screen.Presses != 1 || third.screen.Presses != 0 || bed.Calls(" install ") != installs {
		t.Errorf("the second player saw %+v and the third %+v, after %d installs", second.screen, third.screen, bed.Calls(" install ")-installs)
	}
}

func TestACopyWhosePlayerNeverCameIsOfferedAgainAsItIs(t *testing.T) {
	t.Parallel()
	v := version(t, "g", Parameters{}, "one", "two")
	bed, _, pool := startPhone(t, v)
	pool.awaitReady(v, 2)
	lease, err := pool.Take(t.Context(), v.Digest)
	testenv.Must(t, err)
	lease.Return()
	lease.Return()
	if status := pool.Status(); status.Seats != 2 || status.Games["g"].Ready != 2 || bed.Calls("am start") != 2 {
		t.Errorf("after %d starts: %+v", bed.Calls("am start"), status)
	}

	p := pool.play(v)
	further, err := p.Another(t.Context())
	if status := pool.Status(); err != nil || status.Seats != 1 || further.process.token == p.process.token {
		t.Errorf("one player with both copies: %+v, %v", status, err)
	}
}

func TestAnAppThatDiesComesBack(t *testing.T) {
	t.Parallel()
	v := version(t, "g", Parameters{}, "one")
	bed, phone, pool := startPhone(t, v)
	pool.awaitReady(v, 1)

	mend := bed.Fail("am start", 0, "Error type 3\nError: Activity class {x} does not exist.")
	phone.Kill(one)
	pool.awaitProblem("am start: Error type 3 Error: Activity class")
	if _, err := pool.Take(t.Context(), v.Digest); !errors.Is(err, ErrNoCopy) || pool.Status().Seats != 0 {
		t.Errorf("a dead copy is offered: %v", err)
	}
	mend()
	pool.awaitReady(v, 1)

	p := pool.play(v)
	p.press()
	phone.Kill(one)
	testenv.Await(t, "the game to end", func() bool { return p.step() != nil })
	pool.awaitReady(v, 1)
	if next := pool.play(v); !p.Gone() || next.screen.Presses != 0 {
		t.Errorf("after a crash, the next player sees %+v", next.screen)
	}
}

func TestAnAppThatNeverConnectsIsReported(t *testing.T) {
	t.Parallel()
	bed := androidbed.New(t)
	bed.AddPhone("R5CT1", true)
	bed.Fail("am start", 0, "Starting: Intent { cmp=org.example.one/.Main (has extras) }")
	pool := startPool(t, bed, Config{Devices: Devices{Serials: []string{"R5CT1"}}, JoinTimeout: time.Millisecond}, version(t, "g", Parameters{}, "one"))
	if problem := pool.awaitProblem("did not connect in 1ms"); problem.Game != "g" || problem.Digest != "one" {
		t.Errorf("the problem is %+v", problem)
	}
}

func TestPausesDoubleUpToALimit(t *testing.T) {
	pool := Pool{config: Config{Beat: time.Second}}
	for failures, seconds := range map[int]time.Duration{1: 1, 2: 2, 4: 8, 7: 64, 1000: 64} {
		if got := pool.backOff(failures); got != seconds*time.Second {
			t.Errorf("after %d failures the pause is %v", failures, got)
		}
	}
}

func TestOldAndSystemAppsAreRemovedButNoOthers(t *testing.T) {
	t.Parallel()
	bed := androidbed.New(t)
	phone := bed.AddPhone("R5CT1", true)
	phone.Install(one, 9)
	phone.Install("org.example.notes", 1)
	bed.Fail("--user 0 com.android.gallery3d", 1, "Failure [DELETE_FAILED_USER_RESTRICTED]")
	unwanted := []string{"com.android.browser", "com.android.gallery3d", "com.android.absent", "org.example.notes"}
	v := version(t, "g", Parameters{RemoveApps: unwanted, Activity: ".Settings"}, "one")
	pool := startPool(t, bed, Config{Devices: Devices{Serials: []string{"R5CT1"}}}, v)
	pool.awaitReady(v, 1)
	pool.awaitProblem("com.android.gallery3d stays: pm uninstall: Failure [DELETE_FAILED_USER_RESTRICTED]")
	wantApps(t, phone, map[string]int{one: 1, "org.example.notes": 1})
	if got := phone.SystemApps(); !slices.Equal(got, []string{"android", "com.android.gallery3d", "com.android.shell"}) {
		t.Errorf("the system apps are %v", got)
	}
	if bed.Calls("-n org.example.one/org.example.one.Settings") != 1 {
		t.Error("the named activity was not started")
	}

	pool.stop()
	wantApps(t, phone, map[string]int{"org.example.notes": 1})
	if phone.Reverses() != 0 {
		t.Error("a port is still reversed")
	}
}
