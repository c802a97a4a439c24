package check

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/trial"
)

func ran(outcome trial.Outcome, distinct int, lastChange time.Duration, notices ...trial.Notice) trial.Result {
	return trial.Result{Outcome: outcome, Frames: distinct, DistinctFrames: distinct, LastChange: lastChange, Notices: notices}
}

func TestJudge(t *testing.T) {
	const s = time.Second
	charged := func(distinct int) trial.Result {
		result := ran(trial.OK, distinct, 9*s)
		result.Purchases = []trial.Purchase{{Time: 7 * s, DistinctFrames: 60, Paid: true}}
		return result
	}
	dial := trial.Notice{Kind: networkRefused, Time: 8 * s, DistinctFrames: 60}
	const offline = "stopped when it could not go online at 8 s"
	missed := func(distinct int, names ...string) trial.Result {
		result := ran(trial.OK, 61, 9*s, dial)
		for _, name := range names {
			result.Misses = append(result.Misses, trial.Miss{Name: name, DistinctFrames: distinct})
		}
		return result
	}
	tests := []struct {
		result  trial.Result
		screen  string
		verdict Verdict
		reason  string
	}{
		{ran(trial.OK, 50, 27*s), "", Plays, "50 distinct frames"},
		{ran(trial.OK, 49, 30*s), "", FewChanges, "49 distinct frames, last change at 30 s"},
		{ran(trial.OK, 50, 26900*time.Millisecond), "", FewChanges, "50 distinct frames, last change at 26.9 s"},
		{ran(trial.OK, 0, 0), "", Blank, "drew nothing in 30 s"},
		{ran(trial.Exited, 90, 29*s), "", Exits, "closed itself after 90 distinct frames"},
		{
			ran(trial.Exited, 1, 0, trial.Notice{Kind: savesFull}), "",
			Exits, "closed itself after 1 distinct frame; ran out of room for saves at 0 s",
		},
		{trial.Result{Outcome: trial.Fault, Fault: errors.New("in memcpy")}, "资费", Fault, "in memcpy"},

		// A charge or a refusal decides only if the game gets no further.
		{charged(60), "", Payment, "showed nothing new after its charge at 7 s"},
		{charged(61), "", FewChanges, "61 distinct frames, last change at 9 s"},
		{ran(trial.OK, 61, 9*s, dial), "", Download, offline},
		{ran(trial.OK, 200, 30*s, dial, dial), "", Plays, "200 distinct frames; tried to go online at 8 s"},

		// A prompt on the last screen decides, whether or not a key answered it.
		{ran(trial.OK, 200, 29*s), "资费2元", Payment, "ended on 资费 (tariff) at 29 s"},
		{ran(trial.OK, 3, 2*s), "下载提示", Download, "ended on 下载提示 (download notice) at 2 s"},
		{ran(trial.OK, 200, 30*s), "下载更多游戏", Plays, "200 distinct frames"},

		// The package that it missed just before is what it wanted to download.
		{missed(59, "a/mul_lan.mrp", "plugins/flash.mrp"), "", Download, "wants plugins/flash.mrp, and " + offline},
		{missed(0, "a/mul_lan.mrp"), "", Download, offline},
	}
	for _, test := range tests {
		shows := func(word string) bool { return strings.Contains(test.screen, word) }
		verdict, reason := evidence{test.result, 30 * s, shows}.verdict()
		if verdict != test.verdict || reason != test.reason {
			t.Errorf("got %s: %s\nwant %s: %s", verdict, reason, test.verdict, test.reason)
		}
	}
}
