// Package games tests each kind of game, and the commands run and check.
package games

import (
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }
