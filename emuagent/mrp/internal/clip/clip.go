// Package clip turns a game's sound data into files that a browser can play.
package clip

import (
	"bytes"
	"encoding/binary"
)

// Playable says whether data starts as a MIDI, WAV or MP3 file does.
// Games mislabel their sounds, so only the content counts.
func Playable(data []byte) bool {
	if len(data) < 12 {
		return false
	}
	isRIFF := func(form string) bool { return bytes.HasPrefix(data, []byte("RIFF")) && string(data[8:12]) == form }
	isMIDI := bytes.HasPrefix(data, []byte("MThd")) || isRIFF("RMID")
	isMP3 := bytes.HasPrefix(data, []byte("ID3")) || data[0] == 0xFF && data[1]&0xE6 == 0xE2
	return isMIDI || isRIFF("WAVE") || isMP3
}

// HeaderSize is how many bytes WrapPCM adds.
const HeaderSize = 44

// WrapPCM makes a WAV file of the platform's raw sound: 8 kHz, 16 bits, one channel.
func WrapPCM(samples []byte) []byte {
	const rate, sampleBytes = 8000, 2
	samples = samples[:len(samples)&^1]
	le := binary.LittleEndian
	out := make([]byte, 0, HeaderSize+len(samples))
	out = le.AppendUint32(append(out, "RIFF"...), uint32(HeaderSize-8+len(samples)))
	out = le.AppendUint32(append(out, "WAVEfmt "...), 16)
	out = le.AppendUint16(out, 1) // Not compressed.
	out = le.AppendUint16(out, 1) // Channels.
	out = le.AppendUint32(out, rate)
	out = le.AppendUint32(out, rate*sampleBytes)
	out = le.AppendUint16(out, sampleBytes)
	out = le.AppendUint16(out, 8*sampleBytes)
	out = le.AppendUint32(append(out, "data"...), uint32(len(samples)))
	return append(out, samples...)
}
