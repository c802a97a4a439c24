package main

import "encoding/binary"

const (
	drumChannel  = 9
	ticksPerStep = 12
	releaseTicks = 2 // of silence before the next note, so that repeated ones are heard apart

	noteOn        = 0x90
	controlChange = 0xb0
	programChange = 0xc0
	channelVolume = 7
	meta          = 0xff
	setTempo      = 0x51
	endOfTrack    = 0x2f
)

func (s *song) midiFile() []byte {
	const format = 1
	header := be.AppendUint16(be.AppendUint16(nil, format), uint16(1+len(s.tracks)))
	file := chunk(be, "MThd", be.AppendUint16(header, 4*ticksPerStep))

	beat := 60_000_000 / s.beatsPerMinute // in microseconds
	file = append(file, chunk(be, "MTrk", []byte{
		0, meta, setTempo, 3, byte(beat >> 16), byte(beat >> 8), byte(beat),
		0, meta, endOfTrack, 0,
	})...)
	for i, t := range s.tracks {
		channel := byte(i)
		if t.drums {
			channel = drumChannel
		}
		file = append(file, chunk(be, "MTrk", t.events(channel))...)
	}
	return file
}

func (t *track) events(channel byte) []byte {
	data := []byte{0, programChange | channel, t.program, 0, controlChange | channel, channelVolume, t.volume}
	var step, written int
	var status byte
	event := func(tick int, newStatus byte, arguments ...byte) {
		data = appendVariableLength(data, tick-written)
		if newStatus != status {
			data = append(data, newStatus)
		}
		data = append(data, arguments...)
		written, status = tick, newStatus
	}
	for _, c := range t.chords {
		velocity := byte(84)
		if step%4 == 0 {
			velocity = 104 // An accent on the beat.
		}
		for _, key := range c.keys {
			event(step*ticksPerStep, noteOn|channel, key, velocity)
		}
		step += c.steps
		for _, key := range c.keys {
			event(step*ticksPerStep-releaseTicks, noteOn|channel, key, 0)
		}
	}
	event(step*ticksPerStep, meta, endOfTrack, 0)
	return data
}

// appendVariableLength writes 7 bits a byte, most significant first.
func appendVariableLength(data []byte, n int) []byte {
	for shift := 21; shift > 0; shift -= 7 {
		if n>>shift != 0 {
			data = append(data, byte(n>>shift)|0x80)
		}
	}
	return append(data, byte(n)&0x7f)
}

// chunk is the framing that MIDI and WAV files share.
func chunk(order binary.AppendByteOrder, name string, data []byte) []byte {
	return append(order.AppendUint32([]byte(name), uint32(len(data))), data...)
}
