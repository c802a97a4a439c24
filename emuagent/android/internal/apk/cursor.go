package apk

import "encoding/binary"

// cursor reads little-endian fields. Past the end it gives zeros, and sets a flag that it shares
// with every cursor cut from it, so that a parser need check only once.
type cursor struct {
	rest    []byte
	overrun *bool
}

func newCursor(data []byte) *cursor { return &cursor{data, new(false)} }

func (c *cursor) more() bool { return len(c.rest) > 0 && !*c.overrun }

// cut takes the next n bytes.
func (c *cursor) cut(n uint64) *cursor {
	if n > uint64(len(c.rest)) {
		c.rest, *c.overrun, n = nil, true, 0
	}
	part := &cursor{c.rest[:n], c.overrun}
	c.rest = c.rest[n:]
	return part
}

// from looks at what follows the next n bytes, and does not move.
func (c cursor) from(n uint64) *cursor {
	c.cut(n)
	return &c
}

// number takes an unsigned one of up to eight bytes.
func (c *cursor) number(bytes uint64) uint64 {
	var wide [8]byte
	copy(wide[:], c.cut(bytes).rest)
	return binary.LittleEndian.Uint64(wide[:])
}

// field takes a 32-bit length and that many bytes.
func (c *cursor) field() *cursor { return c.cut(c.number(4)) }
