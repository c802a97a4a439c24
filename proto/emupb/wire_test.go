package emupb_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"io"
	"maps"
	"strings"
	"testing"
	"testing/iotest"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/emupb"
	"github.com/tilecast/tilecast/proto/playpb"
)

// Entries may be added, never changed: other people's programs speak these bytes. They were worked out from the
// protobuf encoding, and leave the two lengths out.
var pinned = []struct {
	kind      proto.Message
	text, hex string
}{
	{&emupb.FromProgram{}, `hello {version: 1 token: "t" name: "n" runs_freely: true deterministic: true snapshots: true state_version: "s"}`, "0a11 0801 120174 1a016e 2001 2801 3001 3a0173"},
	{&emupb.FromProgram{}, `started {}`, "1200"},
	{&emupb.FromProgram{}, `stepped {duration_ns: 20000000}`, "1a05 0880dac409"},
	{&emupb.FromProgram{}, `frame {width: 240 height: 320 format: PIXEL_FORMAT_RGB565 input: 7}`, "220a 08f001 10c002 1801 2007"},
	{&emupb.FromProgram{}, `frame {format: PIXEL_FORMAT_XRGB8888}`, "2202 1802"},
	{&emupb.FromProgram{}, `frame {format: PIXEL_FORMAT_XRGB1555}`, "2202 1803"},
	{&emupb.FromProgram{}, `frame {format: PIXEL_FORMAT_RGBX_BYTES}`, "2202 1804"},
	{&emupb.FromProgram{}, `samples {rate: 8000 channels: 2}`, "2a05 08c03e 1002"},
	{&emupb.FromProgram{}, `sound {channel: 3 loop: true}`, "3204 0803 1001"},
	{&emupb.FromProgram{}, `volume {percent: 50}`, "3a02 0832"},
	{&emupb.FromProgram{}, `vibration {ms: 100}`, "4202 0864"},
	{&emupb.FromProgram{}, `pad {layout: PAD_LAYOUT_GBA}`, "4a02 0803"},
	{&emupb.FromProgram{}, `save {name: "a" remove: true}`, "5205 0a0161 1001"},
	{&emupb.FromProgram{}, `state {error: "e"}`, "5a03 0a0165"},
	{&emupb.FromProgram{}, `log {text: "\xff"}`, "6203 0a01ff"},
	{&emupb.FromProgram{}, `pong {}`, "6a00"},
	{&emupb.FromProgram{}, `end {error: "e"}`, "7203 0a0165"},
	{&emupb.FromAgent{}, `file {kind: FILE_KIND_GAME}`, "0a02 0801"},
	{&emupb.FromAgent{}, `file {kind: FILE_KIND_RESOURCE name: "a"}`, "0a05 0802 120161"},
	{&emupb.FromAgent{}, `file {kind: FILE_KIND_SAVE}`, "0a02 0803"},
	{&emupb.FromAgent{}, `file {kind: FILE_KIND_STATE}`, "0a02 0804"},
	{&emupb.FromAgent{}, `start {version: 1 options {name: "a" value: "b"} width: 2 height: 3}`, "120e 0801 12060a0161120162 1802 2003"},
	{&emupb.FromAgent{}, `step {keys: 0x100000}`, "1a04 08808040"},
	{&emupb.FromAgent{}, `input {number: 1 act: ACT_KEY_DOWN key: KEY_PAD_A x: 4 y: 5}`, "220a 0801 1001 1814 2004 2805"},
	{&emupb.FromAgent{}, `input {act: ACT_KEY_UP}`, "2202 1002"},
	{&emupb.FromAgent{}, `input {act: ACT_TOUCH_DOWN}`, "2202 1003"},
	{&emupb.FromAgent{}, `input {act: ACT_TOUCH_MOVE}`, "2202 1004"},
	{&emupb.FromAgent{}, `input {act: ACT_TOUCH_UP}`, "2202 1005"},
	{&emupb.FromAgent{}, `input {act: ACT_PAUSE}`, "2202 1006"},
	{&emupb.FromAgent{}, `input {act: ACT_RESUME}`, "2202 1007"},
	{&emupb.FromProgram{}, `frame {rows: "\x05"}`, "2203 2a0105"},
	{&emupb.FromAgent{}, `start {takes_rows: true}`, "1202 2801"},
	{&emupb.FromProgram{}, `pad {ports: 2}`, "4a02 1002"},
	{&emupb.FromAgent{}, `input {port: 1}`, "2202 3001"},
	{&emupb.FromAgent{}, `snapshot {}`, "2a00"},
	{&emupb.FromAgent{}, `ping {}`, "3200"},
	{&emupb.FromAgent{}, `stop {error: "e"}`, "3a03 0a0165"},
	{
		&emupb.Place{},
		`game: "g" state_version: "s" now_ns: 1 next_ns: 2 keys: 4 touching: true paused: true input: 5 queue {} queue_ns: 6 loop_start_ns: 7`,
		"0a0167 120173 1801 2002 2804 3001 3801 4005 4a00 520106 5a0107",
	},
}

