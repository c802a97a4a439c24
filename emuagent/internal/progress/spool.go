package progress

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/tilecast/tilecast/internal/atomicfile"
	"github.com/tilecast/tilecast/internal/disk"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

const (
	spoolVersion = 2
	spoolSuffix  = ".unsent"
	// orphanSuffix marks a save that the store will never take, such as one that is meant for another installation.
	orphanSuffix = ".orphan"
	// fileOverhead covers a file's last block and its place in the folder.
	fileOverhead = 64 << 10
)

var errNoSpool = errors.New("the agent has no folder for unsent saves")

// spool is a folder of saves that the store does not have yet, each a ctlpb.Unsent.
// The agents of a node share it, so every save has a name of its own.
type spool struct {
	dir string
	// mu keeps one write from taking the room that another has released.
	mu      sync.Mutex
	reserve disk.Reserve
}

// spooled is a save on disk.
type spooled struct {
	key   Key
	grant []byte
	save  *ctlpb.Progress
	path  string
}

// write falls back on the reserve when the disk is full.
func (s *spool) write(key Key, grant []byte, save *ctlpb.Progress) (spooled, error) {
	if s.dir == "" {
		return spooled{}, errNoSpool
	}
	data, err := proto.Marshal(&ctlpb.Unsent{Version: spoolVersion, Player: key.Player, Game: key.Game, Progress: save, Grant: grant})
	if err != nil {
		return spooled{}, err
	}
	// The name does not give the lease away, since paths are logged.
	name := ctlpb.Digest(fmt.Appendf(nil, "%d", save.GetLease()))[:32]
	path := filepath.Join(s.dir, fmt.Sprintf("%s-%d%s", name, save.GetSequence(), spoolSuffix))
	s.mu.Lock()
	defer s.mu.Unlock()
	err = atomicfile.Write(path, data)
	if err != nil && s.reserve.Release(int64(len(data))+fileOverhead) == nil {
		err = atomicfile.Write(path, data)
	}
	return spooled{key, grant, save, path}, err
}

// remove puts the room that it frees back in reserve, before anything else takes it.
func (s *spool) remove(old spooled) {
	if old.path == "" {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	// A file that stays is sent again after a restart, and the store ignores it.
	_ = os.Remove(old.path)
	_ = s.reserve.Fill()
}

// read leaves a file that it cannot understand where it is, for a later version or an operator.
func (s *spool) read(log *slog.Logger) ([]spooled, error) {
	entries, err := os.ReadDir(s.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var found []spooled
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), spoolSuffix) {
			continue
		}
		path := filepath.Join(s.dir, entry.Name())
		data, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue // Another agent has stored it.
		}
		if err != nil {
			return nil, err
		}
		if file := decodeUnsent(data); file.save != nil {
			file.path = path
			found = append(found, file)
		} else {
			log.Warn("passing over an unsent save that is damaged or from a newer version", "file", path)
		}
	}
	return found, nil
}

// decodeUnsent returns no save for a file that it cannot understand.
func decodeUnsent(data []byte) spooled {
	var unsent ctlpb.Unsent
	if proto.Unmarshal(data, &unsent) != nil {
		return spooled{}
	}
	file := spooled{key: Key{unsent.GetPlayer(), unsent.GetGame()}, grant: unsent.GetGrant(), save: unsent.GetProgress()}
	switch old := unsent.GetVersion1(); {
	case unsent.GetVersion() == 1 && old != nil:
		file.save = &ctlpb.Progress{Lease: old.GetLease(), Sequence: old.GetSequence(), Snapshot: old.GetSnapshot()}
		file.save.Files = file.save.AddContents(old.GetFiles())
	case unsent.GetVersion() != spoolVersion:
		return spooled{}
	}
	for digest, content := range file.save.GetContents() {
		if ctlpb.Digest(content) != digest {
			return spooled{}
		}
	}
	return file
}
