package sdk

import (
	"bytes"
	"io"
	"testing"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/proto/emupb"
	"github.com/tilecast/tilecast/proto/tile"
)

// FuzzSession checks that whatever a program sends gives pictures that the codec takes, and a snapshot that opens.
func FuzzSession(f *testing.F) {
	var seed bytes.Buffer
	host := newHost(&seed)
	host.Frame(Frame{Width: 2, Height: 1, Format: emupb.PixelFormat_PIXEL_FORMAT_XRGB1555, Pixels: []byte("abcd")})
	host.Samples([]int16{1, 2}, 8000, 2)
	host.Sound(1, []byte("MThd"), true)
	host.Save("a", []byte("b"))
	host.Pad(1)
	host.End(io.EOF)
	f.Add(seed.Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		s := &session{program: &program{}, saves: emu.Files{}, emit: func(event emu.Event) {
			if frame, ok := event.(emu.Frame); ok {
				if _, err := tile.NewEncoder(tile.EncoderConfig{}).Encode(frame.Picture); err != nil {
					t.Fatal(err)
				}
			}
		}}
		d := decoder{reader: emupb.NewReader(bytes.NewReader(data))}
		d.reset(2)
		for report, err := d.next(); err == nil; report, err = d.next() {
			s.apply(report)
		}
		snapshot, err := s.pack(stateGiven{})
		if err != nil {
			t.Fatal(err)
		}
		restored := &session{saves: emu.Files{}}
		if _, err := restored.unpack(snapshot); err != nil || !restored.picture.Equal(s.picture) || len(restored.saves) != len(s.saves) {
			t.Errorf("the snapshot does not give the session back: %v", err)
		}
	})
}
