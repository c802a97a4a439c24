// Package keyscript plays the part of a player: it gives timed inputs from a text or a seed.
package keyscript

import (
	"hash/maphash"
	"math"
	"slices"
	"time"

	"github.com/tilecast/tilecast/proto/playpb"
	"github.com/tilecast/tilecast/proto/tile"
)

// Never is when the next input of a finished script is due.
const Never = time.Duration(math.MaxInt64)

const shortPress = 120 * time.Millisecond

// Script is a plan of inputs that any number of players can follow. The zero Script has none.
type Script struct {
	steps    []step
	random   bool
	explores bool
	seed     uint64
}

type step struct {
	at    time.Duration
	input *playpb.Input
	// to is where a swipe ends.
	to *playpb.Point
}

// Random is the script that presses keys by the given seed.
func Random(seed uint64) Script {
	return Script{random: true, seed: seed}
}

// Explore is Random, but it also tries digits and the right soft key on a game that shows nothing new.
func Explore(seed uint64) Script {
	return Script{random: true, explores: true, seed: seed}
}

// WithoutExploring returns Random for Explore, and reports whether the script was that.
func (s Script) WithoutExploring() (plain Script, explored bool) {
	explored, s.explores = s.explores, false
	return s, explored
}

// Player follows a script once.
type Player struct {
	steps   []step
	presser *presser
	taken   uint32

	seen     map[uint64]struct{}
	hashSeed maphash.Seed
}

// Start returns a player at the script's beginning.
func (s Script) Start() *Player {
	player := &Player{steps: s.steps, seen: map[uint64]struct{}{}, hashSeed: maphash.MakeSeed()}
	if s.random {
		player.presser = newPresser(s.seed)
		player.presser.explores = s.explores
	}
	return player
}

// Due is the time of the next input, or Never.
func (p *Player) Due() time.Duration {
	switch {
	case p.presser != nil:
		return p.presser.due
	case len(p.steps) > 0:
		return p.steps[0].at
	default:
		return Never
	}
}

// Take returns the input that is due next, numbered from 1.
func (p *Player) Take() *playpb.Input {
	p.taken++
	if p.presser != nil {
		input := p.presser.take(len(p.seen))
		input.Number = p.taken
		return input
	}
	next := p.steps[0]
	p.steps = p.steps[1:]
	return &playpb.Input{Number: p.taken, Kind: next.input.GetKind()}
}

// See shows the player a picture. Random keys react to a game that shows nothing new.
func (p *Player) See(picture tile.Picture) {
	var hash maphash.Hash
	hash.SetSeed(p.hashSeed)
	hashPixels(&hash, picture.RGB565)
	hashPixels(&hash, picture.XRGB)
	p.seen[hash.Sum64()] = struct{}{}
}

// hashPixels goes by arrays, which are hashed as plain memory, many times faster than pixel by pixel.
func hashPixels[Pixel uint16 | uint32](hash *maphash.Hash, pixels []Pixel) {
	var run [512]Pixel
	for part := range slices.Chunk(pixels, len(run)) {
		copy(run[:], part)
		maphash.WriteComparable(hash, run)
	}
}

// DistinctPictures is how many different pictures the player has seen.
func (p *Player) DistinctPictures() int {
	return len(p.seen)
}
