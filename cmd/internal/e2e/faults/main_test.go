// Package faults tests what must outlast faults and long use.
package faults

import (
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }
