package external_test

import (
	"bytes"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/sdk"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/emupb"
	"github.com/tilecast/tilecast/proto/tile"
)

// scribbles returns frames that change a few bytes each, and now and then their size and format.
func scribbles(count int) (frames []sdk.Frame) {
	random := rand.New(rand.NewPCG(1, 2))
	var frame sdk.Frame
	for i := range count {
		if i%20 == 0 {
			frame = sdk.Frame{Width: 1 + random.IntN(5), Height: 1 + random.IntN(20), Format: emupb.PixelFormat(1 + i/20%4), Pitch: 24}
			frame.Pixels = make([]byte, frame.Pitch*frame.Height)
		}
		frame.Pixels = bytes.Clone(frame.Pixels)
		for range random.IntN(30) {
			frame.Pixels[random.IntN(len(frame.Pixels))] = byte(random.Uint32())
		}
		frames = append(frames, frame)
	}
	return frames
}

// picturesOf plays a program that shows the frames and exits.
func picturesOf(t *testing.T, frames []sdk.Frame, runsFreely bool) (pictures []tile.Picture) {
	show := func(host *sdk.Host) {
		for _, frame := range frames {
			host.Frame(frame)
		}
		host.End(nil)
	}
	var emulator sdk.Emulator = &scripted{step: func(host *sdk.Host, _ sdk.Keys) error { show(host); return nil }}
	if runsFreely {
		emulator = &free{start: func(host *sdk.Host, _ sdk.Game) error {
			go func() { host.Wait(); show(host) }()
			return nil
		}}
	}
	g := start(t, runtimeOf(t, emulator), nil)
	testenv.WantError(t, g.playToEnd(t), emu.ErrExited.Error())
	for _, event := range g.events {
		pictures = append(pictures, event.(emu.Frame).Picture)
	}
	return pictures
}

func TestChangedRowsGiveTheSamePicturesAsWholeFrames(t *testing.T) {
	t.Parallel()
	frames := scribbles(160)
	// A frame is sent whole after one of another size.
	var apart []sdk.Frame
	for _, frame := range frames {
		apart = append(apart, frame, sdk.Frame{Width: 6, Height: 1, Format: frame.Format, Pixels: make([]byte, 24)})
	}
	whole := picturesOf(t, apart, false)
	for _, runsFreely := range []bool{false, true} {
		got := picturesOf(t, frames, runsFreely)
		if len(got) != len(frames) {
			t.Fatalf("%d pictures came of %d", len(got), len(frames))
		}
		for i, picture := range got {
			if !picture.Equal(whole[2*i]) {
				t.Fatalf("running freely: %v; picture %d is %x, want %x", runsFreely, i, picture, whole[2*i])
			}
		}
	}
}

func TestRepeatedFramesBeforeTheStartCountAsWholeOnes(t *testing.T) {
	t.Parallel()
	frame := sdk.Frame{Width: 640, Height: 480, Format: emupb.PixelFormat_PIXEL_FORMAT_XRGB8888, Pixels: make([]byte, 640*480*4)}
	runtime := runtimeOf(t, &free{start: func(host *sdk.Host, _ sdk.Game) error {
		for range 30 {
			host.Frame(frame)
		}
		return nil
	}})
	_, err := runtime.Start(penGame, nil, func(emu.Event) {})
	testenv.WantError(t, err, "sent too much before it had started")
}

func TestRowsAreLeftOutOnlyForAnAgentThatTakesThat(t *testing.T) {
	for takesRows, want := range map[bool]int{false: 6, true: 2} {
		asked, err := emupb.Append(nil, &emupb.FromAgent{Kind: &emupb.FromAgent_Start{Start: &emupb.Start{TakesRows: takesRows}}}, 0)
		testenv.Must(t, err)
		var sent bytes.Buffer
		socket := struct {
			io.Reader
			io.Writer
		}{bytes.NewReader(asked), &sent}
		err = sdk.Serve(socket, sdk.Identity{}, &free{start: func(host *sdk.Host, _ sdk.Game) error {
			for _, pixels := range []string{"aabbcc", "aaBBcc"} {
				host.Frame(sdk.Frame{Width: 1, Height: 3, Format: emupb.PixelFormat_PIXEL_FORMAT_RGB565, Pixels: []byte(pixels)})
			}
			return nil
		}})
		testenv.WantError(t, err, "EOF")
		reader, size := emupb.NewReader(&sent), 0
		for range 3 { // The hello comes first.
			size, err = reader.Next(&emupb.FromProgram{})
			testenv.Must(t, err)
		}
		if size != want {
			t.Errorf("with takes_rows %v, the second frame has %d bytes, want %d", takesRows, size, want)
		}
	}
}
