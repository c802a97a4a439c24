package draw

import "encoding/binary"

// strip is rows of pixels, each so many bytes after the one before.
type strip struct {
	pixels []byte
	step   int
}

// copyKeyedRowsPlain copies rows of size bytes, but for the pixels that equal key.
func copyKeyedRowsPlain(to, from strip, size, rows int, key uint16) {
	for y := range rows {
		copyKeyed(to.pixels[y*to.step:][:size], from.pixels[y*from.step:][:size], key)
	}
}

// copyKeyed takes four pixels at a time, with no branch on their values.
func copyKeyed(to, from []byte, key uint16) {
	const lanes = 0x0001_0001_0001_0001
	const low, high = 0x7FFF * lanes, 0x8000 * lanes
	le, keys := binary.LittleEndian, uint64(key)*lanes
	i := 0
	for to = to[:len(from)]; i+8 <= len(from); i += 8 {
		s, d := le.Uint64(from[i:i+8]), to[i:i+8]
		differs := s ^ keys
		// Adding low carries into a lane's top bit if any other bit of the lane is set.
		opaque := ((differs&low + low | differs) & high >> 15) * 0xFFFF
		le.PutUint64(d, s&opaque|le.Uint64(d)&^opaque)
	}
	for ; i+2 <= len(from); i += 2 {
		if s := le.Uint16(from[i : i+2]); s != key {
			le.PutUint16(to[i:i+2], s)
		}
	}
}
