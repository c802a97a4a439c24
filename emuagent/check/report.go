package check

import (
	"fmt"
	"strings"

	"github.com/tilecast/tilecast/emuagent/trial"
	"github.com/tilecast/tilecast/proto/api"
)

// Verdict is what an operator can expect of a game.
type Verdict string

// The verdicts.
const (
	Plays      Verdict = "plays"
	FewChanges Verdict = "few-changes"
	Payment    Verdict = "asks-for-payment"
	Download   Verdict = "needs-download"
	Exits      Verdict = "exits"
	Blank      Verdict = "no-picture"
	Fault      Verdict = "fault"
	NotTried   Verdict = "not-tried"
	ScriptOnly Verdict = "script-only"
	NotAGame   Verdict = "not-a-game"
	Damaged    Verdict = "damaged"
	TooLarge   Verdict = "too-large"
	Unreadable Verdict = "unreadable"
)

// verdicts is the order in which they are listed, best first.
var verdicts = []Verdict{
	Plays, FewChanges, Payment, Download, Exits, Blank, Fault, NotTried, ScriptOnly, NotAGame, Damaged, TooLarge, Unreadable,
}

// Words is the verdict as people read it.
func (v Verdict) Words() string {
	if v == ScriptOnly {
		return string(v)
	}
	return strings.ReplaceAll(string(v), "-", " ")
}

// Game is the result for one file.
type Game struct {
	Path    string  `json:"path"`
	Title   string  `json:"title"`
	Vendor  string  `json:"vendor"`
	Verdict Verdict `json:"verdict"`
	Reason  string  `json:"reason"`
	// Notes tell of files that may not have been taken as the operator meant.
	Notes []string `json:"notes,omitempty"`
	// Billing says that the package holds code that may ask a player to pay, now or later.
	Billing bool            `json:"billing"`
	Charges api.GameCharges `json:"charges"`

	// Outcome is empty, and the rest zero, for a file that did not load.
	Outcome        trial.Outcome `json:"outcome"`
	Frames         int           `json:"frames"`
	DistinctFrames int           `json:"distinct_frames"`
	LastChangeMS   int64         `json:"last_change_ms"`
	KeptAnimating  bool          `json:"kept_animating"`

	// PNG is the last picture, if Config.Pictures asked for it.
	PNG []byte `json:"-"`
	// SaveNames are the files that the game wrote.
	SaveNames []string `json:"-"`
	// Saves are those files. Only Config.Try gives them.
	Saves map[string][]byte `json:"-"`
}

// Summary counts games.
type Summary struct {
	Games            int             `json:"games"`
	DrewWithoutFault int             `json:"drew_without_fault"`
	KeptAnimating    int             `json:"kept_animating"`
	Billing          int             `json:"billing"`
	Verdicts         map[Verdict]int `json:"verdicts"`
}

// Report is the result for a library.
type Report struct {
	Seconds float64 `json:"seconds"`
	Summary Summary `json:"summary"`
	Games   []Game  `json:"games"`
}

func summarize(games []Game) Summary {
	summary := Summary{Games: len(games), Verdicts: map[Verdict]int{}}
	for _, verdict := range verdicts {
		summary.Verdicts[verdict] = 0
	}
	for _, game := range games {
		summary.Verdicts[game.Verdict]++
		if game.Frames > 0 && game.Outcome != trial.Fault {
			summary.DrewWithoutFault++
		}
		if game.KeptAnimating {
			summary.KeptAnimating++
		}
		if game.Billing {
			summary.Billing++
		}
	}
	return summary
}

// Given lists the verdicts that some game got, best first.
func (s Summary) Given() []Verdict {
	var given []Verdict
	for _, verdict := range verdicts {
		if s.Verdicts[verdict] > 0 {
			given = append(given, verdict)
		}
	}
	return given
}

func (s Summary) String() string {
	return fmt.Sprintf("%s: %d drew without a fault, %d kept animating, %d with billing code",
		count(s.Games, "file"), s.DrewWithoutFault, s.KeptAnimating, s.Billing)
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
