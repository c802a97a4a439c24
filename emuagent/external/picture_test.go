package external

import (
	"bytes"
	"testing"

	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/emupb"
)

func TestRowsThatMakeNoPictureAreRefused(t *testing.T) {
	const rgb565, xrgb1555 = emupb.PixelFormat_PIXEL_FORMAT_RGB565, emupb.PixelFormat_PIXEL_FORMAT_XRGB1555
	for _, test := range []struct {
		frame *emupb.Frame
		cause string
	}{
		{&emupb.Frame{Width: 1, Height: 4, Format: rgb565, Rows: []byte{1}}, "follows none of its size and format"},
		{&emupb.Frame{Width: 1, Height: 3, Format: xrgb1555, Rows: []byte{1}}, "follows none of its size and format"},
		{&emupb.Frame{Width: 1, Height: 3, Format: rgb565, Rows: []byte{8}}, "is not for 3 of them"},
		{&emupb.Frame{Width: 1, Height: 3, Format: rgb565, Rows: []byte{1, 0}}, "is not for 3 of them"},
		{&emupb.Frame{Width: 1, Height: 3, Format: rgb565, Rows: []byte{5}}, "a payload has 2 bytes, where 4 belong"},
	} {
		var stream bytes.Buffer
		send := func(frame *emupb.Frame, payload string) {
			header, err := emupb.Append(nil, &emupb.FromProgram{Kind: &emupb.FromProgram_Frame{Frame: frame}}, len(payload))
			testenv.Must(t, err)
			stream.Write(append(header, payload...))
		}
		send(&emupb.Frame{Width: 1, Height: 3, Format: rgb565}, "aabbcc")
		send(test.frame, "dd")
		d := decoder{reader: emupb.NewReader(&stream)}
		d.reset(1)
		_, err := d.next()
		testenv.Must(t, err)
		_, err = d.next()
		testenv.WantError(t, err, test.cause)
	}
}
