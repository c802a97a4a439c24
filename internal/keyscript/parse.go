package keyscript

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/width"

	"github.com/tilecast/tilecast/proto/playpb"
)

var keysByName = map[string]playpb.Key{
	"0": playpb.Key_KEY_0, "1": playpb.Key_KEY_1, "2": playpb.Key_KEY_2, "3": playpb.Key_KEY_3,
	"4": playpb.Key_KEY_4, "5": playpb.Key_KEY_5, "6": playpb.Key_KEY_6, "7": playpb.Key_KEY_7,
	"8": playpb.Key_KEY_8, "9": playpb.Key_KEY_9, "*": playpb.Key_KEY_STAR, "#": playpb.Key_KEY_POUND,
	"up": playpb.Key_KEY_UP, "down": playpb.Key_KEY_DOWN,
	"left": playpb.Key_KEY_LEFT, "right": playpb.Key_KEY_RIGHT, "select": playpb.Key_KEY_SELECT,
	"softleft": playpb.Key_KEY_SOFT_LEFT, "softright": playpb.Key_KEY_SOFT_RIGHT,
}

var errLineShape = errors.New(`want "MS down KEY", "MS up KEY" or "MS tap X Y"`)

// Parse reads lines of "MS down KEY", "MS up KEY" and "MS tap X Y", in any order and letter case.
// A # where the line is otherwise empty or complete begins a comment.
func Parse(text string) (Script, error) {
	var steps []step
	// A Chinese input method types full-width digits and letters.
	for i, line := range strings.Split(width.Fold.String(text), "\n") {
		fields := strings.Fields(strings.ToLower(line))
		if len(fields) == 0 || isComment(fields[0]) {
			continue
		}
		next, err := parseLine(fields)
		if err != nil {
			return Script{}, fmt.Errorf("line %d, %.40q: %w", i+1, strings.TrimSpace(line), err)
		}
		steps = append(steps, next)
	}
	sortByTime(steps)
	steps = append(steps, liftFingers(steps)...)
	sortByTime(steps)
	return Script{steps: steps}, nil
}

func parseLine(fields []string) (step, error) {
	length := 3
	if len(fields) > 1 && fields[1] == "tap" {
		length = 4
	}
	if len(fields) < length || len(fields) > length && !isComment(fields[length]) {
		return step{}, errLineShape
	}
	ms, err := strconv.ParseUint(fields[0], 10, 32)
	if err != nil {
		return step{}, errors.New("the time must be a whole number of milliseconds, 0 or more")
	}
	input, err := parseInput(fields[1], fields[2:])
	return step{time.Duration(ms) * time.Millisecond, input}, err
}

func parseInput(verb string, args []string) (*playpb.Input, error) {
	if verb == "tap" {
		x, errX := strconv.ParseUint(args[0], 10, 16)
		y, errY := strconv.ParseUint(args[1], 10, 16)
		if errX != nil || errY != nil {
			return nil, errors.New("the position must be two whole numbers of pixels, 0 or more")
		}
		point := &playpb.Point{X: uint32(x), Y: uint32(y)}
		return &playpb.Input{Kind: &playpb.Input_TouchDown{TouchDown: point}}, nil
	}
	key, known := keysByName[args[0]]
	switch {
	case verb != "down" && verb != "up":
		return nil, errLineShape
	case !known:
		return nil, errors.New("the keys are 0-9, *, #, up, down, left, right, select, softleft and softright")
	case verb == "down":
		return keyDown(key), nil
	default:
		return keyUp(key), nil
	}
}

// liftFingers ends each tap after a short press, or just before the next tap if that is sooner.
func liftFingers(steps []step) []step {
	var lifts []step
	nextTap := Never
	for _, tap := range slices.Backward(steps) {
		if point := tap.input.GetTouchDown(); point != nil {
			at := max(tap.at, min(tap.at+shortPress, nextTap-time.Millisecond))
			lifts = append(lifts, step{at, &playpb.Input{Kind: &playpb.Input_TouchUp{TouchUp: point}}})
			nextTap = tap.at
		}
	}
	return lifts
}

func sortByTime(steps []step) {
	slices.SortStableFunc(steps, func(a, b step) int { return cmp.Compare(a.at, b.at) })
}

func isComment(field string) bool {
	return strings.HasPrefix(field, "#")
}

func keyDown(key playpb.Key) *playpb.Input {
	return &playpb.Input{Kind: &playpb.Input_KeyDown{KeyDown: key}}
}

func keyUp(key playpb.Key) *playpb.Input {
	return &playpb.Input{Kind: &playpb.Input_KeyUp{KeyUp: key}}
}
