// Package tile is tilecast's lossless picture codec. docs/codec.md specifies the format.
package tile

// Picture is one frame, row by row with no padding. Exactly one of RGB565 and XRGB is set.
type Picture struct {
	Width, Height int
	RGB565        []uint16
	// XRGB holds 0x00RRGGBB. The top byte is ignored.
	XRGB []uint32
}
