package main

import (
	"errors"
	"fmt"
	"strings"
)

const stepsPerBar = 16

var (
	semitones = map[string]int{
		"C": 0, "C#": 1, "Db": 1, "D": 2, "D#": 3, "Eb": 3, "E": 4, "F": 5, "F#": 6, "Gb": 6,
		"G": 7, "G#": 8, "Ab": 8, "A": 9, "A#": 10, "Bb": 10, "B": 11,
	}
	drumKeys = map[string]byte{
		"kick": 36, "snare": 38, "hat": 42, "lowtom": 45, "openhat": 46, "tom": 48, "crash": 49,
	}
)

type song struct {
	beatsPerMinute int
	phrases        map[string][]string
	tracks         []*track
}

type track struct {
	drums           bool
	program, volume byte
	chords          []chord
	steps           int // its length so far
}

// chord is keys that sound together for a number of sixteenth notes. With no keys it is a rest.
type chord struct {
	keys  []byte
	steps int
}

// compileSong makes a General MIDI file. README.md describes the notation.
func compileSong(source string) ([]byte, error) {
	s := song{beatsPerMinute: 120, phrases: map[string][]string{}}
	if err := eachLine(source, s.readLine); err != nil {
		return nil, err
	}
	if len(s.tracks) == 0 || len(s.tracks) > drumChannel {
		return nil, fmt.Errorf("a song has 1 to %d tracks, not %d", drumChannel, len(s.tracks))
	}
	for i, t := range s.tracks {
		if t.steps != s.tracks[0].steps {
			return nil, fmt.Errorf("track %d lasts %d sixteenths, but the first lasts %d", i+1, t.steps, s.tracks[0].steps)
		}
	}
	return s.midiFile(), nil
}

func (s *song) readLine(words []string) error {
	switch {
	case words[0] == "tempo":
		n, err := numbers(words[1:], 1, 20, 400)
		if err != nil {
			return err
		}
		s.beatsPerMinute = n[0]
	case words[0] == "track":
		n, err := numbers(words[1:], 2, 0, 127)
		if err != nil {
			return err
		}
		s.tracks = append(s.tracks, &track{program: byte(n[0]), volume: byte(n[1])})
	case words[0] == "drums":
		n, err := numbers(words[1:], 1, 0, 127)
		if err != nil {
			return err
		}
		s.tracks = append(s.tracks, &track{drums: true, volume: byte(n[0])})
	case len(words) > 2 && words[1] == "=":
		s.phrases[words[0]] = s.expand(words[2:])
	case len(s.tracks) == 0:
		return errors.New("notes come before any track")
	default:
		for _, word := range s.expand(words) {
			if err := s.tracks[len(s.tracks)-1].add(word); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *song) expand(words []string) []string {
	var expanded []string
	for _, word := range words {
		if phrase, ok := s.phrases[word]; ok {
			expanded = append(expanded, phrase...)
		} else {
			expanded = append(expanded, word)
		}
	}
	return expanded
}

func (t *track) add(word string) error {
	if word == "|" {
		if t.steps%stepsPerBar != 0 {
			return fmt.Errorf("a bar line falls %d sixteenths into bar %d", t.steps%stepsPerBar, t.steps/stepsPerBar+1)
		}
		return nil
	}
	var c chord
	names, length, hasLength := strings.Cut(word, ":")
	switch {
	case hasLength:
		var err error
		if c.steps, err = number(length, 1, 4*stepsPerBar); err != nil {
			return err
		}
	case len(t.chords) > 0:
		c.steps = t.chords[len(t.chords)-1].steps
	default:
		return fmt.Errorf("%q opens a track, so it needs a length", word)
	}
	if names != "-" {
		for name := range strings.SplitSeq(names, "+") {
			key, err := midiKey(name)
			if err != nil {
				return err
			}
			c.keys = append(c.keys, key)
		}
	}
	t.chords = append(t.chords, c)
	t.steps += c.steps
	return nil
}

func midiKey(name string) (byte, error) {
	if key, ok := drumKeys[name]; ok {
		return key, nil
	}
	pitch := strings.TrimRight(name, "0123456789")
	semitone, ok := semitones[pitch]
	octave, err := number(name[len(pitch):], 0, 8)
	if !ok || err != nil {
		return 0, fmt.Errorf("%q is not a note, a drum or a phrase", name)
	}
	return byte(12*(octave+1) + semitone), nil
}
