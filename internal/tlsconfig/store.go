package tlsconfig

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tilecast/tilecast/internal/atomicfile"
)

// Store keeps a Renewer's keys and certificates across restarts.
type Store interface {
	// get returns nil for a name that was never put.
	get(ctx context.Context, name string) ([]byte, error)
	put(ctx context.Context, name string, pem []byte) error
}

// Database is a Store that replicas share.
type Database struct {
	DB interface {
		QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
		Write(ctx context.Context, query string, args ...any) error
	}
}

func (d Database) get(ctx context.Context, name string) (pem []byte, err error) {
	err = d.DB.QueryRowContext(ctx, `SELECT pem FROM acme_keys WHERE name = $1`, name).Scan(&pem)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return pem, err
}

func (d Database) put(ctx context.Context, name string, pem []byte) error {
	return d.DB.Write(ctx, `INSERT INTO acme_keys (name, pem) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET pem = $2`, name, string(pem))
}

// Folder is a Store for a process that has no database.
type Folder string

func (f Folder) path(name string) string {
	digest := sha256.Sum256([]byte(name))
	return filepath.Join(string(f), fmt.Sprintf("acme-%x.pem", digest[:8]))
}

func (f Folder) get(_ context.Context, name string) ([]byte, error) {
	pem, err := os.ReadFile(f.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return pem, err
}

func (f Folder) put(_ context.Context, name string, pem []byte) error {
	return atomicfile.Write(f.path(name), pem)
}