func TestMessagesKeepTheirBytes(t *testing.T) {
	seen := map[protoreflect.FullName]bool{}
	for _, entry := range pinned {
		message := proto.Clone(entry.kind)
		testenv.Must(t, prototext.Unmarshal([]byte(entry.text), message))
		if data, err := proto.Marshal(message); err != nil || hex.EncodeToString(data) != strings.ReplaceAll(entry.hex, " ", "") {
			t.Errorf("%s is %x, want %s", entry.text, data, entry.hex)
		}
		noteFields(message.ProtoReflect(), seen)
	}
	messages := emupb.File_proto_emupb_emu_proto.Messages()
	for i := range messages.Len() {
		for fields, j := messages.Get(i).Fields(), 0; j < fields.Len(); j++ {
			if name := fields.Get(j).FullName(); !seen[name] {
				t.Errorf("%s is not pinned", name)
			}
		}
	}
}

func noteFields(message protoreflect.Message, seen map[protoreflect.FullName]bool) {
	for field, value := range message.Range {
		seen[field.FullName()] = true
		switch {
		case field.Message() == nil:
		case field.IsList():
			noteFields(value.List().Get(0).Message(), seen)
		default:
			noteFields(value.Message(), seen)
		}
	}
}

func TestKeysAndPadsHaveThePlayersNumbers(t *testing.T) {
	if !maps.Equal(emupb.Key_name, playpb.Key_name) || !maps.Equal(emupb.PadLayout_name, playpb.PadLayout_name) {
		t.Error("emu.proto and play.proto differ")
	}
}

// stream is a Save named "a" with three bytes, a message of an unknown kind with two, and a Pong.
const stream = "\x05\x00\x00\x00\x03\x00\x00\x00\x52\x03\x0a\x01a" + "abc" +
	"\x03\x00\x00\x00\x02\x00\x00\x00\xfa\x01\x00" + "??" +
	"\x02\x00\x00\x00\x00\x00\x00\x00\x6a\x00"

func TestFraming(t *testing.T) {
	save := &emupb.FromProgram{Kind: &emupb.FromProgram_Save{Save: &emupb.Save{Name: "a"}}}
	if out, err := emupb.Append(nil, save, 3); err != nil || !strings.HasPrefix(stream, string(out)+"abc") {
		t.Errorf("wrote %q, %v", out, err)
	}
	if out, err := emupb.Append([]byte("kept"), save, emupb.MaxPayloadBytes+1); err == nil || string(out) != "kept" {
		t.Errorf("past the limit, wrote %q, %v", out, err)
	}

	reader := emupb.NewReader(iotest.OneByteReader(strings.NewReader(stream)))
	var message emupb.FromProgram
	if size, err := reader.Next(&message); err != nil || size != 3 || !proto.Equal(&message, save) {
		t.Fatalf("read %v with %d bytes, %v", &message, size, err)
	}
	if payload, err := reader.Payload(3); err != nil || string(payload) != "abc" {
		t.Fatalf("the payload is %q, %v", payload, err)
	}
	if _, err := reader.Next(&message); err != nil || message.GetKind() != nil {
		t.Fatalf("read %v, %v", &message, err)
	}
	if _, err := reader.Next(&message); err != nil || message.GetPong() == nil {
		t.Fatalf("after a payload that was not read came %v, %v", &message, err)
	}
	if _, err := reader.Next(&message); !errors.Is(err, io.EOF) {
		t.Errorf("at the end: %v", err)
	}
}

// readAll returns the first error, and how many bytes it had been given by then.
func readAll(data []byte, payloadLimit int) (taken int, err error) {
	reader := emupb.NewReader(bytes.NewReader(data))
	for err == nil {
		var payload []byte
		if _, err = reader.Next(&emupb.FromProgram{}); err == nil {
			payload, err = reader.Payload(payloadLimit)
		}
		if err == nil {
			taken += 8 + len(payload)
		}
	}
	return taken, err
}

func TestBadStreams(t *testing.T) {
	for text, want := range map[string]error{
		stream[:4]: io.ErrUnexpectedEOF, stream[:8]: io.ErrUnexpectedEOF, stream[:13]: io.ErrUnexpectedEOF,
		"GET / HTTP/1.1\r\n":                   emupb.ErrMalformed,
		"\x01\x00\x02\x00\x00\x00\x00\x00":     emupb.ErrMalformed,
		"\x00\x00\x00\x00\x01\x00\x00\x04":     emupb.ErrMalformed,
		"\x00\x00\x00\x00\x04\x00\x00\x00":     emupb.ErrMalformed,
		"\x01\x00\x00\x00\x00\x00\x00\x00\xff": emupb.ErrMalformed,
	} {
		if _, err := readAll([]byte(text), 3); !errors.Is(err, want) {
			t.Errorf("%q: got %v, want %v", text, err, want)
		}
	}
}

func FuzzReader(f *testing.F) {
	f.Add([]byte(stream))
	f.Fuzz(func(t *testing.T, data []byte) {
		taken, err := readAll(data, 1<<16)
		if taken > len(data) || !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) && !errors.Is(err, emupb.ErrMalformed) {
			t.Errorf("took %d of %d bytes, and ended with %v", taken, len(data), err)
		}
	})
}
