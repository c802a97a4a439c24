package main

import (
	"strings"
	"testing"
)

func TestVersion(t *testing.T) {
	report := tilecastJSON[versionReport](t, "version")
	text, err := tilecast(t, "version")
	if err != nil || report.Schema < 4 || report.Version == "" || !strings.HasPrefix(text, "tilecast "+report.Version+" (go") {
		t.Errorf("got %+v and %q, %v", report, text, err)
	}
}
