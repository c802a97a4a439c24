package emu

import "github.com/tilecast/tilecast/proto/tile"

// CopyPicture returns a copy of a frame's picture that outlives the event. It reuses spare's memory.
func CopyPicture(spare, picture tile.Picture) tile.Picture {
	if picture.RGB565 != nil {
		picture.RGB565 = append(spare.RGB565[:0], picture.RGB565...)
	}
	if picture.XRGB != nil {
		picture.XRGB = append(spare.XRGB[:0], picture.XRGB...)
	}
	return picture
}
