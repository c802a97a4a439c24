package emupb

import (
	"bytes"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
)

// flat is one of the four messages of every step: Step, Frame, Samples or Stepped. The protobuf library reaches a oneof
// by reflection, which for these took 3% of a console game's CPU. A test holds the two ways equal.
type flat struct {
	// kind is the field's number in the oneof.
	kind protowire.Number
	// numbers are the fields from 1 on, and rows is the next.
	numbers [rowsField - 1]uint64
	rows    []byte
}

const (
	stepKind, steppedKind, frameKind, samplesKind = 3, 3, 4, 5
	rowsField                                     = 5
)

func flatten(message proto.Message) (f flat, isFlat bool) {
	switch message := message.(type) {
	case *FromAgent:
		if m := message.GetStep(); m != nil {
			return flat{stepKind, [...]uint64{m.Keys, 0, 0, 0}, nil}, len(message.unknownFields)+len(m.unknownFields) == 0
		}
	case *FromProgram:
		var unknown []byte
		if m := message.GetStepped(); m != nil {
			f, unknown = flat{steppedKind, [...]uint64{uint64(m.DurationNs), 0, 0, 0}, nil}, m.unknownFields
		} else if m := message.GetFrame(); m != nil {
			f, unknown = flat{frameKind, [...]uint64{uint64(m.Width), uint64(m.Height), uint64(m.Format), uint64(m.Input)}, m.Rows}, m.unknownFields
		} else if m := message.GetSamples(); m != nil {
			f, unknown = flat{samplesKind, [...]uint64{uint64(m.Rate), uint64(m.Channels), 0, 0}, nil}, m.unknownFields
		}
		return f, f.kind != 0 && len(message.unknownFields)+len(unknown) == 0
	}
	return f, false
}

// fill is the reverse of flatten. lastField is the highest that f was given, and must be one that its kind has.
func (f flat) fill(message proto.Message, lastField protowire.Number) bool {
	switch n := f.numbers; message := message.(type) {
	case *FromAgent:
		if f.kind != stepKind || lastField > 1 {
			return false
		}
		*message = FromAgent{Kind: &FromAgent_Step{&Step{Keys: n[0]}}}
	case *FromProgram:
		switch {
		case f.kind == steppedKind && lastField <= 1:
			*message = FromProgram{Kind: &FromProgram_Stepped{&Stepped{DurationNs: uint32(n[0])}}}
		case f.kind == frameKind:
			frame := &Frame{Width: uint32(n[0]), Height: uint32(n[1]), Format: PixelFormat(n[2]), Input: uint32(n[3]), Rows: bytes.Clone(f.rows)}
			*message = FromProgram{Kind: &FromProgram_Frame{frame}}
		case f.kind == samplesKind && lastField <= 2:
			*message = FromProgram{Kind: &FromProgram_Samples{&Samples{Rate: uint32(n[0]), Channels: uint32(n[1])}}}
		default:
			return false
		}
	default:
		return false
	}
	return true
}

func marshal(out []byte, message proto.Message) ([]byte, error) {
	f, isFlat := flatten(message)
	if !isFlat {
		return proto.MarshalOptions{}.MarshalAppend(out, message)
	}
	fields := make([]byte, 0, 128)
	for i, number := range f.numbers {
		if number != 0 {
			fields = protowire.AppendVarint(protowire.AppendTag(fields, protowire.Number(i+1), protowire.VarintType), number)
		}
	}
	if len(f.rows) > 0 {
		fields = protowire.AppendBytes(protowire.AppendTag(fields, rowsField, protowire.BytesType), f.rows)
	}
	return protowire.AppendBytes(protowire.AppendTag(out, f.kind, protowire.BytesType), fields), nil
}

func unmarshal(data []byte, message proto.Message) error {
	if f, lastField, isFlat := parseFlat(data); isFlat && f.fill(message, lastField) {
		return nil
	}
	return proto.Unmarshal(data, message)
}

func parseFlat(data []byte) (f flat, lastField protowire.Number, isFlat bool) {
	kind, wireType, tagBytes := protowire.ConsumeTag(data)
	if tagBytes < 0 || wireType != protowire.BytesType {
		return f, 0, false
	}
	fields, size := protowire.ConsumeBytes(data[tagBytes:])
	if tagBytes+size != len(data) {
		return f, 0, false
	}
	for f.kind = kind; len(fields) > 0; fields = fields[tagBytes+size:] {
		var field protowire.Number
		switch field, wireType, tagBytes = protowire.ConsumeTag(fields); {
		case tagBytes < 0:
			return f, 0, false
		case field < rowsField && wireType == protowire.VarintType:
			f.numbers[field-1], size = protowire.ConsumeVarint(fields[tagBytes:])
		case field == rowsField && wireType == protowire.BytesType:
			f.rows, size = protowire.ConsumeBytes(fields[tagBytes:])
		default:
			return f, 0, false
		}
		if size < 0 {
			return f, 0, false
		}
		lastField = max(lastField, field)
	}
	return f, lastField, true
}
