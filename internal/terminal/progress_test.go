package terminal

import (
	"strings"
	"testing"
)

func TestProgressBarIsOnlyForTerminals(t *testing.T) {
	var piped, terminal strings.Builder
	NewProgressBar(&piped).Show(1, 4)
	ProgressBar{&terminal}.Show(1, 4)
	if want := "\r[######                  ] 1/4"; piped.Len() > 0 || terminal.String() != want {
		t.Errorf("a pipe got %q and a terminal %q; want nothing and %q", &piped, &terminal, want)
	}
}
