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

var errLineShape = errors.New(`want "MS down KEY", "MS up KEY", "MS tap X Y" or "MS swipe X Y X Y"`)

// Parse reads lines of "MS down KEY", "MS up KEY", "MS tap X Y" and "MS swipe X Y X Y", in any order and letter case.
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
	steps = append(steps, finishTouches(steps)...)
	sortByTime(steps)
	return Script{steps: steps}, nil
}

func parseLine(fields []string) (step, error) {
	length := 3
	if len(fields) > 1 && fields[1] == "tap" {
		length = 4
	}
	if len(fields) > 1 && fields[1] == "swipe" {
		length = 6
	}
	if len(fields) < length || len(fields) > length && !isComment(fields[length]) {
		return step{}, errLineShape
	}
	ms, err := strconv.ParseUint(fields[0], 10, 32)
	if err != nil {
		return step{}, errors.New("the time must be a whole number of milliseconds, 0 or more")
	}
	next := step{at: time.Duration(ms) * time.Millisecond}
	next.input, err = parseInput(fields[1], fields[2:])
	if err == nil && fields[1] == "swipe" {
		next.to, err = parsePoint(fields[4:])
	}
	return next, err
}

func parsePoint(args []string) (*playpb.Point, error) {
	x, errX := strconv.ParseUint(args[0], 10, 16)
	y, errY := strconv.ParseUint(args[1], 10, 16)
	if errX != nil || errY != nil {
		return nil, errors.New("the position must be two whole numbers of pixels, 0 or more")
	}
	return &playpb.Point{X: uint32(x), Y: uint32(y)}, nil
}

func parseInput(verb string, args []string) (*playpb.Input, error) {
	if verb == "tap" || verb == "swipe" {
		point, err := parsePoint(args)
		return &playpb.Input{Kind: &playpb.Input_TouchDown{TouchDown: point}}, err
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

// finishTouches moves the finger of each swipe, and lifts that of each touch. It hurries if the next touch comes soon.
func finishTouches(steps []step) []step {
	const swipeTime, swipeMoves = 200 * time.Millisecond, 5
	var more []step
	nextTouch := Never
	for _, touch := range slices.Backward(steps) {
		from := touch.input.GetTouchDown()
		if from == nil {
			continue
		}
		to, length, moves := from, shortPress, 0
		if touch.to != nil {
			to, length, moves = touch.to, swipeTime, swipeMoves
		}
		length = max(0, min(length, nextTouch-time.Millisecond-touch.at))
		for i := 1; i <= moves; i++ {
			between := func(a, b uint32) uint32 { return uint32(int(a) + (int(b)-int(a))*i/moves) }
			move := &playpb.Input_TouchMove{TouchMove: &playpb.Point{X: between(from.GetX(), to.GetX()), Y: between(from.GetY(), to.GetY())}}
			more = append(more, step{at: touch.at + length*time.Duration(i)/swipeMoves, input: &playpb.Input{Kind: move}})
		}
		more = append(more, step{at: touch.at + length, input: &playpb.Input{Kind: &playpb.Input_TouchUp{TouchUp: to}}})
		nextTouch = touch.at
	}
	return more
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
