package datadir

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/tilecast/tilecast/internal/atomicfile"
)

const databaseFile = "tilecast.database"

// Database returns the name that SetDatabase last gave. If it gave none, the error is fs.ErrNotExist.
func Database(dir string) (string, error) {
	text, err := os.ReadFile(filepath.Join(dir, databaseFile))
	return strings.TrimSpace(string(text)), err
}

// SetDatabase notes which database goes with the folder, by a name that holds no secret.
func SetDatabase(dir, name string) error {
	// A start on a full disk must not fail for this.
	if noted, err := Database(dir); err == nil && noted == name {
		return nil
	}
	return atomicfile.Write(filepath.Join(dir, databaseFile), []byte(name+"\n"))
}
