package android

import (
	"errors"
	"slices"
	"testing"
)

func TestAnUpgradeLetsRunningGamesFinish(t *testing.T) {
	t.Parallel()
	old, next := version(t, "g", Parameters{}, "one", "two"), version(t, "g", Parameters{}, "one-2", "two-2")
	_, phone, pool := startPhone(t, old)
	pool.awaitReady(old, 2)
	early := pool.play(old)

	pool.Want([]Version{next})
	pool.awaitReady(next, 1)
	if _, err := pool.Take(t.Context(), old.Digest); !errors.Is(err, ErrNoCopy) {
		t.Errorf("the old version is still given out: %v", err)
	}
	late := pool.play(next)
	early.press()
	if early.screen.Version != 1 || late.screen.Version != 2 || pool.Status().Seats != 2 {
		t.Errorf("the players see %+v and %+v on %d seats", early.screen, late.screen, pool.Status().Seats)
	}
	early.quit()
	late.quit()
	pool.awaitReady(next, 2)
	wantApps(t, phone, map[string]int{one: 2, two: 2})

	// Android itself refuses to go back to a lower version.
	back := version(t, "g", Parameters{}, "one", "three")
	pool.Want([]Version{back})
	pool.awaitReady(back, 2)
	wantApps(t, phone, map[string]int{one: 1, three: 1})
}

func TestABadVersionLeavesTheOldOneServing(t *testing.T) {
	t.Parallel()
	old := version(t, "g", Parameters{}, "one", "two")
	bad := version(t, "g", Parameters{Activity: ".Settings"}, "one-2", "two-2")
	bed, phone, pool := startPhone(t, old)
	pool.awaitReady(old, 2)
	spared := phone.PID(two)

	mend := bed.Fail(".Settings", 255, "Security exception: Permission Denial: not exported")
	pool.Want([]Version{bad})
	if problem := pool.awaitProblem("Permission Denial"); problem.Digest != bad.Digest {
		t.Errorf("the problem is %+v", problem)
	}
	pool.awaitReady(old, 2)
	if phone.PID(two) != spared {
		t.Error("the trial stopped more than one copy")
	}

	mend()
	pool.awaitReady(bad, 2)
	pool.awaitNoProblem()
}

func TestGamesShareDevicesUnlessTheirAppsHaveTheSameName(t *testing.T) {
	t.Parallel()
	a, b, twin := version(t, "a", Parameters{}, "one"), version(t, "b", Parameters{}, "two"), version(t, "twin", Parameters{}, "one-2")
	_, phone, pool := startPhone(t, a, b, twin)
	pool.awaitReady(a, 1)
	pool.awaitReady(b, 1)
	if problem := pool.awaitProblem("the game a has an app named org.example.one too"); problem.Game != "twin" {
		t.Errorf("the problem is %+v", problem)
	}

	p := pool.play(a)
	pool.Want([]Version{twin})
	wantApps(t, phone, map[string]int{one: 1})
	p.press()
	p.quit()
	pool.awaitReady(twin, 1)
	wantApps(t, phone, map[string]int{one: 2})
	pool.awaitNoProblem()
}

func TestAGameIsOfferedWhileAPlayerCouldGetASeatOfItsOwn(t *testing.T) {
	status := Status{Games: map[string]GameStatus{"busy": {Healthy: 2}, "free": {Ready: 1, Healthy: 1}, "broken": {}}}
	if games, full := status.Offered(); !slices.Equal(games, []string{"busy", "free"}) || !slices.Equal(full, []string{"busy"}) {
		t.Errorf("it offers %v, of which %v are full", games, full)
	}
	status.Games["free"] = GameStatus{Healthy: 1}
	if games, full := status.Offered(); len(games) != 2 || full != nil {
		t.Errorf("with no seat free, it offers %v, of which %v are full", games, full)
	}
}
