package external

import (
	"bytes"
	"testing"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/emupb"
	"github.com/tilecast/tilecast/proto/tile"
)

// FuzzSession checks that whatever a program sends gives pictures that the codec takes, and a snapshot that opens.
func FuzzSession(f *testing.F) {
	var seed bytes.Buffer
	for _, m := range []struct {
		message *emupb.FromProgram
		payload string
	}{
		{&emupb.FromProgram{Kind: &emupb.FromProgram_Frame{Frame: &emupb.Frame{Width: 2, Height: 1, Format: emupb.PixelFormat_PIXEL_FORMAT_XRGB1555}}}, "abcd"},
		{&emupb.FromProgram{Kind: &emupb.FromProgram_Frame{Frame: &emupb.Frame{Width: 2, Height: 1, Format: emupb.PixelFormat_PIXEL_FORMAT_XRGB1555, Rows: []byte{1}}}}, "efgh"},
		{&emupb.FromProgram{Kind: &emupb.FromProgram_Samples{Samples: &emupb.Samples{Rate: 8000, Channels: 2}}}, "abcd"},
		{&emupb.FromProgram{Kind: &emupb.FromProgram_Sound{Sound: &emupb.Sound{Channel: 1, Loop: true}}}, "MThd"},
		{&emupb.FromProgram{Kind: &emupb.FromProgram_Save{Save: &emupb.Save{Name: "a"}}}, "b"},
		{&emupb.FromProgram{Kind: &emupb.FromProgram_Pad{Pad: &emupb.Pad{Layout: 1}}}, ""},
		{&emupb.FromProgram{Kind: &emupb.FromProgram_End{End: &emupb.End{Error: []byte("EOF")}}}, ""},
	} {
		header, err := emupb.Append(nil, m.message, len(m.payload))
		testenv.Must(f, err)
		seed.Write(append(header, m.payload...))
	}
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
		testenv.Must(t, err)
		restored := &session{saves: emu.Files{}}
		if _, err := restored.unpack(snapshot); err != nil || !restored.picture.Equal(s.picture) || len(restored.saves) != len(s.saves) {
			t.Errorf("the snapshot does not give the session back: %v", err)
		}
	})
}
