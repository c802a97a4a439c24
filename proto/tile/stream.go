package tile

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"slices"
)

// The ways in which Decode fails.
var (
	ErrDamaged       = errors.New("tile: the stream is damaged")
	ErrChecksum      = errors.New("tile: the picture does not match its checksum")
	ErrVersion       = errors.New("tile: the format is of an unknown version")
	ErrAwaitingStart = errors.New("tile: waiting for a frame that starts a stream")
)

// EncoderConfig holds the parameters of one stream.
type EncoderConfig struct {
	// History is how many past frames may be copied from. 0 picks the default.
	History int
	// CacheList is the player's Cache.List. A bad one counts as empty.
	CacheList []byte
}

// Encoder codes one stream of pictures as runs of kept and filled pixels.
type Encoder struct {
	last Picture
	out  []byte
}

// NewEncoder returns an encoder whose first frame starts a stream.
func NewEncoder(EncoderConfig) *Encoder { return &Encoder{} }

// Encode returns the coded frame, valid until the next call, or nil if p equals the last picture.
func (e *Encoder) Encode(p Picture) ([]byte, error) {
	if err := p.validate(); err != nil {
		return nil, err
	}
	if p.Equal(e.last) {
		return nil, nil
	}
	out := append(e.out[:0], 0)
	if p.Width != e.last.Width || p.Height != e.last.Height {
		e.last = Picture{Width: p.Width, Height: p.Height, XRGB: make([]uint32, p.Width*p.Height)}
		out = append(out[:0], 0xff, byte(p.Width), byte(p.Width>>8), byte(p.Height), byte(p.Height>>8))
	}
	last := e.last.XRGB
	for i := 0; i < len(last); {
		start, c := i, p.colorAt(i)
		if c == last[i] {
			for i < len(last) && p.colorAt(i) == last[i] {
				i++
			}
			out = binary.AppendUvarint(out, uint64(i-start)<<1)
			continue
		}
		for ; i < len(last) && p.colorAt(i) == c; i++ {
			last[i] = c
		}
		out = append(binary.AppendUvarint(out, uint64(i-start)<<1|1), byte(c>>16), byte(c>>8), byte(c))
	}
	e.out = binary.LittleEndian.AppendUint32(out, crc32.ChecksumIEEE(out))
	return e.out, nil
}

// Decoder turns coded frames back into pictures.
type Decoder struct{ last Picture }

// NewDecoder returns a decoder that waits for a stream to start. The cache may be nil.
func NewDecoder(*Cache) *Decoder { return &Decoder{} }

// Decode returns the next picture, valid until the next call.
func (d *Decoder) Decode(data []byte) (Picture, error) {
	if d.last.Width == 0 && (len(data) == 0 || data[0] != 0xff) {
		return Picture{}, ErrAwaitingStart
	}
	p := d.last
	d.last = Picture{}
	if len(data) < 6 {
		return Picture{}, ErrDamaged
	}
	body := data[:len(data)-4]
	if crc32.ChecksumIEEE(body) != binary.LittleEndian.Uint32(data[len(body):]) {
		return Picture{}, ErrChecksum
	}
	if body[0] == 0xff {
		p = Picture{Width: int(data[1]) | int(data[2])<<8, Height: int(data[3]) | int(data[4])<<8}
		if len(body) < 5 || !sizeFits(p.Width, p.Height) {
			return Picture{}, ErrDamaged
		}
		p.XRGB, body = make([]uint32, p.Width*p.Height), body[4:]
	}
	for rest, body := p.XRGB, body[1:]; len(rest) > 0; {
		run, n := binary.Uvarint(body)
		if n <= 0 || run>>1 > uint64(len(rest)) || len(body) < n+3*int(run&1) {
			return Picture{}, ErrDamaged
		}
		for i := range run >> 1 * (run & 1) {
			rest[i] = uint32(body[n])<<16 | uint32(body[n+1])<<8 | uint32(body[n+2])
		}
		rest, body = rest[run>>1:], body[n+3*int(run&1):]
	}
	d.last = p
	return p, nil
}

// Cache holds the blocks of one game's pictures between streams. This version keeps none.
type Cache struct{}

// NewCache returns an empty cache.
func NewCache() *Cache { return &Cache{} }

// List names the blocks held, for EncoderConfig.CacheList.
func (*Cache) List() []byte { return nil }

// MarshalBinary returns the cache as a file.
func (*Cache) MarshalBinary() ([]byte, error) { return []byte{0}, nil }

// UnmarshalBinary loads a file that MarshalBinary made.
func (*Cache) UnmarshalBinary(data []byte) error {
	if !slices.Equal(data, []byte{0}) {
		return ErrVersion
	}
	return nil
}
