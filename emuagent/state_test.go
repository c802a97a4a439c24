package emuagent

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
)

func TestEveryTransition(t *testing.T) {
	want := map[state][4]state{
		//        invited  joined  dropped  finished
		idle:    {waiting, idle, idle, idle},
		waiting: {waiting, busy, waiting, idle},
		busy:    {busy, busy, held, idle},
		held:    {held, busy, held, idle},
	}
	for from, row := range want {
		for what, to := range row {
			if got := transition(from, happening(what)); got != to {
				t.Errorf("transition(%v, %d) = %v, want %v", from, what, got, to)
			}
		}
	}
}

func TestClockRunsSlowRatherThanFarBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var clock gameClock
		clock.resume(time.Minute)
		for _, step := range []struct{ due, sleep, want time.Duration }{
			{due: emu.Never, sleep: time.Second, want: 61 * time.Second},
			{due: 61 * time.Second, sleep: maxLag / 2, want: 61*time.Second + maxLag/2},
			{due: 61 * time.Second, sleep: time.Hour, want: 61*time.Second + maxLag},
			{due: 0, sleep: time.Second, want: 61*time.Second + maxLag},
		} {
			clock.due = step.due
			time.Sleep(step.sleep)
			if clock.advance(); clock.now != step.want {
				t.Errorf("%+v: the clock shows %v", step, clock.now)
			}
		}
	})
}
