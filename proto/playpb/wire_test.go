package playpb_test

import (
	"encoding/hex"
	"encoding/json"
	"os"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/playpb"
)

// The page's tests read the same file. It keeps the two encoders in step.
func TestMessagesKeepTheirBytes(t *testing.T) {
	file, err := os.ReadFile("testdata/wire.json")
	testenv.Must(t, err)
	var entries []struct {
		Type, Hex string
		Message   json.RawMessage
	}
	testenv.Must(t, json.Unmarshal(file, &entries))
	types := map[string]proto.Message{"Piece": &playpb.Piece{}, "Up": &playpb.Up{}, "Down": &playpb.Down{}}
	pinned := map[any]bool{}
	for _, entry := range entries {
		message := types[entry.Type]
		testenv.Must(t, protojson.Unmarshal(entry.Message, message))
		if data, err := proto.Marshal(message); err != nil || hex.EncodeToString(data) != entry.Hex {
			t.Errorf("%s is %x, want %s", entry.Message, data, entry.Hex)
		}
		for field := range message.ProtoReflect().Range {
			pinned[field] = true
		}
	}
	for _, message := range types {
		fields := message.ProtoReflect().Descriptor().Fields()
		for i := range fields.Len() {
			if !pinned[fields.Get(i)] {
				t.Errorf("%s is not pinned in testdata/wire.json", fields.Get(i).FullName())
			}
		}
	}
}
