package ctlpb

import (
	"bytes"
	"errors"
	"fmt"

	"google.golang.org/protobuf/proto"
)

// Split returns a journal's patches, and the journal that is left to replay after them.
func (j *Journal) Split() (patches [][]byte, rest *Journal) {
	rest = &Journal{Entries: j.GetEntries()}
	for i, entry := range j.GetEntries() {
		if patch, isPatch := entry.GetKind().(*JournalEntry_Patch); isPatch {
			patches, rest.Entries = append(patches, patch.Patch), j.GetEntries()[i+1:]
		}
	}
	return patches, rest
}

const (
	recordingMagic   = "TCRECORD"
	recordingVersion = 1
)

// Encode sets a recording's version, and returns its file.
func (r *Recording) Encode() ([]byte, error) {
	r.Version = recordingVersion
	return proto.MarshalOptions{}.MarshalAppend([]byte(recordingMagic), r)
}

// DecodeRecording reads a recording's file.
func DecodeRecording(file []byte) (*Recording, error) {
	body, isRecording := bytes.CutPrefix(file, []byte(recordingMagic))
	if !isRecording {
		return nil, errors.New("it is not a recording")
	}
	recording := new(Recording)
	switch err := proto.Unmarshal(body, recording); {
	case recording.GetVersion() > recordingVersion:
		return nil, fmt.Errorf("the recording has version %d, and this program reads only up to version %d", recording.GetVersion(), recordingVersion)
	case err != nil, len(recording.GetSnapshot()) == 0, len(recording.GetJournal().GetEntries()) == 0:
		return nil, errors.New("the recording is damaged or cut short")
	}
	return recording, nil
}
