// Package scaling tests the autoscaler and its providers.
package scaling

import (
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }
