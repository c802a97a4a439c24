package tile

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// The ways in which Decode fails. Each calls for a new stream.
var (
	ErrDamaged       = errors.New("tile: the data is damaged")
	ErrChecksum      = errors.New("tile: the picture does not match its checksum")
	ErrVersion       = errors.New("tile: the format is of an unknown version")
	ErrAwaitingStart = errors.New("tile: waiting for a frame that starts a stream")
)

const (
	streamVersion = 2
	// startMark opens the first frame of a stream. The range coder never starts with it.
	startMark  = 0xff
	headerSize = 12

	tileSize = 8

	maxHistory = 255
	// maxHistoryBytes bounds what a stream can make a decoder keep.
	maxHistoryBytes = 32 << 20
)

// pixel is a colour as RGB565 or as 0x00RRGGBB.
type pixel interface{ uint16 | uint32 }

// pixelFormat is the number of bytes in a colour.
type pixelFormat uint8

const (
	rgb565 pixelFormat = 2
	rgb888 pixelFormat = 3
)

func (f pixelFormat) known() bool { return f == rgb565 || f == rgb888 }

// shape is what all the pictures of a stream have in common.
type shape struct {
	width, height int
	format        pixelFormat
}

func shapeOf(p Picture) shape {
	if len(p.RGB565) > 0 {
		return shape{p.Width, p.Height, rgb565}
	}
	return shape{p.Width, p.Height, rgb888}
}

// tiles returns the number of tile columns and rows.
func (s shape) tiles() (cols, rows int) {
	return (s.width + tileSize - 1) / tileSize, (s.height + tileSize - 1) / tileSize
}

// framesIn returns how many pictures fit in so many bytes, at 2 or 4 bytes a pixel.
func (s shape) framesIn(bytes int) int {
	cols, rows := s.tiles()
	size := cols * rows * tileSize * tileSize * 2
	if s.format == rgb888 {
		size *= 2
	}
	return min(bytes/size, maxHistory)
}

// header opens a stream.
type header struct {
	shape
	history int
	listID  uint32 // of the cache list that the stream draws on, or 0
}

func (h header) appendTo(out []byte) []byte {
	out = append(out, startMark, streamVersion)
	out = binary.LittleEndian.AppendUint16(out, uint16(h.width))
	out = binary.LittleEndian.AppendUint16(out, uint16(h.height))
	out = append(out, byte(h.format), byte(h.history))
	return binary.LittleEndian.AppendUint32(out, h.listID)
}

func parseHeader(data []byte) (header, error) {
	if len(data) > 1 && data[1] != streamVersion {
		return header{}, fmt.Errorf("%w: the stream is version %d, not %d", ErrVersion, data[1], streamVersion)
	}
	if len(data) < headerSize {
		return header{}, fmt.Errorf("%w: the header is cut short", ErrDamaged)
	}
	h := header{
		shape: shape{
			width:  int(binary.LittleEndian.Uint16(data[2:])),
			height: int(binary.LittleEndian.Uint16(data[4:])),
			format: pixelFormat(data[6]),
		},
		history: int(data[7]),
		listID:  binary.LittleEndian.Uint32(data[8:]),
	}
	switch {
	case !sizeFits(h.width, h.height):
		return header{}, fmt.Errorf("%w: a picture of %dx%d", ErrDamaged, h.width, h.height)
	case !h.format.known():
		return header{}, fmt.Errorf("%w: pixel format %d", ErrDamaged, h.format)
	case h.history < 1 || h.history > h.framesIn(maxHistoryBytes):
		return header{}, fmt.Errorf("%w: a history of %d frames", ErrDamaged, h.history)
	}
	return h, nil
}
