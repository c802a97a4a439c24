package keyscript

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/proto/tile"
)

func describe(script Script) string {
	var lines []string
	for player := script.Start(); player.Due() != Never; {
		at, input := player.Due(), player.Take()
		what := ""
		switch kind := input.GetKind().(type) {
		case *playpb.Input_KeyDown:
			what = "+" + kind.KeyDown.String()
		case *playpb.Input_KeyUp:
			what = "-" + kind.KeyUp.String()
		case *playpb.Input_TouchDown:
			what = fmt.Sprintf("+%d,%d", kind.TouchDown.GetX(), kind.TouchDown.GetY())
		case *playpb.Input_TouchMove:
			what = fmt.Sprintf(">%d,%d", kind.TouchMove.GetX(), kind.TouchMove.GetY())
		case *playpb.Input_TouchUp:
			what = fmt.Sprintf("-%d,%d", kind.TouchUp.GetX(), kind.TouchUp.GetY())
		}
		lines = append(lines, fmt.Sprint(input.GetNumber(), "@", at.Milliseconds(), what))
	}
	return strings.Join(lines, " ")
}

func TestLinesAsPeopleTypeThem(t *testing.T) {
	const clean = "100 down #\n200 up #\n300 tap 5 6\n350 tap 7 8\n900 down softleft\n"
	const want = "1@100+KEY_POUND 2@200-KEY_POUND 3@300+5,6 4@349-5,6 5@350+7,8 6@470-7,8 7@900+KEY_SOFT_LEFT"
	for name, text := range map[string]string{
		"clean":          clean,
		"tabs, capitals": strings.ToUpper(strings.ReplaceAll(strings.TrimSpace(clean), " ", " \t")),
		"input method":   strings.Replace(clean, "100 down #", "１００　down ＃", 1),
		"comments":       "# the menu\n\n" + strings.ReplaceAll(clean, "\n", " # why\n"),
		"out of order":   "900 down softleft\n350 tap 7 8\n100 down #\n300 tap 5 6\n200 up #",
	} {
		if script, err := Parse(text); err != nil || describe(script) != want {
			t.Errorf("%s: %s, %v", name, describe(script), err)
		}
	}
}

func TestASwipeMovesInSteps(t *testing.T) {
	const want = "1@100+100,0 2@140>80,10 3@180>60,20 4@220>40,30 5@260>20,40 6@300>0,50 7@300-0,50"
	if script, err := Parse("100 swipe 100 0 0 50"); err != nil || describe(script) != want {
		t.Errorf("%s, %v", describe(script), err)
	}
}

func TestExploringTriesMoreKeysOnlyOnAStillScreen(t *testing.T) {
	if !slices.Equal(pressesOfScript(Explore(1), true), pressesOf(1, true)) {
		t.Error("a game that moves got other keys than random ones")
	}
	still := pressesOfScript(Explore(1), false)
	for name := range strings.FieldsSeq("0 1 2 3 4 5 6 7 8 9 * # softleft softright") {
		if !slices.ContainsFunc(still, func(p press) bool { return p.key == keysByName[name] && p.at < 20*time.Second }) {
			t.Errorf("%s was not tried in 20 s", name)
		}
	}
}

func TestBadLinesNameTheirCause(t *testing.T) {
	for line, cause := range map[string]string{
		"5 down":          "MS down KEY",
		"5 press up":      "MS down KEY",
		"5 down up now":   "MS down KEY",
		"5 down enter":    "the keys are",
		"-5 down up":      "milliseconds",
		"1.5 down up":     "milliseconds",
		"5 tap 1":         "MS tap X Y",
		"5 swipe 1 2 3":   "MS swipe X Y X Y",
		"5 swipe 1 2 3 x": "pixels",
		"5 tap -1 2":      "pixels",
	} {
		if _, err := Parse("1 down 1\n" + line); err == nil || !strings.Contains(err.Error(), "line 2") || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: %v", line, err)
		}
	}
}

type press struct {
	key        playpb.Key
	at         time.Duration
	wait, hold time.Duration
}

// pressesOf plays a minute against a game that either always or never shows something new.
func pressesOf(seed uint64, animated bool) []press { return pressesOfScript(Random(seed), animated) }

func pressesOfScript(script Script, animated bool) (presses []press) {
	player := script.Start()
	for released := time.Duration(0); released < time.Minute; {
		if animated {
			player.See(tile.Picture{Width: 1, Height: 1, RGB565: []uint16{uint16(len(presses))}})
		}
		at, down := player.Due(), player.Take()
		presses = append(presses, press{down.GetKeyDown(), at, at - released, player.Due() - at})
		released = player.Due()
		if player.Take().GetKeyUp() != down.GetKeyDown() {
			panic("a key stayed down")
		}
	}
	return presses
}

func TestRandomKeysFollowTheirRules(t *testing.T) {
	const ms = time.Millisecond
	arrows := []playpb.Key{playpb.Key_KEY_UP, playpb.Key_KEY_DOWN, playpb.Key_KEY_LEFT, playpb.Key_KEY_RIGHT}
	presses := pressesOf(1, true)
	used := map[playpb.Key]bool{}
	for i, p := range presses {
		var ok bool
		switch selects := p.key == playpb.Key_KEY_SELECT && p.hold == 120*ms; {
		case i == 0:
			ok = p == press{playpb.Key_KEY_SOFT_LEFT, 2000 * ms, 2000 * ms, 120 * ms}
		case i <= 5:
			ok = selects && p.wait == 1200*ms
		case p.at < 16*time.Second:
			ok = selects && p.wait >= 280*ms && p.wait <= 480*ms
		default:
			used[p.key] = true
			rightHold := p.hold == 120*ms
			if slices.Contains(arrows, p.key) {
				rightHold = p.hold >= 200*ms && p.hold <= 800*ms
			}
			ok = rightHold && p.wait >= 80*ms && (p.wait <= 280*ms || p.at-p.wait < 16*time.Second)
		}
		if !ok {
			t.Errorf("press %d is %+v", i, p)
		}
	}
	if len(used) != 6 || used[playpb.Key_KEY_SOFT_LEFT] {
		t.Errorf("play used %v", used)
	}
	if !slices.Equal(presses, pressesOf(1, true)) || slices.Equal(presses, pressesOf(2, true)) {
		t.Error("the seed does not decide the keys")
	}
}

func TestRandomKeysTryTheSoftKeyOnAStillScreen(t *testing.T) {
	for i, p := range pressesOf(1, false) {
		if want := i == 0 || i%3 == 1; (p.key == playpb.Key_KEY_SOFT_LEFT) != want {
			t.Errorf("press %d is %v", i+1, p.key)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("1 down #\n# c\n5 tap 1 2 # d\n5 tap 3 4")
	f.Fuzz(func(t *testing.T, text string) {
		script, err := Parse(text)
		if err == nil && !slices.IsSortedFunc(script.steps, func(a, b step) int { return int(a.at - b.at) }) {
			t.Error("the steps are out of order")
		}
	})
}
