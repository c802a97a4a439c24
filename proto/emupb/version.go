// Package emupb is the protocol between an agent and an outside program that plays a game.
// See docs/emulators.md.
package emupb

// Version is the protocol version that this package describes.
const Version = 1

// The limits of the protocol. Those of a picture are the codec's: tile.MaxWidth and its like.
const (
	// MaxMessageBytes bounds a message without its payload.
	MaxMessageBytes = 128 << 10
	// MaxPayloadBytes bounds any payload. Some kinds have a lower limit.
	MaxPayloadBytes = 64 << 20
	MaxSamplesBytes = 256 << 10
	MaxClipBytes    = 2 << 20
	MaxStateBytes   = 32 << 20
	// MaxSavesBytes and MaxSaves bound all of a player's files for one game.
	MaxSavesBytes    = 8 << 20
	MaxSaves         = 1024
	MaxSaveNameBytes = 255
	// MaxPorts is how many pads a game can have.
	MaxPorts = 2
	// SoundChannels is how many clips can play at once.
	SoundChannels = 8
	MinRate       = 4_000
	MaxRate       = 192_000
)

// PixelBytes is the size of one pixel, or 0 for a format that is not known.
func (f PixelFormat) PixelBytes() int {
	switch f {
	case PixelFormat_PIXEL_FORMAT_RGB565, PixelFormat_PIXEL_FORMAT_XRGB1555:
		return 2
	case PixelFormat_PIXEL_FORMAT_XRGB8888, PixelFormat_PIXEL_FORMAT_RGBX_BYTES:
		return 4
	default:
		return 0
	}
}
