package android

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"

	"github.com/tilecast/tilecast/internal/atomicfile"
)

// ledger is a folder with an empty file for each app that the pool may have put on a device.
// After a crash, it tells those from the operator's own.
type ledger string

func newLedger(parent, device string) ledger {
	sum := sha256.Sum256([]byte(device))
	return ledger(filepath.Join(parent, hex.EncodeToString(sum[:8])))
}

func (l ledger) add(name string) error { return atomicfile.Write(filepath.Join(string(l), name), nil) }

// remove may fail, since a name too many does no harm.
func (l ledger) remove(name string) { _ = os.Remove(filepath.Join(string(l), name)) }

func (l ledger) names() []string {
	entries, _ := os.ReadDir(string(l))
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}
