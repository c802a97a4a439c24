package ctlpb

import (
	"testing"

	"google.golang.org/protobuf/proto"
)

func FuzzDecodeRecording(f *testing.F) {
	seed, _ := (&Recording{Snapshot: []byte("cave"), Journal: &Journal{Entries: []*JournalEntry{{AtNs: 1}}}}).Encode()
	f.Add(seed)
	f.Add(seed[:len(seed)-1])
	f.Fuzz(func(t *testing.T, file []byte) {
		recording, err := DecodeRecording(file)
		if err != nil {
			return
		}
		file, _ = recording.Encode()
		if again, err := DecodeRecording(file); err != nil || !proto.Equal(again, recording) {
			t.Errorf("{%v} came back as {%v}: %v", recording, again, err)
		}
	})
}
