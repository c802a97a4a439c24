package check

import (
	"strings"
	"testing"

	"github.com/tilecast/tilecast/emuagent/trial"
	"github.com/tilecast/tilecast/proto/api"
)

func reportOf(games ...Game) Report {
	return Report{Seconds: 30, Summary: summarize(games), Games: games}
}

func TestTableAlignsWideTextAndNeutralisesControls(t *testing.T) {
	got := reportOf(
		Game{
			Path: "a.mrp", Title: "雷电1944", Verdict: Plays, Reason: "fine", Billing: true, Frames: 60, KeptAnimating: true,
			Charges: api.GameCharges{Methods: []string{BySMS}},
		},
		Game{Path: "b\n\xff.mrp", Title: "\x1b[2J\u202e\u009b", Verdict: ScriptOnly, Reason: "a\tb\r"},
		Game{Path: "游戏.mrp", Verdict: Fault, Reason: "crashed", Frames: 1, Outcome: trial.Fault},
	).String()
	want := `FILE      TITLE     VERDICT      BILLING  REASON
a.mrp     雷电1944  plays        sms      fine
b��.mrp   �[2J��    script-only  -        a�b�
游戏.mrp            fault        -        crashed

3 files: 1 drew without a fault, 1 kept animating, 1 with billing code
plays 1, fault 1, script-only 1`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestSheetKeepsTextAsText(t *testing.T) {
	const markup = `"><script src=x>`
	var page strings.Builder
	game := Game{Path: markup, Title: markup, Vendor: markup, Reason: markup, Verdict: Damaged}
	if err := reportOf(game).WriteSheet(&page); err != nil {
		t.Fatal(err)
	}
	if strings.Contains(page.String(), "<script") || strings.Count(page.String(), "&lt;script src=x&gt;") != 4 {
		t.Errorf("the four fields are not all escaped:\n%s", &page)
	}
}
