package node

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tilecast/tilecast/internal/atomicfile"
	"github.com/tilecast/tilecast/internal/datadir"
	"github.com/tilecast/tilecast/internal/nodeapi"
	"github.com/tilecast/tilecast/internal/textfile"
)

const (
	defaultData = "tilecast-node"
	nameFile    = "node.name"
)

// claimData takes the given folder, or else the first default one that is free.
func claimData(given string) (dir string, release func(), err error) {
	dir = cmp.Or(given, defaultData)
	for next := 2; ; next++ {
		release, err = datadir.Claim(dir)
		if err == nil {
			return dir, release, nil
		}
		if given != "" || !errors.Is(err, datadir.ErrInUse) {
			return "", nil, fmt.Errorf("%w; choose another folder with --data", err)
		}
		dir = fmt.Sprint(defaultData, "-", next)
	}
}

// storedName makes a name once. Assignments go by it, so it must outlast a change of the host's.
func storedName(dir string) (string, error) {
	path := filepath.Join(dir, nameFile)
	name, err := textfile.ReadLine(path)
	if err == nil {
		if err := nodeapi.CheckName(name); err != nil {
			return "", fmt.Errorf("%s: %w", path, err)
		}
		return name, nil
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	host, _ := os.Hostname()
	host, _, _ = strings.Cut(host, ".")
	if nodeapi.CheckName(host) != nil {
		host = "node"
	}
	name = host + "-" + strings.ToLower(rand.Text()[:6])
	return name, atomicfile.Write(path, []byte(name+"\n"))
}
