package testenv

import (
	"strings"
	"testing"
)

// Must ends the test if a step has failed.
func Must(t testing.TB, err error) {
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
}

// WantError fails the test unless there is an error that names the cause.
func WantError(t testing.TB, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v, want an error with %q", err, cause)
	}
}
