package zipfile_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"testing"

	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/zipfile"
	"github.com/tilecast/tilecast/internal/zipfile/ziptest"
)

func TestOpenAtLimitsTheListAndNotTheFiles(t *testing.T) {
	noise := make([]byte, 5<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	data := ziptest.Make(t, "large", string(noise))
	archive, err := zipfile.OpenAt(bytes.NewReader(data), int64(len(data)))
	testenv.Must(t, err)
	if got, err := fs.ReadFile(archive, "large"); err != nil || !bytes.Equal(got, noise) {
		t.Errorf("read %d bytes, %v", len(got), err)
	}

	for cause, c := range map[string]struct{ folders, nameBytes int }{"too long": {5000, 1000}, "entries": {zipfile.MaxEntries + 1, 5}} {
		var entries []string
		for i := range c.folders {
			entries = append(entries, fmt.Sprintf("%0*d/", c.nameBytes, i), "")
		}
		data := ziptest.Make(t, entries...)
		_, err := zipfile.OpenAt(bytes.NewReader(data), int64(len(data)))
		testenv.WantError(t, err, cause)
	}
}
