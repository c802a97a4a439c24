package demo_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/internal/keyscript"
	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/proto/tile"
)

const (
	scoreFile  = "skylark1.sav"
	recordSize = 24

	white, row      = 0xffff, 0x29ac
	gold, markedRow = 0xff0b, 0x2ad6
)

// controls are the same acts by keys or by touch.
type controls struct {
	start, again, bomb, pause, rightSoftKey func(p *phone)
	// steer moves the ship sideways by about dx.
	steer func(p *phone, dx int)
}

func pressing(key playpb.Key) func(*phone) { return func(p *phone) { p.press(key) } }

func tapping(where func(width, height int) image.Point) func(*phone) {
	return func(p *phone) { p.tap(where(p.picture.Width, p.picture.Height)) }
}

func keys(confirm, left, right playpb.Key) controls {
	return controls{
		start: pressing(confirm), again: pressing(confirm), bomb: pressing(confirm),
		pause: pressing(playpb.Key_KEY_SOFT_RIGHT), rightSoftKey: pressing(playpb.Key_KEY_SOFT_RIGHT),
		steer: func(p *phone, dx int) {
			key := right
			if dx < 0 {
				key, dx = left, -dx
			}
			p.machine.Input(p.now, down(key))
			p.wait(time.Duration(dx) * 10 * time.Millisecond)
			p.send(up(key))
			p.wait(100 * time.Millisecond)
		},
	}
}

var ways = map[string]controls{
	"arrows": keys(playpb.Key_KEY_SELECT, playpb.Key_KEY_LEFT, playpb.Key_KEY_RIGHT),
	"digits": keys(playpb.Key_KEY_5, playpb.Key_KEY_4, playpb.Key_KEY_6),
	"touch": {
		start:        tapping(func(w, h int) image.Point { return image.Pt(w/2, h/2) }),
		again:        tapping(func(_, h int) image.Point { return image.Pt(30, h-8) }),
		bomb:         tapping(func(w, h int) image.Point { return image.Pt(w-17, h-17) }),
		pause:        tapping(func(w, _ int) image.Point { return image.Pt(w-10, 8) }),
		rightSoftKey: tapping(func(w, h int) image.Point { return image.Pt(w-30, h-8) }),
		steer: func(p *phone, dx int) {
			from, to := image.Pt(88, 100), image.Pt(88+dx, 100)
			p.send(touchDown(from), touchMove(to), touchUp(to))
			p.wait(300 * time.Millisecond)
		},
	},
}

func (p *phone) weaveUntilGameOver(way controls) {
	p.t.Helper()
	for deadline := p.now + 5*time.Minute; !p.shows("GAME OVER"); {
		if p.now > deadline {
			p.t.Fatal("the game does not end")
		}
		for _, dx := range []int{-60, 60, 60, -60} {
			way.steer(p, dx)
		}
	}
}

func (p *phone) savedScore(rank int) int {
	return int(binary.LittleEndian.Uint32(p.machine.Saves()[scoreFile][rank*recordSize:]))
}

func TestSkylarkAnswersItsControls(t *testing.T) {
	for name, way := range ways {
		t.Run(name, func(t *testing.T) {
			onEachScreen(t, func(t *testing.T, size image.Point) {
				p := boot(t, "demo", size, nil)
				p.wantText("PRESS OK OR TAP")
				way.start(p)
				p.wantText("STAGE 1")

				before := p.ship()
				way.steer(p, -40)
				if moved := p.ship().Sub(before); moved.X < -44 || moved.X > -36 || moved.Y != 0 {
					t.Errorf("the ship moved by %v", moved)
				}

				way.pause(p)
				p.wantText("PAUSED")
				if n := p.changesDuring(time.Second); n != 0 || last[emu.Sound](p).Clip != nil {
					t.Errorf("%d changes while paused, or the music went on", n)
				}
				way.start(p)
				if n := p.changesDuring(time.Second); n < 23 || n > 26 {
					t.Errorf("%d frames a second", n)
				}

				way.bomb(p)
				p.wait(100 * time.Millisecond)
				if boom := last[emu.Sound](p); !bytes.HasPrefix(boom.Clip, []byte("RIFF")) || len(boom.Clip) < 4000 {
					t.Errorf("the bomb sounds like %d bytes of %.4q", len(boom.Clip), boom.Clip)
				}
			})
		})
	}
}

func TestSkylarkNoticesAPressBetweenTwoFrames(t *testing.T) {
	p := boot(t, "demo", portrait, nil)
	p.press(playpb.Key_KEY_SOFT_LEFT)
	before := p.ship()
	p.machine.Input(p.now, down(playpb.Key_KEY_UP))
	p.send(up(playpb.Key_KEY_UP))
	if moved := p.ship().Sub(before); moved != image.Pt(0, -4) {
		t.Errorf("the ship moved by %v", moved)
	}
}

func TestSkylarkKeepsASignedScore(t *testing.T) {
	const pilot = "小云Li"
	for name, size := range map[string]image.Point{"arrows": portrait, "touch": {176, 220}} {
		t.Run(name, func(t *testing.T) {
			way := ways[name]
			p := boot(t, "demo", size, nil)
			way.start(p)
			p.weaveUntilGameOver(way)
			score := p.savedScore(0)
			if score == 0 {
				t.Fatal("no score was saved")
			}
			p.wantName("Pilot", gold, markedRow)

			way.rightSoftKey(p)
			if n := p.changesDuring(time.Second); n < 23 {
				t.Errorf("%d frames a second behind the name box", n)
			}
			p.answer(&playpb.Answer{Text: "declined"})
			p.wantName("Pilot", gold, markedRow)
			way.rightSoftKey(p)
			p.answer(&playpb.Answer{Accepted: true, Text: pilot})
			p.wantName(pilot, gold, markedRow)

			way.again(p)
			p.wantText("STAGE 1")

			p = boot(t, "demo", size, p.machine.Saves())
			way.rightSoftKey(p)
			p.wantText("BEST PILOTS", fmt.Sprintf("%06d", score))
			p.wantName(pilot, white, row)
		})
	}
}

func TestSkylarkRanksANewScore(t *testing.T) {
	old := []int{900_000, 800_000, 3, 2, 1}
	file := make([]byte, len(old)*recordSize+20)
	for rank, score := range old {
		binary.LittleEndian.PutUint32(file[rank*recordSize:], uint32(score))
	}
	p := boot(t, "demo", image.Pt(320, 240), emu.Files{scoreFile: file})
	p.press(playpb.Key_KEY_SELECT)
	p.weaveUntilGameOver(ways["digits"])
	var got []int
	for rank := range old {
		got = append(got, p.savedScore(rank))
	}
	if got[2] <= 3 || !slices.Equal(got, []int{900_000, 800_000, got[2], 3, 2}) {
		t.Errorf("the table is %v", got)
	}
}

// dodge flies for a second, and tries other courses while the ship gets hit.
func (p *phone) dodge(dice *rand.Rand) {
	rewind := p.bookmark()
	for range 12 {
		rewind()
		// A drag into a corner first makes the second one absolute.
		corner, goal := portrait.Sub(image.Pt(1, 1)), image.Pt(50+dice.IntN(120), 190+dice.IntN(80))
		for _, input := range []*playpb.Input{
			touchDown(image.Pt(0, 0)), touchMove(corner), touchMove(goal), touchUp(goal),
		} {
			p.machine.Input(p.now, input)
		}
		p.wait(time.Second)
		if len(all[emu.Vibration](p)) == 0 {
			return
		}
	}
}

func TestSkylarkFlagshipCanBeBeaten(t *testing.T) {
	p := boot(t, "demo", portrait, nil)
	p.press(playpb.Key_KEY_SELECT)
	dice := rand.New(rand.NewPCG(1, 1))
	for _, banner := range []string{"WARNING", "STAGE CLEAR", "STAGE 2"} {
		for !p.shows(banner) {
			if p.now > 3*time.Minute || len(p.machine.Saves()) > 0 {
				t.Fatalf("no %q by %v", banner, p.now)
			}
			p.dodge(dice)
		}
	}
}

func TestSkylarkNeverStandsStillUnderRandomKeys(t *testing.T) {
	p := boot(t, "demo", portrait, nil)
	player := keyscript.Random(1).Start()
	p.onFrame = func(_, fresh tile.Picture) { player.See(fresh) }
	for p.now < 90*time.Second {
		before := player.DistinctPictures()
		for end := p.now + time.Second; p.now < end; p.wait(20 * time.Millisecond) {
			for player.Due() <= p.now {
				p.machine.Input(p.now, player.Take())
			}
		}
		if n := player.DistinctPictures() - before; n < 20 {
			t.Fatalf("%d new pictures in the second before %v", n, p.now)
		}
	}
	if len(p.machine.Saves()) == 0 {
		t.Error("no game ended, so the screens after one went untested")
	}
}
