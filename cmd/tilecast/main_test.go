package main

import (
	"io"
	"os"
	"slices"
	"testing"

	"github.com/tilecast/tilecast/emuagent/libretro"
)

// asCommandVariable makes the test binary act as tilecast.
const asCommandVariable = "TILECAST_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	// A console game's process gets no environment, and no input.
	if slices.Index(os.Args, libretro.Subcommand) == 1 {
		main()
		return
	}
	if os.Getenv(asCommandVariable) == "" {
		m.Run()
		return
	}
	// The input closes when the test that started this process ends, however it does. An agent watches its own.
	if !slices.Equal(os.Args[1:], []string{"agent"}) {
		go func() {
			_, _ = io.Copy(io.Discard, os.Stdin)
			os.Exit(1)
		}()
	}
	main()
}
