package tile

import "math/bits"

const (
	blockSize   = 2 * tileSize
	blockPixels = blockSize * blockSize
)

// block is a square of four tiles, as the cache keeps it. It never changes.
type block struct {
	digest uint64
	format pixelFormat
	pixels []byte // little-endian, row by row
}

// newBlock copies the block at the start of a plane.
func newBlock[P pixel](format pixelFormat, plane []P, stride int) *block {
	b := &block{digest: digestOf(format, plane, stride), format: format}
	b.pixels = make([]byte, 0, blockPixels*int(format))
	for y := range blockSize {
		for _, p := range plane[y*stride:][:blockSize] {
			b.pixels = append(b.pixels, byte(p), byte(p>>8))
			if format == rgb888 {
				b.pixels = append(b.pixels, byte(uint32(p)>>16))
			}
		}
	}
	return b
}

func (b *block) colorAt(i int) uint32 {
	p := b.pixels[i*int(b.format):]
	color := uint32(p[0]) | uint32(p[1])<<8
	if b.format == rgb888 {
		color |= uint32(p[2]) << 16
	}
	return color
}

// intact reports whether the pixels still have the digest.
func (b *block) intact() bool {
	var colors [blockPixels]uint32
	for i := range colors {
		colors[i] = b.colorAt(i)
	}
	return digestOf(b.format, colors[:], blockSize) == b.digest
}

// digestOf names the block at the start of a plane. The digest need not resist forgery: a cache
// belongs to one player, and the checksum catches a block that is not the one meant.
func digestOf[P pixel](format pixelFormat, plane []P, stride int) uint64 {
	high, low := uint32(format), uint32(format)
	for y := range blockSize {
		for _, p := range plane[y*stride:][:blockSize] {
			high = stir(high, uint32(p))
			low = bits.RotateLeft32((low^uint32(p))*0x85ebca6b, 13) + high
		}
	}
	return uint64(high)<<32 | uint64(low)
}
