// Package server tests one server: its API, who may call it, the admin commands and the headless player.
package server

import (
	"testing"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }
