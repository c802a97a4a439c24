package progress

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/internal/atomicfile"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

const (
	spoolVersion = 1
	spoolSuffix  = ".unsent"
)

// spool is a folder with one ctlpb.Unsent for each key. With no folder it does nothing.
type spool struct{ dir string }

func (s spool) path(key Key) string {
	name := sha256.Sum256(fmt.Appendf(nil, "%q%q", key.Player, key.Game))
	return filepath.Join(s.dir, fmt.Sprintf("%x%s", name[:16], spoolSuffix))
}

func (s spool) write(key Key, progress *ctlpb.Progress) error {
	if s.dir == "" {
		return nil
	}
	unsent := &ctlpb.Unsent{Version: spoolVersion, Player: key.Player, Game: key.Game, Progress: progress}
	data, err := proto.MarshalOptions{Deterministic: true}.Marshal(unsent)
	if err != nil {
		return err
	}
	// Each retry comes here, mostly with what is already on disk.
	if old, _ := os.ReadFile(s.path(key)); bytes.Equal(old, data) {
		return nil
	}
	return atomicfile.Write(s.path(key), data)
}

func (s spool) remove(key Key) error {
	if s.dir == "" {
		return nil
	}
	if err := os.Remove(s.path(key)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// readAll leaves a file that it cannot understand where it is, for a later version or an operator.
func (s spool) readAll(log *slog.Logger) (map[Key]*ctlpb.Progress, error) {
	all := map[Key]*ctlpb.Progress{}
	entries, err := os.ReadDir(s.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), spoolSuffix) {
			continue
		}
		path := filepath.Join(s.dir, entry.Name())
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		var unsent ctlpb.Unsent
		if proto.Unmarshal(data, &unsent) != nil || unsent.GetVersion() != spoolVersion {
			log.Warn("passing over an unsent save that is damaged or from a newer version", "file", path)
			continue
		}
		all[Key{unsent.GetPlayer(), unsent.GetGame()}] = unsent.GetProgress()
	}
	return all, nil
}
