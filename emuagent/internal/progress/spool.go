package progress

import (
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

// spool is a folder with one ctlpb.Unsent for each visit. With no folder it does nothing.
type spool struct {
	dir  string
	held map[visit]*ctlpb.Progress
}

func (s *spool) path(v visit) string {
	name := sha256.Sum256(fmt.Appendf(nil, "%q%q%d", v.Player, v.Game, v.lease))
	return filepath.Join(s.dir, fmt.Sprintf("%x%s", name[:16], spoolSuffix))
}

// set removes the visit's file for nil.
func (s *spool) set(v visit, progress *ctlpb.Progress) error {
	// Each retry comes here, mostly with what is already on disk.
	if s.dir == "" || s.held[v] == progress {
		return nil
	}
	if progress == nil {
		delete(s.held, v)
		if err := os.Remove(s.path(v)); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	data, err := proto.Marshal(&ctlpb.Unsent{Version: spoolVersion, Player: v.Player, Game: v.Game, Progress: progress})
	if err == nil {
		err = atomicfile.Write(s.path(v), data)
	}
	if err == nil {
		s.held[v] = progress
	}
	return err
}

// openSpool leaves a file that it cannot understand where it is, for a later version or an operator.
func openSpool(dir string, log *slog.Logger) (*spool, error) {
	s := &spool{dir, map[visit]*ctlpb.Progress{}}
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
		s.held[visit{Key{unsent.GetPlayer(), unsent.GetGame()}, unsent.GetProgress().GetLease()}] = unsent.GetProgress()
	}
	return s, nil
}
