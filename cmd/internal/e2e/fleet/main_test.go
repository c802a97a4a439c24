// Package fleet tests nodes and replicas.
package fleet

import (
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }
