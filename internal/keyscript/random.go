package keyscript

import (
	"math/rand/v2"
	"time"

	"github.com/tilecast/tilecast/proto/playpb"
)

const (
	firstPress     = 2 * time.Second
	openingSelects = 5
	openingWait    = 1200 * time.Millisecond
	menusEnd       = 16 * time.Second
	// exploreAfter is a number of presses that changed nothing. The left soft key is twice among them.
	exploreAfter = 6
	stuckAfter   = 3 * time.Second
)

// playKeys lists each key as often as its weight.
var playKeys = []playpb.Key{
	playpb.Key_KEY_SELECT, playpb.Key_KEY_SELECT, playpb.Key_KEY_SELECT,
	playpb.Key_KEY_RIGHT, playpb.Key_KEY_RIGHT, playpb.Key_KEY_RIGHT,
	playpb.Key_KEY_LEFT, playpb.Key_KEY_UP, playpb.Key_KEY_DOWN, playpb.Key_KEY_5,
}

// rareKeys are those at which a few games wait. The right soft key is not the first, since it also quits many.
var rareKeys = []playpb.Key{
	playpb.Key_KEY_1, playpb.Key_KEY_5, playpb.Key_KEY_0, playpb.Key_KEY_SOFT_RIGHT, playpb.Key_KEY_2, playpb.Key_KEY_POUND,
	playpb.Key_KEY_STAR, playpb.Key_KEY_3, playpb.Key_KEY_4, playpb.Key_KEY_6, playpb.Key_KEY_7, playpb.Key_KEY_8, playpb.Key_KEY_9,
}

// presser makes the random keys: it gets through a game's opening and menus, then plays.
type presser struct {
	rng      *rand.Rand
	due      time.Duration
	held     playpb.Key
	explores bool

	presses        int
	picturesBefore int // distinct pictures at the last press
	stalePresses   int // presses in a row before which nothing new appeared
}

func newPresser(seed uint64) *presser {
	return &presser{rng: rand.New(rand.NewPCG(seed, 0)), due: firstPress}
}

func (p *presser) take(distinctPictures int) *playpb.Input {
	if key := p.held; key != playpb.Key_KEY_UNSPECIFIED {
		p.held = playpb.Key_KEY_UNSPECIFIED
		p.due += p.wait()
		return keyUp(key)
	}
	p.stalePresses++
	if distinctPictures > p.picturesBefore {
		p.stalePresses = 0
	}
	p.picturesBefore = distinctPictures
	p.held = p.chooseKey()
	p.presses++
	p.due += p.hold(p.held)
	return keyDown(p.held)
}

func (p *presser) chooseKey() playpb.Key {
	// Many games ask "sound on?", which only a soft key answers.
	stuck := p.due > stuckAfter && p.stalePresses%3 == 2
	switch {
	case p.explores && p.stalePresses >= exploreAfter && (p.stalePresses-exploreAfter)%(2*len(rareKeys)) < len(rareKeys):
		return rareKeys[(p.stalePresses-exploreAfter)%len(rareKeys)]
	case p.presses == 0, stuck:
		return playpb.Key_KEY_SOFT_LEFT
	case p.due < menusEnd:
		return playpb.Key_KEY_SELECT
	default:
		return playKeys[p.rng.IntN(len(playKeys))]
	}
}

func (p *presser) wait() time.Duration {
	switch {
	case p.presses <= openingSelects:
		return openingWait
	case p.due < menusEnd:
		return p.between(280, 480)
	default:
		return p.between(80, 280)
	}
}

func (p *presser) hold(key playpb.Key) time.Duration {
	switch key {
	case playpb.Key_KEY_UP, playpb.Key_KEY_DOWN, playpb.Key_KEY_LEFT, playpb.Key_KEY_RIGHT:
		return p.between(200, 800)
	default:
		return shortPress
	}
}

func (p *presser) between(leastMS, mostMS int) time.Duration {
	return time.Duration(leastMS+p.rng.IntN(mostMS-leastMS+1)) * time.Millisecond
}
