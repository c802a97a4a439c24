package check

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tilecast/tilecast/emuagent/trial"
	"github.com/tilecast/tilecast/proto/playpb"
)

const (
	// A game keeps animating if it shows this many distinct frames, and changes this near the end.
	animatingFrames = 50
	animatingWithin = 3 * time.Second
	// errorScreens is the most new pictures that a game needs to say that something failed.
	errorScreens = 5
)

const (
	networkRefused = playpb.NoticeKind_NOTICE_KIND_NETWORK_REFUSED
	savesFull      = playpb.NoticeKind_NOTICE_KIND_SAVES_FULL
)

// A prompt is a phrase that shows why a game waits, even if no key has said yes to it.
type prompt struct {
	phrase, meaning string
	verdict         Verdict
}

var prompts = []prompt{
	{"资费", "tariff", Payment},
	{"信息费", "message fee", Payment},
	{"通信费", "carrier's fee", Payment},
	{"拨号失败", "dialling failed", Download},
	{"下载提示", "download notice", Download},
}

// evidence is all that a verdict on a game that ran rests on.
type evidence struct {
	trial.Result
	duration time.Duration
	// shows reports whether the last picture holds a word.
	shows func(word string) bool
}

func (e evidence) keptAnimating() bool {
	return e.Outcome == trial.OK && e.DistinctFrames >= animatingFrames && e.duration-e.LastChange <= animatingWithin
}

func (e evidence) verdict() (Verdict, string) {
	if e.Outcome == trial.Fault {
		return Fault, e.Fault.Error()
	}
	switch verdict, reason := e.obstacle(); verdict {
	case Payment:
		return Payment, reason
	case Download:
		if name := e.wantedPackage(); name != "" {
			reason = "wants " + name + ", and " + reason
		}
		return Download, reason
	}

	frames := count(e.DistinctFrames, "distinct frame")
	switch {
	case e.Outcome == trial.Exited:
		return Exits, "closed itself after " + frames + e.asides()
	case e.Frames == 0:
		return Blank, "drew nothing in " + inSeconds(e.duration) + e.asides()
	case e.keptAnimating():
		return Plays, frames + e.asides()
	default:
		return FewChanges, frames + ", last change at " + inSeconds(e.LastChange) + e.asides()
	}
}

// obstacle returns Payment or Download if the game ended up stopped by one, and otherwise nothing.
func (e evidence) obstacle() (Verdict, string) {
	for _, p := range prompts {
		if e.shows(p.phrase) {
			return p.verdict, fmt.Sprintf("ended on %s (%s) at %s", p.phrase, p.meaning, inSeconds(e.LastChange))
		}
	}
	if notice, ok := e.stoppedBy(networkRefused); ok {
		return Download, "stopped when it could not go online at " + inSeconds(notice.Time)
	}
	if n := len(e.Purchases); n > 0 && e.Purchases[n-1].DistinctFrames == e.DistinctFrames && !e.keptAnimating() {
		return Payment, "showed nothing new after its charge at " + inSeconds(e.Purchases[n-1].Time)
	}
	return "", ""
}

// wantedPackage names the package that a game stopped to download, if it did and that is known.
func (e evidence) wantedPackage() string {
	if verdict, _ := e.obstacle(); verdict != Download {
		return ""
	}
	for _, miss := range slices.Backward(e.Misses) {
		if e.DistinctFrames-miss.DistinctFrames <= errorScreens && strings.HasSuffix(strings.ToLower(miss.Name), ".mrp") {
			return miss.Name
		}
	}
	return ""
}

// stoppedBy returns the refusal of a kind after which the game showed next to nothing new.
func (e evidence) stoppedBy(kind playpb.NoticeKind) (trial.Notice, bool) {
	for _, notice := range e.Notices {
		if notice.Kind == kind && e.DistinctFrames-notice.DistinctFrames <= errorScreens && !e.keptAnimating() {
			return notice, true
		}
	}
	return trial.Notice{}, false
}

// asides tells of what went wrong without deciding the verdict.
func (e evidence) asides() (text string) {
	for _, aside := range []struct {
		kind playpb.NoticeKind
		text string
	}{
		{networkRefused, "tried to go online"},
		{savesFull, "ran out of room for saves"},
	} {
		if i := slices.IndexFunc(e.Notices, func(n trial.Notice) bool { return n.Kind == aside.kind }); i >= 0 {
			text += fmt.Sprintf("; %s at %s", aside.text, inSeconds(e.Notices[i].Time))
		}
	}
	return text
}

func inSeconds(d time.Duration) string {
	return fmt.Sprintf("%v s", d.Round(time.Second/10).Seconds())
}
