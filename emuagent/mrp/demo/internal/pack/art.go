package main

import (
	"errors"
	"fmt"
	"strconv"
)

// transparent is the colour key, magenta in RGB565, that '.' stands for.
const transparent = 0xf81f

// palette gives each letter a colour in the light, and one for the shaded side of a mirrored sprite.
type palette map[byte][2]uint16

type sprite struct {
	name    string
	filters []string
	frames  []picture
	block   int // the first of the frames that rows now go to
}

// compileArt makes a member for each sprite in text art. README.md describes the notation.
func compileArt(source string, colours palette) ([]member, error) {
	var sprites []*sprite
	err := eachLine(source, func(words []string) error {
		switch {
		case words[0] == "colour":
			return colours.define(words[1:])
		case words[0] == "sprite" && len(words) > 1:
			sprites = append(sprites, &sprite{name: words[1], filters: words[2:]})
			return nil
		case len(sprites) == 0:
			return errors.New("no sprite has begun")
		}
		last := sprites[len(sprites)-1]
		switch {
		case words[0] == "variant" && len(words) > 1:
			sprites = append(sprites, &sprite{name: words[1], filters: words[2:], frames: last.frames, block: len(last.frames)})
		case words[0] == "more":
			last.block = len(last.frames)
		default:
			return last.addRow(words)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	var members []member
	for _, s := range sprites {
		data, err := s.encode(colours)
		if err != nil {
			return nil, fmt.Errorf("sprite %s: %w", s.name, err)
		}
		members = append(members, member{s.name + ".spr", data})
	}
	return members, nil
}

func (p palette) define(words []string) error {
	if len(words) < 2 || len(words) > 3 || len(words[0]) != 1 {
		return errors.New("want: colour LETTER RRGGBB [RRGGBB]")
	}
	var pair [2]uint16
	for i, hex := range []string{words[1], words[len(words)-1]} {
		rgb, err := strconv.ParseUint(hex, 16, 24)
		if err != nil {
			return fmt.Errorf("%q is not RRGGBB", hex)
		}
		pair[i] = uint16(rgb>>8&0xf800 | rgb>>5&0x07e0 | rgb>>3&0x001f)
	}
	p[words[0][0]] = pair
	return nil
}

// addRow takes one row of every frame in the block.
func (s *sprite) addRow(words []string) error {
	if len(s.frames) == s.block {
		s.frames = append(s.frames, make([]picture, len(words))...)
	}
	frames := s.frames[s.block:]
	if len(words) != len(frames) {
		return fmt.Errorf("this row has %d frames, but the first has %d", len(words), len(frames))
	}
	for i, word := range words {
		if first := s.frames[0]; len(first) > 0 && len(word) != first.width() {
			return fmt.Errorf("%q is %d wide, but the sprite is %d", word, len(word), first.width())
		}
		row := make([]dot, len(word))
		for x := range row {
			row[x].letter = word[x]
		}
		frames[i] = append(frames[i], row)
	}
	return nil
}

// encode writes little-endian words: width, height, the number of frames, and then their pixels.
func (s *sprite) encode(colours palette) ([]byte, error) {
	if len(s.frames) == 0 {
		return nil, errors.New("it has no pixels")
	}
	var data []byte
	for i, frame := range s.frames {
		if len(frame) != len(s.frames[0]) {
			return nil, fmt.Errorf("frame %d has %d rows, but the first has %d", i+1, len(frame), len(s.frames[0]))
		}
		frame, err := frame.filtered(s.filters)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			for _, n := range []int{frame.width(), len(frame), len(s.frames)} {
				data = le.AppendUint16(data, uint16(n))
			}
		}
		for _, row := range frame {
			for _, d := range row {
				colour, err := colours.colourOf(d)
				if err != nil {
					return nil, err
				}
				data = le.AppendUint16(data, colour)
			}
		}
	}
	return data, nil
}

func (p palette) colourOf(d dot) (uint16, error) {
	pair, ok := p[d.letter]
	switch {
	case d.empty():
		return transparent, nil
	case !ok:
		return 0, fmt.Errorf("%q has no colour", d.letter)
	case d.shaded:
		return pair[1], nil
	default:
		return pair[0], nil
	}
}
