package datadir

import (
	"path/filepath"

	"github.com/tilecast/tilecast/internal/atomicfile"
	"github.com/tilecast/tilecast/internal/textfile"
)

const databaseFile = "tilecast.database"

// Database returns the name that SetDatabase last gave. If it gave none, the error is fs.ErrNotExist.
func Database(dir string) (string, error) {
	return textfile.ReadLine(filepath.Join(dir, databaseFile))
}

// SetDatabase notes which database goes with the folder, by a name that holds no secret.
func SetDatabase(dir, name string) error {
	// A start on a full disk must not fail for this.
	if noted, err := Database(dir); err == nil && noted == name {
		return nil
	}
	return atomicfile.Write(filepath.Join(dir, databaseFile), []byte(name+"\n"))
}
