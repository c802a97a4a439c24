package main

import (
	"testing"

	"github.com/tilecast/tilecast/internal/testenv"
)

func TestControlTriesAROMOnlyInAConfinedCore(t *testing.T) {
	all, _, err := parse(t.Context(), []string{"control"}, console{})
	testenv.Must(t, err)
	if !all.Control.runtimes(nil).ConfinedOnly {
		t.Error("control would start a core that the kernel does not confine")
	}
}
