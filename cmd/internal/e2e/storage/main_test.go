// Package storage tests what is stored: backups, earlier releases, crashes and mistaken databases.
package storage

import (
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }
